"""Entities and quotations, and their form in a line of jsonl."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple, Protocol, get_args

from coref.document import Span
from coref.errors import InputError
from coref.io.json_records import as_span
from coref.result.edits import Guess

EntityType = Literal[
    "person", "organization", "place", "object", "event", "time", "abstract", "animal", "plant",
    "substance",
]  # fmt: skip
TYPES: tuple[EntityType, ...] = get_args(EntityType)
HOW_TO_FIND = "make them with `coref resolve --to jsonl --add-entities`"


@dataclass(frozen=True)
class Entity:
    """One thing, however many clusters it fell into.

    ``aliases`` are its distinct proper names, and ``mentions`` its ``(start, end)`` characters.
    A group's ``members`` index the result's entities. ``coref.link`` gives the ``key``.
    """

    name: str
    type: EntityType
    aliases: tuple[str, ...]
    mentions: tuple[Span, ...]
    members: tuple[int, ...] = ()
    key: str | None = None
    key_probability: float | None = None


@dataclass(frozen=True)
class Quotation:
    """``text[start:end]``, with its marks. ``speaker`` indexes the result's entities."""

    start: int
    end: int
    speaker: int | None
    probability: float


class Found(NamedTuple):
    """A document's entities and quotations, in order of position."""

    entities: tuple[Entity, ...]
    quotations: tuple[Quotation, ...] = ()

    def moved(self, move: Callable[[Span], Span]) -> Found:
        """The same, on another form of the text."""
        entities = (replace(e, mentions=tuple(map(move, e.mentions))) for e in self.entities)
        quotations = (replace(q, **move(Span(q.start, q.end))._asdict()) for q in self.quotations)
        return Found(tuple(entities), tuple(quotations))

    def record(self) -> dict[str, Any]:
        """The keys that a line of jsonl gains."""
        entities = [{k: v for k, v in vars(e).items() if v is not None} for e in self.entities]
        return {"entities": entities, "quotations": list(map(asdict, self.quotations))}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], length: int) -> Found:
        """From a line's keys. ``length`` is that of its text."""
        from pydantic import ValidationError

        if record.get("entities") is None:
            raise InputError(f"this result has no entities; {HOW_TO_FIND}")
        try:
            found = _checker().validate_python({k: record.get(k) or () for k in cls._fields})
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise InputError(f'"{place}": {fault["msg"].lower()}; {HOW_TO_FIND}') from None
        indices = [member for entity in found.entities for member in entity.members]
        indices += [q.speaker for q in found.quotations if q.speaker is not None]
        if not all(0 <= index < len(found.entities) for index in indices):
            raise InputError('"members" and "speaker" should be positions in "entities"')
        spans = [span for entity in found.entities for span in entity.mentions]
        for span in spans + [Span(q.start, q.end) for q in found.quotations]:
            as_span(span, '"entities" or "quotations"', length, "characters")
        return cls(*found)


class Finder(Protocol):
    """What a result keeps of its model, so that entities cost nothing until they are wanted."""

    @property
    def is_able(self) -> bool: ...

    def found(self) -> Found: ...

    def guesses(self) -> Sequence[Guess]:
        """The names that entities add to resolved text; none if the model cannot find them."""


@cache
def _checker() -> Any:
    from pydantic import TypeAdapter  # late, to keep --help quick

    return TypeAdapter(Found)
