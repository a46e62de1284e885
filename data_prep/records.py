"""Read JSON records that are not documents."""

from collections.abc import Iterator
from pathlib import Path

from coref.errors import InputError
from coref.io.json_records import JsonObject, read_objects
from coref.io.reading import open_text


def read_records(path: Path) -> Iterator[tuple[int, JsonObject]]:
    """Each record with its line number."""
    with open_text(path) as source:
        for line, record in read_objects(source):
            if isinstance(record, InputError):
                raise record
            yield line, record
