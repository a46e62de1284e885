"""JSON objects from a file: one a line, in an array, or spread over lines."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from coref.document import Span
from coref.errors import InputError
from coref.io.reading import TextInput, count_line_ends

JsonObject = dict[str, Any]

_SPREAD = re.compile(r"\s*(\[\s*(\{|\]\s*\Z)|\{[ \t]*[\r\n]\s*\")")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LINE_BREAKS = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_LONGEST_TOKEN = 32  # an error this near the end of what was read may be only a cut token


def read_objects(source: TextInput) -> Iterator[tuple[int, JsonObject | InputError]]:
    """Each record's first line number, and the object or what is wrong with it."""
    if _SPREAD.match(source.head):
        yield from _Scanner(source).objects()
        return
    for number, line in source.lines():
        if isinstance(line, InputError):
            yield number, line
        elif len(line) > source.options.max_document_size:
            yield number, source.options.exceeded("max_document_size", source.path, number)
        elif line := line.strip():
            try:
                _check_depth(line, source, number)
                yield number, _checked(json.loads(line), line, source.path, number)
            except InputError as error:
                yield number, error
            except (ValueError, RecursionError) as error:
                yield number, _invalid(error, source.path, number)


class _Scanner:
    """Reads values that do not keep to lines, holding one at a time."""

    def __init__(self, source: TextInput) -> None:
        self.source = source
        self.blocks = source.blocks()
        self.text, self.position, self.line = "", 0, 1

    def objects(self) -> Iterator[tuple[int, JsonObject | InputError]]:
        while character := self._peek():
            if character != "[":
                yield self._object()
                continue
            self.position += 1
            while self._peek() not in ("]", ""):
                yield self._object()
                if self._peek() != ",":
                    break
                self.position += 1
            if self._peek() != "]":
                cause = "invalid JSON: the array should go on with ',' or end with ']'"
                raise InputError(cause, self.source.path, self.line)
            self.position += 1

    def _peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        skipped = 0
        while True:
            space = _SPACE.match(self.text, self.position)
            assert space is not None
            if space.end() < len(self.text):
                self._advance(space.end())
                return self.text[self.position]
            skipped += len(space[0])
            self._check_size(skipped)
            self._advance(max(self.position, space.end() - self.text.endswith("\r")))
            if not self._extend():
                return ""

    def _object(self) -> tuple[int, JsonObject | InputError]:
        line, path = self.line, self.source.path
        while True:
            try:
                value, end = json.JSONDecoder().raw_decode(self.text, self.position)
                break
            except json.JSONDecodeError as error:
                cut = "Unterminated" in error.msg or error.pos + _LONGEST_TOKEN > len(self.text)
                before = count_line_ends(self.text[self.position : error.pos])
                if cut:
                    self._check_size(len(self.text) - self.position)
                if not (cut and self._extend()):
                    raise InputError(
                        f"invalid JSON: {_reason(error)}", path, line + before
                    ) from None
            except (ValueError, RecursionError) as error:
                _check_depth(self.text[self.position :], self.source, line)
                raise _invalid(error, path, line) from None
        text = self.text[self.position : end]
        self._advance(end)
        try:
            self._check_size(len(text))
            _check_depth(text, self.source, line)
            return line, _checked(value, text, path, line)
        except InputError as error:
            return line, error

    def _advance(self, position: int) -> None:
        self.line += count_line_ends(self.text[self.position : position])
        self.position = position

    def _extend(self) -> bool:
        """Double the unread text, so that retrying a long value takes linear time."""
        parts, added = [self.text[self.position :]], 0
        room = self.source.options.max_document_size - len(parts[0])
        for block in self.blocks:
            parts.append(block)
            added += len(block)
            if added > max(0, min(len(parts[0]), room)):
                break
        self.text, self.position = "".join(parts), 0
        return added > 0

    def _check_size(self, size: int) -> None:
        if size > self.source.options.max_document_size:
            raise self.source.options.exceeded("max_document_size", self.source.path, self.line)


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


def as_list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{what} should be a list, not {shown(value)}")
    return value


def as_strings(value: Any, what: str) -> list[str]:
    for item in as_list(value, what):
        if not isinstance(item, str):
            raise InputError(f"{what} should hold strings, not {shown(item)}")
    return value


def is_whole(value: Any) -> bool:
    """Data frames write 4 as 4.0."""
    return type(value) is int or (type(value) is float and value.is_integer())


def as_span(value: Any, what: str, size: int, unit: str, *, inclusive: bool = False) -> Span:
    """A half-open span from ``[start, end]``, which must lie within ``size`` units."""
    if not (isinstance(value, list) and len(value) == 2 and all(map(is_whole, value))):
        raise InputError(f"{what} should hold [start, end] in whole numbers, not {shown(value)}")
    span = Span(int(value[0]), int(value[1]) + inclusive)
    if not 0 <= span.start < span.end <= size:
        ends = "inclusive" if inclusive else "exclusive"
        cause = f"{shown(value)} in {what} is empty or outside the {size:,} {unit}"
        raise InputError(f"{cause}; offsets start at 0 and ends are {ends}")
    return span


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else text[:39] + "…"
