import json
from dataclasses import replace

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
PRECO = {
    "id": "dev_7",
    "sentences": [["The", "ferry", "left"], [" "], ["It", "sank"]],
    "mention_clusters": [[[0, 0, 2], [2, 0, 1]], [[2, 1, 2]]],
}
TOKENS = {
    "tokens": ["I", "lost", "my", "oar"],
    "speakers": [*"AAAA"],
    "clusters": [[[0, 0], [2, 2]]],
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


def test_preco_counts_within_sentences_and_excludes_ends(read):
    [document] = read(json.dumps(PRECO))
    assert (document.id, document.clusters) == ("dev_7", (((0, 2), (4, 5)), ((5, 6),)))
    written = json.loads(format_document(document, "jsonlines"))
    assert written == PRECO | {"clusters": [[[0, 1], [4, 4]], [[5, 5]]]}
    assert "mention_clusters" not in format_document(document, "jsonl")
    predicted = format_document(document.with_clusters([]), "jsonlines", predicted=True)
    assert read(predicted, response=True)[0].clusters == ()
    assert read(json.dumps(PRECO).replace("mention_clusters", "clusters")) == [document]


def test_fastcorefs_tokens_leave_sentences_to_the_parser(read):
    [document] = read(json.dumps(TOKENS))
    assert (document.text, document.sentences, document.extra) == ("I lost my oar", (), {})
    assert (document.clusters, document.speakers) == ((((0, 1), (2, 3)),), ("A",) * 4)
    assert json.loads(format_document(document, "jsonlines")) == TOKENS


def test_an_earlier_results_names_do_not_outlive_its_clusters():
    earlier = replace(EXPECTED, extra={"names": ["It"], "probabilities": [[1, 1]], "url": "u"})
    written = json.loads(format_document(earlier, "jsonlines", predicted=True))
    assert written.keys() == {"doc_key", "sentences", "speakers", "predicted_clusters", "url"}


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (PRECO | {"mention_clusters": [[[3, 0, 1]]]}, "outside the 3 sentences"),
        (PRECO | {"mention_clusters": [[[0, 2, 4]]]}, "3 words of sentence 0"),
        (TOKENS | {"tokens": [101, 7]}, "should hold strings"),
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
