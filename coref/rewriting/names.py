"""What a phrase becomes when it is pasted as a name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from coref.document import Span
from coref.rewriting.choices import Choice
from coref.rewriting.descriptions import Descriptions, without_epithets
from coref.rewriting.entities import Entities
from coref.rewriting.idioms import stutters
from coref.rewriting.pronouns import Pronouns
from coref.rewriting.shortening import Shortening
from coref.rewriting.wording import Name
from coref.text.english.forms import LONGEST_NAME, can_name
from coref.text.english.lexicon import PRONOUNS
from coref.text.english.phrases import Kind, Phrase
from coref.text.english.words import is_pronoun, one_line, opens_sentence, spelling, tag

DEEPEST_NAME = 2  # "her" -> "his mother" -> "Tom's mother"
MOST_OWNERS = 1  # in a name; nobody can follow "Tom's wife's brother's dog"
_OWNER = re.compile(r"(?:['’]s|s['’]) ")
_SPOUSES = re.compile(r"^the (?:wife|husband)['’]s (?=(?:wife|husband)$)")
_PLACEHOLDER_OPENS, _PLACEHOLDER_CLOSES = "{[<$%@", "}]>%"


class Names:
    """Short names, with any pronouns in them resolved in their turn.

    ``offered`` gives a mention's likely enough choices. Without ``shortening``, a name is
    pasted in the form that it has.
    """

    def __init__(
        self,
        entities: Entities,
        pronouns: Pronouns,
        offered: Callable[[Span], Sequence[Choice]],
        protected: bytearray,
        shortening: Shortening | None,
        full: bool,
    ) -> None:
        self.document, self.wording = pronouns.document, pronouns.wording
        self.entities, self.pronouns, self.offered = entities, pronouns, offered
        self.protected, self.shortening, self.full = protected, shortening, full
        self.descriptions = Descriptions(self.document, entities)
        self._known: dict[tuple[Span, int], Name | None] = {}
        self._forms: dict[tuple[int | None, str], str] = {}

    def each(self, choices: Sequence[Choice], depth: int = 0) -> Iterator[tuple[Choice, Name]]:
        """The choices that give a name."""
        return ((choice, name) for choice in choices if (name := self._name(choice, depth)))

    def first(self, choices: Sequence[Choice], depth: int = 0) -> tuple[Choice, Name] | None:
        return next(self.each(choices, depth), None)

    def _name(self, choice: Choice, depth: int) -> Name | None:
        if choice.speaker:
            return Name(choice.speaker)
        if choice.others:
            return self._group((choice.name, *choice.others), depth)
        if (choice.name, depth) not in self._known:
            self._known[choice.name, depth] = self._find(choice.name, depth)
        return self._known[choice.name, depth]

    def _group(self, members: Sequence[Span], depth: int) -> Name | None:
        names = [self._name(Choice(member, 1.0), depth) for member in members]
        texts = [name.text for name in names if name and name.voice is None]
        if len(set(texts)) < len(members):
            return None
        return Name(f"{', '.join(texts[:-1])} and {texts[-1]}", plural=True, coordinated=True)

    def _find(self, span: Span, depth: int) -> Name | None:
        document, phrase = self.document, self.entities.phrase(span)
        if phrase is None or phrase.kind is Kind.PRONOUN:
            return None
        if placeholder := self._placeholder(phrase):
            return Name(placeholder)
        if phrase.kind not in (Kind.NAME, Kind.NOUN) or len(range(*phrase.core)) > LONGEST_NAME:
            return None
        if self.shortening and not can_name(document, phrase):
            return None
        done, end = document.char_span(phrase.core)
        parts, voice = [], None
        for word in range(*phrase.core):
            if not is_pronoun(document, word) or self._is_in_title(word, phrase):
                continue
            chars, pronoun = document.word_chars[word], PRONOUNS[spelling(document, word)]
            open_to_naming = pronoun.person == 3 or self.pronouns.is_spoken(word)
            listed = phrase.coordinated and pronoun.form == "possessive" and word > phrase.head
            if listed and pronoun.person == 3 and self.wording.revised:
                continue  # "Tom and his son"
            inner = self._owner(chars, span, depth) if open_to_naming else None
            if inner and self.wording.revised:
                inner = None if stutters(document, chars.end, inner) else inner.as_owner()
            if inner and (said := self.pronouns.inflected(word, inner)):
                parts += [document.text[done : chars.start], said]
                done, voice = chars.end, inner.voice if voice is None else voice
            elif pronoun.person < 3 and pronoun.form == "possessive":
                voice = word
            elif pronoun.person < 3 and pronoun.form == "independent" and self.shortening:
                voice = word  # "a friend of mine"
            elif not listed:
                return None  # moved, "his son" may be somebody else's, unlike "Tom and his son"
        text: str | None = one_line("".join([*parts, document.text[done:end]]))
        single = phrase.kind is Kind.NAME and not phrase.coordinated
        one_person = single and self.entities.is_person(span)
        bare_name = one_person and phrase.head == phrase.core.start
        if text and not bare_name and parts[:1] != [""]:
            text = self.wording.definite(phrase, text)
        if not text:
            return None
        if single and not parts:
            plain = self.wording.revised and not self.full
            text = self._form(without_epithets(text, one_person) if plain else text, span)
        owner = None
        if self.shortening:
            text = _SPOUSES.sub("the ", self.descriptions.in_mid_sentence(text, phrase))
            if phrase.kind is Kind.NOUN and not phrase.coordinated:
                if self.wording.revised and self.entities.is_person(span):
                    text = self.wording.with_article(phrase, text)
                text = text if self.full else self.descriptions.briefest(text, phrase, span)
                if self.wording.revised and not self.full:
                    text = self.descriptions.without_adjectives(text, phrase, span)
                owner = self.descriptions.as_owner(text, phrase, self.wording.revised)
            if len(_OWNER.findall(text)) > MOST_OWNERS:
                return None
        last = phrase.core.end - 1
        if self.shortening and not text.endswith(document.words[last]):
            last = phrase.head
        called_they = "they" in self.entities.families(span)
        name = Name(
            text,
            plural=not one_person and self.wording.is_plural(phrase, called_they),
            proper=phrase.kind is Kind.NAME,
            coordinated=phrase.coordinated,
            ends_in_plural=(phrase.head < last or (self.wording.revised and not one_person))
            and tag(document, last) in ("NNS", "NNPS"),
            voice=voice,
            owner=owner,
        )
        return replace(name, may_own=self.wording.may_own(phrase, name))

    def _owner(self, pronoun: Span, name: Span, depth: int) -> Name | None:
        """The name of a pronoun that stands within a name."""
        own = self.entities.number(name)
        choices = [
            choice
            for choice in (self.offered(pronoun) if depth < DEEPEST_NAME else ())
            if choice.name != name and (own is None or self.entities.number(choice.name) != own)
        ]
        found = self.first(choices, depth + 1)
        return found[1] if found else None

    def _form(self, text: str, span: Span) -> str:
        if self.shortening is None:
            return text
        key = (self.entities.number(span), text)
        if key not in self._forms:
            uses, person = self.entities.proper_names(span), self.entities.is_person(span)
            if self.wording.revised and text.startswith("the "):
                uses = Counter({use: n for use, n in uses.items() if use != text[4:]})
            if self.full:
                self._forms[key] = self.shortening.fullest(text, uses)
            else:
                self._forms[key] = self.shortening.shortest(text, uses, person)
        if self.full:
            return self.shortening.completed(self._forms[key], self.entities.aliases(span))
        return self._forms[key]

    def _placeholder(self, phrase: Phrase) -> str | None:
        """A protected name such as "{customer}", whole and as it is spelt."""
        text = self.document.text
        start, end = self.document.char_span(phrase.words)
        if 0 in self.protected[start:end]:
            return None
        while start and self.protected[start - 1] and text[start - 1] in _PLACEHOLDER_OPENS:
            start -= 1
        while end < len(text) and self.protected[end] and text[end] in _PLACEHOLDER_CLOSES:
            end += 1
        return one_line(text[start:end]) if text[start] in _PLACEHOLDER_OPENS else None

    def _is_in_title(self, word: int, phrase: Phrase) -> bool:
        """As in "Her Majesty" and "All My Sons"."""
        text = self.document.words[word]
        capital = text.istitle() and text != "I" and not opens_sentence(self.document, word)
        return capital and phrase.kind is Kind.NAME
