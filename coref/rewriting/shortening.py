"""Which form of a proper name to paste: the shortest that is unambiguous, or the fullest."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from coref.document import Document
from coref.rewriting.descriptions import TELL_APART
from coref.text.english.common import common_words
from coref.text.english.forms import Form, form_of
from coref.text.english.lexicon import CONJUNCTIONS, PREPOSITIONS, folded, word_set
from coref.text.english.titles import OFFICES, RANKS
from coref.text.english.words import PARTICLES, is_capitalised, opens_sentence, tag

# A document that calls someone by a short form this often has settled whom it means.
SETTLED_USES = 3
# A longer word may be an unknown title, as in "Superstar Ravi", so the surname is safer.
LONGEST_FIRST_NAME = 8
# A surname keeps one of these. "Sir" and "Aunt" go with a first name, so they stay as they are.
_POLITE = word_set("mr mrs ms miss")
# Without one of these, a name is that of the place: "Hull Park" is not "Hull".
_IN_A_PLACE = word_set(
    "airport bridge cathedral council harbor harbour museum park police road station street zoo"
)
_DETACHABLE = OFFICES | _POLITE
_PARAGRAPH = re.compile(r"\n\s*\n")
_WHENCE = re.compile(r" (?:from|at|in|with) .*")
_GENERATION = re.compile(r"[JS]r\.?|[IVX]+")
_FIRST_AND_LAST = re.compile(r"([^\W\d_]{3,}(?:-\w+)?) (?:\w\.? )?([^\W\d_][\w'’-]+)")
_MISTER = re.compile(r"^Mr\.? ")
_OF_A_PEOPLE = re.compile(r".{3,}(?:ish|ese)|.*(?:ican|ssian|alian|adian)")
_LINKS = "|".join(sorted(PREPOSITIONS | CONJUNCTIONS | {"the"}))
_NAMES = r"[A-Z][\w.'’-]*(?: [A-Z][\w.'’-]*)+"
_AFTER_A_POST = re.compile(
    rf"(?:(?P<post>.*(?: (?!(?:{_LINKS}) )[a-z-]+|['’]s))|(?:.* )?Secretary of [A-Z]\w+) ({_NAMES})"
)
_BEFORE_A_POST = re.compile(r"(?P<name>[A-Z].*? [A-Z][\w'’-]*[a-z]) of [A-Zt].*")


def _without_post(name: str) -> str:
    """Ada Quill, for "the Hull painter Ada Quill" and for "Ada Quill of the Hull Times"."""
    if match := _AFTER_A_POST.fullmatch(name):
        before = set((match["post"] or "").split())
        if before.isdisjoint(TELL_APART | PARTICLES):
            name = match[2]
    if match := _BEFORE_A_POST.fullmatch(name):
        words = [folded(word).rstrip(".") for word in match["name"].split()]
        # "Prince Tom of Norland" and "the Grand Duke of Norland" need their lands.
        if words[-1] not in RANKS and len([word for word in words if word not in RANKS]) > 1:
            return match["name"]
    return name


class Shortening:
    """The forms of the proper names in one document."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._pasted: set[tuple[int, str]] = set()  # paragraph, name

    def fullest(self, name: str, uses: Counter[str]) -> str:
        """The commonest of an entity's ``uses`` that gives both a first and a last name."""
        form = form_of(name)
        fuller = [
            use for use in uses if form.fits(form_of(use)) and form.parts < form_of(use).parts
        ]
        if len(form.parts) > 1 or not fuller:
            return name
        return max(fuller, key=lambda use: (not use.isupper(), uses[use], -len(use)))

    def completed(self, name: str, aliases: Sequence[str]) -> str:
        """The fullest of an entity's ``aliases``, unless the name could be short for another."""
        fuller = self.fullest(name, Counter(aliases))
        whole = Form(form_of(fuller).parts, form_of(name).title or form_of(fuller).title)
        return name if fuller == name or self._is_shared(name, whole) else fuller

    def shortest(self, name: str, uses: Counter[str], person: bool) -> str:
        """The shortest of an entity's ``uses`` that is a form of this name and of no other."""
        form = form_of(name)
        kin = [use for use in uses if form.fits(form_of(use))]
        whole = Form(form.parts.union(*(form_of(use).parts for use in kin)), form.title)

        def will_do(use: str) -> bool:
            own = form_of(use)
            if not own.parts <= form.parts or own.parts <= RANKS or use.isupper() > name.isupper():
                return False
            # A thing keeps the start of its name: "Norland Holdings", but not "Lake Norland".
            shaped = use[0].isupper() if person else name.startswith(use + " ")
            if not person and name.rpartition(" ")[2].lower() in _IN_A_PLACE:
                return False
            return shaped and (uses[use] >= SETTLED_USES or not self._is_shared(use, whole))

        options = [name, *filter(will_do, kin)]
        return min(options, key=lambda use: (len(use.split()), -uses[use]))

    def familiar(self, name: str, offset: int, whole: str) -> str:
        """A person's first name, once their ``whole`` name has been pasted in this paragraph."""
        match = _FIRST_AND_LAST.fullmatch(name)
        if not match or (self._paragraph(offset), whole) not in self._pasted:
            return name
        first, last = match.groups()
        plain = first.istitle() and is_capitalised(last) and folded(first) not in RANKS | PARTICLES
        if not plain or folded(first) == "the" or first.lower() in self._words:
            return name
        if first.lower() in common_words() or _OF_A_PEOPLE.fullmatch(first):
            return name  # "Long John", and "British Tar"
        return name if self._is_shared(first, form_of(name)) else first

    def plain(self, name: str, offset: int) -> str:
        """A person's name without its trimmings: "Dr. Ada Quill from Hull" is "Ada Quill".

        Once that has been pasted in this paragraph, she is "Quill", or "Mrs. Quill".
        """
        words = _without_post(_WHENCE.sub("", name)).split()
        bare = [folded(word).rstrip(".") for word in words]
        titles = [n for n, word in enumerate(bare[:-2], 1) if word in _DETACHABLE]
        own = words[max(titles, default=0) :]
        usual = all(map(is_capitalised, own)) and len(own) > 1
        if not usual or RANKS & set(bare[-len(own) :]) or _GENERATION.fullmatch(own[-1]):
            return " ".join(words)
        if not titles and len(own) == 2:
            if len(own[0]) <= LONGEST_FIRST_NAME and not self._is_shared(own[0], form_of(name)):
                return self.familiar(" ".join(own), offset, name)
            if not own[1].istitle() or own[1].lower() in common_words():
                return " ".join(own)
        kept = [word for word in words[: -len(own)][-1:] if folded(word).rstrip(".") in _POLITE]
        short, whole = " ".join([*kept, own[-1]]), " ".join([*kept, *own])
        again = (self._paragraph(offset), name) in self._pasted and own[-1].isalpha()
        clear = not self._is_shared(short, form_of(whole)) and own[-1].lower() not in self._words
        # "Mrs. Tom Orrin" is not Tom Orrin, but "Mr. Tom Orrin" is.
        return short if again and clear else _MISTER.sub("", whole)

    def note(self, name: str, offset: int) -> None:
        self._pasted.add((self._paragraph(offset), name))

    def _is_shared(self, short: str, whole: Form) -> bool:
        """Whether the document has another name that this could be short for."""
        form = form_of(short)
        holders = [other for other in self._forms[min(form.parts)] if form.parts <= other.parts]
        holders = [other for other in holders if form.fits(other)]
        titles = {other.title for other in holders} | {whole.title}
        return len(titles - {""}) > 1 or any(not other.parts <= whole.parts for other in holders)

    @cached_property
    def _forms(self) -> dict[str, set[Form]]:
        """Every run of capitalised words, whether or not it is in a cluster, by its parts."""
        document, forms = self._document, defaultdict(set)

        def in_name(word: int) -> bool:
            proper = tag(document, word).startswith("NNP")
            capital = is_capitalised(document.words[word]) and document.words[word] != "I"
            return capital and (proper or not opens_sentence(document, word))

        for sentence in document.sentences:
            for named, run in groupby(range(*sentence), in_name):
                if named:
                    form = form_of(" ".join(document.words[word] for word in run))
                    for part in form.parts:
                        forms[part].add(form)
        return forms

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self._document.words)

    def _paragraph(self, offset: int) -> int:
        return bisect_right(self._breaks, offset)

    @cached_property
    def _breaks(self) -> list[int]:
        return [match.end() for match in _PARAGRAPH.finditer(self._document.text)]
