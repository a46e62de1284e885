"""Pruning, span scores, antecedent scores and the loss, each against plain loops."""

import math
import random

import pytest
import torch

from coref.document import Document, Span
from coref.model import antecedents
from coref.model.network import Network
from coref.model.pruning import prune
from coref.settings.presets import read_config
from coref.training.loss import marginal_loss, mention_loss

TEXT = "Hana wrote a letter to Pavel. He read it twice and called Hana. She was out."
PUBLISHED = {"span_unit": "piece", "token_size": 0, "span_size": 0, "max_span_width": 9}
PLAIN = {"match_features": False, "syntax_features": False, "max_segment_len": 24}


def built(tiny_config, parser, **changes):
    torch.manual_seed(0)
    network = Network(read_config(tiny_config).updated(changes, "test").model).eval()
    for weight in network.trained_weights().values():
        torch.nn.init.normal_(weight, std=0.2)
    [document] = parser.parse([Document("d", TEXT)])
    inputs = network.input_builder(document)(list(network.encoder.segmenter(document)))
    return network, inputs, network.encoder(inputs.passages)


@pytest.mark.parametrize("seed", range(20))
def test_pruning_equals_a_plain_sweep(seed):
    chance = random.Random(seed)
    spans = [(a, b) for a in range(15) for b in range(a + 1, min(a + 7, 16))]
    scores = [float(chance.randrange(40)) for _ in spans]  # with ties
    most, kept = chance.randrange(40), []
    for index in sorted(range(len(spans)), key=lambda index: -scores[index]):
        a, b = spans[index]
        if len(kept) < most and not any(a < c < b < d or c < a < d < b for c, d in kept):
            kept.append((a, b))
    found = prune(torch.tensor(spans), torch.tensor(scores), most)
    assert [spans[index] for index in found] == sorted(kept)


@torch.no_grad()
def test_span_vectors_and_scores_equal_plain_loops(tiny_config, parser):
    network, inputs, states = built(tiny_config, parser, **PUBLISHED, **PLAIN)
    stage, tokens = network.spans, network.tokens(states, inputs)
    mentions, scores = stage(tokens, inputs)
    kept = dict(zip(map(tuple, mentions.spans.tolist()), mentions.vectors, strict=True))
    assert len(kept) == int(0.3 * len(tokens)) + 4
    for (start, end), score in zip(inputs.spans.tolist(), scores, strict=True):
        inside = tokens[inputs.word_pieces[start, 0] : inputs.word_pieces[end - 1, 1]]
        attended = stage.attention(inside)[:, 0].softmax(0) @ inside
        width = len(inside) - 1
        vector = torch.cat([inside[0], inside[-1], attended, stage.width_embedding.weight[width]])
        prior = stage.prior(stage.prior_embedding.weight[width])
        torch.testing.assert_close(score, (stage.output(stage.hidden(vector).relu()) + prior)[0])
        if (start, end) in kept:
            torch.testing.assert_close(kept[start, end], vector)


def bucket(distance):
    return distance if distance < 5 else min(9, int(math.log2(distance)) + 3)


@torch.no_grad()
@pytest.mark.parametrize("depth", [1, 2])
def test_antecedent_scores_equal_plain_loops(tiny_config, parser, monkeypatch, depth):
    monkeypatch.setattr(antecedents, "CPU_BLOCK_VALUES", 300)
    changes = PLAIN | {"coref_depth": depth, "max_top_antecedents": 3, "top_span_ratio": 0.9}
    network, inputs, states = built(tiny_config, parser, **changes)
    stage, (mentions, _) = network.antecedents, network.mentions(inputs, states)
    mentions = mentions._replace(speakers=mentions.ranks % 2)
    g, count = mentions.vectors, len(mentions.vectors)

    def coarse(i, j):
        prior = stage.prior(stage.prior_embedding.weight[bucket(i - j)])[0]
        return mentions.scores[i] + mentions.scores[j] + stage.bilinear(g[i]) @ g[j] + prior

    def fine(v, i, j):
        features = [
            stage.speaker.weight[int(i % 2 == j % 2)],
            stage.genre.weight[2],
            stage.distance.weight[bucket(i - j)],
            stage.segment_distance.weight[min(2, mentions.segments[i] - mentions.segments[j])],
        ]
        pair = torch.cat([v[i], v[j], v[i] * v[j], *features])
        return coarse(i, j) + stage.output(stage.hidden(pair).relu())[0]

    best = [sorted(range(i), key=lambda j, i=i: -coarse(i, j))[:3] for i in range(count)]
    vectors = g
    for _ in range(depth):
        rows = [torch.tensor([0.0, *(fine(vectors, i, j) for j in best[i])]) for i in range(count)]
        if depth > 1:
            expected = torch.stack(
                [rows[i].softmax(0) @ vectors[[i, *best[i]]] for i in range(count)]
            )
            gate = stage.gate(torch.cat([vectors, expected], dim=1)).sigmoid()
            vectors = gate * expected + (1 - gate) * vectors

    ranked = stage(mentions, genre=2)
    for i, row in enumerate(rows):
        assert ranked.candidates[i, : len(best[i])].tolist() == best[i]
        torch.testing.assert_close(ranked.scores[i, : len(row)], row, atol=1e-3, rtol=1e-4)
        assert ranked.scores[i, len(row) :].isneginf().all()


def test_the_losses_equal_plain_loops(tiny_config, parser):
    network, inputs, states = built(tiny_config, parser, max_top_antecedents=3)
    ranked, candidate_scores = network(inputs, states)
    spans = [Span(*span) for span in ranked.spans.tolist()]
    clusters = ((*spans[0:7:2], Span(90, 91)), (spans[1], spans[-1]))
    entity = {span: number for number, cluster in enumerate(clusters) for span in cluster}

    expected = linked = 0
    for i, span in enumerate(spans):
        scores, options = ranked.scores[i].tolist(), ranked.candidates[i].tolist()
        gold = [
            scores[1 + column]
            for column, j in enumerate(options)
            if j < i and span in entity and entity.get(spans[j]) == entity[span]
        ]
        linked += bool(gold)
        expected += math.log(sum(map(math.exp, scores)) / sum(map(math.exp, gold or [0.0])))
    assert linked
    assert marginal_loss(ranked, clusters).item() == pytest.approx(expected, rel=1e-4)

    pairs = zip(inputs.spans.tolist(), candidate_scores.tolist(), strict=True)
    expected = sum(math.log1p(math.exp(-s if tuple(span) in entity else s)) for span, s in pairs)
    found = mention_loss(candidate_scores, inputs.spans, clusters)
    assert found.item() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("changes", [{}, PUBLISHED, {"segmentation": "overlap"}, {"rgat": False}])
def test_every_trained_weight_gets_a_finite_gradient(tiny_config, parser, changes):
    network, inputs, states = built(tiny_config, parser, max_segment_len=24, **changes)
    ranked, _ = network(inputs, states)
    marginal_loss(ranked, ()).backward()
    for name, weight in network.trained_weights().items():
        assert weight.grad.isfinite().all() and weight.grad.any(), name


def test_overlaps_give_each_piece_a_second_reading_of_itself(tiny_config, parser):
    _, inputs, _ = built(tiny_config, parser, segmentation="overlap", max_segment_len=24)
    pieces = torch.tensor([piece for passage in inputs.passages for piece in passage])
    assert pieces[inputs.piece_rows].tolist() == pieces[inputs.overlap_rows].tolist()
    assert (inputs.overlap_rows != inputs.piece_rows).sum() > 10
    assert pieces[inputs.piece_rows].min() > 4  # no control piece
    assert max(map(len, inputs.passages)) <= 24


def test_no_edge_leaves_its_segment(tiny_config, parser):
    _, inputs, _ = built(tiny_config, parser, max_segment_len=10)
    receivers = torch.arange(len(inputs.segments)).repeat_interleave(3 * 4)
    assert inputs.segments.max() > 3  # so sentences were cut
    assert torch.equal(inputs.segments[inputs.graph.senders], inputs.segments[receivers])
