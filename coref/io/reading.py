"""From bytes to text: compression, encodings, line ends and binary files.

Everything streams in blocks, so memory depends on the longest line, not on the file.
"""

import codecs
import gzip
import io
import os
import re
import sys
import warnings
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from coref.errors import CorefWarning, InputError
from coref.io.options import DEFAULTS, ReadOptions

STDIN = "<stdin>"
Line = tuple[int, str]  # its number, and its text without the line end

_BLOCK = 1 << 16
_MARKS = (  # UTF-32 first: its little-endian mark begins with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_EXPORT = "save or export it as plain text"
_SIGNATURES = (
    (rb"\s*%PDF-\d", "a PDF file", "extract its text first, for example with pdftotext"),
    (rb"PK\x03\x04.*word/", "a Word document", _EXPORT),
    (rb"PK\x03\x04.*xl/", "an Excel workbook", _EXPORT),
    (rb"PK\x03\x04.*opendocument", "an OpenDocument file", _EXPORT),
    (rb"PK\x03\x04.*epub\+zip", "an EPUB book", _EXPORT),
    (rb"PK\x03\x04", "a ZIP archive", "unpack it first"),
    (rb"\xd0\xcf\x11\xe0", "a Word or other Microsoft Office file", _EXPORT),
    (rb"\{\\rtf\d", "a Rich Text (RTF) document", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "an image", "give a text file"),
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|\x1f\x8b", "a compressed file", "unpack it first"),
    (rb".{257}ustar(\x00|  \x00)", "a tar archive", "unpack it first"),
)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Decoding turns each byte that it cannot read into a lone surrogate.
_UNREADABLE = re.compile("[\x00\ud800-\udfff]")
_BEYOND_ASCII = re.compile("[\x80-\ud7ff\ue000-\U0010ffff]")


class UnreadableLine(InputError):
    """A line with bytes that are not text. The rest of it may still show where it belongs."""

    text = ""


class TextInput:
    """An open file as text. ``head`` is its start; read it once, in one of the three ways."""

    def __init__(self, stream: IO[bytes], path: str, options: ReadOptions, packed: bool) -> None:
        self.path = path
        self.options = options
        self._encoding = options.encoding
        blocks = self._decode(self._read(stream, packed))
        self.head = next(blocks, "").lstrip("\ufeff")
        self._blocks = chain([self.head], blocks)

    @property
    def name(self) -> str:
        """The path as a document's id, which must be valid text even if the path is not."""
        path = "stdin" if self.path == STDIN else Path(self.path).as_posix()
        return os.fsencode(path).decode(errors="replace")

    @property
    def stem(self) -> str:
        """The file's name without its endings, for documents that have no name of their own."""
        return Path(self.name.removesuffix(".gz")).stem

    def blocks(self) -> Iterator[str]:
        """The text in pieces, with its line ends as they are."""
        line, last = 1, ""
        for block in self._blocks:
            line -= last == "\r" and block.startswith("\n")
            if found := _UNREADABLE.search(block):
                raise self._unreadable(found[0], line + count_line_ends(block[: found.start()]))
            line, last = line + count_line_ends(block), block[-1:]
            yield block

    def text(self) -> str:
        """The whole text, unchanged but for a byte-order mark."""
        blocks, size = [], 0
        for block in self.blocks():
            size += len(block)
            if size > self.options.max_document_size:
                raise self.options.exceeded("max_document_size", self.path)
            blocks.append(block)
        return "".join(blocks)

    def lines(self) -> Iterator[tuple[int, str | UnreadableLine]]:
        """Numbered lines; an error stands in for a line that cannot be decoded."""
        limit = self.options.max_line_length
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        number, blank, size = 1, 0, 0
        unfinished: list[str] = []
        for raw in chain(self._blocks, [None]):
            block = newlines.decode(raw or "", final=raw is None)
            if raw is None and size and not block:
                block = "\n"
            finished, end, rest = block.rpartition("\n")
            if end:
                finished = "".join([*unfinished, finished])
                unfinished, size = [], 0
                if finished.strip():
                    blank = 0
                    yield from self._split(finished, number)
                else:  # one blank line stands for many, so that gigabytes of them end quickly
                    blank += len(finished) + 1
                    yield number, ""
                number += finished.count("\n") + 1
            unfinished.append(rest)
            size += len(rest)
            if size > limit:
                raise self.options.exceeded("max_line_length", self.path, number)
            if blank > self.options.max_document_size:
                raise self.options.exceeded("max_document_size", self.path, number)

    def _split(self, text: str, first: int) -> Iterator[tuple[int, str | UnreadableLine]]:
        lines = enumerate(text.split("\n"), first)
        plain = "\0" not in text and (
            text.isascii() or not ("\ufeff" in text or _UNREADABLE.search(text))
        )
        if plain and len(text) <= self.options.max_line_length:
            return lines
        return ((number, self._checked(line, number)) for number, line in lines)

    def _checked(self, line: str, number: int) -> str | UnreadableLine:
        if len(line) > self.options.max_line_length:
            raise self.options.exceeded("max_line_length", self.path, number)
        if found := _UNREADABLE.search(line):
            error = self._unreadable(found[0], number)
            error.text = line
            return error
        return line.lstrip("\ufeff")  # concatenated files keep their marks

    def _unreadable(self, character: str, line: int) -> UnreadableLine:
        if character == "\0":
            cause = "holds a NUL byte, so it is binary data or damaged text"
        else:
            cause = f"byte 0x{ord(character) & 0xFF:02X} is not valid {self._encoding}"
        return UnreadableLine(f"{cause}; mend it, or name the right --encoding", self.path, line)

    def _read(self, stream: IO[bytes], packed: bool) -> Iterator[bytes]:
        size = 0
        try:
            while block := stream.read(_BLOCK):
                size += len(block)
                if packed and size > self.options.max_decompressed_size:
                    raise self.options.exceeded("max_decompressed_size", self.path)
                yield block
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"damaged or incomplete gzip file ({error})", self.path) from None

    def _decode(self, blocks: Iterator[bytes]) -> Iterator[str]:
        block = next(blocks, b"")
        for signature, kind, remedy in _SIGNATURES:
            if re.match(signature, block, re.DOTALL):
                raise InputError(f"is {kind}, not text; {remedy}", self.path)
        # A mark is certain, so it outranks an --encoding given for a whole folder.
        marked = next((name for mark, name in _MARKS if block.startswith(mark)), None)
        wide = _wide_encoding(block)
        if self._encoding and wide and wide.startswith(codecs.lookup(self._encoding).name):
            self._encoding = wide  # "utf-16" names no byte order
        self._encoding = marked or self._encoding or wide
        known = self._encoding or block.startswith((b"# newdoc", b"#begin document"))
        if not known and len(_CONTROL.findall(block)) > max(2, len(block) // 50):
            raise InputError("is binary data, not text; give a text file", self.path)
        while self._encoding is None and block:
            if block.isascii():  # reads the same either way, so the choice can wait
                yield block.decode("ascii")
                block = next(blocks, b"")
            else:
                block += next(blocks, b"")
                self._encoding = self._narrow_encoding(block)
        decoder = codecs.getincrementaldecoder(self._encoding or "utf-8")("surrogateescape")
        try:
            for data in chain([block], blocks):
                yield decoder.decode(data)
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            cause = f"is not valid {self._encoding} ({getattr(error, 'reason', error)})"
            raise InputError(f"{cause}; mend it, or name the right --encoding", self.path) from None

    def _narrow_encoding(self, block: bytes) -> str:
        # Windows-1252 seldom forms a UTF-8 sequence. After one, stray bytes are damage.
        if _BEYOND_ASCII.search(block.decode("utf-8", "surrogateescape")):
            return "utf-8"
        cause = "is not UTF-8, so it was read as Windows-1252; name another with --encoding"
        warnings.warn(f"{self.path}: {cause}", CorefWarning, stacklevel=2)
        return "windows-1252"


@contextmanager
def open_text(path: str | Path, options: ReadOptions = DEFAULTS) -> Iterator[TextInput]:
    """Open a file, gzipped or not; ``-`` is standard input."""
    name = STDIN if str(path) == "-" else str(path)
    with ExitStack() as stack:
        stream: Any
        try:
            stream = sys.stdin.buffer if name == STDIN else stack.enter_context(open(path, "rb"))
        except FileNotFoundError:
            raise InputError("no such file or folder", name) from None
        except IsADirectoryError:
            raise InputError("is a folder; name a file", name) from None
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", name) from None
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            stack.callback(stream.detach)
        packed = stream.peek(2)[:2] == b"\x1f\x8b"
        if packed:
            if _stated_size(stream) > options.max_decompressed_size:
                raise options.exceeded("max_decompressed_size", name)
            stream = stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb"))
        yield TextInput(stream, name, options, packed)


def read_text(
    path: str | Path, encoding: str | None = None, *, options: ReadOptions | None = None
) -> str:
    """A file's text with its line ends as they are. ``options`` replaces ``encoding``."""
    with open_text(path, options or ReadOptions(encoding=encoding)) as source:
        return source.text()


def count_line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _wide_encoding(block: bytes) -> str | None:
    """UTF-16 or UTF-32 without a mark, told by where Latin text leaves zero bytes."""
    sample = block[:4096]
    if b"\0" not in sample:
        return None
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        text = sample.decode(encoding, "replace")
        if sum(" " <= char <= "~" or char in "\t\r\n" for char in text) > 0.7 * len(text):
            return encoding
    return None


def _stated_size(stream: IO[bytes]) -> int:
    """A lower bound on a gzip file's content: its trailer holds the size modulo 4 GiB."""
    if not stream.seekable():
        return 0
    start = stream.tell()
    stream.seek(max(start, stream.seek(0, os.SEEK_END) - 4))
    size = int.from_bytes(stream.read(4), "little")
    stream.seek(start)
    return size
