import io
import os
import sys
from pathlib import Path

import pytest

from coref.errors import InputError
from coref.formats import input_files, read_documents, read_records

GAP = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"
GAP_ROW = "t-1\tAnn met Bo. She left.\tShe\t12\tAnn\t0\tTRUE\tBo\t8\tFALSE\turl\n"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n\n",
        "{customer} phoned. He wants a refund.",
        "[Laughter] She stopped.",
        '["sic"] was added by her editor.',
        "[1] Smith wrote it.\n[2] He revised it.\n",
        '"Go," she said.\n',
        "42",
        "# Begin document review\n\nShe read it.\n",
        "1\tShe came in.\n2\tShe sat.\n3\tShe left.\n",
        "Ana:\tI sent it.\nBen:\tI never got it.\nAna:\tOdd.\n",
        "\t\tIndented, she said, twice.\n" * 5,
        "It cost 1,000,000, then 2,000,000.\n" * 5,
        '"Yes," he said, "go,"\n' * 5,
        "Score 3 4 at half time -",
        "Her notes follow.\nThey are long.\nThey show a file.\nIt starts:\n#begin document (x)\n",
    ],
)
def test_prose_is_prose(read, text):
    [document] = read(text)
    assert (document.source.format, document.text) == ("text", text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GAP + GAP_ROW, "coref gap score"),
        ("My export\n\n" + GAP.upper().replace("\t", ";"), "coref gap predict"),
        (GAP_ROW * 2, "GAP"),
        ("t-1\tTRUE\tFALSE\n", "GAP"),
        ("d 0 0 She (1)\nd 0 1 ran -\nd 0 2 home -\n", "#begin document"),
        ("Title\n#begin document (d); part 000\nd 0 0 She (1)\n#end document\n", "outside any"),
        ("1\tShe\tshe\tPRON\tPRP\t_\t2\tnsubj\t_\n", "9 columns"),
        ("# sent_id = 1\nShe ran.\n", "1 columns"),
        ("{'text': 'She ran.'}\n", "invalid JSON"),
        ("0\tShe\t(1)\n1\tran\t_\n2\thome\t_\n", "--from text"),
        ('id,body,year\n1,"She ran, then sat.",2001\n2,He left.,2002\n', "is a table"),
    ],
)
def test_tables_are_never_prose(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
    assert read(text, format="text")[0].text == text


@pytest.mark.parametrize("name", ["a.jsonl", "a.conll", "a.v4_gold_conll", "a.CONLLU"])
def test_an_ending_decides_only_what_content_cannot(read, name):
    assert read("", name) == []
    assert read('{"text": "a"}', name)[0].text == "a"
    with pytest.raises(InputError, match=f"{name}:1"):
        read("damaged beyond telling", name)


def test_folders_are_read_in_order_without_hidden_files(save, tmp_path):
    for name in ("b.txt", "a/z.txt", "a/.hidden", ".git/config", "Thumbs.db", "a/b/c.txt"):
        save(name, name)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    documents = list(read_documents([tmp_path]))
    assert [document.text for document in documents] == ["a/b/c.txt", "a/z.txt", "b.txt"]
    assert documents[2].id == (tmp_path / "b.txt").as_posix()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_text_gives_an_id_that_is(read):
    assert read("a", os.fsdecode(b"caf\xe9"))[0].id.endswith("caf\ufffd")


def test_bad_paths_are_refused_before_anything_is_read(save, tmp_path):
    (tmp_path / "empty").mkdir()
    for path, cause in [
        (tmp_path / "x", "no such"),
        (tmp_path / "empty", "no files"),
        ("", "empty"),
    ]:
        with pytest.raises(InputError, match=cause):
            next(read_records([save("text"), path]))


def test_a_bad_file_costs_only_itself(save):
    error, document = read_records([save(b"%PDF-1.4", "a"), save("text", "b")])
    assert (Path(error.path).name, document.text) == ("a", "text")


def test_standard_input_is_read_lazily(monkeypatch):
    content = io.BytesIO(b'{"text": "a"}\n' * 100_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(content))
    assert input_files(["-"]) == [Path("-")]
    documents = read_documents(["-"])
    assert next(documents).id == "stdin-1"
    assert content.tell() < 200_000
    documents.close()
