"""The result of resolving one text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from numbers import Real
from typing import Any

from coref.document import Document, Span
from coref.errors import InputError
from coref.formats import jsonl
from coref.io.json_records import dump_line
from coref.result.edits import Rewrite
from coref.text.english.lexicon import FIRST_PERSON
from coref.text.english.naming import cluster_name, naming_mention
from coref.text.english.words import with_words
from coref.text.parse import Parser

# For JSON that does not state its model's threshold, such as the command's output.
EVEN_ODDS = 0.5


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

    def __init__(
        self,
        document: Document,
        probabilities: Sequence[Sequence[float]] | None = None,
        threshold: float = 0.0,
        *,
        naming: Sequence[int] | None = None,
        names: Sequence[str] | None = None,
    ) -> None:
        """Wrap a document whose ``char_clusters`` are the result.

        ``probabilities`` has one entry a mention (default: all 1), and ``naming`` and
        ``names`` one a cluster (default: chosen here). ``threshold`` is the least probability
        at which resolved text replaces a mention, unless the caller gives another.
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
            name = self._names[index] if self._names else cluster_name(document, spans, naming)
            clusters.append(Cluster(name, mentions, naming))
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

    def resolved_text(
        self,
        *,
        min_probability: float | None = None,
        noun_phrases: bool = False,
        protect: Iterable[tuple[int, int]] = (),
    ) -> str:
        """The text with pronouns replaced by names; ``rewrite`` explains the options."""
        return self.rewrite(
            min_probability=min_probability, noun_phrases=noun_phrases, protect=protect
        ).text

    def rewrite(
        self,
        *,
        min_probability: float | None = None,
        noun_phrases: bool = False,
        protect: Iterable[tuple[int, int]] = (),
    ) -> Rewrite:
        """The resolved text, with its edits and a map of offsets both ways.

        Mentions less likely than ``min_probability`` (default: ``threshold``) stay, and so do
        the characters in ``protect``. ``noun_phrases`` replaces "the painter" as well as "she".
        """
        from coref.rewriting.rewrite import rewrite

        least = self.threshold if min_probability is None else min_probability
        checked_probability(least, "min_probability")
        clusters = [*self.clusters, *self._lone_speakers()]
        return rewrite(self._parsed, clusters, least, noun_phrases, protect)

    def _lone_speakers(self) -> Iterator[Cluster]:
        """An "I" that is in no cluster still means its speaker."""
        document = self._parsed
        if not document.turns or document.char_mentions is not None:
            return
        known = {span for cluster in document.char_clusters or () for span in cluster}
        for word, chars in zip(document.words, document.word_chars, strict=True):
            if word.lower() in FIRST_PERSON and chars not in known:
                yield Cluster(word, (Mention(word, *chars, 1.0),), 0)

    def to_html(self, gold: Iterable[Iterable[tuple[int, int]]] | None = None) -> str:
        """A self-contained page. Gold clusters of character spans mark wrong and missed links."""
        from coref.views import html

        key = None if gold is None else tuple(tuple(Span(*s) for s in spans) for spans in gold)
        return html.page_head(self.id) + html.page_part(self, key) + html.page_tail()

    def to_json(self) -> str:
        """One line of the jsonl format, with the words and trees that resolved text needs."""
        record = json.loads(jsonl.write(self.annotated(), predicted=False))
        record["probabilities"] = self.probabilities  # rounding could cross the threshold
        record[jsonl.KEY] |= {
            "naming": [cluster.naming for cluster in self.clusters],
            "threshold": self.threshold,
        }
        return dump_line(record).rstrip("\n")

    @classmethod
    def from_json(cls, line: str | bytes | Mapping[str, Any]) -> Resolution:
        """Restore ``to_json()``'s result or a line of ``--to jsonl``, as text or decoded."""
        try:
            record = json.loads(line) if isinstance(line, str | bytes) else line
        except (ValueError, RecursionError) as error:
            raise InputError(f"a result should be one JSON object: {error}") from None
        if not isinstance(record, Mapping) or record.get("clusters") is None:
            raise InputError('a result should be a JSON object with "text" and "clusters"')
        document = jsonl.parse(dict(record), "text", "<json>", 1)
        sizes = [len(cluster) for cluster in document.char_clusters or ()]
        own = record.get(jsonl.KEY) or {}
        rows, names, naming = record.get("probabilities"), record.get("names"), own.get("naming")
        for key, values, kind in (
            ("probabilities", rows, list),
            ("names", names, str),
            ("naming", naming, int),
        ):
            fits = isinstance(values, list) and [type(v) for v in values] == [kind] * len(sizes)
            if values is not None and not fits:
                raise InputError(f'"{key}" should have one {kind.__name__} for each cluster')
        if naming and not all(0 <= i < size for i, size in zip(naming, sizes, strict=True)):
            raise InputError('"naming" should hold the index of a mention in each cluster')
        return cls(document, rows, own.get("threshold", EVEN_ODDS), naming=naming, names=names)

    @cached_property
    def _parsed(self) -> Document:
        """The document with a parse, which a result read from a file may lack."""
        if self.document.syntax or not self.document.char_clusters:
            return self.document
        return next(_bundled_parser().parse([self.document]))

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


@cache
def _bundled_parser() -> Parser:
    return Parser()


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
