"""Entities from marked text, with heads whose answers a test chooses."""

import re

import numpy as np
import torch

from coref.entities.finding import entities_of
from coref.entities.joining import joined
from coref.entities.tagging import uses_of
from coref.result.entity import TYPES
from tests.marked import marked


def things(markup, parser, **names):
    """``names`` gives, for each type, a pattern that matches its names."""
    result = marked(markup, parser)
    document = result.document
    types = np.full((len(document.words), len(TYPES)), 1 / len(TYPES), np.float32)
    spans = []
    for kind, pattern in names.items():
        for found in re.finditer(pattern, document.text):
            span = document.word_span(found.span())
            if not any(span.start < other.end and other.start < span.end for other in spans):
                spans.append(span)
                types[slice(*span)] = np.eye(len(TYPES))[TYPES.index(kind)]
    uses = uses_of(document, result.probabilities, sorted(spans))
    return document, joined(document, uses, types), types


def described(document, found):
    """Each entity's mentions, by its name."""
    entities = entities_of(document, found, []).entities
    return {e.name: [document.text[slice(*span)] for span in e.mentions] for e in entities}


def no_vectors(document):
    return torch.zeros(len(document.words), 4)
