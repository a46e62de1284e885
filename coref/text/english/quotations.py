"""Which characters of a text are inside quotation marks."""

import re

_MARKS = re.compile(r"""\n[^\S\n]*\n|``|''|["“”«»‘’'`]""")
_CLOSERS = {'"': '"”', "“": '”"', "«": "»", "``": "''\"", "‘": "’'", "'": "'’", "`": "'’"}
# An apostrophe opens these words without opening a quotation.
_CLIPPED = re.compile(r"(?:s|d|m|ll|re|ve|em|cause|til|tis|twas|n|\d\ds?)\b", re.IGNORECASE)


def quoted(text: str) -> bytearray:
    """One flag a character. A quotation that is never closed ends with its paragraph."""
    flags = bytearray(len(text))
    opening: re.Match[str] | None = None
    for mark in _MARKS.finditer(text):
        before, after = text[mark.start() - 1 : mark.start()], text[mark.end() : mark.end() + 1]
        single = mark[0] in ("'", "’", "‘", "`")
        if opening is None:
            apostrophe = single and (before.isalnum() or _CLIPPED.match(text, mark.end()))
            inches = mark[0] == '"' and before.isdigit()
            if mark[0] in _CLOSERS and not apostrophe and not inches:
                opening = mark
        elif mark[0][0] == "\n" or (
            mark[0] in _CLOSERS[opening[0]] and not (single and _is_apostrophe(before, after))
        ):
            flags[opening.start() : mark.end()] = b"\1" * (mark.end() - opening.start())
            opening = None
    if opening:
        flags[opening.start() :] = b"\1" * (len(text) - opening.start())
    return flags


def _is_apostrophe(before: str, after: str) -> bool:
    """As in "don't" and "the twins' cat"."""
    return after.isalnum() or (before == "s" and after == " ")
