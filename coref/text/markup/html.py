"""The prose of HTML, by the standard library's parser, which builds no tree."""

from __future__ import annotations

import re
from collections import Counter
from html import unescape
from html.parser import HTMLParser

from coref.errors import InputError
from coref.text.english.lexicon import word_set
from coref.text.markup.prose import Builder, Kind, Prose

DEEPEST = 100  # for the few elements whose ends matter; any other may nest without limit

_HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
_BLOCKS = _HEADINGS | word_set(
    """address article aside blockquote body button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form head header hgroup hr html label legend li main menu
    nav ol p pre section summary table tbody td tfoot th thead tr ul"""
)
_UNSEEN = word_set("datalist iframe nav noscript script select style svg template title")
_CODE = word_set("listing pre textarea xmp")
_INLINE: dict[str, Kind] = {
    **dict.fromkeys(("code", "kbd", "math", "samp", "tt", "var"), "locked"),
    "sup": "raised",
    "blockquote": "quote",
}
_VOID = word_set("area base br col embed hr img input link meta source track wbr")
# Without a tree, there is no telling where one of these ends.
_MAY_STAY_OPEN = word_set("body dd dt head html li option p tbody td tfoot th thead tr")
ELEMENTS = (
    _BLOCKS | _UNSEEN | _CODE | _VOID | _INLINE.keys()
    | word_set("a abbr b big cite del em font i ins mark q s small span strong sub time u")
)  # fmt: skip

_NOT_LITERAL = re.compile(r"&#?\w{1,32};?|[ \t]*+[\r\n\f][ \t\r\n\f]*+|[ \t]{2,}+")
_NO_DISPLAY = re.compile(r"display\s*:\s*none")


def html_prose(source: str) -> Prose:
    reader = HtmlReader(Builder(source))
    reader.builder.mark("rendered", 0, len(source))
    reader.read(0, len(source))
    return reader.finish()


def code_text(element: str) -> str:
    """What a ``<pre>`` or its like shows."""
    return html_prose(element.partition(">")[2]).text.strip("\r\n")


class HtmlReader(HTMLParser):
    """Reads stretches of a source, keeping track of the elements that are open between them."""

    def __init__(self, builder: Builder) -> None:
        super().__init__()
        self.builder = builder
        self.tags: Counter[str] = Counter()  # "p" and "/p", for telling HTML from other text
        self._line_starts: list[int] = []
        self._open: dict[str, list[int]] = {name: [] for name in _INLINE}
        self._skipped: tuple[str, Kind, int] | None = None  # the outermost element left out
        self._skipped_depth = 0
        self._parted = True  # no prose since the last break
        self._ended = False  # a block has ended, and its break waits for the next to start
        self._row_starts = False

    def read(self, start: int, end: int) -> None:
        html = self.builder.source[start:end]
        self._line_starts = [start, *(start + found.end() for found in re.finditer("\n", html))]
        self.reset()
        # With no "&", text arrives as long as it is in the source. The parser fails on some
        # marked sections, which browsers take for comments. It is never closed: browsers drop an
        # unfinished tag too, and closing takes quadratic time on them.
        self.feed(html.replace("&", "_").replace("<![", "<!_"))
        self.builder.mark("html", start, end)

    def text(self, start: int, end: int, decoded: str | None = None) -> None:
        """Take text as it is, or in decoded form, unless it is inside something left out."""
        if self._skipped or start == end:
            return
        if (decoded or self.builder.source[start:end]).strip():
            if self._ended:
                self._part(start)
            self._parted = False
        if decoded is None:
            self.builder.keep(start, end)
        else:
            self.builder.put(start, end, decoded)

    def end_elements(self, since: int, place: int) -> None:
        """Close what was opened at or after ``since``."""
        if self._skipped and self._skipped[2] >= since:
            self.builder.mark(*self._skipped[1:], place)
            self._skipped = None
        for name, starts in self._open.items():
            while starts and starts[-1] >= since:
                self.builder.mark(_INLINE[name], starts.pop(), place)

    def finish(self) -> Prose:
        self.end_elements(0, len(self.builder.source))
        return self.builder.prose()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        start = self._place()
        self.tags[tag] += 1
        if self._skipped:
            self._skipped_depth += tag == self._skipped[0]
            return
        if tag in _BLOCKS:
            self._part(start)
        if tag in _UNSEEN or tag in _CODE or _is_hidden(tag, dict(attrs)):
            self._skipped = (tag, "code" if tag in _CODE else "unseen", start)
            self._skipped_depth = 1
        elif tag in _INLINE:
            self._open[tag].append(start)
            if len(self._open[tag]) > DEEPEST:
                cause = f"<{tag}> is nested more than {DEEPEST} deep"
                raise InputError(f"{cause}; read this text with the markup 'plain'")
        elif tag in _HEADINGS:
            self.builder.mark("heading", start, start)
        elif tag == "a" and self.builder.source.endswith("</a>", 0, start):
            self.builder.put(start, start, " ")  # a style sheet parts such links
        elif tag == "br":
            self.text(start, start + len(self.get_starttag_text() or ""), "\n")
        elif tag in ("tr", "td", "th"):
            if tag != "tr" and not self._row_starts:
                self.builder.mark("cell", start, start)
            self._row_starts = tag == "tr"

    def handle_endtag(self, tag: str) -> None:
        end = self.builder.source.find(">", self._place()) + 1
        self.tags[f"/{tag}"] += 1
        if self._skipped:
            self._skipped_depth -= tag == self._skipped[0]
            if self._skipped_depth:
                return
            self.end_elements(self._skipped[2], end)
        elif self._open.get(tag):
            self.builder.mark(_INLINE[tag], self._open[tag].pop(), end)
        self._ended |= tag in _BLOCKS

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        start = self._place()
        if self._skipped and self._skipped[2] < start:
            self._skipped_depth -= tag == self._skipped[0]
        self.end_elements(start, start + len(self.get_starttag_text() or ""))

    def handle_data(self, data: str) -> None:
        if self._skipped:
            return
        done = self._place()
        end = done + len(data)
        # Text with only a few inline tags keeps its lines and paragraphs.
        in_blocks = not _BLOCKS.isdisjoint(self.tags)
        for found in _NOT_LITERAL.finditer(self.builder.source, done, end):
            decoded = " " if in_blocks and found[0].isspace() else unescape(found[0])
            if decoded != found[0]:
                self.text(done, found.start())
                self.text(*found.span(), decoded)
                done = found.end()
        self.text(done, end)

    def handle_comment(self, data: str) -> None:
        start = self._place()
        if not self._skipped:
            end = self.builder.source.find(">", start + len(data) + 2) + 1
            self.builder.mark("unseen", start, end)

    def _part(self, place: int) -> None:
        if not self._parted:
            self.builder.add_break(place)
        self._parted, self._ended = True, False

    def _place(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column


def _is_hidden(tag: str, attributes: dict[str, str | None]) -> bool:
    if tag in _VOID or tag in _MAY_STAY_OPEN:
        return False
    if "hidden" in attributes or attributes.get("role") == "navigation":
        return True
    return bool(_NO_DISPLAY.search(attributes.get("style") or ""))
