"""Pick pronouns and definite descriptions to label, and number the phrases around them."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from coref.document import Document, Span
from data_prep.noun_phrases import dependents, noun_phrase, relation
from data_prep.prose import paragraphs

if TYPE_CHECKING:
    from coref import Resolution

PASSAGE_WORDS = range(55, 111)
FEWEST_PRONOUNS = 4
SURE = 0.8

_PRONOUN = re.compile(r"\b(?:he|him|his|she|her|it|its|they|them|their)\b", re.IGNORECASE)
_DEFINITE = re.compile(r"(?:the|this|that|these|those) \w", re.IGNORECASE)
_SPEAKER = re.compile(r"i|me|my|you|your|who|whom|whose|what|which|that|there", re.IGNORECASE)
MARKUP = re.compile(r"[\[\]{}_=|*]|\(\)|, ,")


@dataclass(frozen=True)
class Sheet:
    """A passage to label. All spans are characters of ``text``."""

    source: str  # the id of the text that it is cut from
    start: int
    text: str
    phrases: Sequence[Span]  # numbered in this order
    asked: Sequence[int]
    guesses: Sequence[int | None]  # the model's antecedent for each one asked

    def shown(self) -> str:
        """``[a phrase]3``, ``word3``, and ``it5?3`` for a question with the model's guess."""
        guesses = dict(zip(self.asked, self.guesses, strict=True))
        marks = []
        for number, (start, end) in enumerate(self.phrases):
            guess = guesses.get(number)
            label = f"{number}{'?' * (number in guesses)}{'' if guess is None else guess}"
            if self.text[start:end].isalpha():
                marks.append((end, 0, -start, label))
            else:
                marks += [(start, 1, -end, "["), (end, 0, -start, f"]{label}")]
        parts, done = [], 0
        for position, *_, mark in sorted(marks):
            parts += [self.text[done:position], mark]
            done = position
        return " ".join(("".join(parts) + self.text[done:]).split())


def passages(text: str) -> Iterator[Span]:
    """Runs of sentences that start a paragraph, do not overlap, and are rich in pronouns."""
    groups = list(paragraphs(text))
    sentences, free = [sentence for group in groups for sentence in group], 0
    for start in (group[0].start for group in groups):
        if start < free or _PRONOUN.search(" ".join(text[start : start + 60].split()[:4])):
            continue
        for end in (sentence.end for sentence in sentences if sentence.end > start):
            passage = text[start:end]
            if (words := len(passage.split())) > PASSAGE_WORDS[-1] or MARKUP.search(passage):
                break
            if words in PASSAGE_WORDS and len(_PRONOUN.findall(passage)) >= FEWEST_PRONOUNS:
                yield Span(start, free := end)
                break


def sampled(sources: Iterable[Document], seed: int, each: int) -> list[tuple[Document, Span]]:
    """At most ``each`` passages of every source, in a random order."""
    chance, found = random.Random(seed), []
    for source in sources:
        own = list(passages(source.text))
        found += [(source, chars) for chars in chance.sample(own, min(each, len(own)))]
    chance.shuffle(found)
    return found


def phrases_of(document: Document, predicted: Iterable[Span] = ()) -> list[Span]:
    """The parse's noun phrases. A predicted mention replaces the one with the same head."""
    assert document.syntax
    by_head, joined = {}, []
    for word, tag in enumerate(document.syntax.tags):
        nominal = tag.startswith(("NN", "PRP")) and not _SPEAKER.fullmatch(document.words[word])
        if nominal and relation(document, word) not in ("compound", "flat", "appos", "amod"):
            by_head[word] = noun_phrase(document, word)
    for word, chars in by_head.items():
        conjuncts = [i for i in dependents(document, word) if relation(document, i) == "conj"]
        if conjuncts and conjuncts[-1] in by_head:
            joined.append(Span(chars.start, by_head[conjuncts[-1]].end))
    for chars in predicted:
        if chars not in joined and not _SPEAKER.fullmatch(document.text[chars.start : chars.end]):
            by_head[_head(document, chars)] = chars
    return sorted({*by_head.values(), *joined}, key=lambda chars: (chars.start, -chars.end))


def _head(document: Document, chars: Span) -> int:
    words = document.word_span(chars)
    assert words and document.syntax
    heads = document.syntax.heads
    return next(i for i in range(*words) if heads[i] == i or heads[i] not in range(*words))


def same_mention(document: Document, one: Span, other: Span) -> bool:
    """Whether two spans have one head, whatever their edges."""
    return one == other or _head(document, one) == _head(document, other)


def can_be_asked(phrase: str) -> bool:
    return bool(_PRONOUN.fullmatch(phrase) or _DEFINITE.match(phrase))


def doubts(source: str, start: int, document: Document, result: "Resolution") -> Sheet:
    """Ask about links less likely than SURE, and about unlinked pronouns and short phrases."""
    links: dict[Span, tuple[Span | None, float]] = {}
    for cluster in result.clusters:
        spans = [Span(mention.start, mention.end) for mention in cluster.mentions]
        for before, chars, mention in zip([None, *spans], spans, cluster.mentions, strict=False):
            links[chars] = (before, mention.probability)
    phrases = phrases_of(document, links)
    asked, guesses = [], []
    for number, chars in enumerate(phrases):
        text = document.text[chars.start : chars.end]
        before, probability = links.get(chars, (None, 0.0))
        short = len(text.split()) <= 2 and not text.split()[-1].istitle()
        if (
            number
            and can_be_asked(text)
            and probability < SURE
            and (before or short or _PRONOUN.fullmatch(text))
        ):
            asked.append(number)
            guesses.append(phrases.index(before) if before in phrases else None)
    return Sheet(source, start, document.text, phrases, asked, guesses)


def blind(source: str, start: int, document: Document, count: int, seed: int) -> Sheet:
    """Ask about some phrases at random, with no guess."""
    phrases = phrases_of(document)
    open_to = [n for n, (a, b) in enumerate(phrases) if n and can_be_asked(document.text[a:b])]
    asked = random.Random(f"{seed}-{source}-{start}").sample(open_to, min(count, len(open_to)))
    return Sheet(source, start, document.text, phrases, sorted(asked), [None] * len(asked))
