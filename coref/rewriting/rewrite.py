"""Resolved text: choosing the mentions that a name can safely replace.

A wrong replacement is worse than none, so every doubt leaves the mention as it is. A stored
result must keep its text. So the rules that came after 0.1.0 hold only for results with guesses,
and the ``revised`` ones only from the second edition of ``Resolution.wording``.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from coref.document import Document, Span
from coref.result.edits import Edit, Guess, Left, Reason, Rewrite
from coref.result.entity import Entity, Found
from coref.result.resolution import Cluster
from coref.rewriting.choices import Choice, from_clusters, from_guesses, from_quotations
from coref.rewriting.entities import Entities
from coref.rewriting.idioms import misfits, needs_a_pronoun, stutters
from coref.rewriting.names import Names
from coref.rewriting.nouns import noun_changes
from coref.rewriting.pronouns import Changes, Pronouns
from coref.rewriting.shortening import Shortening
from coref.rewriting.verbs import Verbs
from coref.rewriting.wording import Name, Wording
from coref.text.english import lexicon
from coref.text.english.lexicon import PRONOUNS, word_set
from coref.text.english.phrases import Kind, Phrase, analyse, mention_kind
from coref.text.english.words import is_pronoun, sentence_of, spelling, tag, with_words
from coref.text.given import protected_spans

# A description that stays still says something, so replacing it should risk less.
NOUN_THRESHOLD = 0.85
_EQUATING = word_set("am is are was were be been 's 're 'm not n't called named known as ( :")


@dataclass(frozen=True)
class Options:
    threshold: float  # the model's, which does not hold for what the speakers settle
    wording: int
    min_probability: float | None  # the caller's, which holds for everything
    noun_phrases: bool
    full_names: bool
    speakers: Found | None = None  # if "I" in a quotation is to be replaced
    entities: Sequence[Entity] = ()  # which may know a fuller name than a mention's cluster

    @property
    def least(self) -> float:
        return self.threshold if self.min_probability is None else self.min_probability


def rewrite(
    document: Document,
    clusters: Sequence[Cluster],
    guesses: Sequence[Guess] | None,
    options: Options,
    protect: Iterable[tuple[int, int]],
) -> Rewrite:
    """Replace a document's pronouns, and on request its noun phrases, by names.

    It must be parsed, unless it has nothing to replace.
    """
    protected = bytearray(len(document.text))
    for start, end in protected_spans(protect, len(document.text)):
        protected[start:end] = b"\1" * (end - start)
    if document.syntax is None:
        unlinked = _pronouns(with_words(document))
        left = (Left(*span, document.text[slice(*span)], "no antecedent") for span in unlinked)
        return Rewrite(document.text, (), left)
    rewriter = _Rewriter(document, clusters, guesses, options, protected)
    edits = rewriter.edits()
    return Rewrite(document.text, edits, rewriter.left())


def _pronouns(document: Document) -> Iterator[Span]:
    return (span for word, span in enumerate(document.word_chars) if is_pronoun(document, word))


class _Rewriter:
    def __init__(
        self,
        document: Document,
        clusters: Sequence[Cluster],
        guesses: Sequence[Guess] | None,
        options: Options,
        protected: bytearray,
    ) -> None:
        self.document, self.options, self.guessed = document, options, guesses is not None
        self.entities = Entities(document, clusters, self.guessed, options.entities)
        self.revised = self.guessed and options.wording >= 2
        raised = self.revised and options.min_probability is None
        self.least_for_nouns = NOUN_THRESHOLD if raised else 0.0
        self.pronouns = Pronouns(document, Wording(document, self.revised), Verbs(document))
        if guesses is None:
            self.choices = from_clusters(document, clusters)
        else:
            self.choices = from_guesses(document, guesses, self.pronouns, options.least)
        if options.speakers:
            self.pronouns.attributed = said = from_quotations(
                document, options.speakers, options.least
            )
            self.choices |= said
        self.shortening = Shortening(document) if self.guessed else None
        self.names = Names(
            self.entities,
            self.pronouns,
            self._offered,
            protected,
            self.shortening,
            options.full_names,
        )
        self.protected = protected
        self.edited = bytearray(len(document.text))
        self.refusals: dict[Span, Reason] = {}

    def edits(self) -> list[Edit]:
        edits = []
        # Outer mentions come first, and what they replace is no longer there to replace.
        for span in sorted(self.choices, key=lambda span: (span.start, -span.end)):
            phrase = self.entities.phrase(span)
            if phrase is None or not (phrase.kind is Kind.PRONOUN or self.options.noun_phrases):
                continue
            for choice, name in self.names.each(self._offered(span)):
                if phrase.kind is not Kind.PRONOUN and choice.probability < self.least_for_nouns:
                    continue
                if made := list(self._replace(span, phrase, choice, name)):
                    edits += made
                    break
        return edits

    def left(self) -> Iterator[Left]:
        """The pronouns that no edit has touched."""
        for span in _pronouns(self.document):
            if self.edited[span.start]:
                continue
            text, choices = self.document.text[slice(*span)], self.choices.get(span, [])
            likeliest = sorted(choices, key=lambda choice: -choice.probability)
            found = self.names.first(self._offered(span)) or self.names.first(likeliest)
            if found is None:
                linked = choices or self.entities.is_linked(span)
                yield Left(*span, text, "no name" if linked else "no antecedent")
            else:
                reason = self.refusals.get(span) or self._doubt(span, *found)
                yield Left(*span, text, reason, found[1].text, found[0].probability)

    def _doubt(self, span: Span, choice: Choice, name: Name) -> Reason:
        """Why a pronoun stayed whose name is not likely enough: "unsure" if that is all."""
        phrase = self.entities.phrase(span)
        return "unsure" if phrase and self._changes(span, phrase, choice, name) else "grammar"

    def _offered(self, span: Span) -> list[Choice]:
        settled = self.guessed and self.options.min_probability is None
        offered = [
            choice
            for choice in self.choices.get(span, ())
            if choice.probability >= self.options.least or (choice.speaker and settled)
        ]
        if self.revised and self.options.noun_phrases:  # a description may be gone from the text
            offered.sort(key=lambda choice: mention_kind(self.document, choice.name) is Kind.NOUN)
        return offered

    def _replace(self, span: Span, phrase: Phrase, choice: Choice, name: Name) -> Iterator[Edit]:
        pronoun, whole = PRONOUNS.get(self._word(phrase.head)), name.text
        personal = choice.speaker or (pronoun and pronoun.family in ("he", "she"))
        if self.shortening and personal and name.proper and not self.options.full_names:
            if self.revised and not choice.speaker:
                opening = self.document.char_span(sentence_of(self.document, phrase.head)).start
                if opening <= choice.name.start < span.start:  # so it has just been given in full
                    self.shortening.note(whole, span.start)
                name = replace(name, text=self.shortening.plain(whole, span.start))
            else:
                name = replace(name, text=self.shortening.familiar(whole, span.start, whole))
        changes = self._changes(span, phrase, choice, name)
        if not changes or any(1 in self.edited[slice(*chars)] for chars in changes):
            self.refusals.setdefault(span, "grammar")
        elif any(1 in self.protected[slice(*chars)] for chars in changes):
            self.refusals[span] = "protected"
        else:
            if self.shortening:
                self.shortening.note(whole, span.start)
            for order, ((start, end), replacement) in enumerate(changes.items()):
                self.edited[start:end] = b"\1" * (end - start)
                yield Edit(
                    start,
                    end,
                    self.document.text[start:end],
                    replacement,
                    "verb" if order else "mention",
                    span,
                    choice.name,
                    choice.probability,
                )

    def _changes(self, span: Span, phrase: Phrase, choice: Choice, name: Name) -> Changes | None:
        source = self.entities.phrase(choice.name)
        if source is None or not self._makes_sense(span, phrase, source, name):
            return None
        if self.revised and stutters(self.document, self.document.char_span(phrase.core).end, name):
            return None
        if phrase.kind is Kind.PRONOUN:
            word = phrase.head
            if self.document.word_chars[word] != span or not is_pronoun(self.document, word):
                return None
            return self._pronoun_changes(word, name)
        if phrase.kind is Kind.NOUN:
            return noun_changes(phrase, name, source, self.pronouns)
        return None

    def _pronoun_changes(self, word: int, name: Name) -> Changes | None:
        document, verbs = self.document, self.pronouns.verbs
        if self.guessed:
            if tag(document, word) == "PRP$":
                name = name.as_owner()
            if needs_a_pronoun(document, word, self.entities, verbs, self.revised):
                return None
            if misfits(document, word, name):
                return None
        return self.pronouns.changes(word, name)

    def _makes_sense(self, span: Span, phrase: Phrase, source: Phrase, name: Name) -> bool:
        """Whether the name, put here, would still say something and mean the same."""
        document = self.document
        in_name = phrase.words.start < source.core.end and source.core.start < phrase.words.end
        if in_name and source.kind is not Kind.PRONOUN:  # whose name is its speaker's
            return False
        if name.voice is not None:  # "my mother" is the same person only in the same mouth
            pair = (name.voice, phrase.head)
            speakers = {document.speakers[word] for word in pair}
            together = self.guessed and self.pronouns.in_one_quotation(*pair)
            if len(speakers) > 1 or (any(map(self.pronouns.is_quoted, pair)) and not together):
                return False
        # "She is Ada Quill" must not become "Ada Quill is Ada Quill".
        for other in self.entities.following(span):
            after = analyse(document, other)
            if after is None or after.kind not in (Kind.NAME, Kind.NOUN):
                continue
            gap = range(phrase.words.end, after.words.start)
            owns = self._word(after.words.end) in lexicon.POSSESSIVE_MARKS
            equates = 0 < len(gap) <= 4 and all(
                self._word(i) in _EQUATING or tag(document, i) == "RB" for i in gap
            )
            called = not gap and self._word(phrase.words.start - 1).startswith(("call", "name"))
            described = self.revised and source.kind is Kind.NAME and after.kind is Kind.NOUN
            if (called or (equates and not described)) and not owns:
                return False
        return True

    def _word(self, word: int) -> str:
        return spelling(self.document, word)
