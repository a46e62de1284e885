"""Features of two mentions together: agreement, distance, their places in a tree, and names."""

import torch
from torch import Tensor, nn

from coref.model.inputs.traits import FORMS, KINDS
from coref.model.spans import Mentions

SENTENCE_EDGES = (1, 2, 3, 5, 9)
TIES = 5  # none; one governor; the anaphor's governs; the antecedent's governs; nested
SLOTS = (KINDS * KINDS, FORMS * (len(SENTENCE_EDGES) + 1), FORMS * TIES, 8, 2 * FORMS)


class PairFeatures(nn.Module):
    """A term for the fine scorer's hidden layer."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(sum(SLOTS), size)
        self.project = nn.Linear(len(SLOTS) * size, hidden, bias=False)

    def forward(self, mentions: Mentions, rows: Tensor, candidates: Tensor, given: bool) -> Tensor:
        """Rows of ``embedding``, [rows, antecedents, slots], whose vectors ``project`` takes."""
        codes = pair_codes(mentions, rows, candidates, given)
        return codes + codes.new_tensor((0, *SLOTS[:-1])).cumsum(0)


def pair_codes(mentions: Mentions, rows: Tensor, candidates: Tensor, given: bool) -> Tensor:
    """[rows, antecedents, slots], of the anaphors ``rows``, [rows, 1].

    Names that end in 2 are the antecedent's.
    """
    keys = mentions.match_keys[:, 1:2]
    table = torch.cat([mentions.traits, keys, mentions.spans[:, 1:]], dim=1)
    kind, form, head, governor, first, initials, sentence, key, end = table[rows].unbind(2)
    kind2, _, head2, governor2, first2, initials2, sentence2, key2, end2 = table[candidates].unbind(
        2
    )
    distance = torch.bucketize(sentence - sentence2, head.new_tensor(SENTENCE_EDGES), right=True)
    tie = (governor == governor2).long()
    tie = tie.masked_fill(governor == head2, 2).masked_fill(governor2 == head, 3)
    tie = tie.masked_fill(end <= end2, 4)
    names = (
        ((first == first2) & (first >= 0))
        + 2 * ((first == key2) | (first2 == key))
        + 4 * ((initials == initials2) & (initials >= 0))
    )
    codes = [
        kind * KINDS + kind2,
        distance * FORMS + form,
        tie * FORMS + form,
        names,
        (given * FORMS + form).expand_as(tie),
    ]
    return torch.stack(codes, dim=2)
