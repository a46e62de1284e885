"""Where a text's quotations and paragraphs lie. Positions are characters."""

import re
from collections.abc import Iterator

from coref.document import Span

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_MARKS = re.compile(rf"""{_BLANK_LINE.pattern}|``|''|["“”«»‘’'`]""")
_CLOSERS = {'"': '"”', "“": '”"', "«": "»", "``": "''\"", "‘": "’'", "'": "'’", "`": "'’"}
# An apostrophe opens these words without opening a quotation.
_CLIPPED = re.compile(r"(?:s|d|m|ll|re|ve|em|cause|til|tis|twas|n|\d\ds?)\b", re.IGNORECASE)
_DOUBLE = re.compile(r"""["“”«»]""")
_SINGLE = re.compile(r"(?<![`'])[‘’'`](?![`'])")
_LINE_END = re.compile(r"""(?<=[.!?:"”’'»])[^\S\n]*\n""")
# What a mark's neighbours show it to be. Each rule keeps the text's length.
_EVIDENT = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r'(?<!\S)"(?=\w)', "“"),
        (r'(?<=[\w.,!?])"(?!\S)', "”"),
        (r"(?<!\S)'(?=\w)", "‘"),
        # Spaced apart, a mark closes before another like it, and before a lower-case tag.
        (r'(?<=[.!?] )"(?= ["a-z])|(?<=, )"(?= said)', "”"),
        (r"(?<=[.!?] )'(?= ['a-z])|(?<=, )'(?= said)", "’"),
        (r"(?:(?<=s )|(?<=in )|(?<=\ban )|(?<=\bo ))['’](?= [a-z])", " "),
        # After an "s" it is no apostrophe if no later mark could close in its place.
        (r"s(?=['’] (?:[^'’‘\n]|\b['’]\b|\n(?=\S))*+(?:‘|\n|$))", "x"),
    )
]


def quoted(text: str) -> bytearray:
    """One flag a character. A quotation that is never closed ends with its paragraph."""
    flags = bytearray(len(text))
    for (start, end), _ in _pairs(text):
        flags[start:end] = b"\1" * (end - start)
    return flags


def quotations(text: str) -> list[Span]:
    """The outermost ones, with their marks, in order. One may run over several paragraphs.

    The kind of mark that the text prefers is paired first, so that a stray one of the other
    kind cannot swallow speech.
    """
    for pattern, replacement in _EVIDENT:
        text = pattern.sub(replacement, text)
    single = len(re.findall(r"""[.,!?] ?['’](?!['\w]| ?["”])""", text))
    double = len(re.findall(r"""[.,!?] ?(?:['’] ?)?(?:["”»]|'')""", text))
    other = _DOUBLE if single > double else _SINGLE
    spans: list[Span] = []
    left_open, rest = False, list(text)
    for (start, end), closed in _pairs(other.sub(" ", text)):
        resumed = left_open and not text[spans[-1].end : start].strip()
        if not closed:
            end = start + len(text[start:end].rstrip())
        # A lone mark is more often a slip or an apostrophe, unless a sentence follows it.
        if left_open := not closed and (text[end - 1] in ".!?:;,-—…"):
            left_open = resumed or text[start:end].lstrip("\"“«‘'`_ ")[:1].isupper()
        if closed or left_open:
            spans.append(Span(spans.pop().start if resumed else start, end))
            rest[start:end] = "\n" * (end - start)
    spans += [span for span, closed in _pairs("".join(rest)) if closed]
    return sorted(span for span in spans if any(map(str.isalnum, text[slice(*span)])))


def paragraph_breaks(text: str) -> list[int]:
    """At blank lines, and at the ends of lines too unless the text is hard-wrapped."""
    ends = [found.end() - 1 for found in _LINE_END.finditer(text)]
    blank = [found.start() for found in _BLANK_LINE.finditer(text)]
    wrapped = 2 * len(ends) < len(re.findall(r"\S[^\S\n]*\n", text))
    return blank if wrapped else sorted({*blank, *ends})


def _pairs(text: str) -> Iterator[tuple[Span, bool]]:
    """From each opening mark to its closing one or its paragraph's end, and whether it closed."""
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
            yield Span(opening.start(), mark.end()), mark[0][0] != "\n"
            opening = None
    if opening:
        yield Span(opening.start(), len(text)), False


def _is_apostrophe(before: str, after: str) -> bool:
    """As in "don't" and "the twins' cat"."""
    return after.isalnum() or (before == "s" and after == " ")
