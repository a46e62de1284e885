"""What a passage reads as: its source where people read that, and otherwise its prose."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from coref.document import Span
from coref.result.edits import Edit
from coref.result.marked import MarkedResolution
from coref.result.resolution import Resolution
from coref.text.markup.html import code_text
from coref.text.markup.prose import BREAK, Kind, Mark, Prose

Change = tuple[int, int, str]


class PassageTexts:
    """Tags, cue times and an e-mail's encoding would fill most of what an embedder reads."""

    def __init__(self, result: Resolution, prose: Prose) -> None:
        self._source, self._prose = result.text, prose
        self._marked = result if isinstance(result, MarkedResolution) else None

    def of(self, span: Span, edits: Sequence[Edit]) -> str:
        """``span`` is in the source, and ``edits`` are in the prose."""
        if self._prose.marked("rendered"):
            return BREAK.join(filter(None, self._blocks(span, edits)))
        moved = map(self._marked.in_source, edits) if self._marked else edits
        unseen = [(mark.start, mark.end, "") for mark in self._marks("unseen", span)]
        return _changed(self._source, span, [*_changes(moved), *unseen]).strip("\r\n")

    def _blocks(self, span: Span, edits: Sequence[Edit]) -> Iterator[str]:
        """Stretches of prose with their speakers' names, and the code between them."""
        prose, changes = self._prose, _changes(edits)
        done, stop = prose.from_source(*span)
        for turn in self._marks("turn", span):
            start, end = prose.from_source(turn.start, turn.end)
            if end > done:
                changes.append((max(start, done), max(start, done), f"{BREAK}{turn.label}: "))
        for code in self._marks("code", span):
            place = max(done, prose.from_source(code.start, code.end).start)
            yield _tidy(_changed(prose.text, Span(done, place), changes))
            yield code_text(self._source[code.start : code.end])
            done = place
        yield _tidy(_changed(prose.text, Span(done, stop), changes))

    def _marks(self, kind: Kind, span: Span) -> list[Mark]:
        """Those that reach into a span, of a kind whose marks do not hold each other."""
        marks = self._prose.marked(kind)
        first = bisect_left(marks, span.start + 1, key=lambda mark: mark.end)
        return marks[first : bisect_left(marks, span.end, key=lambda mark: mark.start)]


def _changes(edits: Iterable[Edit]) -> list[Change]:
    return [(edit.start, edit.end, edit.replacement) for edit in edits]


def _changed(text: str, span: Span, changes: Iterable[Change]) -> str:
    parts, done = [], span.start
    for start, end, replacement in sorted(changes):
        if span.start <= start < span.end:
            parts += [text[done:start], replacement]
            done = max(done, end)
    return "".join([*parts, text[done : span.end]])


def _tidy(prose: str) -> str:
    paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", prose))
    return BREAK.join(filter(None, paragraphs))
