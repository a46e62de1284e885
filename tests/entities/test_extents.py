import numpy as np
import pytest

from coref.entities.extents import name_spans
from coref.entities.heads import BEGINS, OUTSIDE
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
    "text",
    ["She told Ada Tom had left.", "She saw Ada and Tom.", 'Ada said "no" to Tom.', "By Ada & Tom"],
)
def test_two_people_keep_two_names(parser, text):
    assert names(parser, text, "Ada Tom") == ["Ada", "Tom"]


def test_a_sentences_first_word_is_no_part_of_a_name(parser):
    assert names(parser, "Old Lune was a quiet town.", others="Lune") == ["Lune"]


@pytest.mark.parametrize(
    ("name", "acronym"),
    [("World Health Organization", "WHO"), ("Australian Capital Territory", "ACT")],
)
def test_an_acronym_that_spells_a_word_is_a_name_once_it_is_defined(parser, name, acronym):
    text = f"The {name} ({acronym}) wrote back. We asked {acronym} again (NOW)."
    assert names(parser, text, others=name) == [name, acronym, acronym]
