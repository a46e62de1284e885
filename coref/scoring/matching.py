"""Deciding which response mentions are which key mentions."""

import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from coref.document import Clusters, Document, Span
from coref.errors import CorefWarning
from coref.scoring.alignment import Alignment, align
from coref.scoring.clusters import count_repeats
from coref.scoring.heads import head_word, match_heads
from coref.scoring.options import ScoreOptions
from coref.scoring.pairing import document_error, pair_documents, warn_about


class Matched(NamedTuple):
    """Both sides' clusters as characters of the key's text, equal where mentions match.

    A response mention that has no place in that text gets negative offsets.
    """

    document: Document
    key: Clusters
    response: Clusters
    match: str  # the kind of matching that this document got


def match_documents(
    keys: Iterable[Document], responses: Iterable[Document], options: ScoreOptions
) -> Iterator[Matched]:
    """Pair the documents and match their mentions, then warn about all that was irregular."""
    differing, key_repeats, response_repeats, headless = [], [], [], []
    labelled = False
    for key, response in pair_documents(keys, responses):
        alignment = align(key, response)
        matched = _match(key, response, alignment, options)
        if alignment.differs:
            differing.append(key.id)
        if count_repeats(matched.key):
            key_repeats.append(key.id)
        if count_repeats(matched.response):
            response_repeats.append(key.id)
        if options.match == "head" and _states_no_heads(key, matched.key):
            headless.append(key.id)
        labelled = labelled or bool(matched.key)
        yield matched
    if not labelled:
        what = "clusters" if options.singletons else "clusters of two mentions or more"
        cause = f"the key has no {what}, so every score is 0; is it the labelled file?"
        warnings.warn(cause, CorefWarning, stacklevel=2)
    cause = "so the trees give them; the CorefUD scorer would take each mention's first word"
    warn_about(headless, f"whose key states no heads, {cause}")
    warn_about(differing, "whose words differ between key and response")
    warn_about(key_repeats, "with repeated mentions in the key, which no response can fully match")
    warn_about(response_repeats, "with repeated mentions in the response, where each earns once")


def _states_no_heads(key: Document, clusters: Clusters) -> bool:
    """Whether a file that the CorefUD scorer could read leaves out a head that matters."""
    if key.source is None or key.source.format != "conllu":
        return False
    unstated = (span for cluster in clusters for span in cluster if span not in key.char_heads)
    return any((words := key.word_span(s)) and words.end - words.start > 1 for s in unstated)


def _match(
    key: Document, response: Document, alignment: Alignment, options: ScoreOptions
) -> Matched:
    match = alignment.unit if options.match == "words" else options.match
    ours, theirs = (_clusters(side, match, options.singletons) for side in (key, response))
    places = {
        span: alignment.place(span) or _nowhere(span) for cluster in theirs for span in cluster
    }
    if match == "head":
        places = _by_head(key, ours, response, places, alignment)
    placed = tuple(tuple(places[span] for span in cluster) for cluster in theirs)
    return Matched(key, ours, placed, match)


def _clusters(document: Document, match: str, singletons: bool) -> Clusters:
    clusters = document.char_clusters or ()
    if match == "words":  # a mention that ends inside a word grows to hold it
        words = document.clusters or ()
        clusters = tuple(tuple(map(document.char_span, cluster)) for cluster in words)
    return tuple(cluster for cluster in clusters if len(set(cluster)) > (0 if singletons else 1))


def _nowhere(span: Span) -> Span:
    return Span(-1 - span.start, -1 - span.end)


def _by_head(
    key: Document,
    clusters: Clusters,
    response: Document,
    places: dict[Span, Span],
    alignment: Alignment,
) -> dict[Span, Span]:
    key_heads = {}
    for span in (span for cluster in clusters for span in cluster):
        if (head := head_word(key, span)) is None:
            cause = "has neither heads nor trees; head matching needs a CorefUD key"
            raise document_error(cause, key)
        key_heads[span] = head
    response_heads = {}
    for span, place in places.items():
        if place.start < 0:
            continue
        # Unless the response states a head, the key's tree decides, so that parsers cannot differ.
        head = None if span in response.char_heads else head_word(key, place)
        if head is None and (own := head_word(response, span)):
            head = alignment.place(own)
        if head is None and key.syntax is None:
            cause = "has neither heads nor trees, nor has its key trees to find them with"
            raise document_error(cause, response)
        if head is not None:
            response_heads[place] = head
    matches = match_heads(key, key_heads, response_heads)
    # An unmatched mention may have a key mention's span, but another head.
    return {
        span: matches.get(place) or (_nowhere(span) if place in key_heads else place)
        for span, place in places.items()
    }
