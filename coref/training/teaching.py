"""What a teacher model made of a document, and the loss of a student that learns it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from coref.document import Document, Span, place_of
from coref.errors import InputError
from coref.linking.clustering import Choices
from coref.model.antecedents import AntecedentScores
from coref.training.corpus import TEACHER_KEY
from coref.training.loss import LEAST_CHANCE, cluster_ids

VERSION = 1
NONE, UNKNOWN = 0, 1  # the groups of having no antecedent, and of spans that the teacher pruned


def teacher_record(scores: Mapping[Span, float], choices: Mapping[Span, Choices]) -> dict[str, Any]:
    """Word spans with their mention scores, and links as [anaphor, antecedent, probability]."""
    rows = {span: row for row, span in enumerate(scores)}
    return {
        "version": VERSION,
        "spans": [[*span] for span in scores],
        "scores": [round(score, 2) for score in scores.values()],
        "links": [
            [rows[span], rows[other], round(chance, 3)]
            for span, choice in choices.items()
            for other, chance in choice.antecedents
        ],
    }


class Lesson(NamedTuple):
    """Row zero of each table stands for every span that the teacher pruned.

    Antecedents are grouped by the teacher's clusters, since any one of a cluster will do.
    """

    spans: tuple[tuple[Span], ...]  # of rows one and up
    mentions: Tensor  # [rows] probabilities
    groups: Tensor  # [rows]
    links: Tensor  # [rows, groups] probabilities; what a row lacks of 1 is for no antecedent

    @classmethod
    def of(cls, document: Document, device: torch.device) -> Lesson:
        record = document.extra[TEACHER_KEY]
        if not isinstance(record, dict) or record.get("version") != VERSION:
            place = place_of(document.source)
            raise InputError(f'"{TEACHER_KEY}" should be an object of version {VERSION}', *place)
        spans = [Span(*span) for span in record["spans"]]
        firsts = {span: cluster[0] for cluster in document.clusters or () for span in cluster}
        numbers: dict[Span, int] = {}
        groups = [UNKNOWN, *(numbers.setdefault(firsts.get(s, s), len(numbers) + 2) for s in spans)]
        links = torch.zeros(len(groups), len(numbers) + 2)
        for anaphor, antecedent, chance in record["links"]:
            links[1 + anaphor, groups[1 + antecedent]] += chance
        mentions = torch.tensor([-torch.inf, *record["scores"]]).sigmoid()
        tables = (table.to(device) for table in (mentions, torch.tensor(groups), links))
        return cls(tuple((span,) for span in spans), *tables)

    def mention_loss(self, scores: Tensor, spans: Tensor) -> Tensor:
        wanted = self.mentions[cluster_ids(spans, self.spans)]
        return functional.binary_cross_entropy_with_logits(scores, wanted, reduction="sum")

    def link_loss(self, ranked: AntecedentScores) -> Tensor:
        """Cross-entropy over groups. One that the student cannot reach counts as no antecedent."""
        rows = cluster_ids(ranked.spans, self.spans)
        groups = functional.pad(self.groups[rows][ranked.candidates], (1, 0), value=NONE)
        empty = self.links.new_zeros(len(rows), self.links.shape[1])
        reachable = empty.scatter_add(1, groups, ranked.scores.isfinite().float()) > 0
        wanted = self.links[rows] * reachable
        wanted[:, NONE] = (1 - wanted.sum(dim=1)).clamp(min=0)
        found = empty.scatter_add(1, groups, ranked.scores.softmax(dim=1))
        return -(wanted * (found + LEAST_CHANCE).log()).sum()
