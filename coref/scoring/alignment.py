"""Placing a response's mentions in the key's text, however each side was spaced and tokenised."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from coref.document import Document, Span

# Stand-ins for words that a corpus may not distribute.
_BLANKED = re.compile(r"\[WORD\]|_*")
_TOKEN = re.compile(r"\w+|\S")
_WINDOW = 128  # tokens compared at once where two texts part


class Alignment(NamedTuple):
    unit: str  # what the two sides have in common: "words" or "characters"
    differs: bool  # whether the texts differ by more than spacing
    place: Callable[[Span], Span | None]  # response characters to key characters, if they exist


def align(key: Document, response: Document) -> Alignment:
    """Relate two versions of one document."""
    if key.text == response.text:
        same_words = bool(key.word_chars) and key.word_chars == response.word_chars
        return Alignment("words" if same_words else "characters", False, lambda span: span)
    if key.words and key.words == response.words:
        return Alignment("words", False, _by_position(key, response))
    if "".join(key.text.split()) == "".join(response.text.split()):
        return Alignment("characters", False, _by_character(key.text, response.text))
    if key.words and len(key.words) == len(response.words) and not _shifted(key, response):
        differs = any(
            ours != theirs and not (_BLANKED.fullmatch(ours) or _BLANKED.fullmatch(theirs))
            for ours, theirs in zip(key.words, response.words, strict=True)
        )
        return Alignment("words", differs, _by_position(key, response))
    return Alignment("characters", True, _by_difference(key.text, response.text))


def _shifted(key: Document, response: Document) -> bool:
    """Whether two formats' tokenisers reached the same number of words by different splits."""
    if key.source and response.source and key.source.format == response.source.format:
        return False
    in_place = sum(ours == theirs for ours, theirs in zip(key.words, response.words, strict=True))
    return sum(size for _, _, size in _common_runs(key.words, response.words)) > in_place


def _common_runs(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Where each run of shared tokens starts on either side, and its length.

    difflib takes quadratic time, so it sees only a window at each difference, which widens until
    the two sides meet again in it.
    """
    i = j = 0
    width = _WINDOW
    while i < len(ours) and j < len(theirs):
        here, there = ours[i : i + width], theirs[j : j + width]
        if here == there:
            runs = [(0, 0, len(here))]
        else:
            runs = [*SequenceMatcher(None, here, there).get_matching_blocks()[:-1]]
        last = i + width >= len(ours) and j + width >= len(theirs)
        if not last:
            if 2 * sum(size for _, _, size in runs) < max(len(here), len(there)):
                width *= 2
                continue
            # What follows the longest run may match better in the next window.
            runs = runs[: runs.index(max(runs, key=lambda run: run[2])) + 1]
        yield from ((i + a, j + b, size) for a, b, size in runs)
        if last:
            return
        i, j, width = i + runs[-1][0] + runs[-1][2], j + runs[-1][1] + runs[-1][2], _WINDOW


def _by_position(key: Document, response: Document) -> Callable[[Span], Span | None]:
    def place(chars: Span) -> Span | None:
        words = response.word_span(chars)
        return key.char_span(words) if words else None

    return place


def _by_character(key: str, response: str) -> Callable[[Span], Span | None]:
    ours, theirs = ([i for i, c in enumerate(text) if not c.isspace()] for text in (key, response))
    starts = dict(zip(theirs, ours, strict=True))
    return _by_edges(response, starts, {theirs + 1: ours + 1 for theirs, ours in starts.items()})


def _by_difference(key: str, response: str) -> Callable[[Span], Span | None]:
    """Follow the tokens that both texts share, and the outer edges of each respelled stretch."""
    ours, theirs = list(_TOKEN.finditer(key)), list(_TOKEN.finditer(response))
    runs = _common_runs([token[0] for token in ours], [token[0] for token in theirs])
    starts, ends = {}, {}
    our_end = their_end = 0
    for i, j, size in [*runs, (len(ours), len(theirs), 0)]:
        here, there = ours[our_end:i], theirs[their_end:j]
        if len(here) != len(there):
            if here and there:
                starts[there[0].start()] = here[0].start()
                ends[there[-1].end()] = here[-1].end()
            our_end, their_end = i, j
        here, there = ours[our_end : i + size], theirs[their_end : j + size]
        for our_token, their_token in zip(here, there, strict=True):
            starts[their_token.start()] = our_token.start()
            ends[their_token.end()] = our_token.end()
        our_end, their_end = i + size, j + size
    return _by_edges(response, starts, ends)


def _by_edges(
    response: str, starts: dict[int, int], ends: dict[int, int]
) -> Callable[[Span], Span | None]:
    def place(chars: Span) -> Span | None:
        text = response[chars.start : chars.end]
        start, end = chars.end - len(text.lstrip()), chars.start + len(text.rstrip())
        return Span(starts[start], ends[end]) if start in starts and end in ends else None

    return place
