"""Plurals and their members: model-labelled in prose, and as GUM and MASC have them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from coref.document import Document, Span
from coref.formats import read_documents
from coref.io.reading import read_text
from data_prep.frames import ASSETS
from data_prep.gum import FULL
from data_prep.labels import labelled_passages
from data_prep.prose import read_prose
from data_prep.typed import Typed, gum_mentions

_SPLIT = re.compile(r"SplitAnte=([\d<,]+)")


class Group(NamedTuple):
    """Characters. Each member has all its known mentions; a plain plural has no members."""

    plural: Span
    members: list[list[Span]]


def prose_groups(prose: Path, split: str) -> Iterator[tuple[Document, list[Group]]]:
    """No text has passages in both splits."""
    for label, source, text in labelled_passages(
        ASSETS / f"plurals-{split}.jsonl", read_prose(prose)
    ):
        [plural], [phrases] = label.asked, label.clusters
        members = [[phrase] for phrase in phrases if phrase != plural]
        yield Document(f"{source.id}-{label.passage.start}", text), [Group(plural, members)]


def gum_groups(gum: Path, split: str) -> Iterator[list[Group]]:
    """For each document, the first mention of every entity that has split antecedents."""
    for document, mentions in gum_mentions(gum, split):
        spans = by_entity(document, mentions)
        groups = []
        for value in _SPLIT.findall(read_text(gum / FULL / f"{document.id}.conllu")):
            ties = [tie.split("<") for tie in value.split(",")]
            groups.append(Group(spans[ties[0][1]][0], [spans[member] for member, _ in ties]))
        yield groups


def by_entity(document: Document, mentions: list[Typed]) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {}
    for mention in sorted(mentions):
        spans.setdefault(mention.entity, []).append(document.char_span(mention.words))
    return spans


def masc_groups(path: Path) -> Iterator[tuple[Document, list[Group]]]:
    for document in read_documents([path]):
        groups = [
            Group(Span(*split["anaphor"]), [[Span(*span)] for span in split["antecedents"]])
            for split in document.extra["split_antecedents"]
        ]
        if groups:
            yield Document(document.id, document.text), groups
