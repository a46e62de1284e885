import csv
import gzip
import io
import json
import sys

import pytest

from coref.cli.main import main

OTTO = "Otto sold his piano. He never missed the noise."
RESULTS = ["resolved", "clusters", "names", "probabilities", "edits"]

pytestmark = pytest.mark.usefixtures("loaded_once", "small_batches")


@pytest.fixture
def run(resolve):
    def run(source, to, *options):
        return main(resolve(source, "--to", to, "--min-probability", 0, *options))

    return run


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text(f"key;body;names\na;{OTTO};=1+1\nb;;\nc;- Rain fell.;x\n")
    return path


@pytest.fixture
def pq():
    return pytest.importorskip("pyarrow.parquet")


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_results_stand_beside_the_inputs_columns(notes, run, resolver, capsys):
    assert run(notes, "csv", "--text-column", "body") == 0
    first, empty, last = table(capsys.readouterr().out)
    assert list(first) == ["key", "body", "names", *RESULTS[:2], "coref_names", *RESULTS[3:]]
    assert first["resolved"] == resolver(OTTO).resolved_text(min_probability=0) != OTTO
    assert json.loads(first["clusters"]) == [[[0, 4], [10, 13], [21, 23]]]
    assert (first["names"], first["coref_names"]) == ("'=1+1", '["Otto"]')
    assert (empty["key"], empty["resolved"], empty["clusters"]) == ("b", "", "[]")
    assert last["body"] == last["resolved"] == "'- Rain fell."


def test_an_output_resolved_again_gets_new_results_not_more(run, tmp_path):
    source, first, second = (tmp_path / name for name in ("in.csv", "a.csv", "b.csv"))
    source.write_text(f"text\n{OTTO}\n")
    assert run(source, "csv", "-o", first) == run(first, "csv", "-o", second) == 0
    assert first.read_bytes() == second.read_bytes()


def test_the_header_has_the_columns_of_every_record(notes, run, tmp_path, capsys, monkeypatch):
    lines = '{"body": "a"}\n{"body": "b", "tags": [1, null]}\n'
    (tmp_path / "more.jsonl").write_text(lines)
    assert run(tmp_path, "csv", "--text-column", "body") == 0
    rows = table(capsys.readouterr().out)
    assert [(row["key"], row["tags"]) for row in rows[:3]] == [
        ("", ""),
        ("", "[1, null]"),
        ("a", ""),
    ]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    assert run("-", "csv", "--text-column", "body") == 2
    assert '<stdin>:2: the key "tags" was not in the first record' in capsys.readouterr().err


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.parquet"])
def test_a_table_resumes_and_takes_appended_rows(name, run, tmp_path, capsys, request):
    to = name.split(".")[1]
    source, out, whole = tmp_path / "in.csv", tmp_path / name, tmp_path / f"whole-{name}"

    def content(path):
        if to == "parquet":
            return request.getfixturevalue("pq").read_table(path).to_pylist()
        return gzip.decompress(path.read_bytes()) if name.endswith("gz") else path.read_bytes()

    if to == "parquet":
        request.getfixturevalue("pq")
    rows = ["id,text\n", *(f"{n},{OTTO}\n" for n in range(7))]
    source.write_text("".join(rows))
    assert run(source, to, "-o", whole) == 0
    assert sorted(tmp_path.iterdir()) == [source, whole]
    source.write_text("".join(rows[:4]) + "3,a,b\n")
    assert run(source, to, "-o", out) == 2 and not out.exists()
    for last, fresh in ((6, 2), (8, 2), (8, 0)):
        source.write_text("".join(rows[:last]))
        assert run(source, to, "-o", out, "--resume") == 0
        assert f"resolved {fresh} documents" in capsys.readouterr().err.splitlines()[-1]
    assert content(out) == content(whole)


def test_a_skipped_row_keeps_its_place(run, tmp_path, capsys):
    (source := tmp_path / "in.csv").write_text("id,text\n1,a,b\n2,Rain fell.\n")
    assert run(source, "csv", "--on-error", "skip") == 0
    bad, good = table(capsys.readouterr().out)
    assert "in.csv:2: the row's cells number 3" in bad["error"]
    assert (good["id"], good["error"]) == ("2", "")


def test_parquet_keeps_its_columns_types(run, pq, tmp_path, monkeypatch):
    import pyarrow as pa

    monkeypatch.setattr("coref.formats.parquet.GROUP_ROWS", 2)
    columns = {
        "text": [OTTO, None, "=1+1"],
        "small": pa.array([1, None, 3], pa.int8()),
        "at": pa.array([1, 2, 3], pa.timestamp("ns", "UTC")),
        "took": pa.array([1, 2, 3], pa.duration("ns")),
        "kind": pa.array(["a", "b", "a"]).dictionary_encode(),
        "size": pa.DictionaryArray.from_arrays([1, 0, 1], ["small", "large"], ordered=True),
        "blob": [b"\xff", b"", None],
        "about": [{"tags": ["x"]}, {"tags": []}, None],
    }
    source, out = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pq.write_table(pa.table(columns, metadata={"from": "me"}), source)
    assert run(source, "parquet", "-o", out) == 0
    before, after = pq.read_table(source), pq.read_table(out)
    assert after.select(list(columns)).schema == before.schema
    assert after.select(list(columns)).drop("kind") == before.drop("kind")
    assert after["kind"].to_pylist() == ["a", "b", "a"]
    assert after["size"].chunk(0).dictionary.to_pylist() == ["small", "large"]
    assert after.schema.metadata == {b"from": b"me"}
    assert after["clusters"].to_pylist() == [[[[0, 4], [10, 13], [21, 23]]], [], []]
    assert after["resolved"].to_pylist()[1:] == ["", "=1+1"]
    assert after["edits"][0][0].as_py() == {"start": 10, "end": 13, "replacement": "Otto's"}


@pytest.mark.parametrize("group", [1, 10])
def test_parquet_finds_one_type_for_each_key(group, run, pq, tmp_path, monkeypatch):
    monkeypatch.setattr("coref.formats.parquet.GROUP_ROWS", group)
    records = [
        {"id": 1, "text": "a", "n": 1, "tags": [], "about": {"a": 1}, "none": {}},
        {"text": 7},
        {"id": "x", "text": "b", "n": 0.5, "tags": ["t"], "about": {"b": 2}, "big": 10**30},
    ]
    source, out = tmp_path / "in.jsonl", tmp_path / "out.parquet"
    source.write_text("\n".join(map(json.dumps, records)))
    assert run(source, "parquet", "-o", out, "--on-error", "skip") == 0
    found = pq.read_table(out).to_pydict()
    assert (found["id"], found["n"]) == (["1", None, "x"], [1.0, None, 0.5])
    assert (found["tags"], found["none"][0]) == ([[], None, ["t"]], "{}")
    assert (found["about"][2], found["big"][2]) == ({"a": None, "b": 2}, str(10**30))
    assert [error is None for error in found["error"]] == [True, False, True]


def test_a_table_without_rows_gives_one(run, pq, tmp_path):
    (source := tmp_path / "in.csv").write_text("id,text\n")
    assert run(source, "parquet", "-o", tmp_path / "out") == 0
    assert pq.read_table(tmp_path / "out").to_pydict() == {name: [] for name in RESULTS}


def test_parquet_needs_a_file_and_its_extra(notes, run, pq, tmp_path, capsys, monkeypatch):
    assert run(notes, "parquet") == 2
    assert "name one with -o" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert run(notes, "parquet", "-o", tmp_path / "out.parquet") == 2
    assert "pip install 'rgat-coref[parquet]'" in capsys.readouterr().err
