"""The one document type that every reader produces and every stage consumes."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple


class Span(NamedTuple):
    """A half-open range of words or, where its name says so, of characters."""

    start: int
    end: int


Clusters = tuple[tuple[Span, ...], ...]
MARKUPS = ("auto", "plain", "markdown", "html", "transcript")
# The scheme of given mentions that each corefer with another, as CoNLL-2012's gold mentions do.
LINKED_SCHEME = "linked"


class Turn(NamedTuple):
    """The characters that one speaker says."""

    char_start: int
    char_end: int
    speaker: str


@dataclass(frozen=True)
class Syntax:
    """A dependency parse, one entry a word.

    ``heads`` are document-wide word indices, and a root is its own head. ``labels`` are
    dependency relations and ``tags`` are Penn Treebank parts of speech.
    """

    heads: tuple[int, ...]
    labels: tuple[str, ...]
    tags: tuple[str, ...]
    parser: str = "gold"  # "gold" for a corpus's own trees, else the parser's fingerprint


@dataclass(frozen=True)
class Source:
    """Where a document was read, and what its format needs to write it back unchanged."""

    format: str
    path: str
    line: int | None = None
    record: Any = None  # private to the format's module


def place_of(source: Source | None) -> tuple[str | None, int | None]:
    """The file and line for an error to name, as far as they are known."""
    return (source.path, source.line) if source else (None, None)


@dataclass(frozen=True)
class Document:
    """A text, with whatever is known about it.

    Annotation is anchored to characters, so it survives any tokenisation. A document read
    from plain text has no words until it is parsed.
    """

    id: str
    text: str
    word_chars: tuple[Span, ...] = ()  # each word's characters, in order, never overlapping
    sentences: tuple[Span, ...] = ()  # word ranges that cover every word
    turns: tuple[Turn, ...] = ()
    genre: str | None = None
    scheme: str | None = None  # the convention of the labels: ontonotes, litbank, tne or gap
    syntax: Syntax | None = None
    char_clusters: Clusters | None = None  # None: unlabelled; (): labelled, nothing corefers
    char_mentions: tuple[Span, ...] | None = None  # given mentions: cluster exactly these
    char_heads: Mapping[Span, Span] = field(default_factory=dict)  # mention -> its stated head
    extra: Mapping[str, Any] = field(default_factory=dict)  # the input's other JSON keys
    source: Source | None = field(default=None, compare=False, repr=False)
    # The clusters say only which of their own spans corefer; of any other span, nothing is known.
    partial: bool = False
    markup: str | None = None  # one of MARKUPS, if the input says how its text is written
    # Where the clusters are entities, each one's type, and the clusters that are its members.
    cluster_types: tuple[str, ...] = ()
    cluster_members: tuple[tuple[int, ...], ...] = ()

    @classmethod
    def from_words(
        cls,
        id: str,
        sentences: Iterable[Sequence[str]],
        *,
        speakers: Sequence[str | None] | None = None,
        spaces: Sequence[bool] | None = None,
        clusters: Iterable[Iterable[tuple[int, int]]] | None = None,
        **fields: Any,
    ) -> Document:
        """Build a document from tokenised sentences.

        ``speakers`` and ``spaces`` (whether a space follows) have one entry a word;
        ``clusters`` holds half-open word spans.
        """
        words: list[str] = []
        bounds = []
        for sentence in sentences:
            if sentence:
                bounds.append(Span(len(words), len(words) + len(sentence)))
                words.extend(sentence)
        parts, chars, position = [], [], 0
        for index, word in enumerate(words):
            spaced = index + 1 < len(words) and (spaces is None or spaces[index])
            parts.append(word + " " if spaced else word)
            chars.append(Span(position, position + len(word)))
            position += len(parts[-1])
        turns: list[Turn] = []
        for index, speaker in enumerate(speakers or ()):
            if speaker is None:
                continue
            if index and speakers and speakers[index - 1] == speaker:
                turns[-1] = turns[-1]._replace(char_end=chars[index].end)
            else:
                turns.append(Turn(*chars[index], speaker))
        document = cls(id, "".join(parts), tuple(chars), tuple(bounds), tuple(turns), **fields)
        return document if clusters is None else document.with_clusters(clusters)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(self.text[start:end] for start, end in self.word_chars)

    @cached_property
    def speakers(self) -> tuple[str | None, ...]:
        """Each word's speaker."""
        speakers: list[str | None] = [None] * len(self.word_chars)
        for turn in self.turns:
            if words := self.word_span(Span(turn.char_start, turn.char_end)):
                speakers[words.start : words.end] = [turn.speaker] * (words.end - words.start)
        return tuple(speakers)

    @cached_property
    def clusters(self) -> Clusters | None:
        """The clusters as word spans. A mention that ends inside a word grows to hold it."""
        if self.char_clusters is None:
            return None
        clusters = (
            tuple(words for chars in cluster if (words := self.word_span(chars)))
            for cluster in self.char_clusters
        )
        return tuple(cluster for cluster in clusters if cluster)

    def char_span(self, words: tuple[int, int]) -> Span:
        """The characters of a word span."""
        return Span(self.word_chars[words[0]].start, self.word_chars[words[1] - 1].end)

    def word_span(self, chars: tuple[int, int]) -> Span | None:
        """The words that overlap these characters, or None if there are none."""
        starts, ends = self._word_bounds
        start, end = bisect_right(ends, chars[0]), bisect_left(starts, chars[1])
        return Span(start, end) if start < end else None

    def with_clusters(self, clusters: Iterable[Iterable[tuple[int, int]]]) -> Document:
        """A copy that has these clusters of word spans, in the order given."""
        chars = tuple(tuple(self.char_span(span) for span in cluster) for cluster in clusters)
        return replace(self, char_clusters=chars)

    def unlabelled(self) -> Document:
        """A copy without gold clusters or gold trees: all that prediction may see."""
        predicted = self.syntax is not None and self.syntax.parser != "gold"
        syntax = self.syntax if predicted else None
        return replace(self, char_clusters=None, char_heads={}, syntax=syntax, partial=False)

    @cached_property
    def _word_bounds(self) -> tuple[list[int], list[int]]:
        return [span.start for span in self.word_chars], [span.end for span in self.word_chars]
