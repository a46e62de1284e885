"""A result as text for a terminal."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, TextIO

from coref.document import Span
from coref.views.nesting import stretches
from coref.views.summary import tables

if TYPE_CHECKING:
    from coref.result.resolution import Resolution

# From the terminal's own palette, so that they suit its background.
_COLOURS = ("36", "35", "32", "33", "34", "31", "1;36", "1;35", "1;32", "1;33", "1;34", "1;31")
# Control characters, those that reorder a line, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_MENTION = 70


def wants_colour(stream: TextIO) -> bool:
    """Whether the stream is a terminal, unless NO_COLOR or FORCE_COLOR decides."""
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "") not in ("", "0"):
        return True
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def format_listing(resolution: Resolution, colour: bool) -> str:
    """The id, the text with its mentions bracketed, each cluster, and the entities."""

    def painted(text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if colour and text else text

    def in_colour(text: str, cluster: int) -> str:
        return painted(text, _COLOURS[cluster % len(_COLOURS)])

    clusters, text = resolution.clusters, resolution.text
    owners = [number for number, cluster in enumerate(clusters) for _ in cluster.mentions]
    spans = [Span(m.start, m.end) for cluster in clusters for m in cluster.mentions]
    parts = []
    for (start, end), covering in stretches(len(text), spans):
        parts += [in_colour("[", owners[i]) for i in covering if spans[i].start == start]
        run = _visible(text[start:end].replace("\r\n", "\n"))
        parts.append(in_colour(run, owners[covering[-1]]) if covering else run)
        closing = [owners[i] for i in reversed(covering) if spans[i].end == end]
        parts += [in_colour(f"]{number + 1}", number) for number in closing]
    lines = [painted(f"# {_one_line(resolution.id)}", "1"), "".join(parts).strip("\n"), ""]
    width = 2 * len(str(len(text))) + 1
    for number, cluster in enumerate(clusters):
        count = len(cluster.mentions)
        title = in_colour(f"{number + 1} {_one_line(cluster.name)}", number)
        lines.append(f"{title} ({count} mention{'' if count == 1 else 's'})")
        for place, mention in enumerate(cluster.mentions):
            offsets = f"{mention.start}:{mention.end}"
            sureness = "name" if place == cluster.naming else f"{mention.probability:.2f}"
            shown = _one_line(mention.text)
            if len(shown) > _LONGEST_MENTION:
                shown = shown[: _LONGEST_MENTION - 3] + "..."
            lines.append(f"  {painted(f'{offsets:>{width}}  {sureness}', '2')}  {shown}")
    if not clusters:
        lines.append("No clusters.")
    for title, rows in tables(resolution):
        lines += ["", painted(title, "1")]
        lines += [f"  {_one_line(first)}: {_one_line(rest)}" for first, rest in rows]
    return "\n".join(lines) + "\n"


def _visible(text: str) -> str:
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _one_line(text: str) -> str:
    return _visible(" ".join(text.split()))
