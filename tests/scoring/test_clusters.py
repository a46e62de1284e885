from itertools import combinations, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref.scoring import Scores
from coref.scoring.assignment import best_pairs
from coref.scoring.clusters import score_clusters


def grouped(homes):
    clusters = {}
    for mention, home in homes.items():
        clusters.setdefault(home, []).append(mention)
    return list(clusters.values())


partitions = st.dictionaries(st.integers(0, 11), st.integers(0, 4)).map(grouped)
with_repeats = st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=5), max_size=4)


def links(clusters):
    together = {frozenset(pair) for cluster in clusters for pair in combinations(cluster, 2)}
    apart = {frozenset(pair) for a, b in combinations(clusters, 2) for pair in product(a, b)}
    return together, apart


def best_total(rows, columns, weight):
    slots = [*range(columns), *[None] * max(0, rows - columns)]
    return max(
        sum(weight(row, column) for row, column in enumerate(choice) if column is not None)
        for choice in permutations(slots, rows)
    )


def recalls_by_definition(key, response):
    key, response = [set(k) for k in key], [set(r) for r in response]
    found = set().union(*response)

    def ceaf(similarity):
        return best_total(len(key), len(response), lambda k, r: similarity(key[k], response[r]))

    def resolved(k):
        if len(k) == 1:
            return k in response
        return len(links([k])[0] & links(response)[0]) / len(links([k])[0])

    return {
        "muc": sum(len(k) - len(k - found) - sum(bool(k & r) for r in response) for k in key),
        "bcub": sum(len(k & r) ** 2 / len(k) for k in key for r in response),
        "ceafm": ceaf(lambda k, r: len(k & r)),
        "ceafe": ceaf(lambda k, r: 2 * len(k & r) / (len(k) + len(r))),
        "lea": sum(len(k) * resolved(k) for k in key),
    }


def test_worked_example_of_pradhan_et_al_and_of_moosavi_and_strube():
    scores = score_clusters(["abc", "defg"], ["ab", "cd", "fghi"])
    assert scores.mentions.numbers() == (6, 7, 6, 8)
    assert scores.muc.numbers() == (2, 5, 2, 5)
    assert scores.bcub.numbers() == pytest.approx((35 / 12, 7, 4, 8))
    assert scores.ceafm.numbers() == (4, 7, 4, 8)
    assert scores.ceafe.numbers() == pytest.approx((1.3, 2, 1.3, 3))
    assert scores.coreference_links.numbers() == (2, 9, 2, 8)
    assert scores.non_coreference_links.numbers() == (8, 12, 8, 20)
    assert scores.blanc.f1 == pytest.approx((4 / 17 + 1 / 2) / 2)
    assert scores.lea.numbers() == pytest.approx((5 / 3, 7, 8 / 3, 8))
    assert scores.conll == pytest.approx(100 * (0.4 + 5 / 11 + 0.52) / 3)


@given(partitions, partitions)
def test_counts_follow_the_definitions(key, response):
    scores = score_clusters(key, response)
    for metric, numerator in recalls_by_definition(key, response).items():
        assert getattr(scores, metric).recall_numerator == pytest.approx(numerator), metric


@given(partitions, partitions)
def test_swapping_sides_swaps_recall_and_precision(key, response):
    both = zip(score_clusters(key, response), score_clusters(response, key), strict=True)
    for forward, backward in both:
        assert forward.numbers()[:2] == pytest.approx(backward.numbers()[2:])


@given(partitions, partitions, st.randoms())
def test_order_and_names_do_not_matter(key, response, random):
    def shuffled(clusters):
        renamed = [random.sample([str(-m) for m in c], len(c)) for c in clusters]
        return random.sample(renamed, len(renamed))

    expected = score_clusters(key, response).row()
    assert score_clusters(shuffled(key), shuffled(response)).row() == pytest.approx(expected)


@given(partitions, partitions)
def test_ratios_are_bounded_and_only_the_key_is_perfect(key, response):
    scores = score_clusters(key, response)
    for counts in scores.metrics().values():
        assert 0 <= counts.recall <= 1 and 0 <= counts.precision <= 1 and 0 <= counts.f1 <= 1
    same = bool(key) and set(map(frozenset, key)) == set(map(frozenset, response))
    assert [c.f1 == 1 for c in (scores.bcub, scores.ceafe, scores.lea)] == [same] * 3


@given(partitions)
def test_a_key_is_perfect_against_itself(key):
    for counts in score_clusters(key, key):
        assert len(set(counts.numbers())) == 1


@given(partitions, partitions)
def test_nothing_in_common_scores_nothing(key, response):
    scores = score_clusters(key, [[100 + mention for mention in cluster] for cluster in response])
    assert set(scores.f1s().values()) == {0}


@given(partitions, partitions)
def test_merging_response_clusters_never_lowers_recall(key, response):
    merged = [[m for cluster in response[:2] for m in cluster], *response[2:]] if response else []
    before, after = score_clusters(key, response), score_clusters(key, merged)
    for metric in ("muc", "bcub", "coreference_links"):
        assert getattr(after, metric).recall >= getattr(before, metric).recall - 1e-12


@given(partitions, partitions, partitions, partitions)
def test_unrelated_documents_add_up(key, response, other_key, other_response):
    def moved(clusters):
        return [[100 + mention for mention in cluster] for cluster in clusters]

    whole = score_clusters(key + moved(other_key), response + moved(other_response))
    parts = Scores.total([score_clusters(key, response), score_clusters(other_key, other_response)])
    for name in set(Scores._fields) - {"non_coreference_links"}:
        assert getattr(whole, name).numbers() == pytest.approx(getattr(parts, name).numbers())


@given(partitions, partitions)
def test_repeating_a_key_mention_in_the_response_changes_nothing(key, response):
    repeats = [[m] for cluster in response for m in cluster if any(m in k for k in key)]
    assert score_clusters(key, response + repeats) == score_clusters(key, response)


@given(with_repeats, partitions, with_repeats)
def test_blanc_counts_distinct_pairs_even_with_repeats(key, response, twinless):
    response = response + [[100 + mention for mention in cluster] for cluster in twinless]
    scores = score_clusters(key, response)
    counts = (scores.coreference_links, scores.non_coreference_links)
    for found, ours, theirs in zip(counts, links(key), links(response), strict=True):
        assert found.numbers() == (len(ours & theirs), len(ours), len(ours & theirs), len(theirs))


@given(st.dictionaries(st.tuples(st.integers(0, 4), st.integers(0, 4)), st.integers(1, 6)))
def test_best_pairs_are_one_to_one_and_optimal(weights):
    pairs = best_pairs(weights)
    assert len({row for row, _ in pairs}) == len({column for _, column in pairs}) == len(pairs)
    best = best_total(5, 5, lambda row, column: weights.get((row, column), 0))
    assert sum(weights[pair] for pair in pairs) == best
