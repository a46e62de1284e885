"""Parquet: one document a row, read a few rows at a time. It needs the extra's pyarrow."""

import base64
import json
import math
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from coref.document import Document
from coref.errors import InputError
from coref.formats.delimited import cell_text
from coref.formats.rows import Cells, Columns, from_table
from coref.io.options import ReadOptions

READ_ROWS = 64
GROUP_ROWS, GROUP_BYTES = 10_000, 1 << 23  # of a written row group, which is held in memory

_EDIT = pa.struct([("start", pa.int64()), ("end", pa.int64()), ("replacement", pa.string())])
_RESULT_TYPES = {
    "resolved": pa.string(),
    "clusters": pa.list_(pa.list_(pa.list_(pa.int64()))),
    "names": pa.list_(pa.string()),
    "probabilities": pa.list_(pa.list_(pa.float64())),
    "edits": pa.list_(_EDIT),
    "error": pa.string(),
}


def read(path: Path, options: ReadOptions) -> Iterator[tuple[Document | InputError, int]]:
    """Each row, whose number stands for a line's, and about how many bytes lie before its end."""
    number, size = 0, path.stat().st_size
    stem = os.fsencode(path.stem).decode(errors="replace")
    try:
        with (
            path.open("rb") as stream,
            pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False) as file,
        ):
            schema, about = file.schema_arrow, file.metadata
            groups = map(about.row_group, range(about.num_row_groups))
            if sum(group.total_byte_size for group in groups) > options.max_decompressed_size:
                raise options.exceeded("max_decompressed_size", path)
            columns, stored = _columns(schema, options), schema.serialize().to_pybytes()
            for batch in file.iter_batches(READ_ROWS, use_threads=False):
                compact = _retyped(batch, _compact)
                for index, values in enumerate(_retyped(compact, _readable).to_pylist()):
                    number += 1
                    cells, arrow = _as_json(values), (stored, _packed(compact.slice(index, 1)))
                    record: Document | InputError
                    try:
                        record = from_table(
                            cells, columns, f"{stem}-{number}", str(path), number, arrow
                        )
                        if len(record.text) > options.max_document_size:
                            raise options.exceeded("max_document_size", path)
                    except InputError as error:
                        record = InputError(error.cause, path, number)
                    yield record, size * number // about.num_rows
    except InputError as error:
        raise InputError(error.cause, path) from None
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot be read as Parquet; is it damaged or cut? {cause}", path
        ) from None


def write(
    lines: Callable[[], Iterable[bytes]], results: Callable[[list[str]], Cells], path: Path
) -> None:
    """Write pending rows, which ``lines`` gives afresh each time: once to learn their types.

    ``results`` gives each result's column, by the result's own name, beside the input's columns.
    """
    kinds: dict[str, list[pa.DataType]] = {}
    metadata: list[dict[bytes, bytes] | None] = []
    for table, _ in _groups(lines()):
        if table.num_columns and table.schema.metadata not in metadata[:2]:
            metadata.append(table.schema.metadata)
        for column in table.schema:
            if column.type not in kinds.setdefault(column.name, []):
                kinds[column.name].append(column.type)
    types = {name: _common(found) for name, found in kinds.items()}
    names = results(list(types))
    fields = [*types.items(), *((name, _RESULT_TYPES[key]) for key, name in names.items())]
    schema = pa.schema(fields, metadata[0] if len(metadata) == 1 else None)
    with path.open("wb") as stream, pq.ParquetWriter(stream, schema) as writer:
        for table, found in _groups(lines()):
            arrays = [_column(table, name, kind, len(found)) for name, kind in types.items()]
            arrays += [
                pa.array([row.get(key) for row in found], _RESULT_TYPES[key]) for key in names
            ]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


def _columns(schema: pa.Schema, options: ReadOptions) -> Columns:
    if len(set(schema.names)) < len(schema.names):
        raise InputError("has two columns of one name; rename one")
    columns = Columns.among(schema.names, options)
    kind = _compact(schema.field(columns.text).type)
    if kind not in (pa.string(), pa.large_string(), pa.null()):
        raise InputError(f'the column "{columns.text}" holds {kind}, not text; cast it to string')
    return columns


def _compact(kind: pa.DataType) -> pa.DataType:
    """A type whose single row does not drag along the data of all the others."""
    if pa.types.is_dictionary(kind) and not kind.ordered:  # only the dictionary holds an order
        return kind.value_type
    views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return next((plain for view, plain in views.items() if kind == view), kind)


def _readable(kind: pa.DataType) -> pa.DataType:
    """Times as text, since Python's own hold no nanoseconds."""
    if pa.types.is_struct(kind):
        return pa.struct([inner.with_type(_readable(inner.type)) for inner in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_readable(kind.value_type))
    if pa.types.is_map(kind):
        return pa.map_(_readable(kind.key_type), _readable(kind.item_type))
    return pa.string() if pa.types.is_temporal(kind) else kind


def _retyped(batch: pa.RecordBatch, change: Callable[[pa.DataType], pa.DataType]) -> pa.RecordBatch:
    return batch.cast(pa.schema([(column.name, change(column.type)) for column in batch.schema]))


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(inner) for inner in value]
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def _packed(batch: pa.RecordBatch) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue().to_pybytes()


def _groups(lines: Iterable[bytes]) -> Iterator[tuple[pa.Table, list[Cells]]]:
    """Runs of rows of one kind: the input's columns, and the results."""
    for rows in _held(lines):
        for schema, alike in groupby(rows, lambda row: row.get("schema")):
            run = list(alike)
            table = _from_cells(run) if schema is None else _from_arrow(schema, run)
            yield table, [row["results"] for row in run]


def _held(lines: Iterable[bytes]) -> Iterator[list[Cells]]:
    rows, size = [], 0
    for line in lines:
        rows.append(json.loads(line))
        size += len(line)
        if len(rows) == GROUP_ROWS or size >= GROUP_BYTES:
            yield rows
            rows, size = [], 0
    yield rows


def _from_arrow(stored: str, rows: list[Cells]) -> pa.Table:
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored)))
    tables = [pa.ipc.open_stream(base64.b64decode(row["row"])).read_all() for row in rows]
    return pa.concat_tables(tables).combine_chunks().cast(schema).select(rows[0]["columns"])


def _from_cells(rows: list[Cells]) -> pa.Table:
    def column(values: list[Any]) -> pa.Array:
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError):
            return _as_text(values)

    names = dict.fromkeys(name for row in rows for name in row["cells"])
    return pa.table({name: column([row["cells"].get(name) for row in rows]) for name in names})


def _common(kinds: list[pa.DataType]) -> pa.DataType:
    """The type that holds all of these, which is text if no other does."""
    try:
        schemas = [pa.schema([("", kind)]) for kind in kinds]
        kind = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return pa.string()
    return pa.string() if "struct<>" in str(kind) else kind  # Parquet has no empty object


def _column(table: pa.Table, name: str, kind: pa.DataType, rows: int) -> pa.Array:
    if name not in table.column_names:
        return pa.nulls(rows, kind)
    column = table[name]
    if kind == pa.string() and column.type != kind:
        return _as_text(_as_json(column.cast(_readable(column.type)).to_pylist()))
    return column.cast(kind, safe=False)


def _as_text(values: list[Any]) -> pa.Array:
    return pa.array([None if value is None else cell_text(value) for value in values], pa.string())
