"""The word that a phrase is about, and that of a list's last member."""

from __future__ import annotations

from coref.document import Document, Span
from coref.text.english import lexicon
from coref.text.english.lexicon import folded
from coref.text.english.words import (
    BREAKS,
    is_capitalised,
    relation,
    tag,
)


def head_of(document: Document, words: Span) -> int:
    if words.end - words.start == 1:
        return words.start
    text = document.words
    content = [i for i in range(*words) if any(map(str.isalnum, text[i]))] or [words.start]
    if document.syntax is None:
        stops = BREAKS | lexicon.PREPOSITIONS | lexicon.RELATIVES | {"that", "and"}
        stop = next((i for i in range(content[0] + 1, words.end) if folded(text[i]) in stops), None)
        return max(i for i in content if stop is None or i < stop)
    heads = document.syntax.heads
    tops = [i for i in content if heads[i] == i or not words.start <= heads[i] < words.end]
    nouns = [i for i in tops if tag(document, i).startswith("NN")]
    if not nouns:
        return (tops or content)[-1]
    # The head ends its run of nouns, even where the parse breaks the run.
    head = nouns[0]
    while (following := _next_in_compound(document, words, head)) is not None:
        head = following
    return head


def _next_in_compound(document: Document, words: Span, noun: int) -> int | None:
    text, word = document.words, noun + 1
    if word < words.end and text[word] == "(" and ")" in text[word : words.end]:
        word = text.index(")", word) + 1  # "the Student Government (SG) website"
    if word >= words.end or not tag(document, word).startswith("NN"):
        return None
    # Not so a name in apposition, or one that opens a clause: "the man Tom met".
    if is_capitalised(text[word]) and not is_capitalised(text[noun]):
        return None
    return None if relation(document, word) == "nsubj" and word + 1 < words.end else word


def last_conjunct(document: Document, words: Span, head: int) -> int | None:
    """The head of the last of several things joined by "and", if the mention is such a list."""
    text = document.words
    clauses = (i for i in range(head + 1, words.end) if folded(text[i]) in ("that", "who", "which"))
    words = Span(words.start, next((i for i in clauses if text[i - 1] != "and"), words.end))
    joins = [i for i in range(head + 1, words.end - 1) if folded(text[i]) in lexicon.CONJUNCTIONS]
    if not joins:
        return None
    if document.syntax is None:
        return head_of(document, Span(joins[0] + 1, words.end))
    heads, conjuncts = document.syntax.heads, [head]
    for i in range(head + 1, words.end):
        if relation(document, i) == "conj" and heads[i] in conjuncts:
            conjuncts.append(i)
    if conjuncts[-1] > joins[0] and tag(document, conjuncts[-1])[:2] in ("NN", "PR", "CD"):
        return conjuncts[-1]
    # The parser often misses a list of names: "Noor, Felix and Ana".
    between = range(head + 1, joins[0])
    listed = all(is_capitalised(text[i]) or text[i] == "," for i in between)
    resumed = text[joins[0] - 1] == "," and folded(text[joins[0] + 1]) == "the"
    clause = any(tag(document, i)[:1] in ("V", "W") for i in between)
    if listed or (resumed and not clause):
        return head_of(document, Span(joins[0] + 1, words.end))
    return None
