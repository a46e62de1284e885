"""A table's row as a document, by way of the jsonl record that it stands for."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from coref.document import Document, Source
from coref.errors import InputError
from coref.formats import jsonl
from coref.io.json_records import shown
from coref.io.options import ReadOptions
from coref.io.tables import column_name

Cells = dict[str, Any]  # by column, as JSON values

# Keys that mean something in jsonl. A table's column of such a name is only the user's data.
_JSONL_KEYS = ("speakers", "mentions", "markup", "clusters", "names", "probabilities", jsonl.KEY)
_RESULT_KEYS = ("clusters", "names", "probabilities", "resolved", "edits", "left")
_MOST_LISTED = 50


@dataclass(frozen=True, kw_only=True)
class Row(jsonl.Record):
    cells: Cells
    whole_file: bool  # every row of its file has these columns
    # From Parquet: the file's schema and this row, in Arrow's own form, which keeps their types.
    arrow: tuple[bytes, bytes] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Columns:
    """Which of a table's columns hold the text and the id."""

    text: str
    id: str | None

    @classmethod
    def among(cls, names: Sequence[str], options: ReadOptions, noun: str = "column") -> "Columns":
        text = _required(names, options.text_column or "text", noun, "--text-column")
        if options.id_column is None:
            return cls(text, _found(names, "id"))
        return cls(text, _required(names, options.id_column, noun, "--id-column"))

    def record(self, cells: Cells, reserved: Collection[str] = ()) -> Cells:
        """A column whose name the record needs for something else becomes ``input_NAME``."""
        text = "" if cells[self.text] is None else cells[self.text]
        if not isinstance(text, str):
            raise InputError(f"{shown(self.text)} should hold text, not {shown(text)}")
        id = None if self.id is None or cells[self.id] == "" else cells[self.id]
        record = {"id": id, "text": text}
        for name, value in cells.items():
            if (name, name) in (("text", self.text), ("id", self.id)):
                continue
            if name in ("id", "text") and value == record[name]:
                continue
            if name in ("id", "text", *reserved):
                name = free_name(name, "input_", cells)
            record[name] = value
        return record


def from_table(
    cells: Cells,
    columns: Columns,
    default_id: str,
    path: str,
    line: int,
    arrow: tuple[bytes, bytes] | None = None,
) -> Document:
    cells = without_results(cells, keep=columns.text)
    record = columns.record(cells, (*_JSONL_KEYS, *_RESULT_KEYS))
    return _with_row(jsonl.parse(record, default_id, path, line), cells, True, arrow)


def from_json(
    record: Cells, options: ReadOptions, default_id: str, path: str, line: int
) -> Document:
    """A jsonl record whose text or id is under another key. Its other keys keep their meaning."""
    columns = Columns.among(list(record), options, "key")
    document = jsonl.parse(columns.record(record), default_id, path, line)
    return _with_row(document, _own_columns(record, keep=columns.text), False, None)


def row_of(document: Document) -> Row | None:
    record = document.source and document.source.record
    return record if isinstance(record, Row) else None


def cells_of(document: Document) -> Cells:
    """The input's columns: a row's cells or, for any other document, its keys in jsonl."""
    if row := row_of(document):
        return row.cells
    return _own_columns(json.loads(jsonl.write(document, predicted=True)))


def without_results(cells: Cells, keep: str | None = None) -> Cells:
    """An earlier output loses its results, which new ones replace."""
    if not cells.keys() >= set(_RESULT_KEYS[:3]):
        return cells
    return {name: cell for name, cell in cells.items() if name == keep or name not in _RESULT_KEYS}


def free_name(name: str, prefix: str, taken: Collection[str]) -> str:
    while name in taken:
        name = prefix + name
    return name


def matching(names: Sequence[str], wanted: str) -> list[str]:
    """The columns of this very name or, if there is none, of another spelling of it."""
    key = column_name(wanted)
    exact = [name for name in names if name == wanted]
    return exact or [name for name in names if key and column_name(name) == key]


def _found(names: Sequence[str], wanted: str) -> str | None:
    found = matching(names, wanted)
    if len(found) > 1:
        raise InputError(f"has {len(found)} columns named {shown(wanted)}; rename all but one")
    return found[0] if found else None


def _required(names: Sequence[str], wanted: str, noun: str, flag: str) -> str:
    if (found := _found(names, wanted)) is not None:
        return found
    listed = ", ".join(map(shown, names[:_MOST_LISTED]))
    if len(names) > _MOST_LISTED:
        listed += f" and {len(names) - _MOST_LISTED:,} more"
    raise InputError(f"there is no {shown(wanted)} {noun}, only [{listed}]; name one with {flag}")


def _own_columns(record: Mapping[str, Any], keep: str | None = None) -> Cells:
    return without_results({key: record[key] for key in record if key != jsonl.KEY}, keep)


def _with_row(
    document: Document, cells: Cells, whole_file: bool, arrow: tuple[bytes, bytes] | None
) -> Document:
    source = document.source
    assert isinstance(source, Source)
    row = Row(**vars(source.record), cells=cells, whole_file=whole_file, arrow=arrow)
    return replace(document, source=replace(source, record=row))
