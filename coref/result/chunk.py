"""A passage of a resolved text."""

from dataclasses import dataclass

CHUNK_WORDS = 200


@dataclass(frozen=True)
class Chunk:
    """``source[start:end]`` of the document ``id``, resolved so that it stands alone.

    ``index`` counts a document's passages from 0. ``entities`` names those that it mentions.
    """

    id: str
    index: int
    start: int
    end: int
    text: str
    entities: list[str]
