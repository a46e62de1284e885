"""The result for a marked-up text: that of its prose, told in terms of the source."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from coref.document import Document, Span
from coref.result.edits import Edit, Guess, Rewrite
from coref.result.entity import Entity, Found, Quotation
from coref.result.resolution import Cluster, Mention, Resolution
from coref.text.given import protected_spans
from coref.text.markup.anchoring import Anchored
from coref.text.markup.escaping import escaped

Move = Callable[[Span], Span]


class MarkedResolution(Resolution):
    """Naming and rewriting are left to ``inner``, which knows nothing of markup."""

    def __init__(self, inner: Resolution, anchored: Anchored) -> None:
        document, guesses = _moved(inner, anchored.source, anchored.to_source)
        words = anchored.prose.words_in_source(inner.document.word_chars)
        document = replace(document, word_chars=words)
        super().__init__(document, inner.probabilities, inner.threshold, guesses=guesses)
        self.inner, self.wording = inner, inner.wording
        self.anchored = anchored
        self.finder = inner.finder and _MovedFinder(inner, anchored.to_source)

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        """The clusters, in order of first mention."""

        def moved(mention: Mention) -> Mention:
            start, end = self.anchored.to_source((mention.start, mention.end))
            return replace(mention, text=self.text[start:end], start=start, end=end)

        return tuple(replace(c, mentions=tuple(map(moved, c))) for c in self.inner.clusters)

    def above(self, min_probability: float) -> Resolution:
        inner = self.inner.above(min_probability)
        if inner is self.inner:
            return self
        result = MarkedResolution(inner, self.anchored)
        result.found = self.found
        return result

    def with_entities(
        self, entities: Iterable[Entity], quotations: Iterable[Quotation] = ()
    ) -> Resolution:
        found = Found(tuple(entities), tuple(quotations))
        inner = found.moved(lambda span: self.anchored.prose.from_source(*span))
        result = MarkedResolution(self.inner.with_entities(*inner), self.anchored)
        result.found, result.threshold = found, self.threshold
        return result

    def rewrite(self, *, protect: Iterable[tuple[int, int]] = (), **options: Any) -> Rewrite:
        rewrite = self.rewrite_prose(protect=protect, **options)
        left = []
        for pronoun in rewrite.left:
            start, end = self.anchored.to_source((pronoun.start, pronoun.end))
            left.append(replace(pronoun, start=start, end=end, text=self.text[start:end]))
        return Rewrite(self.text, map(self.in_source, rewrite.edits), left)

    def rewrite_prose(self, *, protect: Iterable[tuple[int, int]] = (), **options: Any) -> Rewrite:
        """The prose, with the edits that leave the markup whole. ``protect`` is the source's."""
        prose = self.anchored.prose
        kept = [prose.from_source(*span) for span in protected_spans(protect, len(self.text))]
        kept += prose.covered("locked")
        self.inner.threshold = self.threshold
        while True:
            rewrite = self.inner.rewrite(protect=kept, **options)
            spans = (Span(edit.start, edit.end) for edit in rewrite.edits)
            if not (broken := [span for span in spans if not prose.is_unbroken(*span)]):
                return rewrite
            kept += broken  # such as the "It's" of "**It**'s"

    def in_source(self, edit: Edit) -> Edit:
        """An edit of the prose, as an edit of the source."""
        prose, move = self.anchored.prose, self.anchored.to_source
        start, end = prose.to_source(edit.start, edit.end)
        return replace(
            edit,
            start=start,
            end=end,
            original=self.text[start:end],
            replacement=escaped(edit.replacement, prose, start),
            mention=move(edit.mention),
            naming_mention=move(edit.naming_mention),
        )


@dataclass(frozen=True)
class _MovedFinder:
    inner: Resolution
    move: Move

    @property
    def is_able(self) -> bool:
        return self.inner.has_entities

    def found(self) -> Found:
        return Found(self.inner.entities, self.inner.quotations).moved(self.move)

    def guesses(self) -> list[Guess]:
        added = (self.inner.guesses or ())[len(self.inner.own_guesses or ()) :]
        return [guess.moved(self.move) for guess in added]


def in_prose(result: Resolution) -> Resolution:
    """The same result in terms of the prose that the model saw."""
    return result.inner if isinstance(result, MarkedResolution) else result


def restored(stored: Resolution, _: object = None) -> Resolution:
    """A result that was stored in terms of its source, with its markup read again."""
    document = stored.document
    anchored = Anchored.read(document)
    if anchored is None or anchored.lost(
        s for spans in document.char_clusters or () for s in spans
    ):
        return stored

    def move(span: Span) -> Span:
        return anchored.prose.from_source(*span)

    shown, guesses = _moved(stored, anchored.shown(), move)
    words = tuple(map(move, document.word_chars))
    if anchored.prose.words_in_source(words) == document.word_chars:
        shown = replace(shown, word_chars=words)
    else:  # it was read in another way when it was stored, so it needs a new parse
        shown = replace(shown, sentences=(), syntax=None)
    inner = Resolution(
        shown,
        stored.probabilities,
        stored.threshold,
        naming=stored._naming,
        names=stored._names,
        guesses=guesses,
    )
    inner.wording = stored.wording
    if stored.has_entities:
        inner.found = Found(stored.entities, stored.quotations).moved(move)
    return MarkedResolution(inner, anchored)


def _moved(result: Resolution, onto: Document, move: Move) -> tuple[Document, list[Guess] | None]:
    """A result's clusters, sentences, parse and guesses, on another form of its text."""
    found = result.document
    clusters = tuple(tuple(map(move, spans)) for spans in found.char_clusters or ())
    document = replace(onto, char_clusters=clusters, sentences=found.sentences, syntax=found.syntax)
    if result.own_guesses is None:
        return document, None
    return document, [guess.moved(move) for guess in result.own_guesses]
