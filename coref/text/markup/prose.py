"""Prose taken from a source, with the place in that source of every character."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref.document import Span

BREAK = "\n\n"

Kind = Literal[
    "turn",  # said by the mark's label
    "locked",  # prose that is never edited, such as inline code
    "code",  # a block of code, which is no prose and is never cut
    "unseen",  # what no reader sees, such as a script
    "unread",  # prose that cannot be given offsets, for the reason in the label
    "rendered",  # a source that people read only through a program, such as a browser
    "raised",  # perhaps the number of a footnote
    "quote",
    "heading",  # where one starts
    "cell",  # where one starts, but for the first of its row
    "markdown",  # these three say how text put here must be escaped
    "html",
    "quoted-printable",
]


class Mark(NamedTuple):
    """Something known about the source's characters from ``start`` to ``end``."""

    kind: Kind
    start: int
    end: int
    label: str = ""


@dataclass(frozen=True, eq=False)
class Prose:
    """``text[i]`` stands for ``source[starts[i]:ends[i]]``, which is empty for an added break.

    Both arrays ascend. A blank line parts headings, items and cells as it does paragraphs, and
    the first line break between two sentences ends where the source is best cut.
    """

    text: str
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    marks: tuple[Mark, ...] = ()

    @classmethod
    def whole(cls, source: str) -> Prose:
        builder = Builder(source)
        builder.keep(0, len(source))
        return builder.prose()

    def to_source(self, start: int, end: int) -> Span:
        if start < end:
            return Span(int(self.starts[start]), int(self.ends[end - 1]))
        place = self.starts[start] if start < len(self.text) else self.ends[-1:].sum()
        return Span(int(place), int(place))

    def words_in_source(self, words: Sequence[Span]) -> tuple[Span, ...]:
        """Words that were decoded from the same characters share them out, so none overlap."""
        spans: list[Span] = []
        for start, end in (self.to_source(*word) for word in words):
            if spans and start < spans[-1].end:
                start = max(start, spans[-1].start + 1)
                spans[-1] = Span(spans[-1].start, start)
            spans.append(Span(start, end))
        return tuple(spans)

    def from_source(self, start: int, end: int) -> Span:
        """The prose that comes from these characters, which may be none."""
        first = int(self.ends.searchsorted(np.int32(start), "right"))
        return Span(first, max(first, int(self.starts.searchsorted(np.int32(end)))))

    def is_unbroken(self, start: int, end: int) -> bool:
        """Whether no markup lies between these characters."""
        return bool((self.starts[start + 1 : end] <= self.ends[start : end - 1]).all())

    def marked(self, kind: Kind) -> list[Mark]:
        return self._by_kind.get(kind, [])

    def covered(self, kind: Kind) -> list[Span]:
        """The prose under each mark of a kind."""
        return [self.from_source(mark.start, mark.end) for mark in self.marked(kind)]

    def is_within(self, kind: Kind, place: int) -> bool:
        """Whether a character of the source has a mark of this kind."""
        index = bisect_right(self.marked(kind), place, key=lambda mark: mark.start)
        return index > 0 and place < self._reach[kind][index - 1]

    def starts_between(self, kind: Kind, first: int, last: int) -> bool:
        marks = self.marked(kind)
        index = bisect_left(marks, first, key=lambda mark: mark.start)
        return index < len(marks) and marks[index].start <= last

    def through(self, outer: Prose) -> Prose:
        """This prose, which was taken from ``outer.text``, as taken from the source of that."""
        ends = np.insert(outer.ends, 0, 0)[self.ends]
        starts = np.where(self.starts < self.ends, np.append(outer.starts, 0)[self.starts], ends)
        marks = (Mark(m.kind, *outer.to_source(m.start, m.end), m.label) for m in self.marks)
        return Prose(self.text, starts.astype(np.int32), ends, (*outer.marks, *marks))

    def without(self, spans: Iterable[tuple[int, int]]) -> Prose:
        builder, done = Builder(self.text), 0
        for start, end in sorted(spans):
            builder.keep(done, start)
            done = max(done, end)
        builder.keep(done, len(self.text))
        return builder.prose().through(self)

    def with_marks(self, marks: Iterable[Mark]) -> Prose:
        return replace(self, marks=(*self.marks, *marks))

    @cached_property
    def _by_kind(self) -> dict[Kind, list[Mark]]:
        kinds: dict[Kind, list[Mark]] = {}
        for mark in sorted(self.marks):
            kinds.setdefault(mark.kind, []).append(mark)
        return kinds

    @cached_property
    def _reach(self) -> dict[Kind, list[int]]:
        """How far a kind's marks have come by each one, since they may hold each other."""
        return {k: list(accumulate((m.end for m in ms), max)) for k, ms in self._by_kind.items()}


class Builder:
    """Collects prose from a source, from left to right."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._texts: list[str] = []
        self._pieces: list[tuple[int, int, int, bool]] = []  # start, end, length, whether copied
        self._marks: list[Mark] = []

    def keep(self, start: int, end: int) -> None:
        if start < end:
            self._texts.append(self.source[start:end])
            self._pieces.append((start, end, end - start, True))

    def put(self, start: int, end: int, text: str) -> None:
        """Let ``text`` stand for these characters."""
        self._texts.append(text)
        self._pieces.append((start, end, len(text), False))

    def add_break(self, place: int) -> None:
        self.put(place, place, BREAK)

    def mark(self, kind: Kind, start: int, end: int, label: str = "") -> None:
        self._marks.append(Mark(kind, start, end, label))

    def mark_turns(self, lines: Iterable[tuple[str | None, int, int]]) -> None:
        """Join the lines that one speaker says in a row."""
        for speaker, group in groupby(lines, key=lambda line: line[0]):
            if speaker:
                run = list(group)
                self.mark("turn", run[0][1], run[-1][2], speaker)

    def prose(self) -> Prose:
        start, end, length, copied = np.array(self._pieces, np.int32).reshape(-1, 4).T
        first = length.cumsum(dtype=np.int32) - length
        within = np.arange(length.sum(), dtype=np.int32) - first.repeat(length)
        copied = copied.repeat(length)
        starts = start.repeat(length) + within * copied
        ends = np.where(copied, starts + 1, end.repeat(length))
        return Prose("".join(self._texts), starts, ends, tuple(self._marks))
