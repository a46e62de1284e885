from dataclasses import replace
from random import Random

import pytest
import torch

import coref
from coref.document import Document, Span, Turn
from coref.linking.windows import link_documents
from coref.model.encoder.linear import packing_supported
from coref.model.network import Network
from coref.settings.config import PredictConfig
from coref.settings.model_folder import ModelSettings
from coref.settings.presets import read_config
from tests import tiny

pytestmark = pytest.mark.skipif(not packing_supported(), reason="this processor has no AVX2")

TEXTS = [tiny.record(story)["text"] for story in tiny.STORIES]
FEATURES = dict.fromkeys(
    ("pair_features", "link_scores", "rgat_labels", "match_features", "word_distances"), True
) | {"coref_depth": 1, "schemes": ["ontonotes", "litbank"]}
LINKING = PredictConfig(link_bias=2.0, window_words=150)


def rounded_network(tiny_config, **changes):
    """With random weights, and the sizes of all that it ranks."""
    torch.manual_seed(0)
    network = Network(read_config(tiny_config).updated(FEATURES | changes, "test").model)
    for weight in network.trained_weights().values():
        torch.nn.init.normal_(weight, std=0.2)
    network.eval().encoder.fix("int8")
    network.round_ranker()
    counts = []
    network.antecedents.register_forward_pre_hook(lambda _, inputs: counts.append(inputs[3]))
    return network, counts


def whole(found):
    return found.links, found.mention_scores, found.choices, [v.tolist() for v in found.vectors]


@pytest.fixture(scope="module")
def documents(parser):
    chance, words = Random(0), " ".join(TEXTS * 6).split()
    starts = [chance.randrange(40) for _ in range(40)]
    texts = [" ".join(words[s : s + chance.choice((1, 2, 5, 12, 30, 90))]) for s in starts]
    documents = [Document(str(n), text) for n, text in enumerate(texts)]
    documents[5] = Document("empty", "")
    documents[10] = Document("long", " ".join(words[:170]))
    documents[15] = Document("spoken", TEXTS[0], turns=(Turn(0, 9, "A"), Turn(9, 30, "B")))
    documents[20] = Document("given", "Otto sold his piano.", char_mentions=(Span(0, 4),))
    documents[25] = Document("novel", TEXTS[1], scheme="litbank")
    return parser.parse_together(documents)


@pytest.mark.parametrize(
    ("changes", "cut", "joins"),
    [
        ({}, -100, True),
        ({"whole_phrases": True, "max_top_antecedents": 30}, 0, True),
        ({"segmentation": "overlap"}, -100, False),
        ({"span_unit": "piece"}, -100, False),
        ({"coref_depth": 2}, -100, False),
    ],
)
def test_each_text_gets_bit_for_bit_what_it_gets_alone(tiny_config, documents, changes, cut, joins):
    network, counts = rounded_network(tiny_config, **changes)
    config = replace(LINKING, mention_cut=cut, pair_cut=cut)
    together = link_documents(network, documents, config, network.encoder, True)
    assert (max(map(len, counts)) > 3) == joins
    assert sum(len(found.links) for found in together) > 10
    for document, found in zip(documents, together, strict=True):
        [alone] = link_documents(network, [document], config, network.encoder, True)
        assert whole(found) == whole(alone), document.id


def test_the_setting_rounds_the_ranker_only_beside_an_int8_encoder(tiny_model, tmp_path):
    coref.load(tiny_model).save(tmp_path)
    settings = ModelSettings.read(tmp_path)
    replace(settings, config=settings.config.updated({"int8_ranker": True}, "test")).write(tmp_path)

    def scores(folder, precision):
        decoded = list(coref.load(folder, precision=precision).decoded(TEXTS))
        return [d.document.char_clusters for d in decoded], [d.mention_scores for d in decoded]

    assert scores(tmp_path, "float32") == scores(tiny_model, "float32")
    plain, rounded = scores(tiny_model, "int8"), scores(tmp_path, "int8")
    assert rounded[0] == plain[0]
    assert rounded[1] != plain[1]
