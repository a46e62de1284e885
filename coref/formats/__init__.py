"""Reading and writing documents in every supported format. Reading is lazy and streams."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import TextIO

from coref.document import Document, Source
from coref.errors import CorefWarning, InputError
from coref.formats import conll2012, delimited, jsonl, jsonlines, rows
from coref.formats.detection import detect_format, is_parquet
from coref.io.extras import require_extra
from coref.io.json_records import read_objects
from coref.io.options import DEFAULTS, INPUT_FORMATS, OUTPUT_FORMATS, ReadOptions
from coref.io.reading import TextInput, open_text

__all__ = [
    "INPUT_FORMATS",
    "OUTPUT_FORMATS",
    "WORD_FORMATS",
    "ReadOptions",
    "format_document",
    "input_files",
    "read_documents",
    "read_records",
    "write_documents",
]

WORD_FORMATS = ("jsonlines", "conll", "conllu")  # these can hold only a tokenised document
_MODULES = {"jsonl": "jsonl", "jsonlines": "jsonlines", "conll": "conll2012", "conllu": "corefud"}
_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx", "_success", "_metadata", "_common_metadata")


def input_files(paths: Iterable[str | Path]) -> list[Path]:
    """The files that these paths name, in reading order. ``-`` stays, for standard input.

    A folder gives all the files beneath it, sorted, but for hidden ones.
    """
    files = []
    for given in [paths] if isinstance(paths, str | Path) else paths:
        if given == "":  # an unset shell variable, which would mean the working directory
            raise InputError("an input path is empty")
        path = Path(given)
        try:
            if str(path) != "-" and path.is_dir():
                found = list(_walk(path, frozenset()))
                if not found:
                    raise InputError("this folder has no files to read", path)
                files += found
            elif str(path) == "-" or path.exists():
                files.append(path)
            else:
                raise InputError("no such file or folder", path)
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", error.filename) from None
    return files


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a symbolic link that leads back up
        return
    for name in sorted(os.listdir(folder)):
        path = folder / name
        if name.startswith(".") or name.lower() in _CLUTTER:
            continue
        if path.is_dir():
            yield from _walk(path, above | {real})
        elif path.is_file() or not path.exists():  # a broken link is reported when read
            yield path


def read_documents(
    paths: Iterable[str | Path], options: ReadOptions = DEFAULTS
) -> Iterator[Document]:
    """The documents in these files and folders. Raises InputError at the first bad one."""
    for record in read_records(paths, options):
        if isinstance(record, InputError):
            raise record
        yield record


def read_records(
    paths: Iterable[str | Path],
    options: ReadOptions = DEFAULTS,
    on_read: Callable[[Path, int], None] = lambda path, size: None,
) -> Iterator[Document | InputError]:
    """Like ``read_documents``, but yields each bad record's error and goes on.

    An error that leaves no way to find the next record ends its file. A path that does not
    exist still raises, before anything is read. ``on_read`` is told, before each record, its file
    and how many of that file's bytes have been read.
    """
    for path in input_files(paths):
        try:
            for record, size in _read_file(path, options):
                on_read(path, size)
                yield record
        except InputError as error:
            yield error


def _read_file(path: Path, options: ReadOptions) -> Iterator[tuple[Document | InputError, int]]:
    if options.format in (None, "parquet") and is_parquet(path):
        require_extra("parquet", f"{path}: reading Parquet")
        from coref.formats import parquet

        yield from parquet.read(path, options)
    else:
        with open_text(path, options) as source:
            for record in _read(source):
                yield record, source.bytes_read


def _read(source: TextInput) -> Iterator[Document | InputError]:
    column = source.options.text_column
    format = source.options.format or detect_format(source.head, source.path, column)
    if format == "text":
        if column is not None:
            cause = f'is not a table with a "{column}" column, so it is read as one text'
            warnings.warn(f"{source.path}: {cause}", CorefWarning, stacklevel=1)
        yield Document(source.name, source.text(), source=Source("text", source.path))
    elif format == "csv":
        yield from delimited.read(source)
    elif format == "parquet":
        raise InputError("is not a Parquet file, or is a damaged one", source.path)
    elif format == "conll":
        yield from conll2012.read(source)
    elif format == "conllu":
        from coref.formats import corefud  # spares the other formats the import of conllu

        yield from corefud.read(source)
    else:
        yield from _read_json(source, format)


def _read_json(source: TextInput, format: str) -> Iterator[Document | InputError]:
    named = bool(source.options.text_column or source.options.id_column)
    for count, (line, record) in enumerate(read_objects(source), 1):
        name = f"{source.stem}-{count}"
        try:
            if isinstance(record, InputError):
                yield record
            elif record.keys() == {"error", "file", "line"}:
                raise InputError("stands for a record that --on-error skip left out; delete it")
            elif format == "jsonlines" or (
                format == "json" and not named and jsonlines.is_jsonlines(record)
            ):
                yield jsonlines.parse(record, name, source.path, line, source.options.response)
            elif named or "text" not in record:
                yield rows.from_json(record, source.options, name, source.path, line)
            else:
                yield jsonl.parse(record, name, source.path, line)
        except InputError as error:
            yield InputError(error.cause, source.path, line)


def format_document(document: Document, format: str, *, predicted: bool = False) -> str:
    """One document with its ``char_clusters``. Such strings, joined, make a file.

    A document written in the format that it was read from keeps all else as it was.
    ``predicted`` says that the clusters are a system's, not the input's.
    """
    if format not in OUTPUT_FORMATS:
        raise InputError(f"cannot write {format!r}; choose {', '.join(OUTPUT_FORMATS)}")
    if format in WORD_FORMATS and not document.word_chars and document.text.strip():
        raise ValueError(f"document {document.id!r} must be tokenised to be written as {format}")
    return import_module(f"{__name__}.{_MODULES[format]}").write(document, predicted)


def write_documents(
    documents: Iterable[Document], format: str, stream: TextIO, *, predicted: bool = False
) -> None:
    for document in documents:
        stream.write(format_document(document, format, predicted=predicted))
