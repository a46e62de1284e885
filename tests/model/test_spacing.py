"""What an encoder with a byte-level vocabulary reads."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref.document import Document
from coref.model.inputs.segments import Segmenter
from tests import tiny


@pytest.fixture(scope="module")
def tokenizer():
    return tiny.byte_level_tokenizer()


def read(tokenizer, document, natural=True):
    segments = Segmenter(tokenizer, 500, natural)(document)
    return tokenizer.backend_tokenizer.decode([piece for s in segments for piece in s.content])


def test_the_encoder_reads_the_text_as_it_was_written(tokenizer, parser):
    document = parser.tokenise(Document("d", "Zoë didn’t (yet) go,\nOtto said.\r\n\r\n“Why?”"))
    assert read(tokenizer, document) == ' Zoë didn\'t (yet) go, Otto said.\n "Why?"'
    assert read(tokenizer, document, False) == ' Zoë did n\'t ( yet ) go , Otto said . " Why ? "'


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("She ca n't pay $ 5 ( or 3 % ) .", "She can't pay $5 (or 3%)."),
        (
            '" Go , " he said , " the twins \' cat \'s here . "',
            '"Go," he said, "the twins\' cat\'s here."',
        ),
        ("`` A well - known tale , '' said “ Ann ” .", '"A well-known tale," said "Ann".'),
    ],
)
def test_tokenised_text_is_detokenised(tokenizer, tokens, text):
    assert read(tokenizer, Document.from_words("d", [tokens.split()])) == " " + text


@given(st.lists(st.text(min_size=1, max_size=9) | st.sampled_from(["<s>", "\xad"])), st.booleans())
def test_every_word_has_pieces_and_none_is_a_control_piece(tokenizer, words, natural):
    segments = list(Segmenter(tokenizer, 12, natural)(Document.from_words("d", [words])))
    assert [word for s in segments for word in range(*s.words)] == list(range(len(words)))
    for segment in segments:
        assert list(segment.word_edges) == sorted(set(segment.word_edges))
        assert len(segment.pieces) <= 12 and min(segment.content) >= tokenizer.unk_token_id
