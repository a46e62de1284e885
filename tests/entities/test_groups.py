import pytest
import torch

from coref.document import Document
from coref.entities.finding import entities_of
from coref.entities.groups import GroupHead, gathered
from coref.entities.guessing import group_guesses
from coref.entities.members import Cases, subsets
from coref.entities.plurals import plurals
from coref.result.resolution import Resolution
from tests.entities.made import described, no_vectors, things

NAMES = "Noor|Felix|Ana"


def nearest_two(case, vectors):
    chances = torch.zeros(1 + len(subsets(len(case.options))[0]))
    chances[1] = 1
    return chances.log()


def no_members(case, vectors):
    return nearest_two(case, vectors).roll(-1)


def grouped(markup, parser, head):
    document, found, types = things(markup, parser, person=NAMES)
    memberships = gathered(document, found, no_vectors(document), types, head)
    result = Resolution(document, guesses=group_guesses(document, memberships), threshold=0.5)
    return described(document, found), result


def test_plurals_with_the_same_members_are_one_group(parser):
    found, result = grouped("Noor met Felix. The two talked. Later they left.", parser, nearest_two)
    assert found == {"Noor": ["Noor"], "Felix": ["Felix"], "Noor and Felix": ["The two", "they"]}
    expected = "Noor met Felix. The two talked. Later Noor and Felix left."
    assert result.resolved_text() == expected
    assert Resolution.from_json(result.to_json()).resolved_text() == expected


def test_a_group_takes_its_pronouns_from_a_wrong_cluster(parser):
    text = "[Noor|1] met Felix. [They|1] sold [their|1] van."
    found, result = grouped(text, parser, nearest_two)
    assert found["Noor"] == ["Noor"] and found["Noor and Felix"] == ["They", "their"]
    assert result.resolved_text().endswith("Noor and Felix sold Noor and Felix's van.")


@pytest.mark.parametrize(
    ("chance", "ending"), [(0.99, "Noor and Felix left."), (0.5, "They left.")]
)
def test_a_doubtful_member_keeps_the_name_out_of_resolved_text(parser, chance, ending):
    text = f"[Noor|1] ran. [She|1 {chance}] met Felix. They left."
    assert grouped(text, parser, nearest_two)[1].resolved_text().endswith(ending)


def test_one_who_only_owns_something_is_not_pasted_as_a_member(parser):
    found, result = grouped("Felix wrote to Noor's lawyers. They laughed.", parser, nearest_two)
    assert found["Felix and Noor"] == ["They"]
    assert result.resolved_text().endswith("They laughed.")


def test_a_list_has_its_items_as_members_whatever_the_head_says(parser):
    text = "[Noor, Felix and the driver|1] hired a boat. [They|1] sank."
    found, _ = grouped(text, parser, no_members)
    assert found["Noor, Felix and the driver"] == ["Noor, Felix and the driver", "They"]
    assert found["the driver"] == ["the driver"]
    assert list(grouped("Noor met Felix. They left.", parser, no_members)[0]) == ["Noor", "Felix"]


def test_a_group_keeps_what_its_mentions_said(parser):
    document, found, types = things("[Noor and Felix|1] came. [They|1] sang.", parser, person=NAMES)
    [singer] = (thing for thing in found if len(thing.uses) == 2)
    gathered(document, found, no_vectors(document), types, no_members)
    entities, [song] = entities_of(document, found, [((0, 1), singer, 0.9)])
    assert len(entities[song.speaker].members) == 2


def test_the_head_gives_a_distribution_over_sets(parser):
    document, found, types = things("Noor met Felix and then Ana. They left.", parser, person=NAMES)
    [case] = Cases(document, found, types)
    chances = GroupHead(4).eval()(case, no_vectors(document)).exp()
    assert len(chances) == 1 + 3 + 1 and chances.sum().item() == pytest.approx(1)


def test_what_counts_as_a_plural(parser):
    text = "Both firms and the two old banks met us. The couple saw two dogs, a couple of cats."
    [document] = parser.parse([Document("a", text)])
    found = [text[slice(*use.chars)] for use in plurals(document)]
    assert found == ["Both firms", "the two old banks", "us", "The couple"]
