import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref.document import Document, Span, Syntax
from coref.model.encoder.pretrained import load_tokenizer
from coref.model.inputs.segments import Segmenter
from coref.model.inputs.span_features import (
    SYNTAX_BUCKETS,
    candidate_spans,
    match_keys,
    span_syntax,
)

UNKNOWN, OPENING, CLOSING = 1, 2, 3


@pytest.fixture(scope="module")
def segmenter(tiny_encoder):
    return Segmenter(load_tokenizer(tiny_encoder), 12)


def test_segments_are_cut_at_sentence_ends_and_failing_that_at_words(segmenter):
    document = Document.from_words("d", [["a"] * 4, ["b"] * 5, ["c"] * 3, ["d"] * 12, ["e"]])
    assert [s.words for s in segmenter(document)] == [(0, 9), (9, 12), (12, 22), (22, 25)]


WORDS = st.text(min_size=1, max_size=30) | st.sampled_from(["[SEP]", "[CLS]", "[PAD]", "\xad"])


@given(st.lists(st.lists(WORDS, min_size=1, max_size=8), max_size=5))
def test_every_word_has_pieces_and_none_is_a_control_piece(segmenter, sentences):
    document = Document.from_words("d", sentences)
    segments = list(segmenter(document))
    assert [w for s in segments for w in range(*s.words)] == list(range(len(document.words)))
    for segment in segments:
        assert len(segment.pieces) <= 12
        assert (segment.pieces[0], segment.pieces[-1]) == (OPENING, CLOSING)
        assert len(segment.word_edges) == segment.words.end - segment.words.start + 1
        assert all(np.diff(segment.word_edges) > 0)
        assert all(piece == UNKNOWN or piece > 4 for piece in segment.content)


def test_a_control_token_in_the_text_is_spelt_out(segmenter):
    [segment] = segmenter(Document.from_words("d", [["[SEP]"]]))
    assert len(segment.content) == 5 and UNKNOWN not in segment.content


def test_candidates_stay_in_a_sentence_and_under_the_width():
    pieces = np.array([[1, 2], [2, 5], [5, 6], [6, 7], [7, 8]])
    spans = candidate_spans(np.array([0, 0, 0, 1, 1]), pieces, 4)
    assert spans.tolist() == [[0, 1], [0, 2], [1, 2], [1, 3], [2, 3], [3, 4], [3, 5], [4, 5]]


def test_span_heads_and_cut_dependents():
    # the mayor of Hull left
    syntax = Syntax((1, 4, 3, 1, 4), ("det", "nsubj", "case", "nmod", "root"), ("T",) * 5)
    heads, codes = span_syntax(syntax, Span(0, 5), np.array([[0, 4], [0, 2], [1, 4], [0, 3]]))
    codes %= SYNTAX_BUCKETS
    assert heads.tolist() == [1, 1, 1, 1]
    assert codes[:, 2].tolist() == [1, 1, 1, 2]
    assert (codes[:, 3:] > 0).tolist() == [[0, 0], [0, 1], [1, 0], [0, 1]]


def test_matching_ignores_case_and_the_possessive():
    spans = np.array([[0, 2], [2, 5], [5, 7]])
    keys = match_keys(["The", "ship", "the", "ship", "’s", "a", "ship"], spans, spans[:, 0])
    assert keys[0].tolist() == keys[1].tolist()
    assert (keys[0] == keys[2]).tolist() == [False, False, True]
