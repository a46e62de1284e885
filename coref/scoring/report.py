"""A scored set of documents, as numbers, as JSON and as a table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from coref.scoring.counts import METRICS, Counts, Scores

if TYPE_CHECKING:
    from coref.scoring.bootstrap import Interval


class DocumentScores(NamedTuple):
    id: str
    genre: str | None
    scores: Scores


@dataclass(frozen=True)
class Report:
    """Each key document's counts, in the key's order, and how they were obtained."""

    documents: tuple[DocumentScores, ...]
    signature: str

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Report:
        """The inverse of ``to_json(per_document=True)``."""
        documents = (
            DocumentScores(part["id"], part["genre"], scores_from_json(part))
            for part in record["documents"]
        )
        return cls(tuple(documents), record["signature"])

    @cached_property
    def totals(self) -> Scores:
        return Scores.total(document.scores for document in self.documents)

    @property
    def conll(self) -> float:
        """The CoNLL score, as a percentage."""
        return self.totals.conll

    def f1s(self) -> dict[str, float]:
        """Every metric's F1 and ``conll``, as percentages."""
        return self.totals.f1s()

    def genres(self) -> dict[str, Scores]:
        groups = defaultdict(list)
        for document in self.documents:
            groups[document.genre or "unknown"].append(document.scores)
        return {genre: Scores.total(groups[genre]) for genre in sorted(groups)}

    def interval(self) -> Interval:
        """The CoNLL score's 95% bootstrap interval, over documents."""
        from coref.scoring.bootstrap import interval  # numpy is slow to import

        rows = [document.scores.row() for document in self.documents]
        return interval(rows, lambda sums: Scores.from_row(sums).conll)

    def to_json(
        self, *, per_document: bool = False, per_genre: bool = False, interval: bool = False
    ) -> dict[str, Any]:
        record = _scores_json(self.totals) | {"signature": self.signature}
        if interval:
            record["conll_interval"] = [round(bound, 2) for bound in self.interval()[1:]]
        if per_genre:
            record["genres"] = {name: _scores_json(part) for name, part in self.genres().items()}
        if per_document:
            record["documents"] = [
                {"id": id, "genre": genre} | _scores_json(scores)
                for id, genre, scores in self.documents
            ]
        return record

    def table(
        self, *, per_document: bool = False, per_genre: bool = False, interval: bool = False
    ) -> str:
        blocks = []
        if per_document:
            blocks.append(_f1_table("Document", ((d.id, d.scores) for d in self.documents)))
        if per_genre:
            blocks.append(_f1_table("Genre", self.genres().items()))
        rows = [["Metric", "Recall", "Precision", "F1"]]
        for name, counts in self.totals.metrics().items():
            ratios = (counts.recall, counts.precision, counts.f1)
            rows.append([METRICS[name], *(f"{100 * ratio:.2f}" for ratio in ratios)])
        totals = columns([*rows, ["CoNLL", "", "", f"{self.conll:.2f}"]])
        if interval:
            _, low, high = self.interval()
            totals += f"  (95% interval {low:.2f} to {high:.2f})"
        footer = f"Documents: {len(self.documents):,}\nSignature: {self.signature}"
        return "\n\n".join([*blocks, totals, footer])


def scores_from_json(record: dict[str, Any]) -> Scores:
    parts = [(record | record["blanc"])[name] for name in Scores._fields]
    return Scores.from_row([float(n) for p in parts for n in (*p["recall"], *p["precision"])])


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Rows as aligned text: names on the left, then numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    )


def _f1_table(heading: str, parts: Iterable[tuple[str, Scores]]) -> str:
    rows = [[heading, *METRICS.values(), "CoNLL"]]
    for name, scores in parts:
        label = name if name.isprintable() else repr(name)
        rows.append([label, *(f"{f1:.2f}" for f1 in scores.f1s().values())])
    return columns(rows)


def _scores_json(scores: Scores) -> dict[str, Any]:
    record: dict[str, Any] = {name: _counts_json(c) for name, c in scores.metrics().items()}
    record["blanc"]["coreference_links"] = _counts_json(scores.coreference_links)
    record["blanc"]["non_coreference_links"] = _counts_json(scores.non_coreference_links)
    return record | {"conll": round(scores.conll, 2)}


def _counts_json(counts: Counts) -> dict[str, Any]:
    numbers = list(counts.numbers())
    return {"recall": numbers[:2], "precision": numbers[2:], "f1": round(100 * counts.f1, 2)}
