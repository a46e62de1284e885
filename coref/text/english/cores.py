"""Where a phrase's short name starts and ends: without asides, clauses and long modifiers."""

from __future__ import annotations

from itertools import pairwise

from coref.document import Document, Span
from coref.text.english import lexicon
from coref.text.english.lexicon import folded
from coref.text.english.words import (
    BREAKS,
    PARTICLES,
    is_capitalised,
    is_pronoun,
    relation,
    spelling,
    tag,
)

# A description keeps its prepositional phrases up to this length: "the mayor of Hull".
SHORT_WORDS = 6
_LOOSE = BREAKS | lexicon.CONJUNCTIONS | {".", "-"}
_CLAUSES = {"acl", "relcl", "advcl", "ccomp", "xcomp", "parataxis", "appos", "dep", "list"}


def name_in_apposition(document: Document, words: Span, head: int) -> Span | None:
    """The name in "the painter Ada Quill" or "my friend, Ada Quill"."""
    text = document.words
    if head + 1 >= words.end or tag(document, head) != "NN" or text[head] in PARTICLES:
        return None
    start = end = head + 1 + (text[head + 1] == ",")
    while end < words.end and is_capitalised(text[end]) and tag(document, end) == "NNP":
        end += 1
    closed = end == words.end or folded(text[end]) in BREAKS | lexicon.RELATIVES
    return Span(start, end) if end > start and closed else None


def name_start(document: Document, start: int, head: int) -> int:
    """Where a name starts, after "poor old" or "film director"; "the" and "my" hold theirs."""
    text = document.words
    if folded(text[start]) in lexicon.DETERMINERS or is_pronoun(document, start):
        return start
    for i in range(head, start, -1):
        before = text[i - 1]
        describes = before.islower() and tag(document, i - 1) in ("JJ", "NN", "VBN", "UH")
        apart = document.word_chars[i - 1].end < document.word_chars[i].start
        if describes and apart and before not in PARTICLES and is_capitalised(text[i]):
            return i
    return start


def core_end(document: Document, words: Span, head: int) -> int:
    """Where the short name ends: before any aside or clause, and any long modifier."""
    text, end = document.words, words.end
    if end == head + 1:
        return end
    for i in range(head + 1, words.end):
        word = folded(text[i])
        spaced_dash = word == "-" and document.word_chars[i - 1].end < document.word_chars[i].start
        if word in (":", "–") and text[i - 1].isdigit() and spelling(document, i + 1).isdigit():
            continue
        if (
            word in BREAKS
            or word in lexicon.RELATIVES
            or word == "that"
            or (spaced_dash and not _is_tokenised(document, words))
        ):
            end = i
            break
    if document.syntax:
        heads = document.syntax.heads
        first = {i: i for i in range(head + 1, words.end)}  # of each word's subtree
        for i in range(head + 1, words.end):
            if heads[i] in first:
                first[heads[i]] = min(first[heads[i]], first[i])
        for i in range(head + 1, words.end):
            clause = relation(document, i) in _CLAUSES or tag(document, i).startswith("VB")
            if clause and not is_capitalised(text[i]) and _may_end_before(document, first[i]):
                end = min(end, first[i])
    modifiers = [i for i in range(head + 1, end) if folded(text[i]) in lexicon.PREPOSITIONS]
    for i in reversed(modifiers):
        rest = range(i + 1, end)
        proper = is_capitalised(text[i - 1]) and is_capitalised(text[end - 1])
        needed = i == modifiers[0] and folded(text[i]) == "of"  # "a group of ..." says little
        too_long = end - words.start > SHORT_WORDS * (2 if proper or needed else 1)
        if folded(text[i]) == "of" and rest and not needed:
            continue  # "at the end of the street" goes whole or not at all
        if not rest or too_long or (not needed and any(is_pronoun(document, j) for j in rest)):
            end = i
    return end


def _may_end_before(document: Document, word: int) -> bool:
    """Whether the words before this one could be a whole noun phrase."""
    if folded(document.words[word]) in BREAKS:
        return True
    if tag(document, word - 1) == "CD" and tag(document, word + 1).startswith("NN"):
        return False  # "two trained nurses"
    spaced = document.word_chars[word - 1].end < document.word_chars[word].start
    return spaced and tag(document, word - 1) not in ("DT", "PRP$", "POS", "IN", "CC", "JJ", "HYPH")


def _is_tokenised(document: Document, words: Span) -> bool:
    """Whether there is a space around every word here, as in text rebuilt from a corpus."""
    chars = document.word_chars[max(0, words.start - 30) : words.end + 30]
    return all(left.end < right.start for left, right in pairwise(chars))


def trimmed(document: Document, core: Span, head: int) -> Span:
    """Without punctuation at either end, unless it pairs with a mark inside."""
    start, end = core
    if end - start == 1:
        return core
    text = document.words

    def loose(word: int) -> bool:
        if text[word] in "\"“”'‘’_*" or text[word] in ("``", "''"):
            inside = [i for i in range(start + 1, end - 1) if text[i] in "\"“”‘’_*'"]
            return len(inside) % 2 == 0
        return folded(text[word]) in _LOOSE

    while end - 1 > head and loose(end - 1):
        end -= 1
    while start < head and loose(start):
        start += 1
    return Span(start, end)
