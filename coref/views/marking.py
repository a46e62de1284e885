"""What a page draws: entities and their mentions, marked against gold clusters if given."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from coref.document import Clusters, Span
from coref.errors import InputError
from coref.text.english.naming import cluster_name, naming_mention
from coref.text.english.words import with_words

if TYPE_CHECKING:
    from coref.result.resolution import Resolution


@dataclass
class Mark:
    span: Span
    probability: float | None  # None for a naming mention, and for one found only in gold
    fault: Literal["wrong", "missed"] | None = None
    predicted: bool = True


@dataclass
class Entity:
    name: str
    marks: list[Mark] = field(default_factory=list)


def marked_entities(resolution: Resolution, gold: Clusters | None) -> list[Entity]:
    """The result's clusters, then any gold clusters that it has no counterpart of.

    A cluster stands for the gold cluster with which it shares most mentions; its other
    mentions are wrong. A gold mention in none of the clusters that stand for its own is
    missed. Where several stand for one, the first mention of each but the largest is a
    missed link too. Singletons have no links, so they are never marked.
    """
    entities = [
        Entity(
            cluster.name,
            [
                Mark(Span(m.start, m.end), None if place == cluster.naming else m.probability)
                for place, m in enumerate(cluster.mentions)
            ],
        )
        for cluster in resolution.clusters
    ]
    if gold is None:
        return entities
    keys = [sorted({Span(*span) for span in cluster}) for cluster in gold]
    owners: dict[Span, list[int]] = defaultdict(list)
    for number, key in enumerate(keys):
        for span in key:
            if not 0 <= span.start < span.end <= len(resolution.text):
                raise InputError(f"gold mention {span.start}:{span.end} is not within the text")
            owners[span].append(number)

    parts: dict[int, list[Entity]] = defaultdict(list)
    for entity in entities:
        naming_first = sorted(entity.marks, key=lambda mark: mark.probability is not None)
        shared = Counter(number for mark in naming_first for number in owners[mark.span])
        match = shared.most_common(1)[0][0] if shared else None
        if match is not None:
            parts[match].append(entity)
        for mark in entity.marks:
            if len(entity.marks) > 1 and match not in owners[mark.span]:
                mark.fault = "wrong"

    document = with_words(resolution.document)
    for number, key in enumerate(keys):
        if len(key) < 2:
            continue
        right = [[mark for mark in part.marks if not mark.fault] for part in parts[number]]
        found = {mark.span for marks in right for mark in marks}
        if right:
            largest = max(range(len(right)), key=lambda index: len(right[index]))
            main = parts[number][largest]
            for marks in right[:largest] + right[largest + 1 :]:
                marks[0].fault = "missed"
        else:
            main = Entity(cluster_name(document, key, naming_mention(document, key)))
            entities.append(main)
        main.marks += [Mark(span, None, "missed", False) for span in key if span not in found]
    return entities
