"""A response's errors by kind, by the type of mention and by its distance from the last one."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from coref.document import Document, Span
from coref.scoring import ScoreOptions
from coref.scoring.assignment import best_pairs
from coref.scoring.heads import head_word
from coref.scoring.matching import Matched, match_documents
from coref.text.english.phrases import mention_kind
from coref.text.english.words import with_words

KEY_MENTION = "key mention"  # no error: what the counts of errors are to be read against
KINDS = ("missed mention", "extra mention", "wrong boundary", "split entity", "merged entity")
TYPES = ("pronoun", "name", "noun", "other")
DISTANCES = ("first", "0-9", "10-29", "30-99", "100-299", "300+")
_DISTANCE_LIMITS = (10, 30, 100, 300)


class Finding(NamedTuple):
    kind: str
    type: str
    distance: str  # in words, from the start of the cluster's previous mention
    document: str
    span: Span | None  # characters of the key's text; None if the mention is not in it
    text: str


def find_errors(
    keys: Iterable[Document], responses: Iterable[Document], options: ScoreOptions
) -> Iterator[Finding]:
    """Every error, and one ``KEY_MENTION`` finding for each mention in the key."""
    for matched in match_documents(keys, responses, options):
        yield from _document_errors(matched)


def _document_errors(matched: Matched) -> Iterator[Finding]:
    document = with_words(matched.document)
    key, response = _homes(matched.key), _homes(matched.response)
    near = _near_misses(document, sorted(key.keys() - response), sorted(response.keys() - key))
    # A wrong boundary is one error: from here on it stands for the mention that was meant.
    response = {near.get(span, span): home for span, home in response.items()}
    meant = set(near.values())

    def finding(kind: str, span: Span, previous: Span | None) -> Finding:
        if span.start < 0:
            return Finding(kind, "other", "first", document.id, None, "")
        phrase = str(mention_kind(document, span))
        distance = "first"
        if previous is not None:
            words = document.word_span((previous.start, span.start))
            length = words.end - words.start if words else 0
            distance = DISTANCES[1 + bisect_right(_DISTANCE_LIMITS, length)]
        text = document.text[span.start : span.end]
        return Finding(
            kind, phrase if phrase in TYPES else "other", distance, document.id, span, text
        )

    for span, previous, strays in _walk(key, response):
        yield finding(KEY_MENTION, span, previous)
        if span not in response:
            yield finding("missed mention", span, previous)
        if span in meant:
            yield finding("wrong boundary", span, previous)
        if strays:
            yield finding("split entity", span, previous)
    for span, previous, strays in _walk(response, key):
        if span not in key:
            yield finding("extra mention", span, previous)
        if strays:
            yield finding("merged entity", span, previous)


def _homes(clusters: Sequence[Sequence[Span]]) -> dict[Span, int]:
    """Each mention's cluster; for a repeated mention, its first."""
    return {span: home for home, spans in reversed(list(enumerate(clusters))) for span in spans}


def _walk(
    ours: Mapping[Span, int], theirs: Mapping[Span, int]
) -> Iterator[tuple[Span, Span | None, bool]]:
    """Each mention, the one before it in its cluster, and whether it starts a further piece.

    The pieces of a cluster are the clusters of the other side that its mentions fall in.
    """
    last: dict[int, Span] = {}
    pieces: dict[int, set[int]] = {}
    for span, home in sorted(ours.items()):
        seen = pieces.setdefault(home, set())
        yield span, last.get(home), bool(seen) and span in theirs and theirs[span] not in seen
        if span in theirs:
            seen.add(theirs[span])
        if span.start >= 0:
            last[home] = span


def _near_misses(document: Document, missed: list[Span], extra: list[Span]) -> dict[Span, Span]:
    """Pair extra mentions with the missed mentions whose boundaries they got wrong.

    Two mentions must have the same head or, without heads, share half of what they cover.
    """
    # The tree alone decides, since only one side has stated heads.
    unstated = replace(document, char_heads={})
    heads = {span: head_word(unstated, span) for span in (*missed, *extra)}
    weights = {}
    starts = [span.start for span in extra]
    widest = max((span.end - span.start for span in extra), default=0)
    for row, ours in enumerate(missed):
        for column in range(
            bisect_left(starts, ours.start - widest), bisect_left(starts, ours.end)
        ):
            theirs = extra[column]
            common = min(ours.end, theirs.end) - max(ours.start, theirs.start)
            if common <= 0:
                continue
            share = common / (max(ours.end, theirs.end) - min(ours.start, theirs.start))
            if heads[ours] == heads[theirs] if document.syntax else share >= 0.5:
                weights[row, column] = share
    return {extra[column]: missed[row] for row, column in best_pairs(weights)}


def tally(findings: Sequence[Finding]) -> dict[str, dict[str, dict[str, int]]]:
    """Counts as ``[by type or distance][kind][that type or distance]``."""
    tables = {}
    for field, values in (("type", TYPES), ("distance", DISTANCES)):
        counts = Counter((finding.kind, getattr(finding, field)) for finding in findings)
        tables[field] = {
            kind: {value: counts[kind, value] for value in values} for kind in (*KINDS, KEY_MENTION)
        }
    return tables
