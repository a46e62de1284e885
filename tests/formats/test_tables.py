import csv
import datetime
import decimal
import gzip
import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref.errors import CorefWarning, InputError
from coref.formats import format_document, read_records
from coref.formats.delimited import write_row
from coref.io.options import ReadOptions
from coref.io.tables import inert_cell

CLEAN = 'key,body,year\na,"Zoë ran, then\n\n""sat"".",2001\nb,,2002\nc,He left.,\n'
ROWS = [
    ("a", 'Zoë ran, then\n\n"sat".', "2001"),
    ("b", "", "2002"),
    ("c", "He left.", ""),
]
NAMED = {"text_column": "body", "id_column": "key"}


def saved(separator=",", end="\r\n", pad=0, **options):
    text = io.StringIO()
    rows = [[*row, *[""] * pad] for row in [("key", "body", "year"), *ROWS]]
    csv.writer(text, delimiter=separator, lineterminator=end, **options).writerows(rows)
    return text.getvalue()


def rows(documents):
    return [(d.id, d.text, d.extra["year"]) for d in documents]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip("\n"),
        saved().encode("utf-8-sig"),
        saved("\t").encode("utf-16"),
        saved(";"),
        saved("|", quoting=csv.QUOTE_ALL),
        "sep=;\r\n" + saved(";"),
        saved(pad=2) + ",,,,\r\n\r\n",
        CLEAN.replace("\nb,", "\n,,\n\nkey,body,year\nb,"),
        CLEAN.replace("key,body", " Key , BODY "),
        CLEAN.replace("left.,", "left."),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "export"])
def test_a_saved_table_reads_as_a_clean_one(read, content, name):
    assert rows(read(content, name, **NAMED)) == ROWS


@pytest.mark.parametrize("title", ["Notes,,\n", "Notes\nBy:,Ann\n\n", "# Made on 1 May\n"])
def test_a_title_is_passed_over_with_a_warning(read, title):
    with pytest.warns(CorefWarning, match="lines above it"):
        assert rows(read(title + CLEAN, "a.csv", **NAMED)) == ROWS


@given(st.lists(st.text('ab ,;"\t\r\n\u2028é').filter(str.strip), min_size=1, max_size=4))
def test_cells_come_back_unchanged(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    assert [document.text for document in read_records([path])] == texts


def test_a_lone_column_keeps_its_gaps_and_commas(read):
    documents = read('text\nShe ran, then sat.\n\n""\n"A, b"\n\n\n', "a.csv")
    assert [d.text for d in documents] == ["She ran, then sat.", "", "", "A, b"]
    assert documents[3].id == "a-4"


def test_tabs_without_quoting_keep_quotation_marks(read):
    documents = read('id\ttext\n1\t"Go," she said.\n2\t"Stay\n3\tHe left.\n', "a.tsv")
    assert [d.text for d in documents] == ['"Go," she said.', '"Stay', "He left."]


def test_a_cell_may_hold_a_book(read):
    limit = csv.field_size_limit()
    assert len(read("id,text\n1," + "word " * 50_000, "a.csv")[0].text) == 250_000
    assert csv.field_size_limit() == limit
    with pytest.raises(InputError, match=r"a\.csv:2: .*--max-document-size"):
        read('id,text\n1,"' + "line\n" * 50, "a.csv", max_document_size=100)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.csv", "Notes\n\n" + saved(";")),
        ("a.csv", "key,body,year\n1,text,2001\n"),
        ("a.jsonl", '{"key": 1, "body": "a", "year": 2}'),
    ],
)
def test_a_missing_column_is_an_error_that_lists_them(read, name, content):
    with pytest.raises(InputError, match=r'"text" .*"key", "body", "year".* --text-column'):
        read(content, name)
    with pytest.raises(InputError, match=r'"code" .*"key", "body", "year".* --id-column'):
        read(content, name, text_column="body", id_column="code")


def test_a_bad_row_costs_only_itself(save):
    content = b'id,text\n1,She ran, then sat.\n2,"Go," he said\n3,"open\n4\n5,Fine.\n'
    records = list(read_records([save(content, "a.csv")]))
    assert [error.line for error in records[:4]] == [2, 3, 4, 5]
    assert "cells number 3" in records[0].cause and "quoted cell" in records[2].cause
    assert [document.text for document in records[4:]] == ["Fine."]


def test_other_columns_are_data_and_none_is_lost(read):
    content = "id,text,body,speakers,names,note,note\n7,Title,She ran.,Ann,Bo,x,y\n"
    [document] = read(content, "a.csv", text_column="body")
    record = json.loads(format_document(document, "jsonl"))
    del record["rgat_coref"]
    assert record == {
        **{"id": "7", "text": "She ran.", "body": "She ran.", "note": "x", "note_2": "y"},
        **{"input_text": "Title", "input_speakers": "Ann", "input_names": "Bo"},
    }


def test_jsonl_takes_other_keys_and_keeps_its_own(read):
    content = '{"key": 4, "body": "I ran.", "speakers": [[0, 6, "Ann"]]}\n{"key": 5, "body": null}'
    first, second = read(content, **NAMED)
    assert (first.text, first.turns[0].speaker, second.text) == ("I ran.", "Ann", "")
    assert json.loads(format_document(first, "jsonl"))["id"] == 4


@pytest.mark.parametrize(
    "text",
    [
        "Call, text, or write.\nShe did, twice, today.\nHe did, once, too.\n",
        "Well, text\nAnn, please\n",
        "text\nShe ran.\nHe sat.\n",
        "id,text\n",
        "Her file has two columns.\nid,text\n1,Hello\n",
    ],
)
def test_plain_text_with_commas_is_not_a_table(read, text):
    assert [document.text for document in read(text)] == [text]


def test_prose_beside_tables_stays_prose(read):
    with pytest.warns(CorefWarning, match="read as one text"):
        assert len(read("Well, Ann, go.\nHe, too, went.\n", "a.txt", text_column="body")) == 1
    assert len(read("id,text\n1,a\n2,b\n", "a.md")) == 1


def test_a_piped_table_is_known_by_its_header_and_streams(monkeypatch):
    content = io.BytesIO(b"id,text\n" + b"1,She ran.\n" * 300_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(content))
    records = read_records(["-"])
    assert next(records).text == "She ran."
    assert content.tell() < 1_000_000
    records.close()


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\n=1", "＝1"])
def test_no_written_cell_is_a_formula(cell):
    assert next(csv.reader([write_row([cell, -1.5, None])])) == [f"'{cell}", "-1.5", ""]
    assert inert_cell(inert_cell(cell)) == inert_cell(cell)


class TestParquet:
    @pytest.fixture
    def write(self, tmp_path):
        pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

        def write(columns):
            pq.write_table(pa.table(columns), tmp_path / "part-0", row_group_size=2)
            return tmp_path / "part-0"

        return write

    def test_rows_become_documents_with_json_values(self, write):
        import pyarrow as pa

        path = write(
            {
                "id": [4, 5, None],
                "text": pa.array(["She ran.", None, "x"]).dictionary_encode(),
                "at": pa.array([[1], [], None], pa.list_(pa.timestamp("ns"))),
                "day": [datetime.date(2001, 2, 3)] * 3,
                "sum": [decimal.Decimal("1.10")] * 3,
                "score": [float("nan"), 0.5, None],
            }
        )
        (path.parent / "_SUCCESS").touch()
        documents = list(read_records([path.parent]))
        assert [(d.id, d.text) for d in documents] == [
            *(("4", "She ran."), ("5", ""), ("part-0-3", "x"))
        ]
        at = ["1970-01-01 00:00:00.000000001"]
        assert documents[0].extra == {"at": at, "day": "2001-02-03", "sum": "1.10", "score": None}

    def test_what_cannot_be_read_says_why(self, write, monkeypatch):
        path = write({"body": ["a"], "year": [2001]})

        def error(**options):
            [record] = read_records([path], ReadOptions(**options))
            assert str(record).startswith(str(path))
            return str(record)

        assert '"body", "year"' in error()
        assert "holds int64" in error(text_column="year")
        assert "--max-decompressed-size" in error(text_column="body", max_decompressed_size=5)
        path.write_bytes(path.read_bytes()[:-20])
        assert "damaged or cut" in error(text_column="body")
        monkeypatch.setitem(sys.modules, "pyarrow", None)
        assert "pip install 'rgat-coref[parquet]'" in error()
