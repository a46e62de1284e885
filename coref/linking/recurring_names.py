"""What recurring names settle in a long document.

Over a book, some links are bound to be wrong, and one wrong link between two characters would
fuse them for good. So the uses of one name are linked to each other, and no chain of links may
join two recurring names that have nothing in common.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from coref.document import Document, Span
from coref.linking.clustering import Identity, Link, Links
from coref.text.english import lexicon
from coref.text.english.phrases import Kind, analyse
from coref.text.english.words import relation, spelling

SAME_NAME = 0.99
# A lone name scores low, since nothing nearby refers to it; a fragment scores lower still.
LEAST_MENTION_SCORE = -4.0
TITLE_GROUPS = {
    "man": {"mr", "sir", "lord", "monsieur", "uncle"},
    "wife": {"mrs", "madame", "mme", "lady"},
    "miss": {"miss"},
}


@dataclass(frozen=True)
class Name:
    title: str  # its group, or ""
    parts: frozenset[str]
    full_forms: frozenset[frozenset[str]]  # the document's names that hold all its parts

    def excludes(self, other: Identity) -> bool:
        if not isinstance(other, Name):
            return False
        if self.title and other.title and self.title != other.title:
            return True
        abbreviated = self._abbreviates(other) or other._abbreviates(self)
        return self.full_forms.isdisjoint(other.full_forms) and not abbreviated

    def _abbreviates(self, other: "Name") -> bool:
        """Whether this is one word, made of the other's initials."""
        if len(self.parts) != 1 or len(other.parts) < 2:
            return False
        return sorted(filter(str.isalpha, *self.parts)) == sorted(part[0] for part in other.parts)


def name_links(document: Document, found: Links) -> tuple[list[Link], dict[Span, Identity]]:
    """The links between uses of one name, and the recurring names' identities."""
    uses: dict[tuple[str, frozenset[str]], list[Span]] = defaultdict(list)
    for span, words in _named_mentions(document, found):
        title = next((group for group, titles in TITLE_GROUPS.items() if words[0] in titles), "")
        if parts := frozenset(words) - lexicon.TITLES:
            uses[title, parts].append(span)
    forms: dict[str, set[frozenset[str]]] = defaultdict(set)  # by each of their parts
    for _, parts in uses:
        for part in parts:
            forms[part].add(parts)
    links: list[Link] = []
    identities: dict[Span, Identity] = {}
    for (title, parts), spans in uses.items():
        links += [Link(later, earlier, SAME_NAME) for earlier, later in pairwise(sorted(spans))]
        fuller = frozenset(set.intersection(*(forms[part] for part in parts)))
        if len(spans) > 1:
            identities |= dict.fromkeys(spans, Name(title, parts, fuller))
    return links, identities


def _named_mentions(document: Document, found: Links) -> Iterator[tuple[Span, list[str]]]:
    """For each use of a name, the span that best stands for it, and the name's words."""
    linked = {span for link in found.links for span in link[:2]}
    given = document.char_mentions is not None
    best: dict[int, tuple[tuple[bool, float], Span, Span]] = {}
    for span, score in found.mention_scores.items():
        sure = given or span in linked
        if not sure and score < LEAST_MENTION_SCORE:
            continue
        phrase = analyse(document, document.char_span(span))
        if phrase is None or phrase.kind is not Kind.NAME or phrase.coordinated:
            continue
        if sure or relation(document, phrase.head) not in ("compound", "amod"):
            claim = ((sure, score), span, phrase.core)
            best[phrase.head] = max(best.get(phrase.head, claim), claim)
    for _, span, core in best.values():
        capitalised = (word for word in range(*core) if document.words[word][0].isupper())
        words = [spelling(document, word).rstrip(".") for word in capitalised]
        if words := [word for word in words if word not in lexicon.ARTICLES]:
            yield span, words
