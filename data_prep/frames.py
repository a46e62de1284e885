"""Fill a frame: a short text with slots and marked mentions.

=================  ================================================================================
``(one|other)``    Either wording; these nest
``{thing}``        An entry of a slot. ``{thing2}`` is another, ``{thing/1}`` its second form,
                   ``{a thing}`` has an article, and ``{Thing}`` a capital
``{kin.B}``        B's own entry, in the form for B's gender
``[T:the lamp]``   A mention of T; these nest. Without a letter, it corefers with nothing
``it@T``           A mention of one word. "he", "him", "his", "hers" and "himself" take the gender
``@A``, ``@A's``   A's first name; also ``full@A``, ``last@A``, ``mr@A`` and ``user@A``
``¶``              A paragraph break
=================  ================================================================================

A, C and D have one gender, and B and E the other.
"""

import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from coref.document import Clusters, Span

ASSETS = Path(__file__).parent / "assets"
OTHER_GENDER = "BE"
PRONOUNS = ("he", "him", "his", "hers", "himself")
NAMES = {
    "": "{first.X}",
    "full": "{first.X} {last.X}",
    "last": "{last.X}",
    "mr": "{title.X} {last.X}",
    "user": "{first.X}_{last.X}",
}

_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_SHORT_MENTION = re.compile(r"([A-Za-z]*)@([A-Z]?)('s)?")
_SLOT = re.compile(r"\{(?:([Aa]) )?([A-Za-z]+)(\d?)(?:\.([A-Z]))?(?:/(\d))?\}")
_BRACKET = re.compile(r"(\[(?:[A-Z]:)?|\])")


def sections(path: Path) -> dict[str, list[str]]:
    """The lines under each ``## heading``, without comments."""
    found: dict[str, list[str]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            lines = found[line[3:]] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return found


@cache
def slots() -> Mapping[str, Sequence[str]]:
    listed = sections(ASSETS / "slots.txt")
    return {name: ", ".join(lines).split(", ") for name, lines in listed.items()}


def fill(frame: str, seed: str, feminine: bool) -> tuple[str, Clusters]:
    """The text and its clusters. One seed gives the same roles to either gender of A."""
    chance = random.Random(seed)
    while _CHOICE.search(frame):
        frame = _CHOICE.sub(lambda found: chance.choice(found[1].split("|")), frame)
    drawn: dict[str, dict[str, str]] = defaultdict(dict)

    def filled(found: re.Match[str]) -> str:
        article, name, number, person, form = found.groups("")
        entries, taken = slots()[name.lower()], drawn[name.lower()]
        if (key := number + person) not in taken:
            taken[key] = chance.choice([e for e in entries if e not in taken.values()] or entries)
        index = int(feminine != (person in OTHER_GENDER)) if person else int(form or 0)
        forms = (word.split("/") for word in taken[key].split())
        text = " ".join(each[index] if len(each) > 1 else each[0] for each in forms)
        if article:
            text = f"{article}{'n' * (text[0] in 'aeiou')} {text}"
        return (text[0].upper() + text[1:] if name[0].isupper() else text).replace("~", " ")

    marked = _SLOT.sub(filled, _SHORT_MENTION.sub(_bracketed, frame))
    return unmarked(marked.replace(" ¶ ", "\n\n"))


def _bracketed(found: re.Match[str]) -> str:
    word, entity, possessive = found.groups("")
    if word in NAMES:
        word = NAMES[word].replace("X", entity)
    elif word.lower() in PRONOUNS:
        word = f"{{{word}.{entity}}}"
    return f"[{entity}{':' * bool(entity)}{word}{possessive}]"


def unmarked(marked: str) -> tuple[str, Clusters]:
    """The text without its brackets, and the clusters that they mark."""
    text, opened = "", []
    clusters: dict[str, list[Span]] = defaultdict(list)
    for index, part in enumerate(_BRACKET.split(marked)):
        if part.startswith("["):
            opened.append((part[1:] or str(index), len(text)))
        elif part == "]":
            entity, start = opened.pop()
            clusters[entity].append(Span(start, len(text)))
        else:
            text += part
    if opened:
        raise ValueError(f"a bracket is left open in {marked!r}")
    return text, tuple(sorted(tuple(sorted(spans)) for spans in clusters.values()))
