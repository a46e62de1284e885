import pytest

from coref.document import Turn
from coref.text.english.phrases import mention_kind
from tests.marked import marked


@pytest.mark.parametrize(
    ("markup", "kind"),
    [
        ("I saw [her|1].", "pronoun"),
        ("[That|1] was odd.", "pronoun"),
        ("He moved to the [US|1] last year.", "name"),
        ("We met [Ada Quill, a painter|1], at noon.", "name"),
        ("We took [Marta's|1] van.", "name"),
        ("We took [Marta's van|1].", "noun"),
        ("They closed [the mine|1].", "noun"),
        ("Norvik [bought|1] the mill.", "verb"),
        ("[Nobody|1] came.", "other"),
        ("Rain[ |1]fell.", "other"),
    ],
)
def test_kinds(parser, markup, kind):
    document = marked(markup, parser).document
    assert mention_kind(document, document.char_clusters[0][0]) == kind


@pytest.mark.parametrize("parsed", [True, False])
@pytest.mark.parametrize(
    ("markup", "name"),
    [
        ("[She|1] is [a painter|1]. We know [Ada|1].", "Ada"),
        ("[She|1] left. We know [the painter|1].", "the painter"),
        ("[She|1] ran. [Her|1] lungs burned.", "She"),
        ("[His mother|1] left. We know [the widow|1].", "the widow"),
        ("We met [Quill|1]. We like [Ada Quill|1].", "Ada Quill"),
        ("We met [Tom Reed|1], then [Ada|1], then [Ada|1].", "Ada"),
        ("[Ada Quill (born 1961), a painter|1], lives alone.", "Ada Quill"),
        ("We saw [Ada\r\n  Quill’s|1] studio.", "Ada Quill"),
        ("It took [all Ada’s|1] nerve. We like [Ada|1].", "Ada"),
        ("We met [the man who sold the mill|1].", "the man"),
        ("We rang [the Bank of England|1].", "the Bank of England"),
        ("We met [Noor and Felix, who row|1].", "Noor and Felix"),
    ],
)
def test_names(parser, parsed, markup, name):
    assert marked(markup, parser if parsed else None).clusters[0].name == name


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        ("We met [the painter Ada Quill|1].", "Ada Quill"),
        ("We met [my friend, Ada Quill|1].", "Ada Quill"),
        ("They caught [COVID-19|1].", "COVID-19"),
        ("We met [one of the two trained nurses|1].", "one of the two trained nurses"),
        ("We like [the new gas station at the end of Main Street|1].", "the new gas station"),
        ("We met [Ludwig van Beethoven|1].", "Ludwig van Beethoven"),
        ("We met [poor old Tom|1].", "Tom"),
        ("We met [Noor, Felix and Ana|1].", "Noor, Felix and Ana"),
        ("We met [the man standing at the door|1].", "the man"),
    ],
)
def test_names_that_take_a_parse(parser, markup, name):
    assert marked(markup, parser).clusters[0].name == name


def test_a_speaker_names_their_pronouns(parser):
    turns = (Turn(0, 10, "Ana"), Turn(11, 24, "Ben"))
    assert marked("[I|1] sent it. Did [you|1] sign?", parser, turns=turns).clusters[0].name == "Ana"
    assert marked("[I|1] sent it. Did [I|1] sign?", parser, turns=turns).clusters[0].name == "I"
