"""From consecutive segments of a document to the tensors that the network reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from coref.document import Document, Span
from coref.model.inputs.graph import Indices, Neighbours, edge_labels, local_heads, neighbours
from coref.model.inputs.neighbours import Graph
from coref.model.inputs.segments import Pieces, Segment
from coref.model.inputs.span_features import candidate_spans, like_phrases, match_keys, span_syntax
from coref.model.inputs.traits import span_traits
from coref.settings.config import ModelConfig


@dataclass(frozen=True)
class Inputs:
    """A run of segments. Word indices count from ``words.start``; nothing here is a label.

    A token is a piece or a word, as ``span_unit`` says.
    """

    words: Span
    passages: list[Pieces]  # what the encoder reads: the segments, then any overlaps
    piece_rows: Tensor  # [pieces] rows of the passages' concatenated states
    overlap_rows: Tensor | None  # [pieces] the same pieces' rows in the overlapping passages
    word_pieces: Tensor  # [words, 2]
    word_tokens: Tensor  # [words, 2]
    speakers: Tensor  # [words]
    segments: Tensor  # [words]
    graph: Graph | None
    spans: Tensor  # [spans, 2] words, in order of position
    document_spans: Tensor  # [spans, 2] the same, counted from the start of the document
    heads: Tensor  # [spans] each one's head word in the document; unparsed, its first
    given: bool  # the spans are known mentions, and are not pruned
    syntax_codes: Tensor | None  # [spans, SYNTAX_SLOTS]
    match_keys: Tensor  # [spans, 3]
    traits: Tensor  # [spans, 7] span_traits and the sentence; no columns without pair_features
    genre: int
    scheme: int
    text_starts: Sequence[int]  # each text's first word; several, if the document joins texts


class InputBuilder:
    """Builds the inputs for any run of one document's segments."""

    def __init__(
        self,
        document: Document,
        config: ModelConfig,
        device: torch.device,
        text_starts: Sequence[int] = (0,),
    ) -> None:
        if config.needs_syntax and document.syntax is None:
            raise ValueError(f"document {document.id!r} has not been parsed")
        self._document, self._config, self._device = document, config, device
        self._text_starts = text_starts
        lengths = [end - start for start, end in document.sentences]
        self._sentence_ids = np.repeat(np.arange(len(lengths)), lengths)
        ids = {name: index for index, name in enumerate(dict.fromkeys(document.speakers))}
        speakers = np.array([ids[name] for name in document.speakers], dtype=np.int64)
        self._speakers = np.minimum(speakers, config.max_num_speakers - 1)
        self._given = None
        if document.char_mentions is not None:
            spans = {document.word_span(chars) for chars in document.char_mentions}
            self._given = np.array(sorted(filter(None, spans)), dtype=np.int64).reshape(-1, 2)

    def __call__(self, segments: Sequence[Segment]) -> Inputs:
        document, config = self._document, self._config
        words = Span(segments[0].words.start, segments[-1].words.end)
        here = slice(*words)
        passages, rows, overlap_rows, word_pieces = _align(segments, config)
        word_tokens = word_pieces
        if config.span_unit == "word":
            word_tokens = np.arange(len(word_pieces))[:, None] + np.array([0, 1])
        if self._given is None:
            spans = candidate_spans(self._sentence_ids[here], word_tokens, config.max_span_width)
            document_spans = spans + words.start
        else:
            starts = self._given[:, 0]
            document_spans = self._given[(starts >= words.start) & (starts < words.end)]
            spans = np.minimum(document_spans, words.end) - words.start  # one may run past the end
        heads, codes = spans[:, 0], None
        traits = spans[:, :0]
        if config.reads_span_syntax and document.syntax:
            heads, codes = span_syntax(document.syntax, words, spans)
            if config.whole_phrases and self._given is None:
                fit = like_phrases(document.words[here], document.syntax.tags[here], spans, codes)
                spans, document_spans = spans[fit], document_spans[fit]
                heads, codes = heads[fit], codes[fit]
        if config.pair_features and document.syntax:
            traits = span_traits(document.words, document.syntax, words, spans, heads)
            traits = np.column_stack([traits, self._sentence_ids[document_spans[:, 0]]])
        sizes = [segment.words.end - segment.words.start for segment in segments]
        return Inputs(
            words=words,
            passages=passages,
            piece_rows=self._tensor(rows),
            overlap_rows=None if overlap_rows is None else self._tensor(overlap_rows),
            word_pieces=self._tensor(word_pieces),
            word_tokens=self._tensor(word_tokens),
            speakers=self._tensor(self._speakers[here]),
            segments=self._tensor(np.repeat([segment.index for segment in segments], sizes)),
            graph=self._graph(segments, words),
            spans=self._tensor(spans),
            document_spans=self._tensor(document_spans),
            heads=self._tensor(heads + words.start),
            given=self._given is not None,
            syntax_codes=None if codes is None else self._tensor(codes),
            match_keys=self._tensor(match_keys(document.words[here], spans, heads)),
            traits=self._tensor(traits),
            genre=_index(config.genres, document.genre),
            scheme=_index(config.schemes, document.scheme),
            text_starts=self._text_starts,
        )

    def _graph(self, segments: Sequence[Segment], words: Span) -> Graph | None:
        """One graph for each segment, side by side with no edge between them."""
        config, syntax = self._config, self._document.syntax
        if not (config.rgat and syntax):
            return None
        senders, sizes = [], []
        for segment in segments:
            heads = local_heads(syntax.heads, segment.words)
            part = neighbours(heads, config.rgat_samples, config.rgat_symmetric)
            senders.append(part.senders + segment.words.start - segments[0].words.start)
            sizes.append(part.sizes)
        sets = Neighbours(np.concatenate(senders), np.concatenate(sizes))
        graph = Graph.of(sets, self._device)
        if not config.rgat_labels:
            return graph
        return graph._replace(labels=self._tensor(edge_labels(sets, syntax.labels[slice(*words)])))

    def _tensor(self, array: Indices) -> Tensor:
        return torch.as_tensor(array, dtype=torch.long, device=self._device)


def _index(names: Sequence[str], name: str | None) -> int:
    """An unknown genre or scheme counts as the first."""
    return names.index(name) if name in names else 0


def _align(
    segments: Sequence[Segment], config: ModelConfig
) -> tuple[list[Pieces], Indices, Indices | None, Indices]:
    """The passages, each piece's row and overlap row in their states, and each word's pieces."""
    passages = [segment.pieces for segment in segments]
    offsets = np.cumsum([0, *map(len, passages)])
    edges = [np.add(segment.word_edges, offsets[i]) for i, segment in enumerate(segments)]
    word_rows = np.concatenate([np.stack([edge[:-1], edge[1:]], axis=1) for edge in edges])
    if config.segmentation == "independent":
        return passages, np.arange(offsets[-1]), None, word_rows

    rows = np.concatenate([np.arange(edge[0], edge[-1]) for edge in edges])  # no control pieces
    overlap_rows = rows.copy()  # a piece that no overlap covers is merged with itself
    piece, row = 0, int(offsets[-1])
    for left, right in pairwise(segments):
        half = (config.max_segment_len - len(left.framed(()))) // 2
        tail, head = left.content[half:], right.content[:half]
        piece += len(left.content)
        first = row + left.word_edges[0]
        overlap_rows[piece - len(tail) : piece + len(head)] = first + np.arange(len(tail + head))
        passages.append(left.framed(tail + head))
        row += len(passages[-1])
    return passages, rows, overlap_rows, np.searchsorted(rows, word_rows)
