"""Resolved text: choosing the mentions that a name can safely replace.

A wrong replacement is worse than none, so every doubt leaves the mention as it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import index
from typing import TYPE_CHECKING

from coref.document import Document, Span
from coref.errors import InputError
from coref.result.edits import Edit, Rewrite
from coref.rewriting.pronouns import Changes, Pronouns
from coref.rewriting.verbs import Verbs
from coref.rewriting.wording import Name, Wording
from coref.text.english import lexicon
from coref.text.english.cores import SHORT_WORDS
from coref.text.english.lexicon import PRONOUNS, folded, word_set
from coref.text.english.naming import is_person, pronoun_families, speaker_of
from coref.text.english.phrases import Kind, Phrase, analyse
from coref.text.english.words import is_pronoun, one_line, opens_sentence, relation, spelling, tag

if TYPE_CHECKING:
    from coref.result.resolution import Cluster

LONGEST_NAME = 2 * SHORT_WORDS  # in words
DEEPEST_NAME = 2  # "her" -> "his mother" -> "Tom's mother"

_EQUATING = word_set("am is are was were be been 's 're 'm not n't called named known as ( :")
_PLACEHOLDER_OPENS, _PLACEHOLDER_CLOSES = "{[<$%@", "}]>%"


def rewrite(
    document: Document,
    clusters: Sequence[Cluster],
    min_probability: float,
    noun_phrases: bool,
    protect: Iterable[tuple[int, int]],
) -> Rewrite:
    """Replace the pronouns of a parsed document, and on request its noun phrases, by names."""
    protected = [_checked(span, len(document.text)) for span in protect]
    if not clusters:
        return Rewrite(document.text, ())
    rewriter = _Rewriter(document, clusters, min_probability, protected)
    return Rewrite(document.text, rewriter.edits(noun_phrases))


def _checked(span: tuple[int, int], length: int) -> Span:
    try:
        start, end = map(index, span)
    except (TypeError, ValueError):
        raise InputError(f"protect takes (start, end) pairs of offsets, not {span!r}") from None
    if not 0 <= start <= end <= length:
        raise InputError(f"protect: {start}:{end} is not within a text of {length} characters")
    return Span(start, end)


class _Rewriter:
    def __init__(
        self,
        document: Document,
        clusters: Sequence[Cluster],
        min_probability: float,
        protected: Sequence[Span],
    ) -> None:
        self.document = document
        self.clusters = clusters
        self.wording = Wording(document)
        self.verbs = Verbs(document)
        self.pronouns = Pronouns(document, self.wording, self.verbs)
        self.protected = bytearray(len(document.text))
        for start, end in protected:
            self.protected[start:end] = b"\1" * (end - start)
        self.spans = [[Span(m.start, m.end) for m in cluster.mentions] for cluster in clusters]
        self.persons = [is_person(document, spans) for spans in self.spans]
        self.naming_phrases = [
            analyse(document, spans[cluster.naming], person)
            for cluster, spans, person in zip(clusters, self.spans, self.persons, strict=True)
        ]
        # Each likely enough mention's cluster and place in it. The surer link wins a shared span.
        links = sorted(
            (mention.probability, number, place)
            for number, cluster in enumerate(clusters)
            for place, mention in enumerate(cluster.mentions)
            if mention.probability >= min_probability
        )
        self.links = {self.spans[number][place]: (number, place) for _, number, place in links}
        self.names: dict[tuple[int, int], Name | None] = {}

    def edits(self, noun_phrases: bool) -> list[Edit]:
        edits, taken = [], self.protected.copy()
        # Outer mentions come first, and what they replace is no longer there to replace.
        for span in sorted(self.links, key=lambda span: (span.start, -span.end)):
            number, place = self.links[span]
            changes = self._changes(number, place, noun_phrases)
            if not changes or any(1 in taken[start:end] for start, end in changes):
                continue
            cluster = self.clusters[number]
            for order, ((start, end), replacement) in enumerate(changes.items()):
                taken[start:end] = b"\1" * (end - start)
                edit = Edit(
                    start,
                    end,
                    self.document.text[start:end],
                    replacement,
                    "verb" if order else "mention",
                    span,
                    self.spans[number][cluster.naming],
                    cluster.mentions[place].probability,
                )
                edits.append(edit)
        return edits

    def _changes(self, number: int, place: int, noun_phrases: bool) -> Changes | None:
        span = self.spans[number][place]
        phrase = analyse(self.document, span, self.persons[number])
        name = self._name(number)
        if phrase is None or name is None or not self._makes_sense(number, place, phrase, name):
            return None
        if phrase.kind is Kind.PRONOUN:
            word = phrase.head
            if self.document.word_chars[word] != span or not is_pronoun(self.document, word):
                return None
            return self.pronouns.changes(word, name)
        if noun_phrases and phrase.kind is Kind.NOUN:
            return self._noun_changes(phrase, name, self.naming_phrases[number])
        return None

    def _name(self, number: int, depth: int = 0) -> Name | None:
        if (number, depth) not in self.names:
            self.names[number, depth] = self._find_name(number, depth)
        return self.names[number, depth]

    def _find_name(self, number: int, depth: int) -> Name | None:
        """A cluster's short name, with any pronouns in it resolved in their turn."""
        document, phrase = self.document, self.naming_phrases[number]
        if phrase is None:
            return None
        if phrase.kind is Kind.PRONOUN:
            speaker = speaker_of(document, self.spans[number])
            return Name(speaker) if speaker else None
        if placeholder := self._placeholder(phrase):
            return Name(placeholder)
        if phrase.kind not in (Kind.NAME, Kind.NOUN) or len(range(*phrase.core)) > LONGEST_NAME:
            return None
        done, end = document.char_span(phrase.core)
        parts, voice = [], None
        for word in range(*phrase.core):
            if not is_pronoun(document, word) or self._is_in_title(word, phrase):
                continue
            chars, pronoun = document.word_chars[word], PRONOUNS[self._word(word)]
            owner = self.links.get(chars, (number,))[0]
            open_to_naming = pronoun.person == 3 or self.pronouns.is_spoken(word)
            known = open_to_naming and owner != number and depth < DEEPEST_NAME
            inner = self._name(owner, depth + 1) if known else None
            if inner and (said := self.pronouns.inflected(word, inner)):
                parts += [document.text[done : chars.start], said]
                done, voice = chars.end, inner.voice if voice is None else voice
            elif pronoun.person < 3 and pronoun.form == "possessive":
                voice = word
            elif not (phrase.coordinated and pronoun.form == "possessive" and word > phrase.head):
                return None  # moved, "his son" may be somebody else's, unlike "Tom and his son"
        text: str | None = one_line("".join([*parts, document.text[done:end]]))
        one_person = self.persons[number] and phrase.kind is Kind.NAME and not phrase.coordinated
        bare_name = one_person and phrase.head == phrase.core.start
        if text and not bare_name and parts[:1] != [""]:
            text = self.wording.definite(phrase, text)
        if not text:
            return None
        last = phrase.core.end - 1
        called_they = "they" in pronoun_families(document, self.spans[number])
        return Name(
            text,
            plural=not one_person and self.wording.is_plural(phrase, called_they),
            proper=phrase.kind is Kind.NAME,
            coordinated=phrase.coordinated,
            ends_in_plural=phrase.head < last and tag(document, last) in ("NNS", "NNPS"),
            voice=voice,
        )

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

    def _makes_sense(self, number: int, place: int, phrase: Phrase, name: Name) -> bool:
        """Whether the name, put here, would still say something and mean the same."""
        document, source = self.document, self.naming_phrases[number]
        assert source is not None
        in_name = phrase.words.start < source.core.end and source.core.start < phrase.words.end
        if in_name and source.kind is not Kind.PRONOUN:  # whose name is its speaker's
            return False
        if name.voice is not None:  # "my mother" is the same person only in the same mouth
            pair = (name.voice, phrase.head)
            speakers = {document.speakers[word] for word in pair}
            if len(speakers) > 1 or any(map(self.pronouns.is_quoted, pair)):
                return False
        # "She is Ada Quill" must not become "Ada Quill is Ada Quill".
        for other in self.spans[number][place + 1 : place + 2]:
            after = analyse(document, other)
            if after is None or after.kind not in (Kind.NAME, Kind.NOUN):
                continue
            gap = range(phrase.words.end, after.words.start)
            owns = self._word(after.words.end) in lexicon.POSSESSIVE_MARKS
            equates = 0 < len(gap) <= 4 and all(
                self._word(i) in _EQUATING or tag(document, i) == "RB" for i in gap
            )
            called = not gap and self._word(phrase.words.start - 1).startswith(("call", "name"))
            if (called or equates) and not owns:
                return False
        return True

    def _noun_changes(self, phrase: Phrase, name: Name, source: Phrase | None) -> Changes | None:
        """Replace a definite description, up to any aside, by a name that says more."""
        assert source is not None
        document, (first, stop) = self.document, phrase.core
        opening, owner = self._word(first), PRONOUNS.get(self._word(first))
        if not (opening == "the" or opening in lexicon.DEMONSTRATIVES or owner):
            return None
        if owner and owner.person < 3 and self.pronouns.is_quoted(first):
            return None
        describes = relation(document, phrase.head) in ("appos", "vocative", "attr")
        if describes or self.verbs.dependents(phrase.head, {"appos", "cop"}):
            return None
        if phrase.coordinated or self.wording.is_plural(phrase) != name.plural:
            return None
        if stop < phrase.words.end and self._word(stop) not in (",", "(", "who", "which", "whose"):
            return None  # "the fact that ...", "the man standing there"
        text = name.text
        if not name.proper:
            definite = text.startswith("the ") or "'" in folded(text)
            same_noun = self._word(source.head) == self._word(phrase.head)
            longer = len(text.split()) > stop - first or (owner and not text.startswith("the "))
            if not definite or (same_noun and not longer):
                return None
        if self._word(stop) in lexicon.POSSESSIVE_MARKS and tag(document, stop) == "POS":
            text, stop = self.wording.possessive(name), stop + 1
        chars = document.char_span((first, stop))
        if folded(text).split() == folded(document.text[chars.start : chars.end]).split():
            return None
        return {chars: self.wording.in_place_of(first, text)}

    def _word(self, word: int) -> str:
        return spelling(self.document, word)
