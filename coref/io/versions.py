"""Reading the files that the package stores, and refusing one that a later release wrote."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from coref.errors import InputError


def check_version(version: object, known: int, path: Path) -> None:
    if type(version) is not int:
        raise InputError("is damaged: it states no format version", path)
    if version > known:
        cause = f"has format version {version}, newer than this release's {known}"
        raise InputError(f"{cause}; upgrade rgat-coref", path)


def read_record(path: Path, known: int, kinds: Mapping[str, type]) -> dict[str, Any]:
    """A stored JSON object, of a ``known`` format version, whose keys have these types."""
    try:
        record = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise InputError(f"is damaged: {error.msg}", path, error.lineno) from None
    except (ValueError, RecursionError):
        raise InputError("is damaged: not JSON text", path) from None
    check_version(record.get("format_version") if isinstance(record, dict) else None, known, path)
    for key, kind in kinds.items():
        if not isinstance(record.get(key), kind):
            raise InputError(f"is damaged: {key!r} is missing or of the wrong type", path)
    return dict(record)
