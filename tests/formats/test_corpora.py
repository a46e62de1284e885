"""Real files, against counts taken from their bytes without the readers."""

import json
import re

import pytest

from coref.errors import InputError
from coref.formats import read_documents
from coref.text.language import looks_foreign


def counts(path):
    documents = list(read_documents([path]))
    mentions = sum(len(cluster) for d in documents for cluster in d.char_clusters or ())
    return len(documents), sum(len(document.word_chars) for document in documents), mentions


@pytest.mark.parametrize(
    ("pattern", "files"),
    [("litbank/coref/conll/*", 100), ("gum/coref/ontogum/conll/*", 30), ("winobias/*_conll", 8)],
)
def test_conll(shared, pattern, files):
    paths = list((shared / "data").glob(pattern))
    assert len(paths) == files
    for path in paths:
        text = path.read_text(encoding="utf-8")
        cells = [line.rpartition("\t")[2] for line in text.split("\n") if "\t" in line]
        assert counts(path) == (text.count("begin document"), len(cells), "".join(cells).count("("))


@pytest.mark.parametrize(
    ("pattern", "files"),
    [("gum/coref/ontogum/conllu/*", 188), ("gum/dep/*", 188), ("ud-ewt/*.conllu", 3)],
)
def test_conllu(shared, pattern, files):
    paths = list((shared / "data").glob(pattern))
    assert len(paths) == files
    for path in paths:
        text = path.read_text(encoding="utf-8")
        documents = list(read_documents([path]))
        entities = "".join(re.findall(r"[\t|]Entity=([^|\n]*)", text))
        assert len(documents) == text.count("# newdoc")
        assert sum(len(c) for d in documents for c in d.char_clusters or ()) == entities.count("(")
        assert sum(len(d.syntax.heads) for d in documents) == len(re.findall(r"\n\d+\t", text))
        sentences = [d.text[slice(*d.char_span(s))] for d in documents for s in d.sentences]
        stated = re.findall(r"^# text = (.*)", text, re.MULTILINE)
        assert [s.split() for s in sentences] == [s.split() for s in stated], path


def test_ontogums_two_formats_agree(shared):
    folder = shared / "data/gum/coref/ontogum"
    for document in read_documents([folder / "conll"]):
        [other] = read_documents([folder / "conllu" / f"{document.id}.conllu"])
        assert sorted(document.clusters) == sorted(other.clusters)
        assert not looks_foreign(other.text)


def test_jsonl_and_text(shared):
    assert counts(shared / "data/tne") == (3988 + 500 + 1, 0, 0)  # and the licence
    for path in (shared / "data/litbank/original").iterdir():
        assert next(read_documents([path])).text == path.read_bytes().decode("utf-8-sig")


def test_gap_is_sent_to_its_own_commands(shared):
    with pytest.raises(InputError, match="coref gap score"):
        counts(shared / "data/gap/gap-validation.tsv")


def test_the_reference_scorers_cases(shared):
    folder = shared / "scorer-oracle"
    cases = json.loads((folder / "expected.json").read_text())
    refused = set()
    for name, case in cases.get("cases", cases).items():
        try:
            mentions = [counts(folder / case[side])[2] for side in ("key", "response")]
        except InputError:
            refused.add(name)
            continue
        if case["group"] == "clean" and "missing" not in name and "extra" not in name:
            scores = case["metrics"]["bcub"]
            assert mentions == [scores["recall"][1], scores["precision"][1]], name
    assert refused == {
        "unclosed_mention",
        "unopened_mention",
        "no_end_line_unclosed",
        "leading_zero_ids",
    }
