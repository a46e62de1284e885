"""The inputs that a model folder's stored calibration gives weights to."""

from collections.abc import Mapping
from typing import NamedTuple


class Evidence(NamedTuple):
    """The inputs for the chance that a mention corefers with its cluster's naming mention."""

    bias: float
    last_link: float  # log odds of the path's link at this mention
    weakest_link: float  # log odds
    path_doubt: float  # log(1 - Σ log strength)
    path_length: float  # log
    mention_score: float
    name_score: float
    cluster_size: float  # log
    distance: float  # log of words to the name
    pronoun_distance: float  # the same, if the mention is a pronoun
    same_text: float
    pronoun: float
    proper: float
    named_by_pronoun: float
    named_by_proper: float
    named_by_indefinite: float
    name_uses: float  # log
    same_pronoun: float  # as the name: "I" and "my"
    other_pronoun: float  # "I" and "you"
    speaking: float  # "I", "you" or "we", where the name is no pronoun
    plural: float


class NameEvidence(NamedTuple):
    """The inputs for the chance that a name is right for a pronoun or description."""

    bias: float
    reach: float  # log odds that the mention's chain of antecedents reaches a use of the name
    margin: float  # that probability, less the best rival name's
    link: float  # log odds that the mention's own antecedent is in the name's cluster
    unlinked: float  # log odds that it has none
    alias: float  # the probability that its chain reaches any proper name of that cluster
    same_cluster: float
    agreeing: float  # log of how many other pronouns of this family reach the name
    differing: float  # the share of those that reach it which are of another family
    other_number: float
    distance: float  # log of words to the name
    uses: float  # log
    proper: float
    doubtfully_proper: float  # by its capital, and not by its tag
    owned: float  # "her mother"
    coordinated: float  # "the cook and her son"
    role: float  # a description, for "he" or "she"
    subject: float  # the name is one
    it: float
    they: float
    description: float  # the mention is no pronoun
    described_person: float  # and the name is called "he" or "she"
    described_far: float  # the distance, if it is not: a text may speak of many a "court"


NAME_PREFIX = "name."
FEATURES = (*Evidence._fields, *(NAME_PREFIX + name for name in NameEvidence._fields))
NAME_PRIOR = {"reach": 0.5}  # where fitting starts from: the network is over-confident
# Without a calibration, the probability is that of the weakest link.
UNCALIBRATED = {"weakest_link": 1.0}


def name_weights(calibration: Mapping[str, float]) -> dict[str, float]:
    """A calibration's weights for ``NameEvidence``. A folder from 0.1.0 has none."""
    named = (item for item in calibration.items() if item[0].startswith(NAME_PREFIX))
    return {key.removeprefix(NAME_PREFIX): weight for key, weight in named}
