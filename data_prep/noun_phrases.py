"""Draw a noun phrase around its head as OntoGUM does, from a Universal Dependencies tree."""

from coref.document import Document, Span

# A head's other dependents belong to its clause, or join it to a coordination.
_INSIDE = ("det", "amod", "compound", "nummod", "nmod", "flat", "acl", "appos")
_PAIRED = {")": "(", "]": "[", "”": "“"}


def relation(document: Document, word: int) -> str:
    assert document.syntax
    return document.syntax.labels[word]


def dependents(document: Document, head: int) -> list[int]:
    assert document.syntax
    return [i for i, parent in enumerate(document.syntax.heads) if parent == head and i != head]


def noun_phrase(document: Document, head: int) -> Span:
    """Its characters, with article, modifiers, clauses, appositives and possessive mark."""
    assert document.syntax
    tags, words = document.syntax.tags, document.words
    waiting = [
        word
        for word in dependents(document, head)
        if relation(document, word).split(":")[0] in _INSIDE or tags[word] == "POS"
    ]
    inside = [head]
    while waiting:
        inside.append(word := waiting.pop())
        waiting += dependents(document, word)
    kept = [word for word in inside if word == head or relation(document, word) != "punct"]
    start, end = min(kept), max(kept) + 1
    while end < len(words) and _closes(words[end], words[start:end]):
        end += 1
    return document.char_span((start, end))


def _closes(word: str, phrase: tuple[str, ...]) -> bool:
    if word == '"':
        return phrase.count(word) % 2 == 1
    return word in _PAIRED and phrase.count(_PAIRED[word]) > phrase.count(word)
