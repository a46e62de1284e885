"""Reading and checking dataclasses of settings. pydantic is imported late, to keep --help quick."""

import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import field, fields
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from coref.errors import InputError

Settings = TypeVar("Settings")

# What was expected, by pydantic's type of error.
_EXPECTED = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "a string",
    "tuple_type": "a list",
}
_OUT_OF_RANGE = ("greater_than_equal", "less_than_equal", "finite_number")


def within(default: float | tuple[float, ...], least: float, most: float = math.inf) -> Any:
    """A number, or a list of them, with bounds. Every other number must just not be negative."""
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
    """The dataclass ``group`` with its ``values``. ``origin`` and its ``text`` locate a fault."""
    from pydantic import ValidationError

    schema, ranges = _schema(group)  # type: ignore[arg-type]
    try:
        return group(**dict(schema.model_validate(dict(values))))
    except ValidationError as error:
        fault = error.errors()[0]
    key, expected = str(fault["loc"][0]), _EXPECTED.get(fault["type"], f"valid ({fault['msg']})")
    if fault["type"] in _OUT_OF_RANGE:
        least, most = ranges[key]
        expected = f"at least {least}" if most == math.inf else f"from {least} to {most}"
    elif fault["type"] == "literal_error":
        expected = "one of " + fault["ctx"]["expected"].replace("'", "").replace(" or ", ", ")
    raise InputError(f"{key} must be {expected}, not {values[key]!r}", origin, line_of(key, text))


@cache
def _schema(group: Any) -> tuple[Any, dict[str, tuple[float, float]]]:
    """A pydantic model that converts nothing but lists to tuples and whole numbers to floats."""
    from pydantic import ConfigDict, Field, Strict, create_model

    def bounded(kind: Any, least: float, most: float) -> Any:
        if get_origin(kind) is tuple:
            item = bounded(get_args(kind)[0], least, most)
            return Annotated[tuple[item, ...], Strict(False)]  # type: ignore[valid-type]
        if kind in (int, float):
            return Annotated[kind, Field(ge=least, le=None if most == math.inf else most)]
        return kind

    ranges = {one.name: one.metadata.get("range", (0, math.inf)) for one in fields(group)}
    kinds = get_type_hints(group)
    members: Any = {key: (bounded(kinds[key], *ranges[key]), ...) for key in ranges}
    rules = ConfigDict(strict=True, allow_inf_nan=False, protected_namespaces=())
    return create_model(group.__name__, __config__=rules, **members), ranges


def line_of(key: str, text: str) -> int | None:
    found = re.search(rf'^[ \t]*["\[]?{re.escape(key)}["\]]?[ \t]*([=:]|$)', text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else None
