import json

import pytest

from coref.document import Document
from coref.errors import InputError
from coref.formats import format_document

LEE = {
    "doc_key": "bn/voa/02/voa_0210_0",
    "sentences": [["Tarnby", "Mills", "-LRB-"], ["It", "shut"]],
    "speakers": [["A", "A", "A"], ["-", "-"]],
    "clusters": [[[0, 1], [3, 3]]],
    "ner": [[0, 1, "ORG"]],
}
JOSHI = {
    "doc_key": "bn/voa/02/voa_0210_0",
    "sentences": [
        ["[CLS]", "Tar", "##n", "##by", "Mill", "##s", "(", "[SEP]"],
        ["[CLS]", "It", "shut", "[SEP]"],
    ],
    "speakers": [["[SPL]", *"AAAAAA", "[SPL]"], ["[SPL]", "-", "-", "[SPL]"]],
    "clusters": [[[1, 5], [9, 9]]],
    "sentence_map": [0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2],
    "subtoken_map": [0, 0, 0, 0, 1, 1, 2, 2, 2, 3, 4, 4],
}
EXPECTED = Document.from_words(
    "bn/voa/02/voa_0210_0",
    [["Tarnby", "Mills", "("], ["It", "shut"]],
    speakers=[*"AAA", None, None],
    clusters=[[(0, 2), (3, 4)]],
    genre="bn",
)


@pytest.mark.parametrize("record", [LEE, JOSHI, {**JOSHI, "subtoken_map": None}])
def test_words_and_pieces_give_one_document(read, record):
    assert read(json.dumps(record)) == [EXPECTED]


def test_pieces_without_special_tokens_or_marks(read):
    record = {"sentences": [["U", ".", "S", "won", "Go"]], "clusters": [[[0, 2]]]}
    record |= {"subtoken_map": [0, 0, 0, 1, 2], "sentence_map": [0, 0, 0, 0, 1]}
    [document] = read(json.dumps(record))
    assert (document.words, document.sentences) == (("U.S", "won", "Go"), ((0, 2), (2, 3)))
    assert document.clusters == (((0, 1),),)


@pytest.mark.parametrize(
    ("record", "offsets"), [(LEE, [[1, 1], [4, 4]]), (JOSHI, [[4, 5], [10, 10]])]
)
def test_predictions_are_added_in_the_files_own_offsets(read, record, offsets):
    [document] = read(json.dumps(record))
    assert json.loads(format_document(document, "jsonlines")) == record
    resolved = document.with_clusters([[(1, 2), (4, 5)]])
    written = format_document(resolved, "jsonlines", predicted=True)
    assert json.loads(written) == record | {"predicted_clusters": [offsets]}
    assert read(written) == [document]
    assert read(written, response=True) == [resolved]


def test_predictions_alone_are_read_without_asking(read):
    written = format_document(EXPECTED, "jsonlines", predicted=True)
    assert "clusters" not in json.loads(written)
    assert read(written) == [EXPECTED]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (LEE | {"clusters": [[[4, 5]]]}, "ends are inclusive"),
        (LEE | {"speakers": [["A"]]}, "shape"),
        (LEE | {"sentences": ["It shut"]}, "should be a list"),
        (JOSHI | {"subtoken_map": [0]}, "12 pieces"),
        (JOSHI | {"clusters": [[[7, 8]]]}, "special tokens"),
    ],
)
def test_errors(read, record, cause):
    with pytest.raises(InputError, match=f"input:1: .*{cause}"):
        read(json.dumps(record))
