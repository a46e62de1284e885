"""Results for marked-up text, with clusters that a test states in place of a model's."""

import re
from dataclasses import replace

from coref.document import Document, Span
from coref.result.edits import Guess
from coref.result.marked import MarkedResolution
from coref.result.resolution import Resolution
from coref.text.markup.anchoring import Anchored


def linked(parser, source, *clusters, markup="auto"):
    """Each cluster is a pattern that matches its mentions in the prose. The first is its name."""
    anchored = Anchored.read(Document("note", source), markup)
    [document] = parser.parse([anchored.shown() if anchored else Document("note", source)])
    found = (re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", document.text) for pattern in clusters)
    spans = tuple(tuple(Span(*mention.span()) for mention in cluster) for cluster in found)
    guesses = [Guess(span, cluster[0], 1.0) for cluster in spans for span in cluster[1:]]
    result = Resolution(replace(document, char_clusters=spans), None, 0.5, guesses=guesses)
    return MarkedResolution(result, anchored) if anchored else result
