"""Refusing a stored file that a later release wrote."""

from __future__ import annotations

from pathlib import Path

from coref.errors import InputError


def check_version(version: object, known: int, path: Path) -> None:
    if type(version) is not int:
        raise InputError("is damaged: it states no format version", path)
    if version > known:
        cause = f"has format version {version}, newer than this release's {known}"
        raise InputError(f"{cause}; upgrade rgat-coref", path)
