"""The inputs that a model folder's stored calibration gives weights to."""

from typing import NamedTuple


class Evidence(NamedTuple):
    """The logistic model's inputs for one mention."""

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


FEATURES = Evidence._fields
# Without a calibration, the probability is that of the weakest link.
UNCALIBRATED = {"weakest_link": 1.0}
