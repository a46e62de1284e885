"""Given mentions that must each corefer with another."""

from coref.document import Span
from coref.linking.clustering import Choices, Link, Links
from coref.linking.partners import with_partners

A, B, C, D = (Span(n, n + 1) for n in range(4))


def pairs(choices):
    found = Links(mention_scores=dict.fromkeys((A, B, C, D), 1.0))
    for span, options in choices.items():
        none = 1 - sum(options.values())
        found.choices[span] = Choices(none, tuple(options.items()))
        if (best := found.choices[span].antecedents[0])[1] > none:
            found.links.append(Link(span, *best))
    return [link[:2] for link in with_partners(found)]


def test_links_that_leave_nobody_alone_stay():
    assert pairs({B: {A: 0.9}, C: {B: 0.3}, D: {C: 0.6, A: 0.3}}) == [(B, A), (D, C)]


def test_two_lone_mentions_find_each_other():
    assert pairs({B: {A: 0.9}, D: {A: 0.06, C: 0.05}}) == [(B, A), (D, C)]


def test_a_lone_mention_wins_a_doubtful_anaphor_from_a_cluster():
    assert pairs({B: {A: 0.9}, D: {B: 0.6, C: 0.3}}) == [(B, A), (D, C)]


def test_a_mention_with_no_candidate_stays_alone():
    assert pairs({B: {A: 0.9}, C: {B: 0.9}}) == [(B, A), (C, B)]
