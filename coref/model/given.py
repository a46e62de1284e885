"""Ranking a few given mentions against each other, however far apart they are."""

from collections.abc import Sequence
from itertools import islice

import torch

from coref.document import Document
from coref.model.antecedents import AntecedentScores
from coref.model.encoder.encoder import Encode
from coref.model.inputs.builder import Inputs
from coref.model.network import Network


@torch.inference_mode()
def rank_given(
    network: Network, documents: Sequence[Document], encode: Encode
) -> list[AntecedentScores]:
    """The antecedent scores of each parsed document's ``char_mentions``, of which it has some."""
    inputs = [_inputs(network, document) for document in documents]
    states = iter(encode([passage for one in inputs for passage in one.passages]))
    return [network(one, list(islice(states, len(one.passages))))[0] for one in inputs]


def _inputs(network: Network, document: Document) -> Inputs:
    """Segments are encoded apart, so those beyond the mentions' own neighbours change nothing."""
    spans = [
        words for chars in document.char_mentions or () if (words := document.word_span(chars))
    ]
    start, end = min(span.start for span in spans), max(span.end for span in spans)
    segments = list(network.encoder.segmenter(document))
    needed = [s.index for s in segments if s.words.end > start and s.words.start < end]
    margin = network.config.segmentation == "overlap"
    return network.input_builder(document)(
        segments[max(0, needed[0] - margin) : needed[-1] + 1 + margin]
    )
