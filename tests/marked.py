"""Results from markup such as ``[Ines|1] lost [her|1 0.9] badge.``"""

import re
from dataclasses import replace

from coref.document import Document, Span
from coref.result.resolution import Resolution

_MARK = re.compile(r"\[|\|(\d+)([ \d=.]*)\]")


def unmarked(markup):
    """The text, and each mention's characters, number and further words, as they close."""
    text, done, starts, mentions = "", 0, [], []
    for mark in _MARK.finditer(markup):
        text += markup[done : mark.start()]
        done = mark.end()
        if mark[0] == "[":
            starts.append(len(text))
        else:
            mentions.append((Span(starts.pop(), len(text)), mark[1], mark[2].split()))
    return text + markup[done:], mentions


def marked(markup, parser=None, threshold=0.5, **fields):
    text, mentions = unmarked(markup)
    found = {}
    for span, number, rest in mentions:
        found.setdefault(number, []).append((span, float(rest[0]) if rest else 1.0))
    clusters = sorted(sorted(cluster) for cluster in found.values())
    document = Document(fields.pop("id", "note"), text, **fields)
    if parser:
        [document] = parser.parse([document])
    spans = tuple(tuple(span for span, _ in cluster) for cluster in clusters)
    probabilities = [[probability for _, probability in cluster] for cluster in clusters]
    return Resolution(replace(document, char_clusters=spans), probabilities, threshold)
