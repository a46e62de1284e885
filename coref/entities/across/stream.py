"""Giving keys to a stream of results."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

from coref.entities.across.index import Index
from coref.entities.across.table import kept_index
from coref.errors import InputError
from coref.io.json_records import JsonObject, shown
from coref.result.entity import HOW_TO_FIND, Found
from coref.result.resolution import Resolution

Result = TypeVar("Result", Resolution, JsonObject)


def link(results: Iterable[Result], *, table: str | Path | None = None) -> Iterator[Result]:
    """Lazily, a copy of each result with a ``key`` and a ``key_probability`` on every entity.

    A result is a ``Resolution``, or a dict like a line of jsonl with ``entities``. The keys in
    the CSV file ``table`` are kept, and it is written once the last result has been taken.
    """
    if isinstance(results, Resolution | Mapping | str | bytes):
        raise InputError("link takes several results; put this one in a list")
    return _linked(results, None if table is None else Path(table))


def link_line(index: Index, line: Mapping[str, Any]) -> JsonObject:
    """A copy of a line, with keys. All else in it stays as it is."""
    if (entities := line.get("entities")) is None:
        raise InputError(f"this result has no entities; {HOW_TO_FIND}")
    if not isinstance(entities, list | tuple) or not all(isinstance(e, dict) for e in entities):
        raise InputError(f'"entities" should hold objects, not {shown(entities)}; {HOW_TO_FIND}')
    if not isinstance(text := line.get("text"), str):
        raise InputError(f'"text" should be the string that the entities are in, not {shown(text)}')
    keys = index.link(str(line.get("id", "")), text, Found.from_record(line, len(text)).entities)
    pairs = zip(entities, keys, strict=True)
    return {**line, "entities": [{**e, "key": key, "key_probability": p} for e, (key, p) in pairs]}


def _linked(results: Iterable[Result], table: Path | None) -> Iterator[Result]:
    with kept_index(table) as index:
        for count, result in enumerate(results, 1):
            try:
                linked = _link_result(index, result)
            except InputError as error:
                raise InputError(f"result {count}: {error}") from None
            yield cast(Result, linked)


def _link_result(index: Index, result: object) -> Resolution | JsonObject:
    if isinstance(result, Mapping):
        return link_line(index, result)
    if not isinstance(result, Resolution):
        raise InputError(f"should be a Resolution or a dict, not {shown(result)}")
    pairs = zip(result.entities, index.link(result.id, result.text, result.entities), strict=True)
    entities = [replace(entity, key=key, key_probability=p) for entity, (key, p) in pairs]
    return result.with_entities(entities, result.quotations)
