"""LitBank's quotations and their speakers (Sims and Bamman 2020)."""

from pathlib import Path
from typing import NamedTuple

from coref.document import Document, Span
from coref.io.reading import read_text


class Spoken(NamedTuple):
    words: Span  # with the marks
    speaker: str  # an entity, as ``data_prep.typed.litbank_mentions`` names it


def litbank_quotations(litbank: Path, document: Document) -> list[Spoken]:
    """In order. ``document`` is as ``data_prep.litbank`` builds it."""
    path = litbank / "quotations/tsv" / f"{document.id.removesuffix('_0')}.ann"
    rows = [line.split("\t") for line in read_text(path).splitlines()]
    speakers = {row[1]: row[2] for row in rows if row[0] == "ATTRIB"}

    def word(sentence: str, place: str) -> int:
        return document.sentences[int(sentence)].start + int(place)

    return sorted(
        Spoken(Span(word(*row[2:4]), word(*row[4:6]) + 1), speakers[row[1]])
        for row in rows
        if row[0] == "QUOTE"
    )
