import numpy as np
import pytest

from coref.document import Document
from coref.entities.extents import name_spans
from coref.entities.heads import BEGINS, INSIDE, OUTSIDE
from tests.marked import marked


def names(parser, text, people="", others=""):
    """The tagger marks these words, each as the start of a name."""
    document = marked(text, parser).document
    marks = (people + " " + others).split()
    places = [BEGINS if word in marks else OUTSIDE for word in document.words]
    spans = name_spans(document, places, np.isin(document.words, people.split()))
    return [text[slice(*document.char_span(span))] for span in spans]


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("Ada Quill", "Ada Quill"),
        ("Ada Quill", "Ada"),
        ("Ada van der Berg", "Ada Berg"),
        ('Thomas "Tom" Hale', "Thomas Tom Hale"),
        ("Ada (Quill) Hale", "Ada Quill Hale"),
    ],
)
def test_a_persons_name_is_whole_though_the_tagger_cut_it(parser, name, marks):
    assert names(parser, f"The prize went to {name} in the end.", marks) == [name]


@pytest.mark.parametrize(
    ("name", "marks"), [("Western Lune", "Lune"), ("Norvik & Kestrel", "Norvik Kestrel")]
)
def test_another_name_is_whole_too(parser, name, marks):
    assert names(parser, f"The prize went to {name} in the end.", others=marks) == [name]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("They flew in Apollo 11 to the moon.", "Apollo 11"),
        ("He fought in World War II and lived.", "World War II"),
        ("In March I left.", "March"),
        ("She swam at the 2004 Olympics.", "2004 Olympics"),
        ("They paid Apollo 11 million dollars.", "Apollo"),
        ("In 2004 Apollo closed.", "Apollo"),
        ("It closed on March 11 that year.", "March"),
    ],
)
def test_a_name_takes_its_own_number(parser, text, name):
    assert names(parser, text, others="Apollo Olympics March World War") == [name]


@pytest.mark.parametrize(
    "text",
    ["She told Ada Tom had left.", "She saw Ada and Tom.", 'Ada said "no" to Tom.', "By Ada & Tom"],
)
def test_two_people_keep_two_names(parser, text):
    assert names(parser, text, "Ada Tom") == ["Ada", "Tom"]


@pytest.mark.parametrize(
    ("quoted", "found"),
    [
        ('"Two Ships Down"', "Two Ships Down"),
        ("“I Left the Lune with You”", "I Left the Lune with You"),
        ('"Row to Lune!"', "Lune"),
        ('"Lune is cold"', "Lune"),
    ],
)
def test_a_quoted_title_is_one_name(parser, quoted, found):
    assert names(parser, f"Then she sang {quoted} twice.", others="Lune") == [found]


def test_a_sentences_first_word_is_no_part_of_a_name(parser):
    assert names(parser, "Old Lune was a quiet town.", others="Lune") == ["Lune"]


@pytest.mark.parametrize(
    ("name", "acronym"),
    [("World Health Organization", "WHO"), ("Australian Capital Territory", "ACT")],
)
def test_an_acronym_that_spells_a_word_is_a_name_once_it_is_defined(parser, name, acronym):
    text = f"The {name} ({acronym}) wrote back. We asked {acronym} again (NOW)."
    assert names(parser, text, others=name) == [name, acronym, acronym]


def tagged(parser, marks):
    """The tagger's marks follow each word: b begins a name, i is inside one, p is a person's."""
    words, _, codes = zip(*(word.partition("/") for word in marks.split()), strict=True)
    [document] = parser.parse([Document.from_words("d", [words])])
    places = [BEGINS if "b" in code else INSIDE if "i" in code else OUTSIDE for code in codes]
    spans = name_spans(document, places, np.array(["p" in code for code in codes]))
    return [" ".join(words[start:end]) for start, end in spans]


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        ("We met the painter/p Ada/p Quill/ip .", ["Ada Quill"]),
        ("It joined the People 's Bank/i of/i Lune/i .", ["People 's Bank of Lune"]),
        ("It joined the Friends of the/i Lune/i .", ["Friends of the Lune"]),
        ("We saw the Nordic Games/b there .", ["Nordic Games"]),
        ("We saw Norwegian Tromsø/b there .", ["Tromsø"]),
        ("They signed the Lune/b Protocol today .", ["Lune Protocol"]),
        ("She sued Norvik/b , Inc./b in Hull/b .", ["Norvik , Inc.", "Hull"]),
        ("The envoy to Norway/b Ada/ip Quill/ip left .", ["Norway", "Ada Quill"]),
        ("She was Governor/bp of/i Ohio/i then .", ["Ohio"]),
        ("He was Duke/bp of/i Kent/i then .", ["Duke of Kent"]),
        ("Yesterday , Quill/ip left .", ["Quill"]),
        ("When Quill/ip left , we ate .", ["Quill"]),
    ],
)
def test_how_names_are_written_mends_the_taggers_edges(parser, marks, expected):
    assert tagged(parser, marks) == expected


def test_a_bare_form_of_address_is_no_name(parser):
    text = "Yes, Sir. No, Sir. Thank you, Sir. Then Sir Tom left."
    assert names(parser, text, "Sir Tom") == ["Sir Tom"]
