"""Candidate spans, and what their words and the parse say about each, as integer codes."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from coref.document import Span, Syntax
from coref.model.inputs.graph import Indices, depths, local_heads
from coref.text.spelling import plain_spelling

SYNTAX_SLOTS = 5
# Tags and labels are hashed, so that any parser's inventory fits one table.
SYNTAX_BUCKETS = 509
# The Penn tags that a mention of several words hardly ever starts with, and ends with.
_NO_EDGE = (",", ":", ".", "HYPH", "CC", "IN", "TO", "MD", "WDT")
NEVER_FIRST = (*_NO_EDGE, "''", "-RRB-", "POS", "EX", "VB", "VBD", "VBP", "VBZ")
NEVER_LAST = (*_NO_EDGE, "``", "-LRB-", "PRP$", "WP", "WRB")


def candidate_spans(sentence_ids: Indices, word_tokens: Indices, most: int) -> Indices:
    """Every span within a sentence of at most ``most`` tokens, by start and then end.

    ``word_tokens`` is each word's token range, [words, 2]. Returns word ranges, [spans, 2].
    """
    count = len(sentence_ids)
    first = np.repeat(np.arange(count), most)
    last = first + np.tile(np.arange(most), count)
    first, last = first[last < count], last[last < count]
    fits = word_tokens[last, 1] - word_tokens[first, 0] <= most
    keep = fits & (sentence_ids[first] == sentence_ids[last])
    return np.stack([first[keep], last[keep] + 1], axis=1)


def span_syntax(syntax: Syntax, words: Span, spans: Indices) -> tuple[Indices, Indices]:
    """Each span's head word, [spans], and its syntax codes, [spans, SYNTAX_SLOTS].

    The codes are the head's tag and label; how many words attach outside the span; and the
    label of a dependent that the span cuts off on its left, and on its right.
    """
    heads = local_heads(syntax.heads, words)
    tags = 1 + hashes(syntax.tags[words.start : words.end]) % (SYNTAX_BUCKETS - 1)
    names = syntax.labels[words.start : words.end]
    labels = 1 + hashes(names) % (SYNTAX_BUCKETS - 1)
    count, (start, end) = len(heads), spans.T
    nodes, width = np.arange(count), end - start
    offsets = np.cumsum(width) - width
    members = np.arange(width.sum()) + np.repeat(start - offsets, width)

    head = np.minimum.reduceat((depths(heads) * count + nodes)[members], offsets) % count
    above = heads[members]
    leaves = (above < np.repeat(start, width)) | (above >= np.repeat(end, width))
    roots = np.add.reduceat((leaves | (above == members)).astype(np.int64), offsets)

    before = np.maximum(start - 1, 0)
    cut_left = (start > 0) & (heads[before] >= start) & (heads[before] < end)
    last_child = nodes.copy()
    content = nodes[np.asarray(names) != "punct"]
    np.maximum.at(last_child, heads[content], content)
    codes = [
        tags[head],
        labels[head],
        np.minimum(roots, 3),
        np.where(cut_left, labels[before], 0),
        np.where(last_child[head] >= end, labels[last_child[head]], 0),
    ]
    return head, np.stack(codes, axis=1) + np.arange(SYNTAX_SLOTS) * SYNTAX_BUCKETS


def like_phrases(
    words: Sequence[str], tags: Sequence[str], spans: Indices, codes: Indices
) -> NDArray[np.bool_]:
    """Which spans start and end as a phrase may, and are connected in the parse but for one arc.

    That arc allows for a parser's error. Any capitalised word may be an edge, as in a title.
    """
    capitals = np.array([word[:1].isupper() for word in words])
    opens, closes = (capitals | ~np.isin(tags, never) for never in (NEVER_FIRST, NEVER_LAST))
    first, last = spans[:, 0], spans[:, 1] - 1
    roots = codes[:, 2] % SYNTAX_BUCKETS
    fit: NDArray[np.bool_] = (first == last) | (opens[first] & closes[last] & (roots <= 2))
    return fit


def match_keys(words: Sequence[str], spans: Indices, heads: Indices) -> Indices:
    """Hashes of each span's text, head word and last word, ignoring case: [spans, 3]."""
    spelt = [plain_spelling(word).lower() for word in words]
    # A possessive mention ends in its clitic, which should not hide a match.
    clitic = np.array([word in ("'s", "'") for word in spelt])
    forms = np.where(clitic, 0, hashes(spelt))
    totals = np.concatenate([[0], np.cumsum(forms)])
    start, end = spans.T
    last = np.maximum(start, end - 1 - clitic[end - 1])
    return np.stack([totals[end] - totals[start], forms[heads], forms[last]], axis=1)


def hashes(strings: Iterable[str]) -> Indices:
    return np.fromiter(map(zlib.crc32, map(str.encode, strings)), dtype=np.int64)
