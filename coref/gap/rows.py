"""GAP files: a text, a pronoun and two names in each row (Webster et al. 2018)."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from coref.document import Document, Source, Span, place_of
from coref.errors import InputError
from coref.formats import input_files, read_documents
from coref.io import tables
from coref.io.options import DEFAULTS, ReadOptions
from coref.io.reading import open_text

SCHEME = "gap"
CLASSES = ("A", "B", "NEITHER")

_REQUIRED = ("Text", "Pronoun", "Pronoun-offset", "A", "A-offset", "B", "B-offset")
_LABELS = ("A-coref", "B-coref")
_KNOWN = [tables.column_name(name) for name in (*_REQUIRED, *_LABELS)]
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EDGES = re.compile(r"^[\s\u200b\ufeff]+|(?<![\s\u200b\ufeff])[\s\u200b\ufeff]+$")
# A whole number, perhaps as a spreadsheet shows it: 1024, 1024.00, 1,024 or 1 024.
_OFFSET = re.compile(r"'?\+?([0-9]{1,3}(?:[.,'\s][0-9]{3}){1,3}|[0-9]{1,12})(?:[.,]0{1,2})?")


@dataclass(frozen=True)
class GapExample:
    """One row. Its spans count characters."""

    id: str
    text: str
    pronoun: Span
    a: Span
    b: Span
    labels: tuple[bool, bool] | None = None  # whether the pronoun means A, and B
    source: Source | None = field(default=None, compare=False, repr=False)

    @property
    def targets(self) -> tuple[Span, Span, Span]:
        return self.a, self.b, self.pronoun

    def fault(self, cause: str) -> InputError:
        return InputError(f"row {self.id!r}: {cause}", *place_of(self.source))

    def gold(self) -> tuple[bool, bool]:
        if self.labels is None:
            raise self.fault("has no A-coref and B-coref labels, which are needed here")
        return self.labels

    def gold_class(self) -> int:
        """Its place in ``CLASSES``."""
        if all(self.gold()):
            raise self.fault("A and B are both TRUE, so its class is not A, B or NEITHER")
        return [*self.gold(), True].index(True)

    def document(self) -> Document:
        """The row as three given mentions. Its labels say nothing of any other span."""
        clusters = None
        if self.labels is not None:
            names = list(zip((self.a, self.b), self.labels, strict=True))
            linked = tuple(sorted([self.pronoun, *(name for name, true in names if true)]))
            clusters = tuple(sorted([linked, *((name,) for name, true in names if not true)]))
        return Document(
            self.id,
            self.text,
            scheme=SCHEME,
            char_clusters=clusters,
            char_mentions=tuple(sorted(self.targets)),
            source=self.source,
        )


def text_digest(text: str) -> str:
    """What a model keeps of a row that it was trained on, to know it again."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def read_examples(paths: Iterable[str | Path], options: ReadOptions = DEFAULTS) -> list[GapExample]:
    """The rows of these files and folders, in order."""
    return [example for path in input_files(paths) for example in _read(path, options)]


def read_training_documents(
    paths: Iterable[str | Path], options: ReadOptions = DEFAULTS
) -> Iterator[Document]:
    """Like ``read_documents``, but a GAP file gives its rows as partly labelled documents."""
    for path in input_files(paths):
        if options.format is None and path.is_file() and _is_gap(path, options):
            yield from (example.document() for example in _read(path, options))
        else:
            yield from read_documents([path], options)


def _is_gap(path: Path, options: ReadOptions) -> bool:
    with open_text(path, options) as source:
        header = tables.find_header(list(enumerate(source.head.splitlines())), _KNOWN, 4)
    return header is not None and "pronounoffset" in header.names


def _read(path: Path, options: ReadOptions) -> list[GapExample]:
    with open_text(path, options) as source:
        lines = tables.read_lines(source)
    header = tables.find_header(lines, _KNOWN, 3)
    if header is None:
        cause = f"is not a GAP file: it has no header with the columns {', '.join(_REQUIRED)}"
        raise InputError(cause, source.path)
    labelled = any(tables.column_name(name) in header.names for name in _LABELS)
    try:
        columns = tables.column_positions(header, _REQUIRED + _LABELS * labelled, ["ID"])
    except InputError as error:
        raise InputError(error.cause, source.path, lines[header.position][0]) from None
    width, needed = len(header.names), 1 + max(columns[name] for name in _REQUIRED)

    def parse(cells: list[str], line: int) -> GapExample:
        row = {name: cells[at] if at < len(cells) else "" for name, at in columns.items()}
        id = " ".join(row.get("ID", "").split()) or f"{source.stem}-{line}"
        try:
            if len(cells) < needed or any(map(str.strip, cells[width:])):
                raise InputError(
                    f"has {len(cells)} cells under a header of {width}; "
                    f"quote any cell that holds {header.separator!r} or a line break"
                )
            text, (pronoun, a, b) = _text_and_spans(row)
            return GapExample(
                id, text, pronoun, a, b, _labels(row), Source(SCHEME, source.path, line)
            )
        except InputError as error:
            raise InputError(f"row {id[:80]!r}: {error.cause}") from None

    examples = list(tables.parse_rows(lines, header, parse, source.path))
    if not examples:
        raise InputError("has a header but no rows", source.path)
    return examples


def _text_and_spans(row: Mapping[str, str]) -> tuple[str, list[Span]]:
    """The offsets settle whether spaces before the text count, and what its line ends were."""
    written, errors = row["Text"], []
    for text in dict.fromkeys([written, written.strip(), written.replace("\n", "\r\n")]):
        try:
            spans = [_span(text, row, name) for name in ("Pronoun", "A", "B")]
        except InputError as error:
            errors.append(error)
            continue
        if len(set(spans)) < len(spans):
            raise InputError("the pronoun, A and B must be three different spans")
        return text, spans
    raise errors[0]


def _span(text: str, row: Mapping[str, str], column: str) -> Span:
    words, offset = _EDGES.sub("", row[column]), row[f"{column}-offset"].strip()
    if not words:
        raise InputError(f"{column} is empty")
    if not (number := _OFFSET.fullmatch(offset)):
        raise InputError(f"{column}-offset should be a whole number from 0, not {offset[:40]!r}")
    start = int(re.sub(r"\D", "", number[1]))
    found = text[start : start + len(words)]
    if len(found) != len(words) or found.lower() != words.lower():
        there = f"has {found[:80]!r} there" if found else f"has only {len(text)} characters"
        raise InputError(
            f"{column}-offset {start} should point at {words[:80]!r}, but the text {there}; "
            "offsets count characters from 0"
        )
    return Span(start, start + len(words))


def _labels(row: Mapping[str, str]) -> tuple[bool, bool] | None:
    a, b = (row.get(name, "").strip() for name in _LABELS)
    if not a and not b:
        return None
    for name, label in zip(_LABELS, (a, b), strict=True):
        if label.lower() not in _TRUTH:
            raise InputError(f"{name} should be TRUE or FALSE, not {label[:40]!r}")
    return _TRUTH[a.lower()], _TRUTH[b.lower()]
