import json
from dataclasses import replace

import numpy as np
import pytest

from coref.document import Document, Syntax
from coref.errors import InputError
from coref.formats import format_document, jsonl, read_records


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_only_text_is_needed(read):
    first, second = read(lines({"text": "A"}, {"text": ""}), "notes.jsonl")
    assert first == Document("notes-1", "A")
    assert second == Document("notes-2", "")


def test_predictions_are_plain_and_keep_the_users_keys(read):
    record = {"id": 7, "text": "Ines ran", "words": 2, "genre": ["x"], "sentences": ["Ines ran"]}
    record |= {"speakers": [[0, 8, "Ana"]], "mentions": [[0, 4]], "doc_key": "k"}
    [document] = read(lines(record))
    parsed = replace(document, word_chars=((0, 4), (5, 8)), sentences=((0, 2),))
    resolved = replace(parsed, char_clusters=(((0, 4),),), extra={**parsed.extra, "names": ["I"]})
    assert json.loads(format_document(resolved, "jsonl", predicted=True)) == record | {
        "clusters": [[[0, 4]]],
        "names": ["I"],
        "rgat_coref": {"version": 1},
    }


@pytest.mark.parametrize("predicted", [False, True])
def test_everything_that_a_document_knows_is_stored(read, predicted):
    document = Document.from_words(
        "d",
        [["Her", "dog"], ["Go"]],
        speakers=["Ana", "Ana", None],
        clusters=[[(0, 2)]],
        genre="tc",
        scheme="litbank",
        syntax=Syntax((1, 1, 2), ("nmod", "root", "root"), ("PRP$", "NN", "VB"), "p-1"),
        char_heads={(0, 7): (4, 7)},
        extra={"words": "mine"},
    )
    [stored] = read(format_document(document, "jsonl"))
    assert stored == document
    assert read(format_document(stored, "jsonl", predicted=predicted)) == [document]


def test_clusters_are_put_in_order_unless_names_follow_them():
    document = Document("d", "abc", char_clusters=(((2, 3), (1, 2)), ((0, 1),)))
    written = json.loads(format_document(document, "jsonl"))
    assert written["clusters"] == [[[0, 1]], [[1, 2], [2, 3]]]
    named = json.loads(format_document(replace(document, extra={"names": "ba"}), "jsonl"))
    assert named["clusters"] == [[[2, 3], [1, 2]], [[0, 1]]]


@pytest.mark.parametrize("format", ["jsonl", "jsonlines"])
def test_fastcorefs_strings_follow_the_clusters(read, format):
    record = {"text": "Ines sold his van", "clusters": [[[0, 4], [14, 17]]]}
    [document] = read(lines(record | {"clusters_strings": [["Ines", "van"]]}))
    clusters = [[(2, 4)], [(0, 1), (2, 3)]]
    resolved = Document.from_words(
        "d", [document.text.split()], clusters=clusters, extra=document.extra
    )
    written = json.loads(format_document(resolved, format, predicted=True))
    expected = [["Ines", "his"], ["his van"]]
    assert written["clusters_strings"] == (expected if format == "jsonl" else expected[::-1])


@pytest.mark.parametrize("kind", [tuple, lambda items: np.array(items, dtype=object)])
def test_a_record_made_in_python_may_hold_tuples_and_arrays(kind):
    record = {"text": "I ran", "speakers": kind([(0, 5, "Ana")])}
    record |= {"mentions": kind([(np.int64(0), 1)]), "clusters": kind([[(0, 1)]])}
    document = jsonl.parse(record, "d", "", 0)
    assert (document.turns, document.char_mentions) == (((0, 5, "Ana"),), ((0, 1),))
    assert document.char_clusters == (((0, 1),),)
    with pytest.raises(InputError, match=r"should be a list, not .*\{1\}"):
        jsonl.parse({"text": "I ran", "mentions": {1}}, "d", "", 0)


def test_a_record_is_one_line_to_any_reader():
    assert len(format_document(Document("d", "a\u2028b\x85c\n"), "jsonl").splitlines()) == 1


def test_offsets_from_a_data_frame(read):
    [document] = read('{"text": "ab", "clusters": [[[0.0, 1.0]]]}')
    assert document.text[slice(*document.char_clusters[0][0])] == "a"


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"body": "x"}, 'no "text" key'),
        ({"text": None}, "should be a string, not null"),
        ({"text": "a", "id": []}, '"id"'),
        ({"text": "a\ud83d"}, "half of a character"),
        ({"text": "a", "clusters": [[[0, 2]]]}, "outside the 1 characters"),
        ({"text": "a", "clusters": [[[0, 0]]]}, "ends are exclusive"),
        ({"text": "a", "clusters": [[0, 1]]}, "[start, end]"),
        ({"text": "a", "mentions": [[False, True]]}, "whole numbers"),
        ({"text": "a", "speakers": ["Ana"]}, '[start, end, "name"]'),
        ({"text": "a", "rgat_coref": {"version": 2}}, "upgrade"),
        ({"text": "ab", "rgat_coref": {"words": [[0, 2], [1, 2]]}}, "overlap"),
        ({"text": "ab", "rgat_coref": {"words": [[0, 1], [1, 2]], "sentences": [[0, 1]]}}, "cover"),
        ({"text": "a", "rgat_coref": {"words": [[0, 1]], "syntax": {"heads": [0]}}}, "labels"),
        (["a"], "JSON object"),
    ],
)
def test_a_bad_record_names_its_line_and_costs_only_itself(save, record, cause):
    first, error, last = read_records([save(lines({"text": "a"}, record, {"text": "z"}))])
    assert (first.text, error.line, last.text) == ("a", 2, "z")
    assert cause in error.cause


def test_broken_json_is_not_prose_even_on_the_first_line(save):
    error, document = read_records([save('{"text": "a\n{"text": "b"}\n')])
    assert (error.line, document.text) == (1, "b")
    assert "invalid JSON" in error.cause


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_array_streams_and_counts_lines(save, newline):
    records = [{"text": "é" * (index * 37 % 9000), "n": -1.5e-7} for index in range(60)]
    text = json.dumps([*records, {"text": "x" * 300_000}], indent=1).replace("\n", newline)
    *documents, long = read_records([save(text)])
    assert [document.text for document in documents] == [record["text"] for record in records]
    assert [document.source.line for document in documents] == list(range(2, 242, 4))
    assert len(long.text) == 300_000


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('[{"text": "a"},\n{"text": "b"}\n', 3),
        ('[{"text": "a"},\n\n{"text" "b"}]', 3),
        ('[\n{"text": ""},\n', 3),
    ],
)
def test_a_broken_array(read, text, line):
    with pytest.raises(InputError, match="invalid JSON") as raised:
        read(text)
    assert raised.value.line == line


def test_an_array_may_hold_what_pythons_json_writes_and_outgrow_the_limit(read):
    records = [{"text": "a" * 900, "score": float("nan"), "n": 10**30}] * 300
    documents = read(json.dumps(records), max_document_size=1000)
    assert [document.extra["n"] for document in documents] == [10**30] * 300
