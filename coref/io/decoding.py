"""From blocks of bytes to blocks of text."""

import codecs
import math
import re
import warnings
from collections.abc import Iterator
from itertools import chain

from charset_normalizer import CharsetMatch, from_bytes

from coref.errors import CorefWarning, InputError

REMEDY = "mend it, or name the right --encoding"

_NARROW = ["utf_8", "cp1252", "utf_16", "utf_32"]  # the last two only with their marks
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_SAMPLE = re.compile(rb"[\0-\x7f]*+(?:[^\r\n]|[\r\n]\0){0,1000}")
_INSIDE_CHARACTER = re.compile(rb"[\x80-\xbf]|.?[\xdc-\xdf]", re.DOTALL)


class Decoder:
    """Each byte that the encoding cannot read becomes a lone surrogate, for the caller to place."""

    def __init__(self, path: str, encoding: str | None) -> None:
        self.path = path
        self.encoding = encoding and codecs.lookup(encoding).name

    def decode(self, blocks: Iterator[bytes]) -> Iterator[str]:
        block, line = next(blocks, b""), 1
        while not self.encoding and block and block.isascii() and 0 not in block:
            yield block.decode()  # the same in any encoding that it can be, so the choice waits
            block, line = next(blocks, b""), line + block.count(b"\n")
        block += next(blocks, b"")
        self.encoding = self._chosen(_sample(block), line)
        decoder = codecs.getincrementaldecoder(self.encoding)("surrogateescape")
        try:
            yield from map(decoder.decode, chain([block], blocks))
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            cause = f"is not valid {self.encoding} ({getattr(error, 'reason', error)})"
            raise InputError(f"{cause}; {REMEDY}", self.path) from None

    def _chosen(self, sample: bytes, line: int) -> str:
        match = _best_match(sample)
        found = codecs.lookup(match.encoding).name if match else ""
        # A mark outranks an --encoding given for a whole folder, and "utf-16" names no byte order.
        if self.encoding and not ((match and match.bom) or found.startswith(self.encoding)):
            return self.encoding
        if not found:
            line += re.split(rb"[\x80-\xff]", sample)[0].count(b"\n")
            cause = "is binary data, or not valid UTF-8, UTF-16, UTF-32 or Windows-1252"
            raise InputError(f"{cause}; {REMEDY}", self.path, line)
        if found == "cp1252" and not self.encoding:
            cause = "is not UTF-8, so it was read as Windows-1252; name another with --encoding"
            warnings.warn(f"{self.path}: {cause}", CorefWarning, stacklevel=2)
        return found


def _sample(block: bytes) -> bytes:
    """Whole characters, to the end of the first line beyond ASCII: later damage is then an error
    at its own line, not a reason to misread the rest."""
    found = _SAMPLE.match(block)
    end = -(-found.end() // 4) * 4 if found else 0
    while _INSIDE_CHARACTER.match(block, end):
        end += 4
    return block[:end]


def _best_match(sample: bytes) -> CharsetMatch | None:
    # Left to weigh every candidate by how plausible its text looks, the library takes some sound
    # UTF-8 ("€40") for Windows-1252 or UTF-16. So it weighs only byte orders, where zeros abound.
    wide = 4 * sample.count(0) > len(sample)
    matches = from_bytes(
        sample,
        steps=1,
        chunk_size=512 if wide else 1,
        threshold=math.inf,
        cp_isolation=_WIDE if wide else _NARROW,
        preemptive_behaviour=False,
    )
    return min(matches, key=lambda match: not match.bom, default=None)
