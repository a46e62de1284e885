from itertools import pairwise

import pytest

from coref import InputError
from tests.prose import linked

NORA = "Nora Lindqvist|Lindqvist|[Ss]he|[Hh]er"
STORY = """Nora Lindqvist runs the mill. She bought it in May.

She lost her badge there. She found another.

Lindqvist left in June. She never came back.

Rain fell all week."""


def test_each_passage_opens_with_the_full_name(parser):
    chunks = linked(parser, STORY, NORA, "the mill|it").chunks(10)
    assert [(chunk.text, chunk.entities) for chunk in chunks] == [
        (
            "Nora Lindqvist runs the mill. Lindqvist bought the mill in May.",
            ["Nora Lindqvist", "the mill"],
        ),
        (
            "Nora Lindqvist lost Lindqvist's badge there. Lindqvist found another.",
            ["Nora Lindqvist"],
        ),
        ("Nora Lindqvist left in June. Lindqvist never came back.", ["Nora Lindqvist"]),
        ("Rain fell all week.", []),
    ]
    assert [STORY[chunk.start : chunk.end] for chunk in chunks] == STORY.split("\n\n")
    assert [(chunk.id, chunk.index) for chunk in chunks] == [("note", i) for i in range(4)]


CODE = "```python\nfor it in items:\n\n    print(it). Done.\n```"
GUIDE = f"""# Setup

The tool reads **one file.** [It stops](a.md) at the end.[1] Nothing is kept.

{CODE}

    indented = 1

## Use

| Flag | Meaning |
|---|---|
| `-q` | Say less. Ask nothing. |
"""


def pieces(parser, source, words):
    return [source[chunk.start : chunk.end] for chunk in linked(parser, source).chunks(words)]


@pytest.mark.parametrize("words", [1, 5, 12, 30, 200])
def test_passages_hold_all_of_the_source_and_every_code_block_whole(parser, words):
    chunks = linked(parser, GUIDE).chunks(words)
    assert "".join("".join(chunk.text for chunk in chunks).split()) == "".join(GUIDE.split())
    assert all(one.end <= other.start for one, other in pairwise(chunks))
    assert any(CODE in chunk.text for chunk in chunks)
    assert any("    indented = 1" in chunk.text for chunk in chunks)


def test_cuts_fall_outside_markup_and_keep_a_heading_with_its_text(parser):
    found = pieces(parser, GUIDE, 6)
    assert found[:3] == [
        "# Setup\n\nThe tool reads **one file.**",
        "[It stops](a.md) at the end.[1]",
        "Nothing is kept.",
    ]
    assert found[-1] == "| `-q` | Say less. Ask nothing. |"


def test_a_page_is_cut_between_elements_and_loses_its_scripts(parser):
    page = "<div><p>Rain fell all week.</p><script>x()</script></div>\n<ul><li>It was cold.</ul>"
    assert pieces(parser, page, 4) == page.split("\n")
    assert [c.text for c in linked(parser, page).chunks(4)] == [
        "Rain fell all week.",
        "It was cold.",
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "<h1><b>Lindqvist</b></h1>\n  <p class=a>Then she ran\n  AT&amp;T.<sup>[1]</sup>"
            "</p><pre><b>if</b> her &lt; 1:\n    go()</pre><p>She left.</p>",
            "Lindqvist\n\nThen Lindqvist ran AT&T.\n\nif her < 1:\n    go()\n\nLindqvist left.",
        ),
        (
            "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ana>I sent\n\n"
            "00:02.000 --> 00:03.000\nthe lease.",
            "Ana: Ana sent the lease.",
        ),
        (
            "From: Ana <ana@example.org>\nContent-Transfer-Encoding: quoted-printable\n\n"
            "The caf=C3=A9 is op=\nen.\n\nOn Monday 3, Ben wrote:\n> Is it?\n",
            "Ana: The café is open.\n\nBen: Is it?",
        ),
        ("---\ntitle: A\n---\n# Rain <!-- x -->\n\nIt *fell*.", "# Rain \n\nIt *fell*."),
    ],
    ids=["html", "subtitles", "mail", "markdown"],
)
def test_a_passage_is_what_a_reader_sees(parser, source, expected):
    clusters = [NORA] if "Lindqvist" in source else []
    assert [chunk.text for chunk in linked(parser, source, *clusters).chunks()] == [expected]


@pytest.mark.parametrize(
    ("text", "cluster", "expected"),
    [
        (
            "President Nora Lindqvist spoke. She sat.\n\nMs. Lindqvist lost her badge.",
            f"President Nora Lindqvist|Ms. Lindqvist|{NORA}",
            "Ms. Nora Lindqvist lost Ms. Lindqvist's badge.",
        ),
        (
            "Norvik Steel grew last year.\n\nNorvik sold a mill.",
            "Norvik Steel|Norvik",
            "Norvik Steel sold a mill.",
        ),
        ("South Sudan voted last year.\n\nSudan objected.", "South Sudan|Sudan", "Sudan objected."),
    ],
)
def test_a_short_name_is_made_full_but_never_another(parser, text, cluster, expected):
    assert linked(parser, text, cluster).chunks(6)[-1].text == expected


def test_a_turn_keeps_its_label(parser):
    lines = ["[00:01] Ana: I sent the lease.", "[00:09] Ben: I never got it."]
    assert pieces(parser, "\n".join(lines), 4) == lines
    assert [c.entities for c in linked(parser, "\n".join(lines)).chunks(4)] == [["Ana"], ["Ben"]]


@pytest.mark.parametrize("text", ["", " \n", "<p></p>"])
def test_no_words_give_no_passages(resolver, text):
    assert resolver(text).chunks() == []


@pytest.mark.parametrize("words", [0, -1, 2.5, True, "9"])
def test_a_bad_size_is_refused(resolver, words):
    with pytest.raises(InputError, match="whole number"):
        resolver("Rain fell.").chunks(words)
