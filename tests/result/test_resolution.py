import json
import pickle
import unicodedata
from dataclasses import replace

import pytest

from coref import InputError
from coref.formats import format_document
from coref.result.resolution import Mention, Resolution
from coref.views.listing import format_listing
from tests.marked import marked

STORY = "[Ines|1] lost [[her|1 0.49996] badge|2]. [She|1 0.9] found [it|2 0.6]."


@pytest.fixture
def story(parser):
    return marked(STORY, parser, extra={"page": 3})


def test_clusters_and_repr(story):
    ines = story.clusters[0]
    assert (ines.name, len(ines), list(ines)[2]) == ("Ines", 3, Mention("She", 21, 24, 0.9))
    assert repr(ines.mentions[2]) == "Mention('She', 21:24, p=0.90)"
    assert repr(story) == (
        "Resolution('Ines lost her badge. She found it.', clusters=["
        "Cluster('Ines': ['Ines', 'her', 'She']), Cluster('her badge': ['her badge', 'it'])])"
    )


def test_a_long_result_has_a_short_repr():
    assert len(repr(marked(" ".join(f"[Ann|{n % 50}]" for n in range(2000))))) < 600


@pytest.mark.parametrize("text", ["", "\n\n \n", "Thanks", "Go on", "Rain fell."])
def test_everything_works_without_clusters(parser, text):
    result = marked(text, parser)
    assert result.clusters == result.above(0.9).clusters == result.rewrite().edits == ()
    assert result.resolved_text(noun_phrases=True) == text
    assert result.rewrite().to_source(0, len(text)) == (0, len(text))
    assert json.loads(format_document(result.annotated(), "jsonl"))["clusters"] == []
    assert Resolution.from_json(result.to_json()) == result
    for view in (result.to_html(), result._repr_html_(), format_listing(result, colour=True)):
        assert "No clusters." in view


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_offsets_count_code_points(parser, form):
    markup = "[Émile|1] (1901--77) said “no” 🙂.\r\n\r\n\u200b[He|1]\xa0le\xadft."
    result = marked(unicodedata.normalize(form, markup), parser)
    name = unicodedata.normalize(form, "Émile")
    assert [result.text[m.start : m.end] for m in result.clusters[0]] == [name, "He"]
    assert result.resolved_text() == result.text.replace("He", name)


def test_above_drops_weak_links_and_then_empty_clusters(story):
    assert [[m.text for m in cluster] for cluster in story.above(0.6).clusters] == [
        ["Ines", "She"],
        ["her badge", "it"],
    ]
    assert story.above(0.7).annotated().extra == {
        "page": 3,
        "names": ["Ines"],
        "probabilities": [[1.0, 0.9]],
    }


def test_above_keeps_clusters_in_order_of_position():
    result = marked("[She|1 0.2] met [Omar|2] and [Ines|1]; [he|2 0.9] saw [her|1 0.9].")
    assert [cluster.name for cluster in result.above(0.5).clusters] == ["Omar", "Ines"]


def test_above_loses_no_given_mention(story):
    given = tuple(sorted(span for cluster in story.document.char_clusters for span in cluster))
    result = Resolution(replace(story.document, char_mentions=given), story.probabilities)
    clusters = [[m.text for m in cluster] for cluster in result.above(0.7).clusters]
    assert clusters == [["Ines", "She"], ["her"], ["her badge"], ["it"]]


@pytest.mark.parametrize("value", [-0.1, 90, float("nan"), "0.5", True])
def test_a_minimum_must_be_a_probability(story, value):
    with pytest.raises(InputError, match="min_probability must be a number from 0 to 1"):
        story.above(value)
    with pytest.raises(InputError, match="min_probability"):
        story.resolved_text(min_probability=value)


@pytest.mark.parametrize(
    "restore",
    [
        lambda result: Resolution.from_json(result.to_json()),
        lambda result: Resolution.from_json(json.loads(result.to_json())),
        lambda result: pickle.loads(pickle.dumps(result)),
    ],
)
def test_a_restored_result_is_the_same(story, restore):
    restored = restore(story)
    assert restored == story != story.above(0.7)
    assert restored.to_json() == story.to_json()
    assert restored.resolved_text() == "Ines lost her badge. Ines found it."


def test_json_has_the_documented_shape(story):
    record = json.loads(story.to_json())
    assert record.pop("rgat_coref")["version"] == 1
    assert record == {
        "id": "note",
        "text": story.text,
        "clusters": [[[0, 4], [10, 13], [21, 24]], [[10, 19], [31, 33]]],
        "names": ["Ines", "her badge"],
        "probabilities": [[1.0, 0.49996, 0.9], [1.0, 0.6]],
        "page": 3,
    }


def test_a_line_without_a_parse_is_parsed_for_resolved_text():
    result = Resolution.from_json(
        {"text": "Ines lost her badge.", "clusters": [[[0, 4], [10, 13]]]}
    )
    assert result.resolved_text() == "Ines lost Ines's badge."


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"clusters": None}, '"clusters"'),
        ({"clusters": [[[0, 400]]]}, "outside"),
        ({"names": ["Ines"]}, '"names" should have one str for each cluster'),
        ({"probabilities": [[1], [1]]}, "one number for each mention"),
        ({"probabilities": [[1, 1, 7], [1, 1]]}, "from 0 to 1"),
        ({"rgat_coref": {"version": 2}}, "upgrade"),
        ({"rgat_coref": {"naming": [0, 2]}}, '"naming"'),
    ],
)
def test_bad_json_is_explained(story, change, message):
    with pytest.raises(InputError, match=message):
        Resolution.from_json(json.loads(story.to_json()) | change)


@pytest.mark.parametrize("line", ["", "{", "[]", b"\xff"])
def test_what_is_not_an_object_is_refused(line):
    with pytest.raises(InputError, match="JSON object"):
        Resolution.from_json(line)
