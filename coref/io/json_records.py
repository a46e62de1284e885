"""JSON objects from a file: one a line, in an array, or spread over lines."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, islice
from numbers import Real
from typing import Any

from coref.document import Span
from coref.errors import InputError
from coref.io.reading import BLOCK, TextInput, count_line_ends

JsonObject = dict[str, Any]

_SPREAD = re.compile(r"\s*(\[\s*(\{|\]\s*\Z)|\{[ \t]*[\r\n]\s*\")")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_BETWEEN = re.compile(r"[\s,\[\]]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LINE_BREAKS = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_LONGEST_TOKEN = 32  # an error this near the end of what was read may be only a cut token


def read_objects(source: TextInput) -> Iterator[tuple[int, JsonObject | InputError]]:
    """Each record's first line number, and the object or what is wrong with it."""
    if _SPREAD.match(source.head):
        yield from _spread_objects(source)
        return
    for number, line in source.lines():
        if isinstance(line, InputError):
            yield number, line
        elif line := line.strip():
            yield number, _record(line, source, number)


def _spread_objects(source: TextInput) -> Iterator[tuple[int, JsonObject | InputError]]:
    """Objects that do not keep to lines, holding one at a time; ``json`` finds where each ends."""
    blocks, decoder = source.blocks(), json.JSONDecoder()
    text, position, line, open_arrays = "", 0, 1, 0
    while True:
        gap = _BETWEEN.match(text, position)
        assert gap is not None
        first = line + count_line_ends(gap[0])
        still_open = open_arrays + gap[0].count("[") - gap[0].count("]")
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            if "Unterminated" in error.msg or error.pos + _LONGEST_TOKEN > len(text):
                held = len(text) - position
                if max(len(gap[0]), held - len(gap[0])) > source.options.max_document_size:
                    raise source.options.exceeded("max_document_size", source.path, first) from None
                # Doubling what is held keeps the retries of a long value linear.
                if more := "".join(islice(blocks, 1 + held // BLOCK)):
                    text, position = text[position:] + more, 0
                    continue
            if gap.end() == len(text) and not still_open:
                return
            cause = _reason(error) if gap.end() < len(text) else "the array should end with one ']'"
            line += count_line_ends(text[position : error.pos])
            raise InputError(f"invalid JSON: {cause}", source.path, line) from None
        except (ValueError, RecursionError) as error:
            _check_depth(text[gap.end() :], source, first)
            raise _invalid(error, source.path, first) from None
        written = text[gap.end() : position]
        yield first, _record(written, source, first, value)
        line, open_arrays = first + count_line_ends(written), still_open


def _record(text: str, source: TextInput, line: int, value: Any = None) -> JsonObject | InputError:
    """The object that ``text`` spells, which is ``value`` if it was already parsed."""
    if len(text) > source.options.max_document_size:
        return source.options.exceeded("max_document_size", source.path, line)
    try:
        _check_depth(text, source, line)
        return _checked(value or json.loads(text), text, source.path, line)
    except InputError as error:
        return error
    except (ValueError, RecursionError) as error:
        return _invalid(error, source.path, line)


def _check_depth(text: str, source: TextInput, line: int) -> None:
    limit = source.options.max_json_depth
    if text.count("[") + text.count("{") > limit:
        brackets = re.sub(r"[^][{}]+", "", _STRING.sub("", text))
        if any(depth > limit for depth in accumulate(1 if b in "[{" else -1 for b in brackets)):
            raise source.options.exceeded("max_json_depth", source.path, line)


def _checked(value: Any, text: str, path: str, line: int) -> JsonObject:
    if not isinstance(value, dict):
        raise InputError('a record should be a JSON object, such as {"text": "..."}', path, line)
    if _SURROGATE.search(text):
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            escape = f"\\u{ord(error.object[error.start]):04x}"
            cause = f"{escape} is half of a character, perhaps a cut emoji; remove it"
            raise InputError(cause, path, line) from None
    return value


def _reason(error: json.JSONDecodeError) -> str:
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")


def _invalid(error: Exception, path: str, line: int) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        cause = f"{_reason(error)} at column {error.colno}; each line should be one object"
    else:
        cause = "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
    return InputError(f"invalid JSON: {cause}", path, line)


def dump_line(record: JsonObject) -> str:
    """One line, even to a reader that breaks lines wherever Unicode does."""
    line = json.dumps(record, ensure_ascii=False)
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def is_list(value: Any) -> bool:
    """A record made in Python may hold tuples, and a data frame's row holds arrays."""
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def as_list(value: Any, what: str) -> list[Any]:
    if not is_list(value):
        raise InputError(f"{what} should be a list, not {shown(value)}")
    return list(value)


def as_strings(value: Any, what: str) -> list[str]:
    for item in as_list(value, what):
        if not isinstance(item, str):
            raise InputError(f"{what} should hold strings, not {shown(item)}")
    return list(value)


def is_whole(value: Any) -> bool:
    """Data frames write 4 as 4.0."""
    if isinstance(value, int):
        return not isinstance(value, bool)
    return isinstance(value, Real) and float(value).is_integer()


def as_span(value: Any, what: str, size: int, unit: str, *, inclusive: bool = False) -> Span:
    """A half-open span from ``[start, end]``, which must lie within ``size`` units."""
    if not (is_list(value) and len(value) == 2 and all(map(is_whole, value))):
        raise InputError(f"{what} should hold [start, end] in whole numbers, not {shown(value)}")
    span = Span(int(value[0]), int(value[1]) + inclusive)
    if not 0 <= span.start < span.end <= size:
        ends = "inclusive" if inclusive else "exclusive"
        cause = f"{shown(value)} in {what} is empty or outside the {size:,} {unit}"
        raise InputError(f"{cause}; offsets start at 0 and ends are {ends}")
    return span


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, skipkeys=True, default=repr)
    return text if len(text) <= 40 else text[:39] + "…"
