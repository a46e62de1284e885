"""The chance that a name is right."""

import math
import random
from collections import Counter
from itertools import product

import pytest

from coref.document import Span
from coref.linking import reach as reaching
from coref.linking.clustering import Choices
from coref.linking.reach import MOST_ENDS, Label, reach
from tests.scored import scored


def chances(result, pronoun=-1):
    mention = sorted({guess.mention for guess in result.guesses})[pronoun]
    guesses = (guess for guess in result.guesses if guess.mention == mention)
    return {result.text[slice(*guess.name)]: round(guess.probability, 3) for guess in guesses}


def random_choices(spans, chance):
    choices = {}
    for index, span in enumerate(spans[1:], 1):
        earlier = spans[max(0, index - 20) : index]
        weights = [chance.random() for _ in range(len(earlier) + 1)]
        none, *shares = (weight / sum(weights) for weight in weights)
        choices[span] = Choices(none, tuple(zip(earlier, shares, strict=True)))
    return choices


@pytest.mark.parametrize("seed", range(3))
def test_reach_equals_a_sum_over_every_tree(seed, monkeypatch):
    monkeypatch.setattr(reaching, "NEGLIGIBLE", 0)
    spans = [Span(i, i + 1) for i in range(6)]
    ada, tom, cook = Label("ada", True), Label("tom", True), Label("cook", False)
    labels = dict(zip(spans, [ada, cook, tom, cook, ada], strict=False))
    choices, expected = random_choices(spans, random.Random(seed)), Counter()
    for tree in product(*([(None, c.none), *c.antecedents] for c in choices.values())):
        parents = dict(zip(choices, (parent for parent, _ in tree), strict=True))
        passed, span = set(), spans[-1]
        while not passed & {ada, tom} and (span := parents.get(span)):
            passed.add(labels[span])
        for label in passed:
            expected[label] += math.prod(chance for _, chance in tree)
    found = reach(choices, labels)[spans[-1]]
    assert {label: found[label] for label in expected} == pytest.approx(expected)


def test_each_span_keeps_a_bounded_number_of_ends():
    spans = [Span(i, i + 1) for i in range(300)]
    labels = {span: Label(span, False) for span in spans}
    assert (
        max(map(len, reach(random_choices(spans, random.Random(0)), labels).values())) == MOST_ENDS
    )


def test_a_rival_lowers_the_chance(parser):
    alone = scored("[Lena|1] sat down. [She|2 1=.95] yawned.", parser)
    beside = scored("[Lena|1] sat beside [Mira|2]. [She|3 1=.6 2=.35] yawned.", parser)
    assert chances(alone) == {"Lena": 0.95}
    assert chances(beside) == {"Lena": 0.6, "Mira": 0.35}


def test_every_use_of_a_name_counts(parser):
    result = scored("[Lena|1] sat. [Lena|2 1=.6] ate. [She|3 1=.45 2=.5] yawned.", parser)
    assert chances(result) == {"Lena": 0.95}
    assert result.clusters[0].mentions[-1].probability == pytest.approx(0.5)


def test_a_main_character_is_not_punished_for_a_long_chain(parser):
    story = "".join(f" [Lena|{n} {n - 1}=.8] sat. [She|{n + 1} {n}] ate." for n in range(2, 80, 2))
    assert chances(scored("[Lena|1] came." + story, parser)) == {"Lena": 0.99}


def test_a_name_that_comes_later_counts(parser):
    result = scored("Before [she|1] left, [Maud|2 1=.9] ate.", parser)
    assert result.resolved_text() == "Before Maud left, Maud ate."


@pytest.mark.parametrize(
    ("link", "name"), [(0.95, "Otto"), (0.75, "The baker"), (0.55, "The baker")]
)
def test_a_near_sure_name_stands_in_for_a_doubtful_one(parser, link, name):
    result = scored(f"[Otto|1] came. [The baker|2 1={link}] sat. [He|3 2] ate.", parser)
    assert result.clusters[0].name == "Otto"
    assert result.resolved_text().endswith(f"sat. {name} ate.")
