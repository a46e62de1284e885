"""A result's entities and quotations as rows of text, for the listing and the page."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from coref.result.entity import Entity
from coref.result.resolution import Resolution

LONGEST_QUOTATION = 90


def tables(result: Resolution) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each table that has rows, with its title."""
    if not result.has_entities:
        return
    entities = result.entities
    if entities:
        yield "Entities", [(entity.name, _about(entity, entities)) for entity in entities]
    said = [
        (entities[q.speaker].name, shorten(result.text[q.start : q.end], LONGEST_QUOTATION))
        for q in result.quotations
        if q.speaker is not None
    ]
    if said:
        yield "Speakers", said


def _about(entity: Entity, entities: Sequence[Entity]) -> str:
    count = len(entity.mentions)
    parts = [f"{entity.type}, {count:,} mention{'s' * (count > 1)}"]
    if aliases := [alias for alias in entity.aliases if alias != entity.name]:
        parts.append(f"also {', '.join(aliases)}")
    if entity.members:
        parts.append(f"members {', '.join(entities[member].name for member in entity.members)}")
    return "; ".join(parts)
