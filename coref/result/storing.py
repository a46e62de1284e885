"""A result as a line of the jsonl format, and back."""

import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from coref.document import Document
from coref.errors import InputError
from coref.formats import jsonl
from coref.io.json_records import as_list, as_span, dump_line, shown
from coref.result.edits import Guess
from coref.result.resolution import Resolution, checked_probability
from coref.text.parse import bundled_parser

# For JSON that does not state its model's threshold, such as 0.1.0's command wrote.
EVEN_ODDS = 0.5


def annotated(result: Resolution) -> Document:
    """The document, with the rest of the result among its extra JSON keys."""
    extra = {
        **result.document.extra,
        "names": [cluster.name for cluster in result.clusters],
        "probabilities": [[round(p, 4) for p in row] for row in result.probabilities],
    }
    if result.found is not None:
        extra |= result.found.record()
    if result.guesses is not None:
        guesses = [[*g.mention, *g.name, g.probability, *chain(*g.others)] for g in result.guesses]
        rules = {"threshold": result.threshold, "wording": result.wording}
        extra[jsonl.KEY] = rules | {"guesses": guesses}
    return replace(result.document, char_clusters=result.document.char_clusters or (), extra=extra)


def to_json(result: Resolution) -> str:
    if "entities" not in result.document.extra and result.has_entities:
        result = result.with_entities(result.entities, result.quotations)
    record = json.loads(jsonl.write(annotated(result), predicted=False))
    record["probabilities"] = result.probabilities  # rounding could cross the threshold
    record[jsonl.KEY] |= {
        "naming": [cluster.naming for cluster in result.clusters],
        "threshold": result.threshold,
    }
    return dump_line(record).rstrip("\n")


def from_json(cls: type[Resolution], line: str | bytes | Mapping[str, Any]) -> Resolution:
    try:
        record = json.loads(line) if isinstance(line, str | bytes) else line
    except (ValueError, RecursionError) as error:
        raise InputError(f"a result should be one JSON object: {error}") from None
    if not isinstance(record, Mapping) or record.get("clusters") is None:
        raise InputError('a result should be a JSON object with "text" and "clusters"')
    document = jsonl.parse(dict(record), "text", "<json>", 1)
    sizes = [len(cluster) for cluster in document.char_clusters or ()]
    own = record.get(jsonl.KEY) or {}
    rows, names, naming = record.get("probabilities"), record.get("names"), own.get("naming")
    for key, values, kind in (
        ("probabilities", rows, list),
        ("names", names, str),
        ("naming", naming, int),
    ):
        fits = isinstance(values, list) and [type(v) for v in values] == [kind] * len(sizes)
        if values is not None and not fits:
            raise InputError(f'"{key}" should have one {kind.__name__} for each cluster')
    if naming and not all(0 <= i < size for i, size in zip(naming, sizes, strict=True)):
        raise InputError('"naming" should hold the index of a mention in each cluster')
    guesses = own.get("guesses")
    if guesses is not None:
        guesses = [_guess(row, len(document.text)) for row in as_list(guesses, '"guesses"')]
    threshold = own.get("threshold", EVEN_ODDS)
    result = cls(document, rows, threshold, naming=naming, names=names, guesses=guesses)
    result.wording = own.get("wording", result.wording)
    if type(result.wording) is not int:
        raise InputError(f'"wording" should be a whole number, not {shown(result.wording)}')
    if document.markup in (None, "plain"):
        return result
    from coref.result.marked import restored

    return restored(result)


def parsed(result: Resolution) -> Document:
    """The document with the parse that resolved text needs, and that a stored line may lack."""
    document = result.document
    spoken = document.turns and result.guesses is not None
    if document.syntax or not (document.char_clusters or result.guesses or spoken):
        return document
    return next(bundled_parser().parse([document]))


def _guess(row: Any, length: int) -> Guess:
    if not isinstance(row, list) or len(row) < 5:
        raise InputError(f'"guesses" should hold four offsets and a probability, not {shown(row)}')
    places = (0, 2, *range(5, len(row), 2))
    mention, name, *others = (
        as_span(row[i : i + 2], '"guesses"', length, "characters") for i in places
    )
    return Guess(
        mention, name, checked_probability(row[4], 'a probability in "guesses"'), (*others,)
    )
