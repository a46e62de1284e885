"""The result of resolving one text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

from coref.document import Document, Span
from coref.errors import InputError
from coref.result.chunk import Chunk
from coref.result.edits import Guess, Rewrite
from coref.result.entity import Entity, Finder, Found, Quotation
from coref.text.english.naming import cluster_name, naming_mention
from coref.text.english.words import with_words


@dataclass(frozen=True)
class Mention:
    """A phrase at ``text[start:end]``.

    ``probability`` is the chance that it corefers with the mention that names its cluster.
    """

    text: str
    start: int
    end: int
    probability: float

    def __repr__(self) -> str:
        return f"Mention({self.text!r}, {self.start}:{self.end}, p={self.probability:.2f})"


@dataclass(frozen=True)
class Cluster:
    """The mentions of one entity, in order. ``mentions[naming]`` gives it its name."""

    name: str
    mentions: tuple[Mention, ...]
    naming: int

    def __iter__(self) -> Iterator[Mention]:
        return iter(self.mentions)

    def __len__(self) -> int:
        return len(self.mentions)

    def __repr__(self) -> str:
        return f"Cluster({self.name!r}: {_first([m.text for m in self.mentions], 6)})"


class Resolution:
    """A text and the clusters found in it. Offsets count code points in ``text``."""

    # An older pickle lacks these.
    wording = 1  # the edition of the rules for resolved text, which a stored result keeps
    _offer: Callable[[], Iterable[Guess]] | None = None
    found: Found | None = None  # entities that it was given, and that ``annotated`` writes
    finder: Finder | None = None
    _least = 0.0  # the probability of the finder's guesses that ``above`` has kept

    def __init__(
        self,
        document: Document,
        probabilities: Sequence[Sequence[float]] | None = None,
        threshold: float = 0.0,
        *,
        naming: Sequence[int] | None = None,
        names: Sequence[str] | None = None,
        guesses: Iterable[Guess] | Callable[[], Iterable[Guess]] | None = None,
    ) -> None:
        """Wrap a document whose ``char_clusters`` are the result.

        ``probabilities`` has one entry a mention (default: all 1), and ``naming`` and
        ``names`` one a cluster (default: chosen here). ``threshold`` is the least probability
        at which resolved text replaces a mention, unless the caller gives another.
        ``guesses`` are the names that may replace each mention, its preferred one first, or a
        function that finds them if they are needed. Without them a mention takes its cluster's
        name, and resolved text is worded as 0.1.0 words it.
        """
        spans = document.char_clusters or ()
        if probabilities is None:
            probabilities = [[1.0] * len(cluster) for cluster in spans]
        if [len(row) for row in probabilities] != [len(cluster) for cluster in spans]:
            raise InputError("probabilities must have one number for each mention of clusters")
        self.document = document
        self.probabilities = tuple(
            tuple(checked_probability(p, "a probability") for p in row) for row in probabilities
        )
        self.threshold = checked_probability(threshold, "threshold")
        self._naming = None if naming is None else tuple(naming)
        self._names = None if names is None else tuple(names)
        if callable(guesses):
            self._offer = guesses
        elif guesses is not None:
            self.own_guesses = tuple(guesses)

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def text(self) -> str:
        return self.document.text

    @cached_property
    def own_guesses(self) -> tuple[Guess, ...] | None:
        """Without those that the finder adds."""
        return tuple(self._offer()) if self._offer else None

    @property
    def guesses(self) -> tuple[Guess, ...] | None:
        if self.own_guesses is None or self.finder is None:
            return self.own_guesses
        added = (guess for guess in self.finder.guesses() if guess.probability >= self._least)
        return (*self.own_guesses, *added)

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        """The clusters, in order of first mention."""
        document, clusters = with_words(self.document), []
        for index, spans in enumerate(document.char_clusters or ()):
            row = self.probabilities[index]
            naming = self._naming[index] if self._naming else _naming(document, spans, row)
            mentions = tuple(
                Mention(self.text[start:end], start, end, probability)
                for (start, end), probability in zip(spans, row, strict=True)
            )
            name = self._names[index] if self._names else cluster_name(document, spans, naming)
            clusters.append(Cluster(name, mentions, naming))
        return tuple(clusters)

    @property
    def has_entities(self) -> bool:
        """Whether ``entities`` and ``quotations`` can be had, from its model or as stored."""
        if self.found is not None or (self.finder and self.finder.is_able):
            return True
        try:
            return self._entities() is not None
        except InputError:  # there are none, or the input has a key of its own by that name
            return False

    @property
    def entities(self) -> tuple[Entity, ...]:
        """One entry for each thing, in order of first mention. Found when first asked for."""
        return self._entities().entities

    @property
    def quotations(self) -> tuple[Quotation, ...]:
        """Each quotation, with the entity that says it."""
        return self._entities().quotations

    def with_entities(
        self, entities: Iterable[Entity], quotations: Iterable[Quotation] = ()
    ) -> Resolution:
        """A copy that has these entities and quotations."""
        result = copy(self)
        result.found = Found(tuple(entities), tuple(quotations))
        return result

    def above(self, min_probability: float) -> Resolution:
        """A copy without the links that are less likely than this.

        A cluster that loses all its links goes too. Mentions that the caller gave are never
        lost: one whose link goes becomes a cluster of its own.
        """
        if checked_probability(min_probability, "min_probability") == 0:
            return self
        given = self.document.char_mentions is not None
        groups: list[tuple[list[Mention], int]] = []
        for cluster in self.clusters:
            namer = cluster.mentions[cluster.naming]
            kept = [m for m in cluster.mentions if m is namer or m.probability >= min_probability]
            if len(kept) > 1 or len(cluster.mentions) == 1 or given:
                groups.append((kept, kept.index(namer)))
            if given:
                dropped = set(cluster.mentions) - set(kept)
                groups += [([replace(mention, probability=1.0)], 0) for mention in dropped]
        groups.sort(key=lambda group: (group[0][0].start, group[0][0].end))
        spans = tuple(tuple(Span(m.start, m.end) for m in kept) for kept, _ in groups)
        guesses = self.own_guesses
        result = Resolution(
            replace(self.document, char_clusters=spans),
            [[mention.probability for mention in kept] for kept, _ in groups],
            self.threshold,
            naming=[naming for _, naming in groups],
            guesses=guesses and [g for g in guesses if g.probability >= min_probability],
        )
        result.found, result.finder, result.wording = self.found, self.finder, self.wording
        result._least = max(self._least, min_probability)
        return result

    def annotated(self) -> Document:
        """The document, with ``names`` and ``probabilities`` among its extra JSON keys."""
        from coref.result import storing

        return storing.annotated(self)

    def resolved_text(
        self,
        *,
        min_probability: float | None = None,
        noun_phrases: bool = False,
        full_names: bool = False,
        protect: Iterable[tuple[int, int]] = (),
        quoted_speakers: bool = False,
    ) -> str:
        """The text with pronouns replaced by names; ``rewrite`` explains the options."""
        return self.rewrite(
            min_probability=min_probability,
            noun_phrases=noun_phrases,
            full_names=full_names,
            protect=protect,
            quoted_speakers=quoted_speakers,
        ).text

    def rewrite(
        self,
        *,
        min_probability: float | None = None,
        noun_phrases: bool = False,
        full_names: bool = False,
        protect: Iterable[tuple[int, int]] = (),
        quoted_speakers: bool = False,
    ) -> Rewrite:
        """The resolved text, with its edits, the pronouns left, and a map of offsets both ways.

        Mentions less likely than ``min_probability`` (default: ``threshold``) stay, and so do
        the characters in ``protect``. ``noun_phrases`` replaces "the painter" as well as "she".
        ``full_names`` pastes "Nora Lindqvist" where "Nora" would do. ``quoted_speakers`` replaces
        "I" in a quotation by its speaker's name.
        """
        from coref.rewriting.rewrite import Options, rewrite

        if min_probability is not None:
            checked_probability(min_probability, "min_probability")
        speakers = self._entities() if quoted_speakers else None
        entities = self.entities if full_names and self.has_entities else ()
        asked = min_probability, noun_phrases, full_names, speakers, entities
        options = Options(self.threshold, self.wording, *asked)
        return rewrite(self._parsed, self.clusters, self.guesses, options, protect)

    def chunks(self, words: int = 200, *, min_probability: float | None = None) -> list[Chunk]:
        """Passages of at most about this many words, each of which stands alone."""
        from coref.rewriting.chunks import chunks

        return chunks(self, words, min_probability)

    def to_html(self, gold: Iterable[Iterable[tuple[int, int]]] | None = None) -> str:
        """A self-contained page. Gold clusters of character spans mark wrong and missed links."""
        from coref.views import html

        key = None if gold is None else tuple(tuple(Span(*s) for s in spans) for spans in gold)
        part = html.page_part(self, key, self.rewrite())
        return html.page_head(self.id) + part + html.page_tail()

    def to_json(self) -> str:
        """One line of the jsonl format, with the words and trees that resolved text needs."""
        from coref.result import storing

        return storing.to_json(self)

    @classmethod
    def from_json(cls, line: str | bytes | Mapping[str, Any]) -> Resolution:
        """Restore ``to_json()``'s result or a line of ``--to jsonl``, as text or decoded."""
        from coref.result import storing

        return storing.from_json(cls, line)

    def _entities(self) -> Found:
        return self._own_entities if self.found is None else self.found

    @cached_property
    def _own_entities(self) -> Found:
        stored = self.document.extra, len(self.text)
        return self.finder.found() if self.finder else Found.from_record(*stored)

    def __getstate__(self) -> dict[str, Any]:
        found = (
            {"_own_entities": self.finder.found()} if self.finder and self.finder.is_able else {}
        )
        return vars(self) | found | {"finder": None, "_offer": None, "own_guesses": self.guesses}

    def __copy__(self) -> Resolution:
        result = object.__new__(type(self))
        vars(result).update(vars(self))
        return result

    @cached_property
    def _parsed(self) -> Document:
        from coref.result import storing

        return storing.parsed(self)

    def _repr_html_(self) -> str:
        from coref.views import html

        return html.fragment(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Resolution):
            return NotImplemented
        return (self.id, self.text, self.clusters) == (other.id, other.text, other.clusters)

    def __hash__(self) -> int:
        return hash((self.id, self.text))

    def __repr__(self) -> str:
        text = self.text if len(self.text) <= 60 else self.text[:57] + "..."
        return f"Resolution({text!r}, clusters={_first(self.clusters, 5)})"


def checked_probability(value: float, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}")
    return float(value)


def _naming(document: Document, spans: Sequence[Span], row: Sequence[float]) -> int:
    """The naming mention is certain, by definition, so only the surest can be it."""
    best = naming_mention(document, spans)
    top = max(row)
    if row[best] == top:
        return best
    surest = [index for index, probability in enumerate(row) if probability == top]
    return surest[naming_mention(document, [spans[index] for index in surest])]


def _first(items: Sequence[object], limit: int) -> str:
    shown = [repr(item) for item in items[:limit]]
    if len(items) > limit:
        shown.append(f"... {len(items) - limit} more")
    return f"[{', '.join(shown)}]"
