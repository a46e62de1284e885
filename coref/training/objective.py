"""The loss on a document, in each of the ways that it will be asked to resolve one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from coref.document import LINKED_SCHEME, Document
from coref.model.antecedents import AntecedentScores
from coref.model.encoder.encoder import Encode
from coref.model.inputs.builder import Inputs
from coref.model.inputs.segments import Segment
from coref.model.inputs.traits import OTHER
from coref.model.network import Network
from coref.model.spans import best_among
from coref.settings.config import TrainConfig
from coref.text.english.words import relation, tag
from coref.training.arithmetic import mixed_type
from coref.training.batches import Reading
from coref.training.corpus import TEACHER_KEY
from coref.training.loss import (
    ignore_negligible_gradients,
    marginal_loss,
    mention_loss,
    norm_penalty,
    partial_loss,
    span_keys,
)
from coref.training.teaching import Lesson

GAP_SCHEME = "gap"


class Objective:
    def __init__(self, network: Network, encode: Encode, options: TrainConfig) -> None:
        self._network, self._encode, self._options = network, encode, options
        self._weights = list(network.trained_weights().values()) if options.norm_penalty else []
        self._device = network.encoder.device
        self._type = mixed_type(options, self._device)

    def __call__(self, pack: Sequence[Reading]) -> Tensor | None:
        """The summed loss on a random run of each document's segments; None if none has a span."""
        crops = []
        for document, seed in pack:
            chance = Random(seed)
            torch.manual_seed(chance.getrandbits(63))
            segments = self._crop(document, chance)
            views = [
                (view, self._network.input_builder(view)(segments))
                for view in self._views(document, chance)
            ]
            if views := [(view, inputs) for view, inputs in views if len(inputs.spans)]:
                crops.append((views[0][1].passages, views))
        if not crops:
            return None
        with self._autocast():
            encoded = iter(self._encode([passage for passages, _ in crops for passage in passages]))
        losses = []
        for passages, views in crops:
            states = list(islice(encoded, len(passages)))
            losses += [self._loss(view, inputs, states) for view, inputs in views]
            if self._weights:
                losses.append(self._options.norm_penalty * norm_penalty(self._weights))
        return torch.stack(losses).sum()

    def _crop(self, document: Document, chance: Random) -> list[Segment]:
        segments = list(self._network.encoder.segmenter(document))
        most = self._options.crop_segments or self._network.config.max_training_sentences
        first = chance.randint(0, max(0, len(segments) - most))
        return segments[first : first + most]

    def _views(self, document: Document, chance: Random) -> Iterator[Document]:
        """The document, and other tasks that its encoded text serves at little more cost."""
        yield document
        if document.scheme == GAP_SCHEME:
            if self._options.gap_all_spans:
                yield replace(document, char_mentions=None, partial=True)
        elif document.char_mentions is None and chance.random() < self._options.given_share:
            # Some callers give every mention, and some only those that corefer.
            fewest = 1 if document.partial else chance.choice((1, 2))
            clusters = [c for c in document.char_clusters or () if len(c) >= fewest]
            told = fewest > 1 and LINKED_SCHEME in self._network.config.schemes
            yield replace(
                document,
                char_mentions=tuple(span for cluster in clusters for span in cluster),
                scheme=LINKED_SCHEME if told else document.scheme,
            )

    def _loss(self, document: Document, inputs: Inputs, states: Sequence[Tensor]) -> Tensor:
        options, clusters = self._options, document.clusters or ()
        if document.partial and not inputs.given:
            return options.partial_loss_coef * self._partial_loss(document, inputs, states)
        ranked, mention_scores = self._forward(inputs, states)
        if TEACHER_KEY in document.extra and not inputs.given:
            lesson = Lesson.of(document, self._device)
            detection = lesson.mention_loss(mention_scores, inputs.document_spans)
            return lesson.link_loss(ranked) + options.mention_loss_coef * detection
        loss = marginal_loss(ranked, clusters)
        if options.mention_loss_coef and not inputs.given:
            detection = mention_loss(mention_scores, inputs.document_spans, clusters)
            loss = loss + options.mention_loss_coef * detection
        return loss * options.partial_loss_coef if document.scheme == GAP_SCHEME else loss

    def _partial_loss(self, document: Document, inputs: Inputs, states: Sequence[Tensor]) -> Tensor:
        """All spans compete, as in prediction, but only the labelled ones are judged."""
        spans, is_gap = inputs.document_spans, document.scheme == GAP_SCHEME
        rows = [(*s, number) for number, c in enumerate(document.clusters or ()) for s in c]
        start, end, numbers = spans.new_tensor(rows).view(-1, 3, 1).unbind(dim=1)
        options = (spans[:, 0] == start) & (spans[:, 1] == end)  # [labelled, spans]
        if is_gap:
            # GAP marks a bare name, without the title or possessive mark of its mention.
            around = (spans[:, 0] <= start) & (spans[:, 1] >= end) & (spans[:, 1] <= end + 1)
            options |= around & (inputs.heads >= start) & (inputs.heads < end)
            inputs = replace(inputs, scheme=0)
        present = options.any(dim=1)
        ranked, mention_scores = self._forward(inputs, states, options[present])
        chosen = best_among(options[present], mention_scores)
        junk = known_junk(document, inputs, ranked.spans, spans[chosen])
        loss = partial_loss(ranked, spans[chosen], numbers[present, 0], junk)
        if not is_gap:
            missed = functional.softplus(-mention_scores.index_select(0, chosen)).sum()
            loss = loss + self._options.mention_loss_coef * missed
        return loss

    def _forward(
        self, inputs: Inputs, states: Sequence[Tensor], required: Tensor | None = None
    ) -> tuple[AntecedentScores, Tensor]:
        with self._autocast():
            ranked, mention_scores = self._network(inputs, states, required)
        if torch.is_grad_enabled():
            ignore_negligible_gradients(ranked.scores)
            ignore_negligible_gradients(mention_scores)
        return ranked, mention_scores

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self._device.type, self._type, enabled=self._type is not None)


def known_junk(document: Document, inputs: Inputs, kept: Tensor, labelled: Tensor) -> Tensor:
    """Which ``kept`` spans, [kept, 2], need no label to be known for no mention: those that nothing
    like a noun heads, and those that are a labelled span's core. Without traits, none."""
    if not inputs.traits.shape[1]:
        return kept.new_zeros(len(kept), dtype=torch.bool)
    keys = span_keys(inputs.document_spans)
    rows, known = (torch.searchsorted(keys, span_keys(spans)) for spans in (kept, labelled))
    kinds, heads = inputs.traits[:, 0], inputs.heads
    alike = (kinds[rows, None] == kinds[known]) & (heads[rows, None] == heads[known])
    inside = (kept[:, :1] >= labelled[:, 0]) & (kept[:, 1:] <= labelled[:, 1])
    nominal = inside.new_tensor([_is_as_a_noun(document, head) for head in heads[rows].tolist()])
    nounless, core = (kinds[rows] == OTHER) & ~nominal, (alike & inside).any(dim=1)
    return (nounless | core) & ~torch.isin(rows, known)


def _is_as_a_noun(document: Document, word: int) -> bool:
    """Such as "1990", "both" and "this", where they modify nothing."""
    alone = relation(document, word) not in ("det", "nummod")
    return alone and tag(document, word) in ("CD", "DT", "PRP")
