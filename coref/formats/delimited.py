"""CSV and its kin with tabs, semicolons or bars: one document a row, read as a stream."""

import csv
import io
import json
import re
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from coref.document import Document
from coref.errors import CorefWarning, InputError
from coref.formats.rows import Columns, from_table, matching
from coref.io.reading import TextInput, UnreadableLine
from coref.io.tables import SEPARATORS, TITLE_LINES, inert_cell

_ALONE = "\x1f"  # the separator of a table with one column, whose commas are all text
_SAMPLE = 100_000  # characters, which is within the csv module's limit on a cell
_HINT = re.compile(r'"?sep=.\W*$')  # Excel's line for the separator


class Layout(NamedTuple):
    above: int  # lines before the header
    separator: str
    names: list[str]
    widths: list[int]  # of the rows that follow it in the sample


def find_layout(head: str, column: str) -> Layout | None:
    """The header that names this column, under any title."""
    found = []
    for separator in SEPARATORS:
        widest = 0  # a row under another as full is data, even if a cell of it reads "text"
        for layout in _candidates(head, separator):
            filled = _filled(layout.names)
            if filled > widest and matching(layout.names, column):
                found.append(layout if len(layout.names) > 1 else layout._replace(separator=_ALONE))
            # A blank row ends a title, though not a table.
            widest = max(widest, filled) if filled or widest > 2 else 0
    return max(found, key=lambda layout: (_filled(layout.names), -layout.above), default=None)


def read(source: TextInput) -> Iterator[Document | InputError]:
    if not source.head.strip():
        return
    path, options = source.path, source.options
    layout = find_layout(source.head, options.text_column or "text") or _likeliest(source.head)
    lines = source.lines(keep_ends=True)
    above = [str(line) for _, line in islice(lines, layout.above)]
    rows = _Rows(lines, layout.separator, source)
    number, header = next(rows, (1, []))
    try:
        if isinstance(header, InputError):
            raise header
        rows.spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
        header = [name.strip() for name in _trimmed(header)]
        columns = Columns.among(header, options)
    except InputError as error:
        raise InputError(error.cause, path, number) from None
    if any(re.search(r"\w", line) and not _HINT.match(line) for line in above):
        cause = "this is the header; the lines above it were passed over"
        warnings.warn(f"{path}:{number}: {cause}", CorefWarning, stacklevel=1)
    names, fewest = _distinct(header), header.index(columns.text) + 1
    rows.width = len(names)
    for count, (number, cells) in enumerate(_data(rows, header), 1):
        try:
            if isinstance(cells, InputError):
                raise cells
            if len(cells) < fewest or len(_trimmed(cells)) > len(names):
                cause = f"the row's cells number {len(cells)}, and the header's {len(names)}"
                raise InputError(f"{cause}; quote a cell that holds a separator or a line break")
            row = dict(zip(names, cells + [""] * len(names), strict=False))
            yield from_table(row, columns, f"{source.stem}-{count}", path, number)
        except InputError as error:
            yield InputError(error.cause, path, error.line or number)


def write_row(cells: Iterable[Any]) -> str:
    """One row of standard CSV, of which no cell runs as a formula."""
    line = io.StringIO()
    csv.writer(line).writerow(inert_cell(cell_text(cell)) for cell in cells)
    return line.getvalue()


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class _Rows:
    """Each row's first line number, and its cells or what is wrong with it."""

    def __init__(
        self, lines: Iterator[tuple[int, str | UnreadableLine]], separator: str, source: TextInput
    ) -> None:
        self._lines, self._separator, self._source = lines, separator, source
        self._again: deque[tuple[int, str | UnreadableLine]] = deque()
        self.spaced = False  # a space follows each separator
        self.width: int | None = None

    def __iter__(self) -> "_Rows":
        return self

    def __next__(self) -> tuple[int, list[str] | InputError]:
        taken: list[tuple[int, str | UnreadableLine]] = []
        reader = csv.reader(
            self._feed(taken), delimiter=self._separator, skipinitialspace=self.spaced, strict=True
        )
        limit = csv.field_size_limit(2**31 - 1)  # the whole process's, so it is put back
        cells: list[str] | InputError
        try:
            cells = next(reader)
        except csv.Error:
            cells = self._unquoted(_text(taken[0][1]))
            self._again.extendleft(reversed(taken[1:]))
            del taken[1:]
        finally:
            csv.field_size_limit(limit)
        return taken[0][0], next((line for _, line in taken if not isinstance(line, str)), cells)

    def _feed(self, taken: list[tuple[int, str | UnreadableLine]]) -> Iterator[str]:
        options, size = self._source.options, 0
        while line := self._again.popleft() if self._again else next(self._lines, None):
            taken.append(line)
            size += len(_text(line[1]))
            if size > options.max_document_size:
                raise options.exceeded("max_document_size", self._source.path, taken[0][0])
            yield _text(line[1])

    def _unquoted(self, line: str) -> list[str] | InputError:
        """Programs that separate by tabs often quote nothing, so a mark may belong to the text."""
        cells = line.rstrip("\r\n").split(self._separator)
        if self._separator in ("\t", _ALONE) and len(cells) == self.width:
            return cells
        return InputError('a quoted cell does not end where it should; write a " inside it as ""')


def _data(rows: _Rows, header: list[str]) -> Iterator[tuple[int, list[str] | InputError]]:
    """Without empty rows and repeated headers. In a lone column, a gap is an empty cell."""
    gap = range(0)
    for number, cells in rows:
        if isinstance(cells, list) and not _filled(cells):
            if len(header) > 1:
                continue
            if not cells:  # a blank line, which counts only if a row follows
                gap = range(gap.start if gap else number, number + 1)
                continue
        yield from ((blank, [""]) for blank in gap)
        gap = range(0)
        names = isinstance(cells, list) and [cell.strip() for cell in _trimmed(cells)]
        if len(header) == 1 or names != header:
            yield number, cells


def _candidates(head: str, separator: str) -> Iterator[Layout]:
    """Each row near the top, taken as the header."""
    reader = csv.reader(io.StringIO(head[:_SAMPLE], newline=""), delimiter=separator)
    rows = [(cells, reader.line_num) for cells in islice(reader, 5 * TITLE_LINES)]
    for index, (cells, _) in enumerate(rows[: 2 * TITLE_LINES]):
        widths = [len(row) for row, _ in rows[index + 1 :] if row]
        yield Layout(rows[index - 1][1] if index else 0, separator, cells, widths)


def _likeliest(head: str) -> Layout:
    """For an error that lists the columns: the first full row as wide as most under it."""

    def fit(layout: Layout) -> tuple[bool, int]:
        width, counts = len(layout.names), Counter(layout.widths)
        usual = counts[width] == max(counts.values(), default=0) and (counts or not layout.above)
        full = width > 1 and 2 * _filled(layout.names) >= width
        return bool(usual and full), -layout.above

    layouts = (layout for separator in SEPARATORS for layout in _candidates(head, separator))
    return max(layouts, key=lambda layout: (_filled(layout.names) > 0, *fit(layout)))


def _distinct(names: list[str]) -> list[str]:
    """A name's second use becomes ``name_2``."""
    distinct: dict[str, None] = {}
    for name in names:
        own, count = name, 1
        while own in distinct or (count > 1 and own in names):
            count += 1
            own = f"{name}_{count}"
        distinct[own] = None
    return list(distinct)


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells that a spreadsheet adds on the right."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def _filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _text(line: str | UnreadableLine) -> str:
    return line if isinstance(line, str) else line.text
