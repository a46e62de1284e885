import pytest

from coref.document import Span
from coref.entities.capitals import without_common_words
from tests.marked import marked

BODY = "A boy met [Ada Quill|9] in [Hull|9] today."


def kept(parser, text):
    """Of the marked names."""
    document = marked(text, parser).document
    names = sorted(Span(*span) for cluster in document.clusters for span in cluster)
    spans = without_common_words(document, names)
    return [document.text[slice(*document.char_span(span))] for span in spans]


@pytest.mark.parametrize(
    ("headline", "names"),
    [
        ("[Teen|1] Held in [Hull|2] After Chase", ["Hull"]),
        ("[Ada Quill Dies|1] After Long Illness", ["Ada Quill"]),
        ("Fire Closes [Norvik Bridge|1] Again", ["Norvik Bridge"]),
        ("[Royal Mail Group|1]", ["Royal Mail Group"]),
        ("She was [Minister of Mineral Resources|1]", ["Minister of Mineral Resources"]),
    ],
)
def test_a_headline_has_only_the_names_that_its_words_or_the_text_bear_out(parser, headline, names):
    assert kept(parser, f"{headline}\n\n{BODY}") == [*names, "Ada Quill", "Hull"]


def test_a_headline_with_no_names_below_keeps_its_own(parser):
    assert kept(parser, "[General Motors|1] Closes Another Plant") == ["General Motors"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("[Police|1] shut the road. Nobody told the police.", []),
        ("[Hunter|1] shut the road. Nobody told him.", ["Hunter"]),
        ("[Hunter|1] met a hunter. Nobody told [Hunter|1].", ["Hunter", "Hunter"]),
        ("[WHO|1] asked who had left.", ["WHO"]),
    ],
)
def test_a_sentences_first_word_is_no_name_if_it_is_otherwise_in_lower_case(parser, text, names):
    assert kept(parser, text) == names
