"""The table of keys: a CSV file for people to read, and for a later run to go on from."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import TextIO

from coref.entities.across.index import Index
from coref.entities.across.things import MOST_CONTEXTS, Thing
from coref.errors import InputError
from coref.formats import delimited
from coref.formats.rows import Cells, cells_of
from coref.io.json_records import as_strings, shown
from coref.io.options import DEFAULTS, ReadOptions
from coref.io.reading import open_text
from coref.io.tables import column_name, inert_cell
from coref.io.writing import open_output
from coref.result.entity import TYPES

VERSION = 1
COLUMNS = (*(field.name for field in fields(Thing)), "version")

_COUNT = re.compile(r"([0-9]{1,15}|[0-9]{1,3}(?:,[0-9]{3}){1,4})(?:[.,]0{1,2})?")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@contextmanager
def kept_index(path: Path | None, options: ReadOptions = DEFAULTS) -> Iterator[Index]:
    """An index that starts from the table, if there is one, and replaces it if all goes well."""
    if path is None:
        yield Index()
        return
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise InputError("the table is read and written again, so it must be a file", path)
    before = _state(path)
    with open_output(path) as stream:
        index = Index(read_table(path, options) if before else ())
        yield index
        write_table(index.things, stream)
        if _state(path) != before:
            raise InputError("was changed during this run, and is left so; link again", path)


def write_table(things: Iterable[Thing], stream: TextIO) -> None:
    stream.write(delimited.write_row(COLUMNS))
    for thing in things:
        cells = (
            *(_guarded(thing.key), _guarded(thing.name), thing.type),
            json.dumps(thing.aliases, ensure_ascii=False).encode(errors="replace").decode(),
            *(thing.documents, thing.mentions, thing.pronoun),
            *(" / ".join(thing.contexts), " ".join(thing.sources), VERSION),
        )
        stream.write(delimited.write_row(cells))


def read_table(path: Path, options: ReadOptions = DEFAULTS) -> Iterator[Thing]:
    keys = set()
    with open_text(path, replace(options, text_column="key", id_column=None)) as source:
        layout = delimited.find_layout(source.head, "key")
        if source.head.strip():
            _check_header(layout.names if layout else [], path)
        for row in delimited.read(source):
            if isinstance(row, InputError):
                raise row
            try:
                thing = _thing({column_name(name): cell for name, cell in cells_of(row).items()})
                if thing.key in keys:
                    raise InputError(f"the key {shown(thing.key)} has two rows; remove one")
            except InputError as error:
                raise InputError(
                    error.cause, path, row.source.line if row.source else None
                ) from None
            keys.add(thing.key)
            yield thing


def _check_header(header: list[str], path: Path) -> None:
    names = set(map(column_name, header))
    if missing := [name for name in COLUMNS if name not in names]:
        cause = f"is not a table that coref link wrote: it lacks {', '.join(missing)}"
        raise InputError(f"{cause}; name such a table, or a new file", path)


def _thing(cells: Cells) -> Thing:
    if (version := _count(cells, "version")) > VERSION:
        cause = f"has format version {version}, newer than this release's {VERSION}"
        raise InputError(f"{cause}; upgrade rgat-coref")
    if extra := [name for name in cells if name not in COLUMNS and (name or cells[name].strip())]:
        raise InputError(f"the column {shown(extra[0])} would be lost; keep it in another file")
    key, kind = _bare(cells["key"].strip()), cells["type"].strip().lower()
    if not key:
        raise InputError("the key is empty")
    if kind not in TYPES:
        raise InputError(f"the type should be one of {', '.join(TYPES)}, not {shown(kind)}")
    if (pronoun := cells["pronoun"].strip().lower()) not in ("he", "she", ""):
        raise InputError(f"the pronoun should be he, she or empty, not {shown(pronoun)}")
    try:
        aliases = as_strings(json.loads(cells["aliases"].strip() or "[]"), "aliases")
    except (ValueError, RecursionError):
        cause = f'aliases should be a list such as ["Ada", "Quill"], not {shown(cells["aliases"])}'
        raise InputError(cause) from None
    # The entities of one document share its context, in memory too.
    contexts = [sys.intern(part.strip()) for part in cells["contexts"].split("/") if part.strip()]
    return Thing(
        *(key, _bare(cells["name"]), sys.intern(kind)),
        tuple(dict.fromkeys(filter(str.strip, aliases))),
        *(_count(cells, "documents"), _count(cells, "mentions"), sys.intern(pronoun)),
        tuple(contexts[:MOST_CONTEXTS]),
        tuple(cells["sources"].split()),
    )


def _count(cells: Cells, column: str) -> int:
    if not (found := _COUNT.fullmatch(cells[column].strip())):
        raise InputError(f"{column} should be a whole number, not {shown(cells[column])}")
    return int(found[1].replace(",", ""))


def _guarded(text: str) -> str:
    """Behind an apostrophe if it would run, and behind one more if it only looks so guarded."""
    text = _NOT_TEXT.sub("\ufffd", text)
    return f"'{text}" if _needs_guard(text) else text


def _bare(cell: str) -> str:
    return cell.removeprefix("'") if _needs_guard(cell) else cell


def _needs_guard(text: str) -> bool:
    return inert_cell(bare := text.lstrip("'")) != bare


def _state(path: Path) -> tuple[int, int, int] | None:
    status = path.stat() if path.exists() else None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns)
