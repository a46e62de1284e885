"""A document's two forms: the prose that the model sees, and the source that the user gave."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from coref.document import Document, Span, Turn
from coref.errors import CorefWarning, InputError
from coref.text.markup.labels import nameless
from coref.text.markup.prose import Prose
from coref.text.markup.reading import read_prose

_SELF = re.compile(r"\b(?:I|[Mm]y|me)\b")


@dataclass(frozen=True, eq=False)
class Anchored:
    """A marked-up document, with the markup and the speakers that were found, and its prose."""

    source: Document
    prose: Prose

    @classmethod
    def read(cls, document: Document, markup: str = "auto") -> Anchored | None:
        """None for plain text. ``markup`` is for a document that states none and has no words."""
        markup = document.markup or ("plain" if document.word_chars else markup)
        found = read_prose(document.text, markup)
        if found and document.turns and document.turns != _turns(found[1]):
            found = read_prose(document.text, markup, find_speakers=False)
        if found is None:
            return None
        name, prose = found
        anchored = cls(replace(document, markup=name, turns=document.turns or _turns(prose)), prose)
        if lost := anchored.lost(document.char_mentions or ()):
            if markup == "auto":
                return None
            cause = f"the mention at {lost.start}:{lost.end} has no prose of its own as {markup}"
            raise InputError(f"{cause}; leave it out, or read the text with the markup 'plain'")
        return anchored

    def lost(self, mentions: Iterable[Span]) -> Span | None:
        """A mention that lies in markup alone, or differs from another only by markup."""
        seen: dict[Span, Span] = {}
        for mention in mentions:
            start, end = span = self.prose.from_source(*mention)
            if not self.prose.text[start:end].strip() or seen.setdefault(span, mention) != mention:
                return mention
        return None

    def warn_of_unread(self) -> None:
        for mark in self.prose.marked("unread"):
            message = f"document {self.source.id!r} is left as it is: {mark.label}"
            warnings.warn(message, CorefWarning, stacklevel=2)

    def shown(self) -> Document:
        """The source's annotation on the prose."""
        source, moved = self.source, self.prose.from_source
        turns = [Turn(*moved(start, end), speaker) for start, end, speaker in source.turns]
        turns = [turn for turn in turns if turn.char_start < turn.char_end]
        if self.prose.marked("turn"):
            turns = _with_unknown_voices(self.prose.text, turns)
        mentions = source.char_mentions
        return Document(
            source.id,
            self.prose.text,
            turns=tuple(turns),
            genre=source.genre,
            scheme=source.scheme,
            char_mentions=None if mentions is None else tuple(moved(*span) for span in mentions),
        )

    def to_source(self, span: tuple[int, int]) -> Span:
        """A given mention comes back with the offsets that it was given."""
        return self._given.get(Span(*span)) or self.prose.to_source(*span)

    @cached_property
    def _given(self) -> dict[Span, Span]:
        return {self.prose.from_source(*span): span for span in self.source.char_mentions or ()}


def _turns(prose: Prose) -> tuple[Turn, ...]:
    return tuple(Turn(*mark[1:]) for mark in prose.marked("turn"))


def _with_unknown_voices(text: str, turns: list[Turn]) -> list[Turn]:
    """An "I" outside every turn is nobody else's, and "Q" is no name.

    Such voices are told apart by punctuation, since resolved text never pastes a speaker who has
    no letter or digit.
    """
    voices = (f"{number:b}".replace("0", "?").replace("1", "!") for number in count())
    unnamed = {speaker: next(voices) for speaker in nameless({turn.speaker for turn in turns})}
    turns = sorted(turn._replace(speaker=unnamed.get(turn.speaker, turn.speaker)) for turn in turns)
    ends, starts = [0, *(t.char_end for t in turns)], [*(t.char_start for t in turns), len(text)]
    gaps = [gap for gap in zip(ends, starts, strict=True) if _SELF.search(text, *gap)]
    return sorted([*turns, *(Turn(*gap, next(voices)) for gap in gaps)])
