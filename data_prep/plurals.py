"""Pick plurals whose members may have been mentioned apart, to be labelled."""

import random
import re
from collections.abc import Iterable, Iterator

from coref.document import Document, Span
from coref.entities.plurals import plurals
from coref.text.english.words import relation, sentence_of, spelling, tag
from data_prep.prose import paragraphs
from data_prep.questions import MARKUP, Sheet, phrases_of

WORDS = range(25, 86)
MOST_SENTENCES = 4
EACH = 3  # passages of a source
_PLURAL = re.compile(r"\b(?:they|them|their|we|us|our|the (?:two|couple|pair)|both)\b", re.I)
_SINGLE = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]im|[Hh]is|[Hh]er|I|me)\b|(?<=[a-z,] )[A-Z][a-z]+")


def _passages(text: str) -> Iterator[Span]:
    """Sentences without a plural word, but with some single ones, and then one that has it."""
    sentences = [sentence for paragraph in paragraphs(text) for sentence in paragraph]
    free = 0
    for last, sentence in enumerate(sentences):
        if not (found := _PLURAL.search(text, *sentence)):
            continue
        starts = (s.start for s in sentences[max(free, last + 1 - MOST_SENTENCES) : last + 1])
        start = next((s for s in starts if len(text[s : sentence.end].split()) in WORDS), None)
        free = last + 1
        if start is None or MARKUP.search(text, start, sentence.end):
            continue
        if len(_SINGLE.findall(text, start, found.start())) > 2:
            yield Span(start, sentence.end)


def sampled(sources: Iterable[Document], seed: int) -> list[tuple[Document, Span]]:
    chance, found = random.Random(seed), []
    for source in sources:
        own = list(_passages(source.text))
        found += [(source, chars) for chars in chance.sample(own, min(EACH, len(own)))]
    chance.shuffle(found)
    return found


def sheet(source: str, start: int, document: Document) -> Sheet | None:
    """Ask about the first plural, unless a plural subject or object comes just before it."""
    if (plural := next(plurals(document), None)) is None:
        return None
    near = range(max(0, plural.words.start - 20), plural.words.start)
    own = sentence_of(document, plural.head)
    for word in near:
        many = tag(document, word) in ("NNS", "NNPS")
        if many and (word >= own.start or relation(document, word) in ("nsubj", "obj")):
            return None
        if tag(document, word) == "NNP" and relation(document, word) == "conj":
            return None
    selves = [i for i in range(plural.head) if spelling(document, i) in ("i", "me", "my", "you")]
    phrases = phrases_of(document, [plural.chars]) + [document.word_chars[i] for i in selves]
    phrases = sorted(set(phrases), key=lambda chars: (chars.start, -chars.end))
    return Sheet(source, start, document.text, phrases, [phrases.index(plural.chars)], [None])
