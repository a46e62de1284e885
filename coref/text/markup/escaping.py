"""Spelling a name so that the markup around it reads it as that name and nothing more."""

import html
import re
from quopri import encodestring

from coref.text.markup.prose import Prose

_MARKDOWN = re.compile(
    r"""[\\`*\[\]<|~]
    | (?<![^\W_])_ | _(?![^\W_])    # not within a word
    | &(?=\#?\w+;)
    | ^[>] | ^[-+\#](?=[\s\#])      # which, at the start of a line, open a block
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)]\s)")


def escaped(name: str, prose: Prose, place: int) -> str:
    """``name`` as it must be written at this place of the source."""
    if prose.is_within("markdown", place):
        name = _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", name))
    elif prose.is_within("html", place):
        name = html.escape(name, quote=False)
    for mark in prose.marked("quoted-printable"):  # of which there is one at most
        name = encodestring(name.encode(mark.label, "replace")).decode()
    return name
