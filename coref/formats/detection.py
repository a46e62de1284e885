"""Telling a file's format from how it begins."""

import re
from collections import Counter
from itertools import islice
from pathlib import Path

from coref.errors import InputError
from coref.formats.delimited import find_layout
from coref.io.reading import STDIN

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*("(\\.|[^"\\])*"\s*:|\}\s*[,\]\n]|\}\Z)|\s*\[\s*\]\s*\Z')
_JSON_ROW = re.compile(r"""\s*\{\s*["']\w+["']\s*:""")
_CONLL_HEADER = re.compile(
    r"#\s*begin document\s*(\S*\s*$|\()|#\s*(?i:begin document\s*\(.*\);\s*part)"
)
_CONLL_ROW = re.compile(r"\S+\s+\d+\s+\d+\s.*\s([-_]|[(|\d]*\(\d[()|\d]*|\d+\)[()|\d]*)\s*$")
_CONLLU_COMMENT = re.compile(r"#\s*(newdoc( id\s*=|\s*$)|(sent_id|global\.\w+)\s*=)")
_CONLLU_ROW = re.compile(
    r"\d+([-.]\d+)?((\t[^\t]*){7,}|( +\S+){5} +(\d+|_)( +\S+){2} +\S*[_=]\S*)$"
)
_GAP_HEADER = re.compile(r'(^|[\t,;])[" ]*pronoun[-_ ]offset[" ]*[\t,;]', re.IGNORECASE)
_GAP_ROW = re.compile(
    r".*\t(he|him|his|she|her|hers)\t\d+\t|^\S+(\t(true|false)){2}$", re.IGNORECASE
)
_COLUMN_NAME = re.compile(r"(\w+([-. ]\w+){0,2})?")
_QUOTED = re.compile(r'"[^"]*"')
_ENDINGS = {".jsonl": "json", ".jsonlines": "json", ".json": "json", ".conllu": "conllu"}
_MARKUP_START = re.compile(
    r"\s*(<[a-z!?]|WEBVTT\b|\d+\s+[\d:,.]+ --> |(from|received|return-path|delivered-to): )", re.I
)
_SAMPLE_LINES, _SAMPLE_WIDTH = 200, 2000
MARKUP_ENDINGS = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".vtt", ".srt", ".eml"), "transcript"),
}


def ending_of(path: str | Path) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def is_parquet(path: Path) -> bool:
    """By its first bytes. Only a regular file is looked at, since looking would drain a pipe."""
    try:
        if str(path) == "-" or not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(5)
    except OSError:
        return False  # the reader will say what is wrong
    return start == b"PAR1\x15" or (start[:4] == b"PAR1" and path.suffix.lower() == ".parquet")


def detect_format(head: str, path: str, text_column: str | None = None) -> str:
    """``text``, ``csv``, ``conll``, ``conllu`` or ``json``, whose records each show their format.

    Content decides. A name's ending only keeps a damaged file from passing as prose, and a page
    that quotes a table from passing as one.
    """
    ending = ending_of(path)
    if _JSON_START.match(head):
        return "json"
    if ending in MARKUP_ENDINGS or (
        _MARKUP_START.match(head) and ending in ("", ".txt") and not text_column
    ):
        return "text"
    filled = filter(None, map(str.strip, head.replace("\r", "\n").split("\n")))
    lines = [line[:_SAMPLE_WIDTH] for line in islice(filled, _SAMPLE_LINES)]
    rows = [line for line in lines if not line.startswith("#")]
    opening = lines[: lines.index(rows[0]) + 3] if rows else lines  # room for a title

    def mostly(pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.match(row)) for row in rows) > len(rows)

    if any(_CONLL_HEADER.match(line) for line in opening):
        return "conll"
    if text_column is not None and _has_header(head, text_column, asked=True):
        return "csv"
    if any(_GAP_HEADER.search(line) for line in lines[:10]) or mostly(_GAP_ROW):
        raise InputError(
            "is a GAP file, which labels pronoun–name pairs, not clusters; "
            "use `coref gap score` or `coref gap predict`",
            path,
        )
    if _has_header(head, "text", asked=False):
        return "csv"
    if mostly(_JSON_ROW) or (len(rows) > 1 and all(map(_JSON_ROW.match, rows[1:]))):
        return "json"
    if any(_CONLLU_COMMENT.match(line) for line in opening):
        return "conllu"
    if (len(rows) > 2 and mostly(_CONLL_ROW)) or any(
        line == "#end document" for line in lines[-1:]
    ):
        return "conll"
    if mostly(_CONLLU_ROW):
        return "conllu"
    if ending.endswith(("conll", "_skel")):
        return "conll"
    if ending in _ENDINGS:
        return _ENDINGS[ending]
    if ending in (".csv", ".tsv") or (text_column and (path == STDIN or _is_table(rows))):
        return "csv"
    if ending == ".parquet":
        return "parquet"
    if _is_table(rows):
        raise InputError(
            "is a table, but not CoNLL or CoNLL-U; name the column of its texts with "
            "--text-column, or use --from text to read it all as prose",
            path,
        )
    return "text"


def _has_header(head: str, column: str, asked: bool) -> bool:
    """Whether a header names the column, with rows under it that are as wide.

    Unless the user ``asked`` for the column, the header must come first and look like no prose.
    """
    layout = find_layout(head, column)
    if layout is None or len(layout.names) < 2:
        return False
    fitting = layout.widths.count(len(layout.names))
    if asked:
        return 2 * fitting >= len(layout.widths)
    plain = not layout.above and all(map(_COLUMN_NAME.fullmatch, layout.names))
    return plain and fitting > 0.7 * len(layout.widths)


def _is_table(rows: list[str]) -> bool:
    """Whether nearly every line has the same number of separators, and at least two."""
    for separator in (r"\t+", r"[,;](?=[^\W\d])|(?<!\d)[,;](?=\d)"):  # not prose's commas
        counts = Counter(len(re.findall(separator, re.sub(_QUOTED, "x", row))) for row in rows)
        if any(n > 1 and lines >= max(3, 0.8 * len(rows)) for n, lines in counts.items()):
            return True
    return False
