"""Results from markup such as ``[Ines|1] lost [her|1 0.9] badge.``"""

import re
from dataclasses import replace

from coref.document import Document, Span
from coref.result.resolution import Resolution

_MARK = re.compile(r"\[|\|(\d+)(?: ([\d.]+))?\]")


def marked(markup, parser=None, threshold=0.5, **fields):
    text, done, starts, found = "", 0, [], {}
    for mark in _MARK.finditer(markup):
        text += markup[done : mark.start()]
        done = mark.end()
        if mark[0] == "[":
            starts.append(len(text))
        else:
            span = Span(starts.pop(), len(text))
            found.setdefault(mark[1], []).append((span, float(mark[2] or 1)))
    clusters = sorted(sorted(cluster) for cluster in found.values())
    document = Document(fields.pop("id", "note"), text + markup[done:], **fields)
    if parser:
        [document] = parser.parse([document])
    spans = tuple(tuple(span for span, _ in cluster) for cluster in clusters)
    probabilities = [[probability for _, probability in cluster] for cluster in clusters]
    return Resolution(replace(document, char_clusters=spans), probabilities, threshold)
