"""Putting a name in a pronoun's place: case, contractions, and the idioms that forbid it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from coref.document import Document, Span
from coref.rewriting.her import her_owns
from coref.rewriting.verbs import Verbs
from coref.rewriting.wording import Name, Wording
from coref.text.english.lexicon import ARTICLES, PRONOUNS, Pronoun, word_set
from coref.text.english.quotations import quoted
from coref.text.english.words import relation, sentence_of, spelling, tag

Changes = dict[Span, str]  # characters -> their replacement; the mention's come first

_CLITICS = word_set("'s 'd 'll 've 're 'm")
_AUXILIARIES = word_set(
    "am is are was were do does did have has had can could will would shall should must ca wo ai"
)
_AFTER_IT_IS = word_set("at because been for from going just like not so to too with")
_CLAUSES = word_set("csubj csubjpass ccomp advcl")
_JOINED_BEFORE = re.compile(r"\w[-/'’]?\Z")
_JOINED_AFTER = re.compile(r"[-/'’]?[^\W_]")
_OWNED_PLURAL = re.compile(r"\S+['’]s(?: (?!of )[a-z-]+)+(?<![isu])s")  # whatever the parse says
_TAKES_AN_S = re.compile(r"(?:[\w.-]+ ){0,2}[\w-]*[^\Ws]")
_NEAR_WORDS = 30


class Pronouns:
    """The personal pronouns of one parsed document. None means that a pronoun should stay."""

    def __init__(self, document: Document, wording: Wording, verbs: Verbs) -> None:
        self.document = document
        self.wording = wording
        self.verbs = verbs
        self.attributed: Collection[Span] = ()  # each "I" in a quotation whose speaker is known

    def changes(self, word: int, name: Name) -> Changes | None:
        """What replacing a pronoun takes, for it and for its verbs."""
        document, pronoun = self.document, PRONOUNS[self._word(word)]
        if pronoun.person < 3 and not (name.proper and self.is_spoken(word)):
            return None
        if self._is_fixed(word, pronoun) or not self._fits(word, pronoun, name):
            return None
        text = self.inflected(word, name)
        verbs: dict[int, str] | None = {}
        may_govern = pronoun.form in ("subject", "plain") and pronoun.family in ("they", "i", "you")
        if may_govern and not name.plural:
            if self._is_echoed(word) or _OWNED_PLURAL.fullmatch(name.text):
                return None
            verbs = self.verbs.made_singular(word, pronoun.form == "subject")
        if text is None or verbs is None:
            return None
        start, end = document.word_chars[word]
        text = self.wording.in_place_of(word, text)
        keeps_its_s = self._keeps_its_s(word, name)
        if self._word(word + 1) in _CLITICS and not keeps_its_s:
            verb = verbs.pop(word + 1, None)
            if verb is None or verb in _CLITICS:
                verb = self.verbs.spelled_out(word + 1)
            if verb is None or self._word(word + 2) in _CLITICS:
                return None
            gap = document.text[end : document.word_chars[word + 1].start]
            text += (gap or " ") + (verb.upper() if document.words[word + 1].isupper() else verb)
            end = document.word_chars[word + 1].end
        joined = _JOINED_AFTER.match(document.text, end) and not keeps_its_s
        if joined or any(self._word(i) in _CLITICS for i in verbs):
            return None
        changes = {Span(start, end): text}
        for index, form in verbs.items():
            changes[document.word_chars[index]] = self.wording.in_place_of(index, form)
        return changes

    def inflected(self, word: int, name: Name) -> str | None:
        """The name in the pronoun's case."""
        written = self._word(word)
        form = PRONOUNS[written].form
        misspelt = written in ("its", "your", "their") and self._word(word + 1) in ARTICLES
        misspelt = misspelt or (written == "its" and self._word(word + 1) in _AFTER_IT_IS)
        if form == "reflexive" or misspelt:  # "its a shame"
            return None
        owns: bool | None = form in ("possessive", "independent")
        if written == "her":
            owns = her_owns(self.document, word, self.verbs, self.wording.revised)
        if owns is None or (owns and not name.may_own):
            return None
        if self.wording.revised and written in ("their", "theirs") and name.text[:4] == "the ":
            # Even if a "his" in their cluster has made one person of "the Slovaks".
            name = replace(name, plural=True)
        return self.wording.possessive(name) if owns else name.text

    def is_spoken(self, word: int) -> bool:
        """Whether this is an "I" or "you" that a known speaker says in their own voice."""
        if self.document.word_chars[word] in self.attributed:
            return True
        personal = PRONOUNS[self._word(word)].family in ("i", "you")
        return personal and bool(self.document.speakers[word]) and not self.is_quoted(word)

    def is_quoted(self, word: int) -> bool:
        return bool(self._quoted[self.document.word_chars[word].start])

    def in_one_quotation(self, one: int, other: int) -> bool:
        start, end = sorted(self.document.word_chars[word].start for word in (one, other))
        return self._quoted.find(0, start, end + 1) < 0

    @cached_property
    def _quoted(self) -> bytearray:
        return quoted(self.document.text)

    def _keeps_its_s(self, word: int, name: Name) -> bool:
        """Whether "he's gone", which may be "is" or "has", can become "Tom's gone"."""
        if self._word(word + 1) != "'s" or self._word(word + 2) in _CLITICS:
            return False
        doubtful = self.wording.revised and self.verbs.spelled_out(word + 1) is None
        return doubtful and bool(_TAKES_AN_S.fullmatch(name.text))

    def _fits(self, word: int, pronoun: Pronoun, name: Name) -> bool:
        """Whether a name of this number can stand for the pronoun."""
        if pronoun.family in ("he", "she", "i"):
            return not name.coordinated and (name.proper or not name.plural)
        after = self._word(word + 1)
        if pronoun.family == "it":
            return (name.proper or not name.plural) and after != "all"
        if pronoun.form in ("possessive", "independent"):
            return True
        if after in ("all", "both", "each"):  # "the twins both left", but not "saw the twins both"
            return name.plural and pronoun.form == "subject"
        if after in ("two", "three", "guys", "people", "lot"):
            return False
        before = self._word(word - 1)
        counted = before == "of" and tag(self.document, word - 2) in ("CD", "DT", "JJ", "JJS")
        return name.plural or not (counted or before in ("among", "between"))

    def _is_fixed(self, word: int, pronoun: Pronoun) -> bool:
        """Whether the pronoun is part of a construction that no name fits."""
        document = self.document
        start = document.word_chars[word].start
        before, after = self._word(word - 1), self._word(word + 1)
        if _JOINED_BEFORE.search(document.text[max(0, start - 2) : start].replace("_", " ")):
            return True  # "s/he", "down-on-his-luck", "d'you"
        if relation(document, word) == "expl" and self._may_stand_for_a_clause(word):
            return True
        for side in (-1, 1):  # "he or she"
            other = PRONOUNS.get(self._word(word + 2 * side))
            either = other and {other.family, pronoun.family} == {"he", "she"}
            if either and self._word(word + side) in ("or", "/"):
                return True
        if self._is_in_tag(word):
            return True
        if after == "name" and self._word(word + 2) in ("is", "was", "'s"):
            return not (self.wording.revised and before == "in")  # "a fund in her name was"
        if pronoun.person == 3:
            return False
        filler = (self._word(word), after) in (("you", "know"), ("you", "see"), ("i", "mean"))
        if before == "thank" or (filler and (before == "," or self._word(word + 2) in ",.?")):
            return True
        # "I hurt myself": the reflexive stays, so its subject must.
        first, stop = sentence_of(document, word)
        near = range(max(first, word - _NEAR_WORDS), min(stop, word + _NEAR_WORDS))
        reflexive = pronoun._replace(form="reflexive")
        return any(PRONOUNS.get(self._word(i)) == reflexive for i in near)

    def _may_stand_for_a_clause(self, word: int) -> bool:
        """As in "it is odd that he left". With no such clause, the link outweighs the parse."""
        clauses = self.verbs.dependents(self.verbs.heads[word], _CLAUSES)
        return any(clause > word for clause in clauses) or not self.wording.revised

    def _is_in_tag(self, word: int) -> bool:
        """Whether this is the subject of a question tag: "..., isn't it?"."""
        verb, after = word - 1 - (self._word(word - 1) == "n't"), self._word(word + 1)
        asks = after in ("?", ".", "!") or (after == "not" and self._word(word + 2) == "?")
        return asks and self._word(verb) in _AUXILIARIES and self._word(verb - 1) == ","

    def _is_echoed(self, word: int) -> bool:
        """Whether a question tag repeats this subject, and would no longer agree with a name."""
        stop = min(sentence_of(self.document, word).end, word + _NEAR_WORDS)
        later = range(word + 1, stop)
        return any(self._word(i) == self._word(word) and self._is_in_tag(i) for i in later)

    def _word(self, word: int) -> str:
        return spelling(self.document, word)
