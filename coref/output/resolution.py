"""The result of resolving one text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

from coref.document import Document, Span
from coref.errors import InputError
from coref.output.naming import cluster_name, naming_mention, with_words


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

    def __repr__(self) -> str:
        return f"Cluster({self.name!r}: {_first([m.text for m in self.mentions], 6)})"


class Resolution:
    """A text and the clusters found in it. Offsets count code points in ``text``."""

    def __init__(
        self,
        document: Document,
        probabilities: Sequence[Sequence[float]] | None = None,
        threshold: float = 0.0,
        *,
        naming: Sequence[int] | None = None,
    ) -> None:
        """Wrap a document whose ``char_clusters`` are the result.

        ``probabilities`` has one entry a mention (default: all 1), and ``naming`` one a
        cluster (default: chosen here). ``threshold`` is the least probability at which
        resolved text replaces a mention, unless the caller gives another.
        """
        spans = document.char_clusters or ()
        if probabilities is None:
            probabilities = [[1.0] * len(cluster) for cluster in spans]
        if [len(row) for row in probabilities] != [len(cluster) for cluster in spans]:
            raise InputError("probabilities must have one number for each mention of clusters")
        self.document = document
        self.probabilities = tuple(tuple(map(float, row)) for row in probabilities)
        self.threshold = checked_probability(threshold, "threshold")
        self._naming = None if naming is None else tuple(naming)

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def text(self) -> str:
        return self.document.text

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        """The entities, in order of first mention."""
        document, clusters = with_words(self.document), []
        for index, spans in enumerate(document.char_clusters or ()):
            row = self.probabilities[index]
            naming = self._naming[index] if self._naming else _naming(document, spans, row)
            mentions = tuple(
                Mention(self.text[start:end], start, end, probability)
                for (start, end), probability in zip(spans, row, strict=True)
            )
            clusters.append(Cluster(cluster_name(document, spans, naming), mentions, naming))
        return tuple(clusters)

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
        return Resolution(
            replace(self.document, char_clusters=spans),
            [[mention.probability for mention in kept] for kept, _ in groups],
            self.threshold,
            naming=[naming for _, naming in groups],
        )

    def annotated(self) -> Document:
        """The document, with ``names`` and ``probabilities`` among its extra JSON keys."""
        extra = {
            **self.document.extra,
            "names": [cluster.name for cluster in self.clusters],
            "probabilities": [[round(p, 4) for p in row] for row in self.probabilities],
        }
        return replace(self.document, char_clusters=self.document.char_clusters or (), extra=extra)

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
