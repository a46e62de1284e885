"""Files that people take for text, known by their first bytes, and what to do with each."""

import re

from coref.errors import InputError

_CONVERT = "convert it to Markdown first, for example with markitdown or docling"
_PANDOC = "convert it to Markdown first, for example with pandoc"
_SIGNATURES = (
    (rb"\s*%PDF-\d", "a PDF file", _CONVERT),
    (rb"PK\x03\x04.*word/", "a Word document", _CONVERT),
    (rb"PK\x03\x04.*xl/", "an Excel workbook", "save it as CSV"),
    (rb"PK\x03\x04.*opendocument", "an OpenDocument file", _PANDOC),
    (rb"PK\x03\x04.*epub\+zip", "an EPUB book", _PANDOC),
    (rb"PK\x03\x04", "a ZIP archive", "unpack it first"),
    (rb"\xd0\xcf\x11\xe0", "a Word or other Microsoft Office file", _CONVERT),
    (rb"\{\\rtf\d", "a Rich Text (RTF) document", _PANDOC),
    (rb"PAR1\x15", "a Parquet file", "name the file itself, neither piped nor gzipped"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "an image", "give a text file"),
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|\x1f\x8b", "a compressed file", "unpack it first"),
    (rb".{257}ustar(\x00|  \x00)", "a tar archive", "unpack it first"),
)


def refuse_other_kinds(start: bytes, path: str) -> None:
    for signature, kind, remedy in _SIGNATURES:
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"is {kind}, not text; {remedy}", path)
