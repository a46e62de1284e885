"""A rewritten text, its edits, and the map of offsets between it and its source."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from coref.document import Span
from coref.errors import InputError

# The edition of the rules by which a new result's text is worded. Raise it with any rule that
# changes a text that was right, and apply that rule only from the new edition on.
WORDING = 2

Reason = Literal["no antecedent", "no name", "unsure", "grammar", "protected"]


class Guess(NamedTuple):
    """The chance that the phrase at ``name`` rightly names ``mention``. Both are characters.

    For a group, ``name`` is its first member's, and ``others`` are the rest's.
    """

    mention: Span
    name: Span
    probability: float
    others: tuple[Span, ...] = ()

    def moved(self, move: Callable[[Span], Span]) -> Guess:
        others = tuple(map(move, self.others))
        return Guess(move(self.mention), move(self.name), self.probability, others)


@dataclass(frozen=True)
class Edit:
    """``source[start:end]``, which was ``original``, became ``replacement``.

    An edit of kind "mention" replaces ``mention`` by the name found at ``naming_mention``, and
    ``probability`` is the chance that this name is right. One of kind "verb" makes a verb agree
    with such a replacement, and repeats those three fields.
    """

    start: int
    end: int
    original: str
    replacement: str
    kind: Literal["mention", "verb"]
    mention: Span
    naming_mention: Span
    probability: float


@dataclass(frozen=True)
class Left:
    """The pronoun ``text``, at ``source[start:end]``, stayed for this ``reason``.

    ``guess`` is its likeliest name, and ``probability`` the chance that this is right; they are
    None and 0 if there is no name to guess.
    """

    start: int
    end: int
    text: str
    reason: Reason
    guess: str | None = None
    probability: float = 0.0


class Rewrite:
    """``text`` is ``source`` with ``edits`` made, and nothing else changed.

    ``left`` holds the personal pronouns that stayed.
    """

    left: tuple[Left, ...] = ()  # which a pickle from 0.1.0 lacks

    def __init__(self, source: str, edits: Iterable[Edit], left: Iterable[Left] = ()) -> None:
        self.source = source
        self.left = tuple(left)
        self.edits = tuple(sorted(edits, key=lambda edit: edit.start))
        self._old = [Span(edit.start, edit.end) for edit in self.edits]
        self._new: list[Span] = []
        parts, done, shift = [], 0, 0
        for edit in self.edits:
            parts += [source[done : edit.start], edit.replacement]
            done, start = edit.end, edit.start + shift
            self._new.append(Span(start, start + len(edit.replacement)))
            shift = self._new[-1].end - edit.end
        self.text = "".join([*parts, source[done:]])

    def to_source(self, start: int, end: int) -> Span:
        """Where ``text[start:end]`` came from. Part of a replacement maps to all it replaced."""
        return _mapped(start, end, len(self.text), self._new, self._old)

    def from_source(self, start: int, end: int) -> Span:
        """Where ``source[start:end]`` went. Part of an edit maps to its whole replacement."""
        return _mapped(start, end, len(self.source), self._old, self._new)

    def __repr__(self) -> str:
        text = self.text if len(self.text) <= 60 else self.text[:57] + "..."
        return f"Rewrite({text!r}, edits={len(self.edits)})"


def _mapped(start: int, end: int, length: int, here: Sequence[Span], there: Sequence[Span]) -> Span:
    if not 0 <= start <= end <= length:
        raise InputError(f"{start}:{end} is not a range within a text of {length} characters")

    def moved(offset: int, edit: int, side: int) -> int:
        """An offset that lies in or after this edit, and before the next."""
        if edit < 0:
            return offset
        if offset < here[edit].end:
            return there[edit][side]
        return there[edit].end + offset - here[edit].end

    first = moved(start, bisect_right(here, start, key=lambda span: span.start) - 1, 0)
    last = moved(end, bisect_left(here, end, key=lambda span: span.start) - 1, 1)
    return Span(first, first if start == end else last)
