"""Coarse and fine antecedent scores, with higher-order refinement."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from coref.model.dropout import Dropout
from coref.model.pairs import PairFeatures
from coref.model.products import Features, Products
from coref.model.spans import Mentions
from coref.settings.config import ModelConfig

DISTANCE_EDGES = (1, 2, 3, 4, 5, 8, 16, 32, 64)  # buckets 0, 1, 2, 3, 4, 5-7, ..., 64+
# Words between two spans. The first bucket is for a span that lies inside its antecedent.
GAP_EDGES = (0, 1, 2, 3, 5, 8, 12, 18, 27, 40, 64, 128, 256)
MATCH_CODES = 16
# Pairs are scored in blocks of about this many numbers, which bounds memory in prediction.
CPU_BLOCK_VALUES, GPU_BLOCK_VALUES = 1 << 19, 1 << 22


class AntecedentScores(NamedTuple):
    """Each kept span's candidates. Column zero of ``scores`` means no antecedent."""

    spans: Tensor  # [kept, 2] words
    mention_scores: Tensor  # [kept]
    candidates: Tensor  # [kept, antecedents] indices of kept spans
    scores: Tensor  # [kept, 1 + antecedents]; -inf where the candidate does not come earlier


class AntecedentScorer(nn.Module):
    """s_c = s_m(i) + s_m(j) + Linear(g_i)·g_j + prior(i - j) chooses the candidates.

    Those are then scored by s = s_c + FFNN[g_i; g_j; g_i∘g_j; φ].
    """

    def __init__(self, span_width: int, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        size, buckets = config.feature_size, len(DISTANCE_EDGES) + 1
        self.bilinear = nn.Linear(span_width, span_width)
        self.prior_embedding = nn.Embedding(buckets, size)
        self.prior = nn.Linear(size, 1)
        self.speaker = nn.Embedding(2, size)
        self.genre = nn.Embedding(max(1, len(config.genres)), size)
        self.distance = nn.Embedding(buckets, size)
        self.segment_distance = nn.Embedding(config.max_training_sentences, size)
        self.match = nn.Embedding(MATCH_CODES, size) if config.match_features else None
        self.match_prior = nn.Linear(size, 1) if config.match_features else None
        self.word_gap = nn.Embedding(len(GAP_EDGES) + 1, size) if config.word_distances else None
        self._parts = [span_width] * 3 + [
            size * (4 + config.match_features + config.word_distances)
        ]
        self.hidden = nn.Linear(sum(self._parts), config.ffnn_size)
        self.output = nn.Linear(config.ffnn_size, 1)
        self.gate = nn.Linear(2 * span_width, span_width) if config.coref_depth > 1 else None
        self.pairs = PairFeatures(size, config.ffnn_size) if config.pair_features else None
        self.dropout = Dropout(config.dropout_rate)
        self.products = Products()

    def forward(
        self,
        mentions: Mentions,
        genre: int,
        given: bool = False,
        counts: Sequence[int] = (),
        cut: float = -torch.inf,
    ) -> AntecedentScores:
        """If the mentions are of several texts, ``counts`` says how many each has.

        Unless they are given, a pair whose coarse score is under ``cut`` is ruled out.
        """
        counts = counts or [len(mentions.spans)]
        distances = mentions.ranks[:, None] - mentions.ranks  # [kept, kept]
        buckets = torch.bucketize(distances, distances.new_tensor(DISTANCE_EDGES), right=True)
        matches = _match_codes(mentions.match_keys) if self.match is not None else None
        coarse = self._coarse(mentions, counts, buckets, matches)
        coarse = coarse.masked_fill(distances <= 0, -torch.inf)
        coarse, candidates = coarse.topk(min(self.config.max_top_antecedents, max(counts)), dim=1)

        rows, others = torch.arange(len(coarse), device=coarse.device)[:, None], candidates
        real, pruned = None, False
        if cut > -torch.inf and not given:
            weak = coarse.isfinite() & (coarse < cut)
            coarse, pruned = coarse.masked_fill(weak, -torch.inf), bool(weak.any())
        if pruned or len(counts) > 1:  # most columns are empty, so each real pair gets a row
            real = coarse.isfinite()
            rows, others = rows.expand_as(real)[real][:, None], candidates[real][:, None]

        coded = self._coded(mentions, rows, others, buckets, matches, genre, given)
        features = self.products.features(coded, self.dropout)  # φ

        def scored(vectors: Tensor) -> Tensor:
            fine = self._fine(vectors, rows, others, features)
            if real is not None:
                fine = torch.zeros_like(coarse).masked_scatter(real, fine)
            return functional.pad(coarse + fine, (1, 0))

        vectors = mentions.vectors
        scores = scored(vectors)
        for _ in range(self.config.coref_depth - 1):
            vectors = self._refined(vectors, candidates, scores)
            scores = scored(vectors)
        return AntecedentScores(mentions.spans, mentions.scores, candidates, scores)

    def _coded(
        self,
        mentions: Mentions,
        rows: Tensor,
        others: Tensor,
        buckets: Tensor,
        matches: Tensor | None,
        genre: int,
        given: bool,
    ) -> list[tuple[nn.Embedding, Tensor]]:
        """Each feature's table, and the pairs' codes in it, [rows, antecedents]."""
        segments = mentions.segments[rows] - mentions.segments[others]
        coded = [
            (self.speaker, (mentions.speakers[rows] == mentions.speakers[others]).long()),
            (self.genre, torch.full_like(others, genre)),
            (self.distance, buckets[rows, others]),
            (self.segment_distance, segments.clamp(0, self.config.max_training_sentences - 1)),
        ]
        if self.match is not None and matches is not None:
            coded.append((self.match, matches[rows, others]))
        if self.word_gap is not None:
            gaps = mentions.spans[rows, 0] - mentions.spans[others, 1]
            edges = gaps.new_tensor(GAP_EDGES)
            coded.append((self.word_gap, torch.bucketize(gaps, edges, right=True)))
        if self.pairs is not None:
            slots = self.pairs(mentions, rows, others, given).unbind(2)
            coded += [(self.pairs.embedding, codes) for codes in slots]
        return coded

    def _coarse(
        self, mentions: Mentions, counts: Sequence[int], buckets: Tensor, matches: Tensor | None
    ) -> Tensor:
        """s_c for every pair, [kept, kept]; -inf for a pair from two texts."""
        anaphors = self.dropout(self.products(self.bilinear, mentions.vectors)).split(counts)
        texts = zip(anaphors, self.dropout(mentions.vectors).split(counts), strict=True)
        scores = _on_diagonal([(later @ earlier.T).float() for later, earlier in texts])
        scores = scores + mentions.link_scores[:, :1] + mentions.link_scores[:, 1]
        scores = (
            scores + _lookup(self.prior(self.dropout(self.prior_embedding.weight)), buckets)[..., 0]
        )
        if self.match is not None and self.match_prior is not None and matches is not None:
            scores = scores + _lookup(self.match_prior(self.match.weight), matches)[..., 0]
        return scores

    def _fine(
        self, vectors: Tensor, rows: Tensor, candidates: Tensor, features: Features
    ) -> Tensor:
        """The FFNN's score, [rows, antecedents]. Only g_i∘g_j and φ cost work for each pair."""
        own, other, product, rest = self.hidden.weight.split(self._parts, dim=1)
        if self.pairs is not None:
            rest = torch.cat([rest, self.pairs.project.weight], dim=1)
        linear = self.products.linear
        as_anaphor = linear("own", vectors, own, self.hidden.bias)  # [kept, hidden]
        as_antecedent = linear("other", vectors, other)
        values = CPU_BLOCK_VALUES if vectors.is_cpu else GPU_BLOCK_VALUES
        block = max(1, values // max(1, candidates.shape[1] * vectors.shape[1]))
        block = max(1, len(rows)) if torch.is_grad_enabled() else block
        scores = []
        columns = (column.split(block) for column in (rows, candidates, features.values))
        for anaphors, chosen, pairs in zip(*columns, strict=True):
            products = _lookup(vectors, anaphors) * _lookup(vectors, chosen)
            hidden = linear("product", products, product)
            hidden += self.products.of_features("rest", features._replace(values=pairs), rest)
            hidden += _lookup(as_anaphor, anaphors)
            hidden += _lookup(as_antecedent, chosen)
            hidden = self.dropout(hidden.relu_())
            scores.append(self.products(self.output, hidden).float().squeeze(2))
        return torch.cat(scores)

    def _refined(self, vectors: Tensor, candidates: Tensor, scores: Tensor) -> Tensor:
        """g_i ← f∘a_i + (1 - f)∘g_i, where a_i is the expected antecedent's vector."""
        assert self.gate is not None
        itself = torch.arange(len(vectors), device=vectors.device)[:, None]
        expected = functional.embedding_bag(
            torch.cat([itself, candidates], dim=1),
            vectors,
            mode="sum",
            per_sample_weights=scores.softmax(dim=1),
        )
        gate = self.gate(torch.cat([vectors, expected], dim=1)).float().sigmoid()
        return gate * expected + (1 - gate) * vectors


def _on_diagonal(blocks: Sequence[Tensor]) -> Tensor:
    """One square of these squares, with -inf between them."""
    if len(blocks) == 1:
        return blocks[0]
    edges = [*accumulate(map(len, blocks), initial=0)]
    whole = blocks[0].new_full([edges[-1]] * 2, -torch.inf)
    for block, (start, end) in zip(blocks, pairwise(edges), strict=True):
        whole[start:end, start:end] = block
    return whole


def _lookup(table: Tensor, indices: Tensor) -> Tensor:
    """``table[indices]``, whose gradient would be summed in no fixed order on a CPU."""
    return table.index_select(0, indices.flatten()).view(*indices.shape, table.shape[1])


def _match_codes(keys: Tensor) -> Tensor:
    """Four bits a pair, [kept, kept]: same text, same head, same last word, head is last word."""
    text, head, last = keys.T
    crossed = head[:, None] == last
    same = [column[:, None] == column for column in (text, head, last)]
    return same[0] + 2 * same[1] + 4 * same[2] + 8 * (crossed | crossed.T)
