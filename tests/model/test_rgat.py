import itertools

import numpy as np
import pytest
import torch

from coref.model.inputs.graph import neighbours
from coref.model.inputs.neighbours import Graph
from coref.model.rgat import RGAT
from coref.settings.config import ModelConfig

# Word 1 is a root with six dependents, and word 8 is a sentence on its own.
HEADS = np.array([1, 1, 1, 1, 1, 1, 1, 6, 8])


def plain_rgat(layer, nodes, sets):
    config, rows = layer.config, []
    base = [node @ layer.base for node in nodes]
    sent = base if config.rgat_messages == "base" else nodes
    pool = {"sum": torch.sum, "mean": torch.mean, "max": torch.amax}[config.rgat_aggregate]
    for i in range(len(nodes)):
        summaries = [
            pool(torch.stack([sent[j] for j in sets[3 * i + r]]), 0) @ layer.message[r]
            for r in range(3)
        ]

        def score(r, s, summaries=summaries):
            return torch.tanh(summaries[s] @ layer.attention[r]) @ layer.query[r]

        views = []
        for r in range(3):
            if config.rgat_attention == "mixture":
                shares = torch.stack([score(r, s) for s in range(3)]).softmax(0)
                attended = sum(shares[s] * summaries[s] for s in range(3))
            else:
                attended = torch.stack([score(s, s) for s in range(3)]).softmax(0)[r] * summaries[r]
            view = base[i] + attended @ layer.output[r]
            views.append(view / view.norm() if config.rgat_unit else view)
        combined = {"concat": torch.cat(views), "sum": sum(views), "mean": sum(views) / 3}
        rows.append(combined[config.rgat_combine])
    return torch.stack(rows)


def sets_of(found):
    return [part.tolist() for part in np.split(found.senders, np.cumsum(found.sizes)[:-1])]


OPTIONS = {
    "rgat_aggregate": ["sum", "mean", "max"],
    "rgat_combine": ["concat", "sum", "mean"],
    "rgat_attention": ["mixture", "own"],
    "rgat_messages": ["base", "input"],
    "rgat_unit": [True, False],
}


@pytest.mark.parametrize("samples", [0, 4])
def test_every_option_equals_plain_loops(samples):
    torch.manual_seed(0)
    found = neighbours(HEADS, samples)
    for values in itertools.product(*OPTIONS.values()):
        config = ModelConfig(rgat_size=6, **dict(zip(OPTIONS, values, strict=True)))
        layer, nodes = RGAT(5, config), torch.randn(len(HEADS), 5)
        result = layer(nodes, Graph.of(found))
        assert result.shape == (len(HEADS), layer.width)
        torch.testing.assert_close(
            result, plain_rgat(layer, nodes, sets_of(found)), msg=str(values)
        )


def test_the_paper_size_has_its_parameter_count():
    assert sum(weight.numel() for weight in RGAT(1024, ModelConfig()).parameters()) == 278_164


def test_edges_are_directed_and_an_empty_set_holds_the_node():
    sets = sets_of(neighbours(HEADS, 0))
    assert sets[3:6] == [[1], [1], [0, 2, 3, 4, 5, 6]]
    assert sets[18:21] == [[6], [1], [7]]
    assert sets[24:] == [[8], [8], [8]]


def test_symmetric_edges_give_both_relations_one_set():
    sets = sets_of(neighbours(HEADS, 0, symmetric=True))
    assert sorted(sets[19]) == sorted(sets[20]) == [1, 7]


def test_sampling_keeps_small_sets_whole_and_is_repeatable():
    whole, sampled = (sets_of(neighbours(HEADS, samples, True)) for samples in (0, 4))
    for members, slots in zip(whole, sampled, strict=True):
        assert len(slots) == 4
        assert set(slots) == set(members) if len(members) <= 4 else set(slots) < set(members)
    assert sampled == sets_of(neighbours(HEADS, 4, True))
