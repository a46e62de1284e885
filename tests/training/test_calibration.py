import math
import random
from dataclasses import replace

import pytest

from coref.document import Document, Span
from coref.linking.clustering import FADING, Forest, Link, Links, support, walk
from coref.linking.confidence import probability
from coref.linking.decoding import decode
from coref.linking.guessing import Candidate
from coref.settings.calibration import Evidence, NameEvidence
from coref.settings.config import PredictConfig
from coref.training.calibration import (
    HIGHEST_THRESHOLD,
    NameExample,
    choose_threshold,
    examples,
    fit_calibration,
    name_examples,
)

HE, OTTO, HIS, IT = (Span(index, index + 1) for index in (1, 4, 6, 9))


@pytest.fixture
def decoded(parser):
    words = ["When", "he", "woke", ",", "Otto", "sold", "his", "piano", "and", "it", "left", "."]
    [document] = parser.parse([Document.from_words("d", [words])])
    links = [Link(OTTO, HE, 0.9), Link(HIS, HE, 0.6), Link(IT, HIS, 0.8)]
    return decode(document, Links(links), PredictConfig())


def test_uncalibrated_probabilities_are_the_weakest_link_on_the_way_to_the_name(decoded):
    [cluster] = decoded.resolution({}, 0.5).clusters
    assert cluster.name == "Otto"
    assert [m.probability for m in cluster.mentions] == pytest.approx([0.9, 1.0, 0.6, 0.6])


def test_support_equals_a_walk_from_every_span():
    chance, spans = random.Random(0), [Span(i, i + 1) for i in range(30)]
    links = [Link(spans[i], chance.choice(spans[:i]), chance.random()) for i in range(1, 30)]
    (trees := Forest({}, {})).grow(links)
    tree = trees.neighbours
    for start, found in support(tree, spans[7]).items():
        reached = {start: 1.0}
        for span, before, strength in walk(tree, start):
            reached[span] = reached[before] * strength * FADING
        assert found == pytest.approx(sum(reached.values()))


@pytest.mark.parametrize(("doubt", "naming"), [(0.3, 1), (1.0, 0), (None, 0)])
def test_the_firmest_use_of_the_name_stands_for_the_cluster(parser, doubt, naming):
    sentences = [["Otto", "left", "."], ["Otto", "said", "he", "sold", "his", "piano", "."]]
    [document] = parser.parse([Document.from_words("d", sentences)])
    first, second, he, his = (Span(index, index + 1) for index in (0, 3, 5, 7))
    links = [Link(second, first, doubt or 0.9)]
    links += [Link(he, second, 0.9), Link(his, he, 0.9)] if doubt else []
    assert decode(document, Links(links), PredictConfig()).naming == [naming]


def test_a_spurious_mention_or_name_counts_as_wrong(decoded):
    gold = decoded.document.with_clusters([[HE, OTTO, HIS]])
    assert [right for _, right in examples(gold, decoded)] == [True, True, False]
    unlabelled = replace(gold, char_clusters=())
    assert [right for _, right in examples(unlabelled, decoded)] == [False] * 3


def test_fitting_recovers_the_true_probabilities():
    chance, truth = random.Random(0), {"bias": -1.0, "weakest_link": 0.5, "pronoun": 1.0}
    inputs = [Evidence(1, *(chance.gauss(0, 1) for _ in Evidence._fields[1:])) for _ in range(5000)]
    rows = [(evidence, chance.random() < probability(evidence, truth)) for evidence in inputs]
    expected = dict.fromkeys(Evidence._fields, 0) | truth
    assert fit_calibration(rows) == pytest.approx(expected, abs=0.12)
    assert fit_calibration(rows[:20]) == {}


def test_a_name_is_right_if_the_pronouns_gold_cluster_has_it(decoded):
    gold = decoded.document.with_clusters([[HE, OTTO, HIS]])
    judged = {row.candidate.mention: row.right for row in name_examples(gold, decoded)}
    assert judged == {HE: True, HIS: True, IT: False}


def test_the_threshold_gives_its_precision_on_documents_that_did_not_choose_it():
    chance, blank = random.Random(0), NameEvidence(*[0.0] * len(NameEvidence._fields))

    def example(word):
        truth, span = chance.uniform(0.01, 0.99), Span(word, word + 1)
        evidence = blank._replace(bias=1.0, reach=2 * math.log(truth / (1 - truth)))
        return NameExample(Candidate(span, span, 0.0, evidence), chance.random() < truth, 1.0)

    documents = [[example(word) for word in range(200)] for _ in range(20)]
    # The chances are spread evenly, so those above a threshold t are right at (t + 0.99) / 2.
    for wanted in (0.8, 0.9):
        assert wanted - 0.01 < (choose_threshold(documents, [], wanted) + 0.99) / 2 < wanted + 0.04
    assert choose_threshold(documents, [], 0.999) == HIGHEST_THRESHOLD / 100
