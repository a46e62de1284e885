import io
import re

import pytest

from coref.views.listing import format_listing, wants_colour
from tests.marked import marked

STORY = marked("[Ines|1] lost [[her|1 0.9] badge|2].\r\n[It|2 0.75] was red.")


def test_listing():
    assert format_listing(STORY, colour=False).splitlines() == [
        "# note",
        "[Ines]1 lost [[her]1 badge]2.",
        "[It]2 was red.",
        "",
        "1 Ines (2 mentions)",
        "    0:4  name  Ines",
        "  10:13  0.90  her",
        "2 her badge (2 mentions)",
        "  10:19  name  her badge",
        "  22:24  0.75  It",
    ]


def test_colour_tells_entities_apart_and_adds_nothing_else():
    coloured = format_listing(STORY, colour=True)
    codes = {word: code for code, word in re.findall(r"\x1b\[([\d;]+)m(\w+)\x1b", coloured)}
    assert codes["Ines"] == codes["her"] != codes["It"]
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == format_listing(STORY, colour=False)


@pytest.mark.parametrize("control", "\x00\x07\x08\r\x1b\x7f\x9b\u202e\ud83d")
def test_control_characters_never_reach_the_terminal(control):
    result = marked(f"[An{control}na|1] left{control}; [she|1] ran.", id=f"a{control}b")
    listing = format_listing(result, colour=False)
    assert control not in listing
    assert f"left{control.encode('unicode_escape').decode()};" in listing


@pytest.mark.parametrize(
    ("terminal", "environment", "expected"),
    [
        (True, {}, True),
        (False, {}, False),
        (True, {"NO_COLOR": "1"}, False),
        (True, {"NO_COLOR": ""}, True),
        (True, {"TERM": "dumb"}, False),
        (False, {"FORCE_COLOR": "1"}, True),
        (True, {"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
    ],
)
def test_wants_colour(monkeypatch, terminal, environment, expected):
    for name in ("NO_COLOR", "FORCE_COLOR", "TERM"):
        monkeypatch.delenv(name, raising=False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    assert wants_colour(stream) is expected
