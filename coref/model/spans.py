"""Span embeddings and mention scores (Lee, He and Zettlemoyer 2018)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from coref.model.dropout import Dropout
from coref.model.inputs.builder import Inputs
from coref.model.inputs.span_features import SYNTAX_BUCKETS, SYNTAX_SLOTS
from coref.model.products import Products
from coref.model.pruning import prune
from coref.model.tokens import span_members
from coref.settings.config import ModelConfig

# Smaller attention weights would underflow into subnormal numbers, which are very slow on a CPU.
LEAST_LOG_WEIGHT = -30.0
# With link_scores, a given span counts as this sure a mention, whatever it looks like.
GIVEN_SCORE = 2.0


class Mentions(NamedTuple):
    """The spans that survive pruning, in order of position, with all that ranking needs."""

    spans: Tensor  # [kept, 2] words, counted from the start of the document
    vectors: Tensor  # [kept, width]
    scores: Tensor  # [kept]
    ranks: Tensor  # [kept] how many kept spans come before
    speakers: Tensor  # [kept]
    segments: Tensor  # [kept]
    match_keys: Tensor  # [kept, 3]
    traits: Tensor  # [kept, 7]
    link_scores: Tensor  # [kept, 2] what it adds to a link as the anaphor, and as the antecedent

    def select(self, indices: Tensor) -> Mentions:
        return Mentions(*(column.index_select(0, indices) for column in self))

    @staticmethod
    def join(parts: Sequence[Mentions]) -> Mentions:
        return Mentions(*(torch.cat(columns) for columns in zip(*parts, strict=True)))


class SpanScorer(nn.Module):
    """g = [x_first; x_last; attended x; features] and s_m = FFNN(g) + FFNN(width)."""

    def __init__(self, token_width: int, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        size, hidden = config.feature_size, config.ffnn_size
        self.attention = nn.Linear(token_width, 1, bias=False)
        self.width_embedding = nn.Embedding(config.max_span_width, size)
        self.syntax_embedding = None
        if config.syntax_features:
            self.syntax_embedding = nn.Embedding(SYNTAX_SLOTS * SYNTAX_BUCKETS, size)
        self._parts = [token_width] * 3 + [size * (1 + SYNTAX_SLOTS * config.syntax_features)]
        self.hidden = nn.Linear(sum(self._parts), hidden)
        self.output = nn.Linear(hidden, 1)
        self.prior_embedding = nn.Embedding(config.max_span_width, size)
        self.dropout = Dropout(config.dropout_rate)
        self.prior = nn.Sequential(
            nn.Linear(size, hidden), nn.ReLU(), self.dropout, nn.Linear(hidden, 1)
        )
        self.project = nn.Linear(sum(self._parts), config.span_size) if config.span_size else None
        self.width = config.span_size or sum(self._parts)
        # Two outputs for found spans, and two for given ones.
        self.link = nn.Linear(self.width, 4) if config.link_scores else None
        self.products = Products()

    def forward(
        self, tokens: Tensor, inputs: Inputs, required: Tensor | None = None, cut: float = -inf
    ) -> tuple[Mentions, Tensor]:
        """From [tokens, token width], the kept spans and every candidate's score, [spans].

        Each row of ``required``, [rows, spans], marks spans of which training needs the best kept.
        Found spans that score under ``cut`` are dropped, but still count in the others' ranks.
        """
        config, words = self.config, inputs.spans
        bounds = torch.stack(
            [inputs.word_tokens[words[:, 0], 0], inputs.word_tokens[words[:, 1] - 1, 1]], dim=1
        )
        widths = (bounds[:, 1] - bounds[:, 0]).clamp(max=config.max_span_width) - 1
        features = self.width_embedding(widths)
        if self.syntax_embedding is not None:
            syntax = self.syntax_embedding(inputs.syntax_codes).flatten(1)
            features = torch.cat([features, syntax], dim=1)
        features = self.dropout(features)
        salience = self.products(self.attention, tokens).float().squeeze(1)  # [tokens]
        scores = self._mention_scores(tokens, salience, bounds, features)
        scores = scores + self.prior(self.prior_embedding.weight).squeeze(1).index_select(0, widths)

        kept = torch.arange(len(words), device=words.device)
        if not inputs.given:
            kept = self._pruned(words, scores, [*inputs.text_starts, len(tokens)])
        if required is not None:
            kept = torch.cat([kept, best_among(required, scores)]).unique()
        ranks = (~(scores[kept] < cut) | inputs.given).nonzero()[:, 0]
        kept = kept[ranks]
        parts = [
            tokens.index_select(0, bounds[kept, 0]),
            tokens.index_select(0, bounds[kept, 1] - 1),
            _attended(tokens, salience, bounds[kept]),
            features.index_select(0, kept),
        ]
        vectors = torch.cat(parts, dim=1)
        if self.project is not None:
            vectors = self.products(self.project, vectors).float()
        if config.span_deviation:  # so that products of two spans cannot grow without bound
            vectors = config.span_deviation * functional.layer_norm(vectors, [self.width])
        first_words = words[kept, 0]
        kept_scores = scores.index_select(0, kept)
        mentions = Mentions(
            spans=inputs.document_spans[kept],
            vectors=vectors,
            scores=kept_scores,
            ranks=ranks,
            speakers=inputs.speakers[first_words],
            segments=inputs.segments[first_words],
            match_keys=inputs.match_keys[kept],
            traits=inputs.traits[kept],
            link_scores=self._link_scores(vectors, kept_scores[:, None], inputs.given),
        )
        return mentions, scores

    def _pruned(self, spans: Tensor, scores: Tensor, bounds: Sequence[int]) -> Tensor:
        """The indices of the best spans in each text. The texts lie between these tokens."""
        config, kept = self.config, []
        edges = torch.searchsorted(spans[:, 0].contiguous(), spans.new_tensor(bounds)).tolist()
        for (start, end), here in zip(pairwise(bounds), pairwise(edges), strict=True):
            most = int(config.top_span_ratio * (end - start)) + config.extra_top_spans
            own = spans[slice(*here)] - start, scores[slice(*here)]
            kept.append(here[0] + prune(*own, min(config.max_top_spans, most)))
        return torch.cat(kept)

    def _link_scores(self, vectors: Tensor, scores: Tensor, given: bool) -> Tensor:
        """With ``link_scores``, the links' loss leaves s_m to say only what is a mention."""
        if self.link is None:
            return scores.expand(-1, 2)
        found, known = self.products(self.link, vectors).float().chunk(2, dim=1)
        return known + GIVEN_SCORE if given else found + scores.detach()

    def _mention_scores(
        self, tokens: Tensor, salience: Tensor, bounds: Tensor, features: Tensor
    ) -> Tensor:
        """FFNN(g) for every candidate, without building any g.

        The hidden layer is linear in each part of g, so it is applied to each token once
        rather than to each of the many spans that hold the token.
        """
        first, last, within, rest = self.hidden.weight.split(self._parts, dim=1)
        linear = self.products.linear
        hidden = _attended(linear("within", tokens, within).float(), salience, bounds)
        hidden += linear("first", tokens, first).index_select(0, bounds[:, 0])
        hidden += linear("last", tokens, last).index_select(0, bounds[:, 1] - 1)
        hidden += linear("rest", features, rest, self.hidden.bias)  # [spans, hidden]
        return self.products(self.output, self.dropout(hidden.relu_())).float().squeeze(1)


def best_among(options: Tensor, scores: Tensor) -> Tensor:
    """The best-scoring span that each row of ``options``, [rows, spans], marks: [rows]."""
    return scores.detach().masked_fill(~options, -torch.inf).argmax(dim=1)


def _attended(values: Tensor, salience: Tensor, bounds: Tensor) -> Tensor:
    """Each span's ``values``, weighted by a softmax of ``salience`` within it: [spans, width]."""
    members, offsets, owners = span_members(bounds)
    logits = salience.index_select(0, members)
    peaks = logits.new_zeros(len(bounds))
    peaks.scatter_reduce_(0, owners, logits.detach(), "amax", include_self=False)
    weights = (logits - peaks[owners]).clamp(min=LEAST_LOG_WEIGHT).exp()

    def weighted_sum(table: Tensor, weights: Tensor) -> Tensor:
        return functional.embedding_bag(
            members, table, offsets, mode="sum", per_sample_weights=weights
        )

    totals = weighted_sum(values.new_ones(len(values), 1), weights).squeeze(1)
    return weighted_sum(values, weights / totals.index_select(0, owners))
