"""Results as one self-contained page: ``page_head()``, a ``page_part()`` each, ``page_tail()``."""

from __future__ import annotations

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from importlib.resources import files
from itertools import starmap
from typing import TYPE_CHECKING

from coref.document import Clusters
from coref.views.marking import Entity, Mark, marked_entities
from coref.views.nesting import stretches
from coref.views.summary import tables

if TYPE_CHECKING:
    from coref.result.edits import Rewrite
    from coref.result.resolution import Resolution

# The browser lays out only the blocks in view, which keeps a novel quick.
BLOCK_CHARACTERS = 4000

_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_BLOCK_ENDS = [re.compile(pattern) for pattern in (r"\n\s*\n|\n", r"[.!?][\"”’]? ", r"\s")]


def page_head(title: str = "Coreference") -> str:
    digest = base64.b64encode(hashlib.sha256(_asset("page.js").encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return (
        '<!DOCTYPE html>\n<html lang="en" class="coref-page">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_text(title)}</title>\n{_assets()}</head>\n<body>\n<main>\n"
    )


def page_part(
    resolution: Resolution, gold: Clusters | None = None, rewrite: Rewrite | None = None
) -> str:
    """One document. ``gold`` holds clusters of character spans in the same text.

    A ``rewrite`` is offered in place of the text, if it has anything to show.
    """
    entities = marked_entities(resolution, gold)
    clusters = resolution.clusters
    summary = [
        _counted(len(clusters), "entity", "entities"),
        _counted(sum(len(cluster.mentions) for cluster in clusters), "mention", "mentions"),
    ]
    if gold is not None:
        faults = Counter(mark.fault for entity in entities for mark in entity.marks)
        summary += [
            f'<button type="button" class="key {fault}" data-fault="{fault}" aria-pressed="false">'
            f"{_counted(faults[fault], f'{fault} link', f'{fault} links')}</button>"
            for fault in ("wrong", "missed")
        ]
    resolved = ""
    if rewrite and (rewrite.edits or rewrite.left):
        count = _counted(len(rewrite.edits), "edit", "edits")
        summary.append(
            f'<label><input type="checkbox" class="resolve"> resolved text, {count}</label>'
        )
        resolved = (
            '<div class="resolved" tabindex="0" role="group" aria-label="Resolved text">'
            f"{_resolved_text(rewrite)}</div>\n"
        )
    return (
        '<section class="coref">\n'
        f"<header><h2>{_text(resolution.id)}</h2><p>{' · '.join(summary)}</p></header>\n"
        f"<aside>{_panel(entities) if entities else '<p>No clusters.</p>'}</aside>\n"
        '<div class="text" tabindex="0" role="group" aria-label="Text">'
        f"{_marked_text(resolution.text, entities)}</div>\n{resolved}"
        f"{''.join(starmap(_table, tables(resolution)))}</section>\n"
    )


def _table(title: str, rows: Sequence[tuple[str, str]]) -> str:
    cells = (f"<dt><bdi>{_text(first)}</bdi></dt><dd>{_text(rest)}</dd>\n" for first, rest in rows)
    return (
        f"<details><summary>{title} ({len(rows):,})</summary><dl>{''.join(cells)}</dl></details>\n"
    )


def page_tail() -> str:
    return "</main>\n</body>\n</html>\n"


def fragment(resolution: Resolution) -> str:
    """A part with its own style and script, to put in a page such as a notebook."""
    return _assets() + page_part(resolution, rewrite=resolution.rewrite())


def _panel(entities: Sequence[Entity]) -> str:
    rows: list[str] = []
    for number, entity in sorted(enumerate(entities, 1), key=lambda pair: -len(pair[1].marks)):
        faults = Counter(mark.fault for mark in entity.marks)
        notes = "".join(
            f'<small class="key {fault}">{faults[fault]} {fault}</small>'
            for fault in ("wrong", "missed")
            if faults[fault]
        )
        rows.append(
            f'<li><button type="button" {_identity(number)} aria-pressed="false"'
            f' tabindex="{-1 if rows else 0}"><bdi>{_text(entity.name)}</bdi>{notes}'
            f'<span class="count">{sum(mark.predicted for mark in entity.marks)}</span>'
            "</button></li>\n"
        )
    return (
        f'<ul aria-label="Entities">\n{"".join(rows)}</ul>\n<div class="steps">'
        '<button type="button" data-step="-1" aria-label="Previous mention">←</button>'
        '<button type="button" data-step="1" aria-label="Next mention">→</button>'
        '<p role="status">Point at a mention, or click it, to follow its chain.</p></div>\n'
        '<p class="keys"><kbd>↑</kbd> <kbd>↓</kbd> entities, <kbd>←</kbd> <kbd>→</kbd> mentions,'
        " <kbd>Enter</kbd> follow, <kbd>Esc</kbd> clear</p>"
    )


def _marked_text(text: str, entities: Sequence[Entity]) -> str:
    """The text in blocks. A mention that crosses another, or a block's end, comes in pieces."""
    marks = [(number, mark) for number, e in enumerate(entities, 1) for mark in e.marks]
    spans = [mark.span for _, mark in marks]
    cuts = set(_block_starts(text))
    parts = ["<div>"]
    opened: list[tuple[int, int, bool]] = []  # mark, where its tag goes in parts, continued

    def close(keep: int, offset: int) -> None:
        while len(opened) > keep:
            index, slot, continued = opened.pop()
            parts[slot] = _opening(*marks[index], continued, spans[index].end > offset)
            parts.append("</span>")

    for (start, end), covering in stretches(len(text), spans, cuts):
        kept, most = 0, 0 if start in cuts else min(len(opened), len(covering))
        while kept < most and opened[kept][0] == covering[kept]:
            kept += 1
        close(kept, start)
        if start in cuts:
            parts.append("</div><div>")
        for index in covering[kept:]:
            opened.append((index, len(parts), spans[index].start < start))
            parts.append("")
        parts.append(_text(text[start:end]))
    close(0, len(text))
    return "".join([*parts, "</div>"])


def _resolved_text(rewrite: Rewrite) -> str:
    """The source in blocks, with what each edit took out and put in, and why a pronoun stayed."""
    source, marks = rewrite.source, []
    for edit in rewrite.edits:
        title = f"probability {edit.probability:.2f}"
        mark = (
            f'<del>{_text(edit.original)}</del><ins title="{title}">{_text(edit.replacement)}</ins>'
        )
        marks.append((edit.start, edit.end, mark))
    for left in rewrite.left:
        guess = "" if left.guess is None else f"; best guess {left.guess}, {left.probability:.2f}"
        mark = f'<span class="left" title="{_text(left.reason + guess)}">{_text(left.text)}</span>'
        marks.append((left.start, left.end, mark))
    marks += [(cut, cut, "</div><div>") for cut in _block_starts(source)]
    parts, done = ["<div>"], 0
    for start, end, mark in sorted(marks):
        if start >= done:
            parts += [_text(source[done:start]), mark]
            done = end
    return "".join([*parts, _text(source[done:]), "</div>"])


def _opening(number: int, mark: Mark, continued: bool, continues: bool) -> str:
    flags = {"more": continued, "cut": continues, "gold": not mark.predicted}
    classes = ["m", mark.fault, *(name for name, flag in flags.items() if flag)]
    sureness = "" if mark.probability is None else f' data-p="{mark.probability:.2f}"'
    return (
        f'<span class="{" ".join(filter(None, classes))}" {_identity(number)}'
        f' data-at="{mark.span.start}:{mark.span.end}"{sureness}>'
    )


def _identity(number: int) -> str:
    # Steps of the golden angle keep neighbouring entities' hues far apart.
    return f'data-e="{number}" style="--h:{round(110 + number * 137.508) % 360}"'


def _block_starts(text: str) -> Iterator[int]:
    """Cuts after a line if there is one near, else after a sentence, else after a word."""
    start = 0
    while (target := start + BLOCK_CHARACTERS) < len(text):
        ends = (end.search(text, target, target + 2 * BLOCK_CHARACTERS) for end in _BLOCK_ENDS)
        start = next((match.end() for match in ends if match), target)
        if start < len(text):
            yield start


def _text(text: str) -> str:
    # A browser would turn a bare carriage return into a line feed.
    return _UNWRITABLE.sub("\ufffd", escape(text)).replace("\r", "&#13;")


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def _assets() -> str:
    return f"<style>{_asset('page.css')}</style>\n<script>{_asset('page.js')}</script>\n"


@cache
def _asset(name: str) -> str:
    return (files("coref") / "assets" / name).read_text(encoding="utf-8")
