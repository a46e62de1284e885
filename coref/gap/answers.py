"""A system's answers to GAP rows: the official TSV, or Kaggle's CSV of probabilities."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from coref.errors import InputError
from coref.gap.rows import CLASSES
from coref.io import tables
from coref.io.options import DEFAULTS, ReadOptions
from coref.io.reading import Line, open_text

_OFFICIAL = ("ID", "A-coref", "B-coref")
_KAGGLE = ("ID", *CLASSES)
_KNOWN = [tables.column_name(name) for name in (*_OFFICIAL, *CLASSES)]
_TRUTH = {"true": True, "false": False}


class Answer(NamedTuple):
    id: str
    labels: tuple[bool | None, bool | None]  # for A and B; None was neither TRUE nor FALSE
    probabilities: tuple[float, ...] | None = None  # of A, B and NEITHER

    @classmethod
    def likeliest(cls, id: str, probabilities: Sequence[float]) -> Answer:
        """The answer that weights for A, B and NEITHER give. They are divided by their sum."""
        best, total = probabilities.index(max(probabilities)), sum(probabilities)
        return cls(id, (best == 0, best == 1), tuple(p / total for p in probabilities))


def write_answers(answers: Iterable[Answer], stream: TextIO, kaggle: bool = False) -> None:
    """In Kaggle's form, an answer without probabilities is written as certain."""
    writer = csv.writer(stream, delimiter="," if kaggle else "\t", lineterminator="\n")
    if kaggle:
        writer.writerow(_KAGGLE)
    for id, labels, probabilities in answers:
        cell = tables.inert_cell(id)
        if kaggle:
            chosen = [*map(bool, labels), not any(labels)]
            writer.writerow([cell, *(probabilities or (c / sum(chosen) for c in chosen))])
        else:
            writer.writerow([cell, *("TRUE" if label else "FALSE" for label in labels)])


def read_answers(path: str | Path, options: ReadOptions = DEFAULTS) -> list[Answer]:
    """Either form, told from the header: Kaggle's has one, and the official one need not."""
    with open_text(path, options) as source:
        lines = tables.read_lines(source)
    named = tables.find_header(lines, _KNOWN, 3)
    header = named or _implied_header(lines, source.path)
    kaggle = "acoref" not in header.names and "bcoref" not in header.names
    wanted = _KAGGLE if kaggle else _OFFICIAL
    try:
        columns = list(tables.column_positions(header, wanted).values())
    except InputError as error:
        raise InputError(error.cause, source.path, lines[header.position][0]) from None

    def parse(cells: list[str], line: int) -> Answer:
        if len(cells) <= max(columns):
            raise InputError(f"the row has {len(cells)} cells; it needs {', '.join(wanted)}")
        if kaggle and any(map(str.strip, cells[len(header.names) :])):
            raise InputError(f"the row has {len(cells)} cells, which is more than the header")
        id, *values = (" ".join(cells[at].split()) for at in columns)
        if kaggle:
            return Answer.likeliest(id, _weights(values))
        return Answer(id, (_TRUTH.get(values[0].lower()), _TRUTH.get(values[1].lower())))

    answers = list(tables.parse_rows(lines, header, parse, source.path))
    if all(answer.labels == (None, None) for answer in answers):
        raise _no_answers(source.path)
    return answers


def _implied_header(lines: Sequence[Line], path: str) -> tables.Header:
    """The official columns, above the first line that is more than a title."""
    top = [line for _, line in lines if line.strip()][: tables.TITLE_LINES]
    for separator in tables.SEPARATORS:
        rows = (line.split(separator) for line in top)
        if any(tables.column_name(cell) in _TRUTH for cells in rows for cell in cells[1:3]):
            sizes = (sum(map(bool, map(str.strip, line.split(separator)))) for _, line in lines)
            first = next((position for position, size in enumerate(sizes) if size > 1), 0)
            return tables.Header(first - 1, separator, list(map(tables.column_name, _OFFICIAL)))
    raise _no_answers(path)


def _no_answers(path: str) -> InputError:
    return InputError(
        "holds no answers; give rows of an ID and two labels, TRUE or FALSE, "
        f"or probabilities under the header {','.join(_KAGGLE)}",
        path,
    )


def _weights(cells: Sequence[str]) -> list[float]:
    try:
        weights = [float(cell.replace(",", ".").removesuffix("%")) for cell in cells]
    except ValueError:
        weights = [math.nan]
    if not (min(weights) >= 0 and 0 < sum(weights) < math.inf):
        shown = ", ".join(repr(cell[:40]) for cell in cells)
        raise InputError(f"probabilities must be numbers from 0 up, and not all 0: {shown}")
    return [w / 100 if cell.endswith("%") else w for w, cell in zip(weights, cells, strict=True)]
