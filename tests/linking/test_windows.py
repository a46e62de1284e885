from dataclasses import replace

import pytest
import torch

from coref.document import Document, Span
from coref.linking.clustering import Forest, Link, Links, components
from coref.linking.decoding import decode
from coref.linking.windows import link_documents
from coref.model.checkpoint import load_network
from coref.settings.config import PredictConfig
from coref.settings.model_folder import ModelSettings
from tests import tiny

TEXTS = [tiny.record(story)["text"] for story in tiny.STORIES]
SMALL = PredictConfig(window_words=100, carried_spans=10, carried_mentions=10)


@pytest.fixture
def watched(tiny_model):
    """The network, and every set of mentions that it has ranked together."""
    network, ranked = load_network(tiny_model, ModelSettings.read(tiny_model)), []
    network.antecedents.register_forward_pre_hook(lambda _, inputs: ranked.append(inputs[0]))
    return network, ranked


def linked(network, parser, text, config=SMALL, **fields):
    [document] = parser.parse([Document("d", text, **fields)])
    return document, link_documents(network, [document], config, network.encoder)[0]


def test_100_000_words_with_no_full_stop_are_all_read_in_bounded_sets(watched, parser):
    network, ranked = watched
    config = replace(SMALL, window_words=1000)
    document, found = linked(network, parser, "Otto sold his piano and " * 20_000, config)
    assert len(document.words) == 100_000
    assert max(len(mentions.spans) for mentions in ranked) <= 0.3 * 1000 + 4 + 20
    assert {span.start // 1000 for span in found.mention_scores} == set(range(100))


def test_a_name_is_carried_through_many_windows(watched, parser):
    network, ranked = watched
    _, found = linked(network, parser, "Otto sold his piano. " + "It was quiet at noon. " * 150)
    assert len(ranked) > 5
    assert ranked[-1].spans[0].tolist() == [0, 1]
    assert (ranked[-1].ranks.diff() > 0).all()
    assert all(link.antecedent < link.anaphor for link in found.links)
    assert len({link.anaphor for link in found.links}) == len(found.links)


def test_links_cross_window_edges(watched, parser):
    network, ranked = watched
    config = replace(SMALL, window_words=1)
    document, found = linked(network, parser, " ".join(TEXTS * 4), config)
    windows = [segment.words for segment in network.encoder.segmenter(document)]
    assert len(ranked) == len(windows) > 3
    assert any(
        link.antecedent.start < start <= link.anaphor.start
        for link in found.links
        for start, _ in windows
    )


def test_a_given_mention_may_run_over_a_window_edge(watched, parser):
    text = " ".join(TEXTS * 6)
    given = (Span(0, 4), Span(5, len(text) - 1))
    document, found = linked(watched[0], parser, text, char_mentions=given)
    clusters = decode(document, found, SMALL).document.char_clusters
    assert sorted(span for cluster in clusters for span in cluster) == list(given)


def word(index):
    return Span(index, index + 1)


def test_clusters_are_the_links_connected_components():
    links = [Link(word(5), word(1), 0.2), Link(word(3), word(2), 0.9), Link(word(7), word(5), 0.6)]
    (trees := Forest({}, {})).grow(links)
    found = components(trees.neighbours, lone=[word(0), word(7)])
    assert found == [[word(0)], [word(1), word(5), word(7)], [word(2), word(3)]]


def clusters_of_names(parser, names, links, window_words=5, name_rule_words=0):
    """Decode sentences 'NAME left .' in turn, twice over, with links between sentences."""
    sentences = [[*name.split(), "left", "."] for name in names * 2]
    [document] = parser.parse([Document.from_words("d", sentences)])
    spans = [Span(start, end - 2) for start, end in document.sentences]
    found = Links([Link(spans[i], spans[j], p) for i, j, p in links], dict.fromkeys(spans, 1.0))
    config = PredictConfig(window_words=window_words, name_rule_words=name_rule_words)
    clusters = decode(document, found, config).document.char_clusters
    return [sorted({document.text[slice(*span)] for span in cluster}) for cluster in clusters]


def test_one_bad_link_does_not_fuse_two_characters(parser):
    links = [(1, 0, 0.95), (2, 1, 0.6)]
    found = clusters_of_names(parser, ["Martha", "She", "Peter"], links)
    assert found == [["Martha", "She"], ["Peter"]]


@pytest.mark.parametrize(("words", "clusters"), [(0, 1), (17, 2), (18, 1)])
def test_in_one_window_names_stay_apart_only_above_a_stored_length(parser, words, clusters):
    links = [(1, 0, 0.95), (2, 1, 0.6)]
    assert len(clusters_of_names(parser, ["Martha", "She", "Peter"], links, 100, words)) == clusters


def test_a_name_may_join_its_initials(parser):
    found = clusters_of_names(parser, ["Hull Gas Board", "HGB", "BBC"], [(1, 0, 0.9), (2, 1, 0.9)])
    assert found == [["HGB", "Hull Gas Board"], ["BBC"]]


def test_forms_of_one_name_may_join_but_a_husband_and_wife_may_not(parser):
    names = ["Peter Hall", "Peter", "Mr. Hall", "Mrs. Hall"]
    found = clusters_of_names(parser, names, [(1, 0, 0.9), (2, 1, 0.9), (3, 2, 0.8)])
    assert found == [["Mr. Hall", "Peter", "Peter Hall"], ["Mrs. Hall"]]


def test_the_link_bias_trades_links_against_the_dummy(watched, parser):
    found = [
        linked(watched[0], parser, TEXTS[0], replace(SMALL, link_bias=bias))[1]
        for bias in (-100, 0, 100)
    ]
    none, usual, every = (len(one.links) for one in found)
    assert 0 == none < usual < every == len(found[2].mention_scores) - 1


@torch.inference_mode()
def test_the_pair_cut_rules_out_weak_pairs_and_leaves_the_others_scores(watched, parser):
    network, ranked = watched
    eager = replace(SMALL, link_bias=100)
    linked(network, parser, TEXTS[0], eager)
    mentions = ranked[0]
    whole = network.antecedents(mentions, 0).scores
    left = []
    for cut in (-100, -20, -10, -5, 0, 5, 10, 100):
        scores = network.antecedents(mentions, 0, cut=cut).scores
        kept = scores.isfinite()
        assert scores[kept].tolist() == pytest.approx(whole[kept].tolist(), abs=1e-4)
        left.append(int(kept[:, 1:].sum()))
    assert left == sorted(left, reverse=True) and len(set(left)) > 2 and left[-1] == 0
    assert network.antecedents(mentions, 0, given=True, cut=100).scores.isfinite().sum() > left[0]
    assert not linked(network, parser, TEXTS[0], replace(eager, pair_cut=100))[1].links


def test_the_mention_cut_drops_weak_spans_and_keeps_the_others_distances(watched, parser):
    network, ranked = watched
    _, whole = linked(network, parser, TEXTS[0])
    cut = sorted(whole.mention_scores.values())[2]
    _, found = linked(network, parser, TEXTS[0], replace(SMALL, mention_cut=cut))
    places = [n for n, score in enumerate(whole.mention_scores.values()) if score >= cut]
    assert len(found.mention_scores) == len(whole.mention_scores) - 2
    assert ranked[1].ranks.tolist() == places

    nothing = replace(SMALL, mention_cut=100)
    assert not linked(network, parser, " ".join(TEXTS * 9), nothing)[1].mention_scores
    _, given = linked(network, parser, TEXTS[0], nothing, char_mentions=(Span(0, 4),))
    assert len(given.mention_scores) == 1
