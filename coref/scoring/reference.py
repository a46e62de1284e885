"""Scores in the layout of the reference scorer, for programs that read its output."""

from collections.abc import Iterator
from decimal import Decimal

from coref.scoring.counts import Counts, Scores
from coref.scoring.report import Report

REFERENCE_METRICS = ("muc", "bcub", "ceafm", "ceafe", "blanc")


def reference_lines(report: Report, metric: str, per_document: bool) -> Iterator[str]:
    """What ``scorer.pl`` prints for one metric, less its listing of each document's entities."""
    for document in report.documents if per_document else ():
        yield f"{document.id}:"
        yield from _mention_lines(document.scores)
        yield _counts_line(getattr(document.scores, metric))
    totals = report.totals
    yield "\n====== TOTALS ======="
    yield f"Identification of Mentions: {_counts_line(totals.mentions)}"
    if metric == "blanc":
        yield "\nCoreference:"
        yield f"Coreference links: {_counts_line(totals.coreference_links)}"
        yield f"Non-coreference links: {_counts_line(totals.non_coreference_links)}"
        yield f"BLANC: {_counts_line(totals.blanc)}"
    else:
        yield f"Coreference: {_counts_line(getattr(totals, metric))}"


def _mention_lines(scores: Scores) -> Iterator[str]:
    found, in_key, _, in_response = scores.mentions.numbers()
    yield f"Total key mentions: {in_key}"
    yield f"Total response mentions: {in_response}"
    yield f"Strictly correct identified mentions: {found}"
    yield "Partially correct identified mentions: 0"
    yield f"No identified: {in_key - found}"
    yield f"Invented: {in_response - found}"


def _counts_line(counts: Counts) -> str:
    a, b, c, d = map(_number, counts.numbers())
    # The reference cuts percentages off at two decimals, where a table would round them.
    recall, precision, f1 = (
        _number(int(ratio * 10000) / 100) for ratio in (counts.recall, counts.precision, counts.f1)
    )
    line = f"Recall: ({a} / {b}) {recall}%\tPrecision: ({c} / {d}) {precision}%\tF1: {f1}%"
    return f"{line}\n{'-' * 74}"


def _number(value: float) -> str:
    """Fifteen digits, as Perl prints, but never an exponent: readers expect ``[0-9.]+``."""
    return format(Decimal(f"{value:.15g}"), "f")
