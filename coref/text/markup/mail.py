"""The prose and speakers of an e-mail: its sender, and those of the messages that it quotes."""

from __future__ import annotations

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.parser import HeaderParser, Parser

import numpy as np

from coref.errors import InputError
from coref.text.markup.html import html_prose
from coref.text.markup.prose import Builder, Prose

_LONGEST_HEAD = 100_000
_START = re.compile(r"\ufeff?\s*+(?=[A-Za-z][\w-]*+:|From \S+ )")
_ENCODED = re.compile(r"=[ \t]*+\r?\n|=[0-9A-Fa-f]{2}(?:(?:=\r?\n)?=[89ABab][0-9A-Fa-f]){0,3}")
_LINE = re.compile(r"((?:[ ]?>)*+) ?([^\n]*\n?)")
_WROTE = re.compile(r"\s*+(?:On\s.{5,250}|.{1,80}@.{1,80})\s(?:wrote|writes|said):\s*", re.S)
_UP_TO_TIME = re.compile(
    r".*\d\b(?:\s?[AaPp]\.?[Mm]\b\.?)?(?:\s\(?[A-Z]{2,4}T?\)?(?=,))?,?\s", re.S
)
_RULE = re.compile(r"\s*+(?:[-_]{3,}+.{0,40}?[-_]*+|Begin forwarded message:)\s*+")
_HEADER = re.compile(r"\s*+\*?(From|Sent|Date|To|Cc|Bcc|Subject|Reply-To|Importance):\*?", re.I)
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w.-]+\w")


def is_mail(source: str) -> bool:
    start = _START.match(source)
    if not start:
        return False
    head = HeaderParser().parsestr(source[start.end() : _LONGEST_HEAD])
    return "from" in head and ("subject" in head or "@" in str(head["from"]))


def mail_prose(source: str) -> Prose:
    """The plain-text body or, failing that, the HTML one. Headers and attachments are no prose."""
    start = _START.match(source)
    try:
        message = Parser().parsestr(source[start.end() if start else 0 :])
        parts = [part for part in message.walk() if part.get_content_disposition() != "attachment"]
    except RecursionError:
        raise InputError("this e-mail's parts are nested too deeply to read") from None
    bodies = (
        p for kind in ("plain", "html") for p in parts if p.get_content_type() == f"text/{kind}"
    )
    body = min(bodies, key=lambda part: _encoding(part) == "base64", default=Message())
    # A forwarded message has a sender of its own.
    holders = [part for part in parts if "from" in part and any(p is body for p in part.walk())]
    prose = _decoded(source, body, last=body is message)
    if body.get_content_subtype() == "html":
        prose = html_prose(prose.text).through(prose)
    return _with_senders(prose, _header(holders[-1] if holders else message, "from"))


def _header(message: Message, name: str) -> str:
    value = str(message.get(name, ""))
    with suppress(HeaderParseError, LookupError, ValueError):
        return str(make_header(decode_header(value)))
    return value


def _encoding(part: Message) -> str:
    return _header(part, "content-transfer-encoding").strip().lower()


def _decoded(source: str, body: Message, last: bool) -> Prose:
    builder, payload = Builder(source), str(body.get_payload() or "")
    start = len(source) - len(payload) if last else source.find("\n" + payload) + 1
    end = start + len(payload)
    builder.mark("rendered", 0, len(source))
    encoding = _encoding(body)
    if encoding == "base64" or source[start:end] != payload:
        builder.mark("unread", start, end, "the e-mail's body is encoded; decode it first")
        return builder.prose()
    if encoding == "quoted-printable":
        charset = _known(body.get_content_charset("utf-8"))
        builder.mark("quoted-printable", start, end, charset)
        for found in _ENCODED.finditer(source, start, end):
            builder.keep(start, found.start())
            octets = bytes.fromhex(found[0].replace("=", ""))
            builder.put(*found.span(), octets.decode(charset, "replace"))
            start = found.end()
    builder.keep(start, end)
    return builder.prose()


def _known(charset: str) -> str:
    with suppress(LookupError, ValueError):
        "a".encode(charset, "replace").decode(charset, "replace")
        return charset
    return "utf-8"


def _with_senders(body: Prose, sender: str) -> Prose:
    """Each depth of quoting has a speaker, whom a "... wrote:" line or quoted headers name."""
    text, builder, people = body.text, Builder(body.text), _People()
    quotes = np.zeros(len(text) + 1, np.int32)  # HTML's, where plain text has ">"
    for start, end in body.covered("quote"):
        quotes[start] += 1
        quotes[end] -= 1
    quotes = quotes.cumsum()
    lines = [
        (line[1].count(">") + int(quotes[line.start()]), *line.span(2))
        for line in _LINE.finditer(text)
    ]
    words = [text[start:end] for _, start, end in lines]
    speakers = {0: people.name(sender)}
    said: list[tuple[str | None, int, int]] = []
    number, previous = 0, 0
    while number < len(lines):
        depth, start, end = lines[number]
        if length := _attribution(words[number : number + 2]):
            wrote = "".join(words[number : number + length]).rsplit(maxsplit=1)[0]
            # Most programs quote what follows, some this line too, and some nothing.
            ahead = range(number + length, min(number + length + 8, len(lines)))
            depth = next((lines[i][0] for i in ahead if words[i].strip()), depth + 1)
            speakers = {d: name for d, name in speakers.items() if d < depth}
            speakers[depth] = people.name(wrote, dated=True)
        elif headers := _headers(words[number : number + 12]):
            length, author = headers
            speakers = {d: name for d, name in speakers.items() if d < depth}
            speakers[depth] = people.name(author)
        elif _RULE.fullmatch(words[number]):
            length = 1
        if length or depth != previous:
            builder.add_break(start if length else lines[number - 1][2] if number else 0)
        if not length:
            builder.keep(start, end)
            if words[number].strip():
                said.append((speakers.get(depth), start, start + len(words[number].rstrip())))
        number, previous = number + (length or 1), depth
    builder.mark_turns(said)
    return builder.prose().through(body)


def _attribution(lines: list[str]) -> int:
    """How many of two lines an "On ..., Ana wrote:" takes."""
    if _WROTE.fullmatch(lines[0]):
        return 1
    wrapped = lines[0].startswith("On ") and not lines[-1].startswith("On ")
    return 2 if wrapped and _WROTE.fullmatch("".join(lines)) else 0


def _headers(lines: list[str]) -> tuple[int, str] | None:
    """How many lines the headers of a message quoted without ">" take, and their sender."""
    if not _HEADER.match(lines[0]):
        return None
    fields, length = {}, 0
    for number, line in enumerate(lines):
        if field := _HEADER.match(line):
            fields[field[1].lower()], length = line[field.end() :], number + 1
        elif not line.strip():
            break
    return (length, fields["from"]) if "from" in fields and len(fields) > 1 else None


class _People:
    """Gives each address one name, however later lines spell it."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def name(self, mailbox: str, dated: bool = False) -> str | None:
        address = _ADDRESS.search(mailbox[:400])
        name = re.sub(r"<[^<>]*>|\[[^\[\]]*\]|\S+@\S+", " ", mailbox[:400])
        if dated and (date := _UP_TO_TIME.match(name)):
            name = name[date.end() :]
        name = re.sub(r"\([^()]*\)", " ", name).strip() or name
        last, comma, first = " ".join(name.split()).strip("\"'()<>*, ").partition(", ")
        name = f"{first} {last}" if comma and " " not in last else last
        if address is None:
            return name or None
        return self._names.setdefault(address[0].lower(), name or address[0])
