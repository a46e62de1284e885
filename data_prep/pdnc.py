"""The Project Dialogism Novel Corpus: whole novels, their characters and who says what."""

import csv
from ast import literal_eval
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from coref.document import Document, Span


class Character(NamedTuple):
    name: str
    aliases: frozenset[str]
    category: str  # major, intermediate or minor, by how much they speak


class Speech(NamedTuple):
    parts: tuple[Span, ...]  # characters, without the marks
    speaker: str  # a character's name
    kind: str  # Explicit, Anaphoric or Implicit


class Novel(NamedTuple):
    document: Document
    characters: list[Character]
    speeches: list[Speech]


def novels(pdnc: Path) -> Iterator[Novel]:
    for folder in sorted((pdnc / "data").iterdir()):
        characters = [
            Character(row["Main Name"], frozenset(literal_eval(row["Aliases"])), row["Category"])
            for row in _rows(folder / "character_info.csv")
        ]
        speeches = [
            Speech(
                tuple(Span(*part) for part in literal_eval(row["quoteByteSpans"])),
                row["speaker"],
                row["quoteType"],
            )
            for row in _rows(folder / "quotation_info.csv")
        ]
        text = (folder / "novel_text.txt").read_text("utf-8")
        yield Novel(Document(folder.name, text), characters, speeches)


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
