"""Reading and checking the values of a dataclass of settings."""

import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from coref.errors import InputError

Settings = TypeVar("Settings")


def within(default: float, least: float, most: float = math.inf) -> Any:
    """A numeric setting with bounds. Every other number must just not be negative."""
    return field(default=default, metadata={"range": (least, most)})


def assigned(assignments: Iterable[str], known: Mapping[str, Any]) -> dict[str, Any]:
    """``KEY=VALUE`` settings. A value is TOML, or a bare string where ``known`` has a string."""
    values = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"expected KEY=VALUE, not {assignment!r}", "--set")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text
        bare = isinstance(known.get(key), str) and not isinstance(value, str)
        values[key] = text if bare else value
    return values


def build(
    group: type[Settings], values: Mapping[str, Any], origin: str | Path, text: str
) -> Settings:
    kinds, checked = get_type_hints(group), {}
    for setting in fields(group):  # type: ignore[arg-type]
        key = setting.name
        try:
            bounds = setting.metadata.get("range", (0, math.inf))
            checked[key] = _checked(values[key], kinds[key], bounds)
        except ValueError as expected:
            cause = f"{key} must be {expected}, not {values[key]!r}"
            raise InputError(cause, origin, line_of(key, text)) from None
    return group(**checked)


_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}


def _checked(value: Any, kind: Any, bounds: tuple[float, float]) -> Any:
    """``value`` as a ``kind``, or a ValueError that says what was expected."""
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise ValueError(f"one of {', '.join(get_args(kind))}")
        return value
    if get_origin(kind) is tuple:
        if not isinstance(value, list | tuple):
            raise ValueError("a list")
        return tuple(_checked(item, get_args(kind)[0], bounds) for item in value)
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind:
        raise ValueError(_KIND_NAMES[kind])
    least, most = bounds
    if kind in (int, float) and not (least <= value <= most and math.isfinite(value)):
        raise ValueError(f"at least {least}" if most == math.inf else f"from {least} to {most}")
    return value


def line_of(key: str, text: str) -> int | None:
    found = re.search(rf'^[ \t]*["\[]?{re.escape(key)}["\]]?[ \t]*([=:]|$)', text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else None
