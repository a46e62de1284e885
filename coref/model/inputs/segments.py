"""Cutting a document into segments that fit the encoder, aligned between words and pieces."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any

from coref.document import Document, Span
from coref.model.inputs.spacing import spacing
from coref.text.spelling import plain_spelling

Pieces = tuple[int, ...]

# A longer word keeps its place and offsets, but the encoder sees only its two ends.
MOST_WORD_PIECES = 64
MOST_WORD_CHARS = 1000


@dataclass(frozen=True)
class Segment:
    """Consecutive words that the encoder reads together."""

    index: int  # its position among the document's segments
    words: Span
    pieces: Pieces  # with the encoder's opening and closing control pieces
    word_edges: tuple[int, ...]  # word i of the segment is pieces[word_edges[i]:word_edges[i + 1]]

    @property
    def content(self) -> Pieces:
        return self.pieces[self.word_edges[0] : self.word_edges[-1]]

    def framed(self, content: Pieces) -> Pieces:
        """Other content between the same control pieces."""
        return self.pieces[: self.word_edges[0]] + content + self.pieces[self.word_edges[-1] :]


class Segmenter:
    """Fills segments greedily, cutting at a sentence end or, failing that, a word end."""

    def __init__(self, tokenizer: Any, length: int, natural: bool = False) -> None:
        """``tokenizer`` is a transformers tokenizer; ``length`` counts control pieces too.

        ``natural`` keeps the text's spaces and paragraphs; otherwise every word follows a space.
        """
        self._natural = natural
        self._backend = tokenizer.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # "[SEP]" in a text is an ordinary word
        probe = self._backend.encode("a")
        content = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening = tuple(probe.ids[: content[0]])
        self._closing = tuple(probe.ids[content[-1] + 1 :])
        self._control = frozenset(tokenizer.all_special_ids)
        unknown = tokenizer.unk_token_id
        self._unknown = probe.ids[content[0]] if unknown is None else unknown
        self.room = length - len(self._opening) - len(self._closing)
        self._word_pieces = lru_cache(maxsize=50_000)(self._split)

    def __call__(self, document: Document) -> Iterator[Segment]:
        sentence_ends = {sentence.end for sentence in document.sentences}
        spaces = spacing(document) if self._natural else [(True, False)] * len(document.words)
        index = start = 0
        while start < len(document.words):
            words: list[Pieces] = []
            used = whole_sentences = 0
            for position in range(start, len(document.words)):
                pieces = self._word_pieces(document.words[position], *spaces[position])
                used += len(pieces)
                if used > self.room:
                    break
                words.append(pieces)
                if position + 1 in sentence_ends:
                    whole_sentences = len(words)
            words = words[:whole_sentences] or words
            yield Segment(
                index,
                Span(start, start + len(words)),
                (*self._opening, *chain.from_iterable(words), *self._closing),
                tuple(accumulate(map(len, words), initial=len(self._opening))),
            )
            index, start = index + 1, start + len(words)

    def _split(self, word: str, spaced: bool, ends_paragraph: bool) -> Pieces:
        # The space makes byte-level vocabularies treat it as the start of a word.
        spelt = " " * spaced + plain_spelling(_ends(word, MOST_WORD_CHARS)) + "\n" * ends_paragraph
        ids = self._backend.encode(spelt, add_special_tokens=False).ids
        pieces = tuple(self._unknown if piece in self._control else piece for piece in ids)
        return _ends(pieces, min(MOST_WORD_PIECES, self.room)) or (self._unknown,)


def _ends(sequence: Any, most: int) -> Any:
    if len(sequence) <= most:
        return sequence
    return sequence[: most - most // 2] + sequence[len(sequence) - most // 2 :]
