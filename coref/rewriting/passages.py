"""Where to cut a text into passages: between paragraphs if possible, else between sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from coref.document import Document, Span
from coref.text.markup.prose import Prose
from coref.text.parse import BLANK_LINE


class Seam(IntEnum):
    """What parts a unit from the one before. A higher one is a better place to cut."""

    UNDER_HEADING = 0
    SENTENCE = 1
    CELL = 2
    PARAGRAPH = 3
    HEADING = 4


class Unit(NamedTuple):
    """A sentence or a block of code, which lasts from ``start`` in the source to the next."""

    start: int
    words: int
    seam: Seam


def passages(source: str, document: Document, prose: Prose, most_words: int) -> list[Span]:
    """The source in stretches of at most so many words, but for a longer sentence or code block.

    ``document`` is the prose, parsed. Only white space lies between the stretches.
    """
    units = list(_units(source, document, prose))
    starts = [run[0].start for run in _runs(units, Seam.PARAGRAPH, most_words)]
    spans = []
    for start, end in pairwise([0, *starts[1:], len(source)] if units else []):
        text = source[start:end]
        blank = text[: len(text) - len(text.lstrip())]
        # Indentation can be what makes a block code.
        indented = prose.is_within("code", start + len(blank))
        skipped = blank.rfind("\n") + 1 if indented else len(blank)
        if text.strip():
            spans.append(Span(start + skipped, start + len(text.rstrip())))
    return spans


def _runs(units: Sequence[Unit], seam: int, most_words: int) -> list[Sequence[Unit]]:
    """Fill passages with the groups that such seams part; cut a longer group at lesser ones."""
    edges = [index for index, unit in enumerate(units) if not index or unit.seam >= seam]
    runs: list[Sequence[Unit]] = []
    filled = most_words + 1
    for first, stop in pairwise([*edges, len(units)]):
        group = units[first:stop]
        words = sum(unit.words for unit in group)
        new_section = group[0].seam is Seam.HEADING and 2 * filled >= most_words
        if words > most_words and len(group) > 1:
            runs += _runs(group, seam - 1, most_words)
            filled = sum(unit.words for unit in runs[-1])
        elif filled + words > most_words or new_section:
            runs.append(group)
            filled = words
        else:
            runs[-1] = [*runs[-1], *group]
            filled += words
    return runs


def _units(source: str, document: Document, prose: Prose) -> Iterator[Unit]:
    code = prose.marked("code")[::-1]
    done, cut, in_heading = 0, 0, False  # where the last sentence ends in the prose; in the source
    for start, end in [*_sentences(document, prose), Span(len(prose.text), len(prose.text))]:
        first = prose.to_source(start, end).start if start < end else len(source)
        gap = prose.text[done:start]
        line_break = gap.find("\n")
        after = int(prose.ends[done - 1]) if done else 0
        cut = int(prose.ends[done + max(line_break, 0)]) if gap and done else after
        seam = Seam.PARAGRAPH if BLANK_LINE.search(gap) else Seam.SENTENCE
        while code and code[-1].start < first:
            block = code.pop()
            words = len(source[block.start : block.end].split())
            yield Unit(block.start, words, Seam.UNDER_HEADING if in_heading else Seam.PARAGRAPH)
            cut, seam, in_heading = max(cut, block.end), Seam.PARAGRAPH, False
        if start == end:
            return
        if prose.starts_between("cell", after, first):
            seam = min(seam, Seam.CELL)
        heading = prose.starts_between("heading", after, first)
        stays = in_heading and seam is Seam.SENTENCE
        seam = Seam.UNDER_HEADING if in_heading else Seam.HEADING if heading else seam
        yield Unit(cut, len(prose.text[start:end].split()), seam)
        done, in_heading = end, heading or stays


def _sentences(document: Document, prose: Prose) -> list[Span]:
    """The parser's sentences, joined again where it cut a word or ended one at no stop."""
    spans: list[Span] = []
    for start, end in map(document.char_span, document.sentences):
        if spans and not _may_cut(prose, spans[-1].end, start):
            spans[-1] = Span(spans[-1].start, end)
        else:
            spans.append(Span(start, end))
    return spans


_STOP = re.compile(r"""[.!?…][\W\d]{0,12}\Z""")


def _may_cut(prose: Prose, end: int, start: int) -> bool:
    gap = prose.text[end:start]
    if BLANK_LINE.search(gap):
        return True
    if not gap or prose.is_within("locked", int(prose.starts[end])):
        return False
    return "\n" in gap or bool(_STOP.search(prose.text, max(0, end - 13), end))
