"""Find the people whom a text names, and their genders, from spelling and its own pronouns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from coref.document import Span

_TITLE = r"(?:Mrs?|Ms|Dr|Prof)\.?|Miss|Sir|Lady|Lord|Captain|Colonel|Professor|Aunt|Uncle|Madame"
_WORD = r"(?:O['’]|Mc)?[A-ZÀ-Þ][a-zß-ž]+(?:-?[A-Z][a-zß-ž]+)?"
_RUN = re.compile(
    rf"(?<![\w-])(?:(?P<title>{_TITLE})\s)?"
    rf"(?P<name>{_WORD}(?:\s(?:[A-Z]\.\s|(?:de|van|von) )*{_WORD})*)"
    r"(?![\w-]| [IVX]{2,}\b)"
)
_BEFORE_A_THING = re.compile(r"\b(?:[Tt]he|[Aa]n?|[Ii]n|[Aa]t|near)\s$")
# The next pronoun in the clause, with no other name or quotation between.
_NEXT_PRONOUN = re.compile(
    r" [a-z][a-z0-9 ,']{0,60}?\b(he|his|himself|she|herself"
    r"|her(?= (?!(?:to|an?|the|in|and|that|with|for)\b)))\b"
)
_NEXT_SUBJECT = re.compile(r" [a-z][^.!?\"“”\n]*[a-z\d)]{2}\. +(He|His|She|Her)\b")
HE_OR_SHE = re.compile(r"\b(?:(he|him|his)|she|her)\b", re.IGNORECASE)
_PREPOSITION = re.compile(r"\b(?:of|to|from|with|by|for|on|and)\s$")
_BEFORE_A_PLACE = re.compile(r"\b(?:of|from)\s$")
_SENTENCE_END = re.compile(r"[.!?][\"”]?\s+$")
_SAID_OF_PEOPLE = re.compile(
    r"['’]s (?:father|mother|wife|husband|son|daughter|brother|sister|death|face|eyes|voice)\b"
    r"| (?:said|says|asked|asks|wrote|died|married|replied|told|tells|thought|smiled)\b|, who\b"
)
_PRONOUN_OF_TITLE = dict.fromkeys(("Mr", "Sir", "Lord", "Uncle"), "he") | dict.fromkeys(
    ("Mrs", "Ms", "Miss", "Lady", "Aunt", "Madame"), "she"
)


@dataclass(frozen=True)
class Person:
    places: tuple[Span, ...]
    pronoun: str | None  # "he" or "she"; None if the text does not show it

    def may_be(self, pronoun: str) -> bool:
        return self.pronoun in (pronoun, None)


def common_words(texts: Iterable[str]) -> frozenset[str]:
    """Capitalised forms of words that, inside a sentence, are usually in lower case."""
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(re.findall(r"(?<=[a-z,] )[A-Za-z]+", text))
    return frozenset(word.title() for word, n in counts.items() if n > counts[word.title()])


def _names(text: str, common: frozenset[str]) -> Iterator[tuple[Span, str, tuple[str, ...]]]:
    """Each name's characters, title and words."""
    position = 0
    while found := _RUN.search(text, position):
        words = tuple(found["name"].split())
        if words[0] in common and not found["title"]:
            before = text[max(0, found.start() - 2) : found.start()]
            inside = re.fullmatch(r"[a-z,] ", before)
            position = found.end() if inside else found.start() + len(words[0])
        else:
            position = found.end()
            yield Span(*found.span()), (found["title"] or "").rstrip("."), words


def find_people(text: str, common: frozenset[str]) -> list[Person]:
    """Those with a title or a full name, or of whom the text says what is said only of people.

    A lone name joins the one longer name that starts or ends with it. If there are several, as
    in a family, it is left out, unless one of them opens the text, as in a biography.
    """
    names = list(_names(text, common))
    longer, titles = defaultdict(set), defaultdict(set)
    for _, title, words in names:
        if len(words) > 1:
            for word in (words[0], words[-1]):
                longer[word].add((words[0], words[-1]))
        if title:
            titles[words[-1]].add(title)
    if names and names[0][0].start == 0 and len(subject := names[0][2]) > 1:
        longer[subject[-1]] = {(subject[0], subject[-1])}
    uses = defaultdict(list)
    for chars, title, words in names:
        keys = (
            {(words[0], words[-1])}
            if len(words) > 1
            else longer[words[0]] or {(words[0], words[0])}
        )
        if _PRONOUN_OF_TITLE.get(title) == "she":  # she may bear her husband's name
            uses[title, *words].append((chars, title, words))
        elif len(keys) == 1 and (title or len(words) > 1 or len(titles[words[0]]) < 2):
            [key] = keys
            if title or not any(_PRONOUN_OF_TITLE.get(t) == "she" for t in titles[words[-1]]):
                uses[key].append((chars, title, words))
    people = []
    for used in uses.values():
        places = tuple(chars for chars, _, _ in used)
        if 3 * sum(_follows(_BEFORE_A_THING, text, chars) for chars in places) > len(places):
            continue
        pronoun = _pronoun(text, places, [title for _, title, _ in used])
        if pronoun or any(
            title
            or (
                len(words) > 1
                and common.isdisjoint(words)
                and not _follows(_BEFORE_A_PLACE, text, chars)
            )
            or _SAID_OF_PEOPLE.match(text, chars.end)
            for chars, title, words in used
        ):
            people.append(Person(places, pronoun))
    return people


def _follows(pattern: re.Pattern[str], text: str, chars: Span) -> bool:
    return bool(pattern.search(text, max(0, chars.start - 6), chars.start))


def _pronoun(text: str, places: Sequence[Span], titles: Iterable[str]) -> str | None:
    """By the pronouns that follow the name as a subject, and by titles such as "Mrs."."""
    votes = Counter(_PRONOUN_OF_TITLE[title] for title in titles if title in _PRONOUN_OF_TITLE)
    votes += votes
    for chars in places:
        if _follows(_PREPOSITION, text, chars) or _follows(_BEFORE_A_THING, text, chars):
            continue
        found = _NEXT_PRONOUN.match(text, chars.end)
        if not found and _follows(_SENTENCE_END, text, chars):
            found = _NEXT_SUBJECT.match(text, chars.end)
        if found:
            votes["she" if found[1].lower().startswith(("she", "her")) else "he"] += 1
    if votes or places[0].start == 0:
        # A text that nearly always uses one pronoun is more evidence for it.
        everywhere = Counter("he" if his else "she" for his in HE_OR_SHE.findall(text))
        for word, count in everywhere.items():
            if count >= max(2, 0.85 * everywhere.total()):
                votes[word] += 1 + (places[0].start == 0 and " born " in text.replace("(", " "))
    for word, count in votes.items():
        if count >= max(2, 0.8 * votes.total()):
            return word
    return None
