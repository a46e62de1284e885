"""A file, gzipped or not, as its text or its numbered lines, within the limits on size.

Everything streams in blocks, so memory depends on the longest line, not on the file.
"""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from coref.errors import InputError
from coref.io.decoding import REMEDY, Decoder
from coref.io.options import DEFAULTS, ReadOptions
from coref.io.signatures import refuse_other_kinds

STDIN = "<stdin>"
Line = tuple[int, str]  # its number, and its text without the line end

BLOCK = 1 << 16
# Decoding turns each byte that it cannot read into a lone surrogate.
_UNREADABLE = re.compile("[\x00\ud800-\udfff]")


class UnreadableLine(InputError):
    """A line with bytes that are not text. The rest of it may still show where it belongs."""

    text = ""


class TextInput:
    """An open file as text. ``head`` is its start; read it once, in one of the three ways."""

    def __init__(self, stream: IO[bytes], path: str, options: ReadOptions, packed: bool) -> None:
        self.path = path
        self.options = options
        self.bytes_read = 0  # of the file as it is stored; 0 for a pipe
        self._decoder = Decoder(path, options.encoding)
        blocks = self._decoder.decode(self._read(stream, packed))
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

    def lines(self, keep_ends: bool = False) -> Iterator[tuple[int, str | UnreadableLine]]:
        """Numbered lines; an error stands in for a line that cannot be decoded.

        With ``keep_ends``, each has its own line end, and no blank line is passed over.
        """
        return self._exact_lines() if keep_ends else self._bare_lines()

    def _exact_lines(self) -> Iterator[tuple[int, str | UnreadableLine]]:
        number, size = 1, 0
        unfinished: list[str] = []
        newlines = io.IncrementalNewlineDecoder(None, translate=False)  # keeps \r\n together
        for raw in chain(self._blocks, [None]):
            for part in io.StringIO(newlines.decode(raw or "", final=raw is None), newline=""):
                unfinished.append(part)
                size += len(part)
                if part.endswith(("\r", "\n")) or size > self.options.max_line_length:
                    yield number, self._checked("".join(unfinished), number)
                    number, unfinished, size = number + 1, [], 0
        if unfinished:
            yield number, self._checked("".join(unfinished), number)

    def _bare_lines(self) -> Iterator[tuple[int, str | UnreadableLine]]:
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
            cause = f"byte 0x{ord(character) & 0xFF:02X} is not valid {self._decoder.encoding}"
        return UnreadableLine(f"{cause}; {REMEDY}", self.path, line)

    def _read(self, stream: IO[bytes], packed: bool) -> Iterator[bytes]:
        size = 0
        content = gzip.GzipFile(fileobj=stream, mode="rb") if packed else stream
        try:
            while block := content.read(BLOCK):
                if not size:
                    refuse_other_kinds(block, self.path)
                size += len(block)
                self.bytes_read = stream.tell() if stream.seekable() else 0
                if packed and size > self.options.max_decompressed_size:
                    raise self.options.exceeded("max_decompressed_size", self.path)
                yield block
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"damaged or incomplete gzip file ({error})", self.path) from None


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
        if packed and _stated_size(stream) > options.max_decompressed_size:
            raise options.exceeded("max_decompressed_size", name)
        yield TextInput(stream, name, options, packed)


def read_text(
    path: str | Path, encoding: str | None = None, *, options: ReadOptions | None = None
) -> str:
    """A file's text with its line ends as they are. ``options`` replaces ``encoding``."""
    with open_text(path, options or ReadOptions(encoding=encoding)) as source:
        return source.text()


def count_line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _stated_size(stream: IO[bytes]) -> int:
    """A lower bound on a gzip file's content: its trailer holds the size modulo 4 GiB."""
    if not stream.seekable():
        return 0
    start = stream.tell()
    stream.seek(max(start, stream.seek(0, os.SEEK_END) - 4))
    size = int.from_bytes(stream.read(4), "little")
    stream.seek(start)
    return size
