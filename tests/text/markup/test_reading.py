import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from coref import InputError
from coref.text.markup import reading
from coref.text.markup.reading import read_prose


def paragraphs(source, markup="auto"):
    text = read_prose(source, markup)[1].text
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]


README = """---
title: It
---
# The *old* mill

> Ada Quill[^1] bought
> [the mill](https://example.org/it "it") &amp; ![a map](map.png)its \\*pond\\*.

1. She ran `__main__`.
2. [x] She <b>left</b>.<!-- it -->

| Who | What |
|---|---|
| Ada | a \\| b |

```python
for it in items: ...
```

    del it

<p align="center">It<sup>2</sup> is
sold.</p>

[^1]: See <https://example.org/her>.
"""
PAGE = """<!DOCTYPE html><html><head><title>It</title><style>p { it: 1 }</style></head><body>
<nav><nav>it</nav>it</nav><script>if (a < b) it("</p>")</script><svg/><![if !IE]>
<h1>The old mill<a href="#top">¶</a></h1>
<p title="it > her">Ada&nbsp;Quill<sup><a href="#n">[1]</a></sup>
bought <i>the mill</i>&mdash;and AT&T.<p>She ran <code>x[1]</code>.<span hidden>it</span>
<ul><li>One<li>Two</ul><table><tr><td>Ada<td>Ben</table><pre>for it in items</pre>Sold.<a href="
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_markdown_is_read_as_its_prose(line_end):
    assert paragraphs(README.replace("\n", line_end)) == [
        *("The old mill", "Ada Quill bought the mill & its *pond*.", "She ran __main__."),
        *(
            "She left.",
            "Who",
            "What",
            "Ada",
            "a | b",
            "It is sold.",
            "See https://example.org/her.",
        ),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_html_is_read_as_its_prose(line_end):
    assert paragraphs(PAGE.replace("\n", line_end)) == [
        *("The old mill", "Ada Quill bought the mill—and AT&T.", "She ran x[1]."),
        *("One", "Two", "Ada", "Ben", "Sold."),
    ]


def test_a_tag_that_markdown_prose_only_mentions_hides_no_other_paragraph():
    assert paragraphs("# Forms\n\nUse <select> here.\n\nIt works.")[-1] == "It works."


BITS = r"a|it| | |*|**|_|~~|`|[|]|(u)|![|> |- |1. |# |\|&amp;|    |```|<b>|</b>|<http://a.b>"
BITS = [*BITS.split("|"), "|", "\n", "\n\n", "\r\n", "\t", "\0", "\n|a|b|\n|-|-|\n", "\n[it]: u\n"]
soup = st.lists(st.sampled_from(BITS), max_size=16).map("".join)


@given(soup)
def test_markdown_has_the_words_of_its_rendering(source):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source)
    words = (
        "".join("".join(paragraphs(*form)).split())
        for form in ((source, "markdown"), (page, "html"))
    )
    assert next(words) == next(words)


OPENINGS = ["", "From: a@b.org\n\n", "WEBVTT\n\n00:01.000 --> 00:02.000\n", "Ana: I\nBen: "]


@given(st.sampled_from(OPENINGS), soup, st.sampled_from(["markdown", "html", "transcript"]))
def test_every_letter_of_prose_is_where_its_offsets_say(opening, body, markup):
    prose = read_prose(source := opening + body, markup)[1]
    assert (np.diff(prose.starts) >= 0).all() and (np.diff(prose.ends) >= 0).all()
    for letter in re.finditer("[a-z]", prose.text):
        assert source[slice(*prose.to_source(*letter.span()))] == letter[0]


@pytest.mark.parametrize(
    "text",
    [
        "Ada won 5 * 3 points, and *almost* came first. What the f**k, she said, s**t.",
        "She was #1.\n\n# of guests: 12\n\nThe room was\n# 4 on the list, and her __ was blank.",
        "If a < b and c > d, write to <ada@example.org>. Replace <name> and </name> with it.",
        "It is _very_ late, and my_long_name is __init__.",
        "``Go,'' she said. `Now,' he said. `Or don`t.'",
        "    Ada left early. She ran.\n\n    Ben stayed. He slept.\n\n* * *\n\n~~~\n\nThe end.",
        "To buy:\n- milk\n- eggs\n\nShe forgot them [sic](as ever), as in [3]. See a[1].",
        "Note: I keep the key.\nWarning: I lose things.",
        "Subject: I resign\nDate: Monday\n\nI mean it.",
        "Budget: I have little.\nTimeline: I need it soon.\nVerdict: I gave up.",
        "Paris: the capital of France.\nRome: the capital of Italy.",
        "Question: How do I reset it?\nAnswer: You hold the button.",
        "London: I arrived at ten.",
        "He said: I am late.\nShe said: I know.",
        ">" * 500 + "\nAda left.",
    ],
)
def test_stray_signs_leave_prose_plain(text):
    assert read_prose(text, "auto") is None


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("**Ada** left.", "markdown"),
        ("Run `make`.", "markdown"),
        ("See [this](a.md).", "markdown"),
        ("# Ada\nShe left.", "markdown"),
        ("- *Ada*\n- Ben", "markdown"),
        ("<div>\n\n## Ada\n\n</div>", "markdown"),
        ("Ada <b>left</b>.", "html"),
        ("<p>Ada left.<p>She ran.", "html"),
        ("<div>\n\n    <p>Ada left.</p>\n<pre>\n# it\n</pre></div>", "html"),
        ("Ada left.[1] She ran.", "auto"),
    ],
)
def test_one_sure_sign_is_enough(text, markup):
    assert read_prose(text, "auto")[0] == markup


def test_indented_paragraphs_are_code_only_if_the_text_is_said_to_be_markdown():
    text = "# Ada\n\n    Ada left the **mill** early.\n\n    She ran all the way home."
    assert paragraphs(text) == ["Ada", "Ada left the mill early.", "She ran all the way home."]
    assert paragraphs(text, "markdown") == ["Ada"]


@pytest.mark.parametrize(
    ("text", "markup", "message"),
    [
        (">" * 5000 + " Ada", "markdown", "more than 100 levels"),
        ("- " * 200 + "Ada", "markdown", "more than 100 levels"),
        ("[" * 10_001, "markdown", "more than 10,000 brackets"),
        ("<p>" + "<sup>" * 5000, "auto", "more than 100 deep"),
        ("<p>Ada</p>" * 2001, "auto", "up to 20,000 characters"),
    ],
    ids=range(5),
)
def test_limits_are_stated(text, markup, message, monkeypatch):
    if "characters" in message:
        monkeypatch.setattr(reading, "LONGEST", 20_000)
        monkeypatch.setattr(reading, "_SAMPLE", 1000)
        assert read_prose("Ada left. " * 2001, "auto") is None
    with pytest.raises(InputError, match=message):
        read_prose(text, markup)


def test_deep_markup_within_the_limits_is_read():
    assert paragraphs("<div>" * 20_000 + "Ada left." + "</div>" * 20_000) == ["Ada left."]
    assert paragraphs(">" * 99 + " Ada left.", "markdown") == ["Ada left."]
