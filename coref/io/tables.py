"""Delimited tables, as programs write them and as spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple, TypeVar

from coref.errors import InputError
from coref.io.reading import Line, TextInput

Row = TypeVar("Row")

SEPARATORS = "\t,;|"
TITLE_LINES = 20  # a header is looked for within this many lines that are not blank
_HEADER_WIDTH = 5000
# Spreadsheets pass over leading white space, and East Asian ones take the full-width signs too.
_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[+-]([0-9]+([.,][0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


class Header(NamedTuple):
    position: int  # among the lines
    separator: str
    names: list[str]  # each as ``column_name`` gives it


def column_name(cell: str) -> str:
    """One spelling for ``A-offset``, ``a_offset`` and ``"A Offset"``."""
    return re.sub(r"[\W_]", "", cell.lower())


def inert_cell(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell


def read_lines(source: TextInput) -> list[Line]:
    """All the lines. A table is held whole, so it counts as one document."""
    lines, size = [], 0
    for number, line in source.lines():
        if isinstance(line, InputError):
            raise line
        size += len(line) + 1
        if size > source.options.max_document_size:
            raise source.options.exceeded("max_document_size", source.path, number)
        lines.append((number, line))
    return lines


def find_header(lines: Sequence[Line], known: Collection[str], fewest: int) -> Header | None:
    """The first line near the top that names at least ``fewest`` of the ``known`` columns."""
    filled = (position for position, (_, line) in enumerate(lines) if line.strip())
    for _, position in zip(range(TITLE_LINES), filled, strict=False):
        for separator in SEPARATORS:
            cells = lines[position][1][:_HEADER_WIDTH].split(separator)
            if len({column_name(cell) for cell in cells} & set(known)) >= fewest:
                names = [column_name(cell) for cell in _readings(lines, position, separator)[0][0]]
                return Header(position, separator, names)
    return None


def column_positions(
    header: Header, required: Sequence[str], optional: Sequence[str] = ()
) -> dict[str, int]:
    """Where each column is. A required one must be there, and none may be there twice."""
    if missing := [name for name in required if column_name(name) not in header.names]:
        raise InputError(f"the header lacks {', '.join(missing)}; it needs {', '.join(required)}")
    present = [name for name in (*required, *optional) if column_name(name) in header.names]
    for name in present:
        if header.names.count(column_name(name)) > 1:
            raise InputError(f"the header has two columns named {name}; remove one")
    return {name: header.names.index(column_name(name)) for name in present}


def parse_rows(
    lines: Sequence[Line], header: Header, parse: Callable[[list[str], int], Row], path: str
) -> Iterator[Row]:
    """``parse(cells, line)`` of each row under the header, but for blank rows and more headers.

    A quotation mark may quote a cell or belong to it, so both readings are tried, in that order.
    """
    position = header.position + 1
    while position < len(lines):
        number, errors = lines[position][0], []
        for cells, height in _readings(lines, position, header.separator):
            try:
                if any(map(str.strip, cells)) and not _repeats(cells, header):
                    yield parse(cells, number)
                position += height
                break
            except InputError as error:
                errors.append(error.cause)
        else:
            raise InputError(errors[0], path, number)


def _repeats(cells: Sequence[str], header: Header) -> bool:
    pairs = zip(cells, header.names, strict=False)
    return len(cells) == len(header.names) and all(column_name(a) == b for a, b in pairs)


def _readings(lines: Sequence[Line], start: int, separator: str) -> list[tuple[list[str], int]]:
    """The ways to read a row: its cells, and the number of lines that they take."""
    line = lines[start][1]
    literal = (line.split(separator), 1)
    if '"' not in line:
        return [literal]
    rest = (lines[position][1] + "\n" for position in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, strict=True)
    try:
        return [(next(reader), reader.line_num), literal]
    except csv.Error:
        return [literal]
