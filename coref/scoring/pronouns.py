"""How many third-person pronouns resolved text replaces, and how rightly.

Only strings and offsets are read, so the figures owe nothing to the resolver's parse or naming.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from coref.document import Document

HE_SHE = frozenset({"he", "him", "his", "she", "her", "hers"})
THIRD_PERSON = HE_SHE | {"it", "its", "they", "them", "their", "theirs"}

_POINTERS = re.compile(
    r"i|me|mine|we|us|ours?|yours?|you|my|this|that|these|those|one"
    r"|(?:my|your|him|her|it)self|(?:our|your|them)selves"
)
_DETERMINER = re.compile(
    r"an?|the|this|that|these|those|some|all|both|(?:an)?other|my|y?our|his|her|its|their"
)
_MODIFIER = re.compile(
    r"\s(?:about|as|at|by|for|from|in|of|on|that|to|where|when|which|who|whom|whose|with)\s", re.I
)
_OWNER_ENDS = re.compile(r"\s?['’]s\b|(?<=s)\s?['’](?!\S)")

Replacement = tuple[int, int, str]  # characters, and what they became


@dataclass(frozen=True)
class PronounScore:
    right: int = 0
    made: int = 0  # edits of these pronoun forms
    possible: int = 0  # pronouns whose gold cluster has a name or description

    def __add__(self, other: PronounScore) -> PronounScore:
        return PronounScore(
            self.right + other.right, self.made + other.made, self.possible + other.possible
        )

    @property
    def precision(self) -> float:
        return 100 * self.right / max(1, self.made)

    @property
    def coverage(self) -> float:
        return 100 * self.right / max(1, self.possible)

    def summary(self) -> str:
        return (
            f"precision {self.precision:.1f}, coverage {self.coverage:.1f}\n"
            f"{self.right:,} right of {self.made:,} edits; {self.possible:,} pronouns have a name"
        )

    def to_json(self) -> dict[str, float]:
        shares = {"precision": round(self.precision, 2), "coverage": round(self.coverage, 2)}
        return shares | vars(self)


def labelled_forms(gold: Document) -> frozenset[str]:
    """The pronouns that a document's scheme always labels."""
    if gold.scheme == "litbank":  # people, but not things
        return HE_SHE
    if gold.scheme == "tne":  # neither "it" nor possessives
        return frozenset({"he", "him", "she", "they", "them"})
    return THIRD_PERSON


class PronounKey:
    """The names that gold clusters allow for each pronoun of one text."""

    def __init__(self, gold: Document, forms: Collection[str] = THIRD_PERSON) -> None:
        self._text, self._forms, self._partial = gold.text, forms, gold.partial
        self._allowed: dict[int, list[str]] = {}  # by the pronoun's first character
        for cluster in gold.char_clusters or ():
            phrases = {span: " ".join(gold.text[slice(*span)].split()) for span in cluster}
            names = list(filter(is_description, dict.fromkeys(phrases.values())))
            self._allowed |= {
                s.start: names for s, text in phrases.items() if text.lower() in forms
            }

    def allows(self, start: int, pasted: str) -> bool:
        return any(is_name_for(pasted, mention) for mention in self._allowed.get(start, ()))

    def verdicts(self, edits: Iterable[Replacement]) -> Iterator[tuple[int, bool]]:
        """Where each edit of a pronoun starts, and whether it is right.

        A partly labelled document says nothing of the pronouns that it leaves unmarked.
        """
        for start, end, pasted in edits:
            pronoun, *clitics = re.split(r"\s?['’]", self._text[start:end].lower())
            if pronoun in self._forms and (start in self._allowed or not self._partial):
                yield start, self.allows(start, pasted.rsplit(" ", 1)[0] if clitics else pasted)

    def score(self, edits: Iterable[Replacement]) -> PronounScore:
        verdicts = list(self.verdicts(edits))
        right = [start for start, is_right in verdicts if is_right]
        nameable = {start for start, names in self._allowed.items() if not _may_be_verbs(names)}
        return PronounScore(len(right), len(verdicts), len(nameable.union(right)))


def is_description(phrase: str) -> bool:
    return phrase.lower() not in THIRD_PERSON and not _POINTERS.fullmatch(phrase.lower())


def is_name_for(pasted: str, mention: str) -> bool:
    """Whether the core of what was pasted is that of a mention, or a shorter form of it."""
    name = _core(re.split(r"[,(]", pasted)[0])
    if not name:
        return False
    if mention == name[-1] and all(word[0].isupper() for word in name):
        return True  # a full name, where gold has only the surname
    words = [word.lower() for word in name]
    may_lack_head = len(name) > 1 or name[0][0].isupper()
    for reading in (mention, *re.split(r"[,(—–]", mention)[:2]):
        full = [word.lower() for word in _core(reading)]
        within = set(words) <= set(full) and ("and" in words or "and" not in full)
        if within and (may_lack_head or words[-1] == full[-1]):
            return True
    return False


def _core(phrase: str) -> list[str]:
    """The words that remain without owners, determiners and what follows the head."""
    stretches = (re.findall(r"\w+", s) for s in _OWNER_ENDS.split(_MODIFIER.split(phrase)[0]))
    last: list[str] = next(filter(None, reversed(list(stretches))), [])
    return [word for word in last if not _DETERMINER.fullmatch(word.lower())]


def _may_be_verbs(names: Sequence[str]) -> bool:
    """A verb is never pasted, so its pronouns have no name to be given."""
    return all(" " not in name and name.islower() and not name.endswith("s") for name in names)
