"""Head matching, as in the CorefUD scorer: mentions with one head are one mention."""

from collections import defaultdict
from collections.abc import Mapping

from coref.document import Document, Span
from coref.scoring.assignment import best_pairs


def head_word(document: Document, chars: Span) -> Span | None:
    """The characters of a mention's head: the stated one, else its first top word in the tree."""
    if chars in document.char_heads:
        return document.char_heads[chars]
    words = document.word_span(chars)
    if words is None:
        return None
    if words.end - words.start == 1:
        return document.word_chars[words.start]
    if document.syntax is None:
        return None
    heads, labels, inside = document.syntax.heads, document.syntax.labels, range(*words)
    tops = [word for word in inside if heads[word] == word or heads[word] not in inside]
    return document.word_chars[min(tops or inside, key=lambda word: labels[word] == "punct")]


def match_heads(
    key: Document, key_heads: Mapping[Span, Span], response_heads: Mapping[Span, Span]
) -> dict[Span, Span]:
    """Pair response mentions with key mentions of the same head, one to one.

    Where several share a head, equal spans pair first, and the others so as to cover the
    largest shares of the key mentions' words.
    """
    matches = {span: span for span, head in response_heads.items() if key_heads.get(span) == head}
    ours, theirs = sorted(key_heads.keys() - matches), sorted(response_heads.keys() - matches)
    columns = defaultdict(list)
    for column, span in enumerate(theirs):
        columns[response_heads[span]].append(column)

    def width(start: int, end: int) -> int:
        words = key.word_span((start, end))
        return words.end - words.start if words else 1

    weights = {
        (row, column): width(max(start, theirs[column].start), min(end, theirs[column].end))
        / width(start, end)
        for row, (start, end) in enumerate(ours)
        for column in columns[key_heads[ours[row]]]
    }
    return matches | {theirs[column]: ours[row] for row, column in best_pairs(weights)}
