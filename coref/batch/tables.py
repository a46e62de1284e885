"""Results as a table: the input's columns, and the results beside them."""

import base64
import gzip
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from coref.document import Document
from coref.errors import InputError
from coref.formats import read_records
from coref.formats.delimited import write_row
from coref.formats.rows import Cells, cells_of, free_name, row_of
from coref.io.json_records import dump_line, shown
from coref.io.options import ReadOptions

RESULTS = ("resolved", "clusters", "names", "probabilities", "edits")
_LOOK_AHEAD = 1000  # bad records, at the start of a pipe

Records = Iterator[Document | InputError]


def result_columns(given: Collection[str], errors: bool) -> dict[str, str]:
    """Each result's column. The input's keep their names, so a taken one gets a prefix."""
    return {key: free_name(key, "coref_", given) for key in (*RESULTS, *["error"] * errors)}


def input_columns(
    files: Sequence[Path], options: ReadOptions, records: Records
) -> tuple[tuple[str, ...], Records]:
    """Every column of the input, which a CSV header needs first, and all of ``records`` again.

    Files are read ahead for it. A pipe can be read only once, so its first record must do.
    """
    seen = []
    for record in islice(records, _LOOK_AHEAD):
        seen.append(record)
        if isinstance(record, Document):
            break
    names = dict.fromkeys(_names(seen))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they come again when the file is read in earnest
        for path in files:
            if str(path) != "-" and path.is_file():
                names |= dict.fromkeys(_names(read_records([path], options)))
    return tuple(names), chain(seen, records)


def _names(records: Iterable[Document | InputError]) -> Iterator[str]:
    for record in records:
        if isinstance(record, Document):
            yield from cells_of(record)
            if (row := row_of(record)) and row.whole_file:
                return


def csv_header(columns: Sequence[str], errors: bool) -> str:
    return write_row([*columns, *result_columns(columns, errors).values()])


def csv_row(columns: Sequence[str], errors: bool, given: Document | None, results: Cells) -> str:
    cells = {} if given is None else cells_of(given)
    if late := [name for name in cells if name not in columns]:
        cause = f"the key {shown(late[0])} was not in the first record, which gave the CSV header"
        raise InputError(f"{cause}; give the input as a file, not through a pipe")
    return write_row([*map(cells.get, columns), *map(results.get, result_columns(columns, errors))])


def pending_row(given: Document | None, results: Cells) -> str:
    """A Parquet file cannot be cut and continued, so its rows wait as JSON lines until the end."""
    cells = {} if given is None else cells_of(given)
    if given is not None and (row := row_of(given)) and row.arrow:
        schema, values = (base64.b64encode(data).decode() for data in row.arrow)
        return dump_line({"schema": schema, "row": values, "columns": [*cells], "results": results})
    return dump_line({"cells": cells, "results": results})


def write_parquet(errors: bool, pending: Path, path: Path) -> None:
    from coref.formats import parquet

    def lines() -> Iterator[bytes]:
        with gzip.open(pending) as file:
            yield from file

    parquet.write(lines, lambda given: result_columns(given, errors), path)
