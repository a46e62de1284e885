import gzip
import json

import pytest

from coref.document import Document, Syntax
from coref.errors import InputError
from coref.formats import format_document, read_documents
from data_prep import add_syntax, gum, litbank, tne

GOLD = Syntax((1, 1, 1), ("nsubj", "root", "obj"), ("NNP", "VBD", "PRP"))


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def labelled(id, format):
    words, clusters = [["Tom", "hurt", "himself"]], [[(0, 1), (2, 3)]]
    return format_document(Document.from_words(id, words, clusters=clusters, syntax=GOLD), format)


def ids(path):
    return [document.id for document in read_documents([path])]


@pytest.fixture
def gum_folder(tmp_path):
    splits = {
        "dev": ["GUM_essay_a", "GUM_reddit_b"],
        "test": ["GUM_news_c"],
        "test2": ["GENTLE_poetry_d"],
        "train": ["GUM_bio_e", "GUM_fiction_f", "GUM_reddit_g"],
    }
    listing = "# Splits\n"
    for split, names in splits.items():
        listing += f"\n## {split}\n\n" + "".join(f"  * {name}\n" for name in names)
        for name in names:
            put(tmp_path / "gum" / gum.ONTOGUM / f"{name}.conllu", labelled(name, "conllu"))
    put(tmp_path / "gum/splits.md", listing)
    return tmp_path / "gum"


def test_gum_leaves_out_what_may_not_train_a_model(gum_folder, tmp_path):
    command = [str(gum_folder), "--out", str(tmp_path), "--trees", "none"]
    gum.main(command)
    found = [ids(tmp_path / f"{split}.jsonl") for split in gum.SPLITS]
    assert found == [["GUM_bio_e"], ["GUM_essay_a"], ["GUM_news_c"]]
    gum.main([*command, "--non-commercial"])
    assert ids(tmp_path / "train.jsonl") == ["GUM_bio_e", "GUM_fiction_f"]
    with pytest.raises(InputError, match=r"GUM_news_c\.conllu: is missing"):
        gum.split_files(gum_folder, "test", "dep")


def test_gums_own_labels_have_their_own_scheme(gum_folder, tmp_path):
    (gum_folder / gum.ONTOGUM).rename(gum_folder / gum.FULL)
    gum.main([str(gum_folder), "--out", str(tmp_path), "--trees", "none", "--own-scheme"])
    assert [d.scheme for d in read_documents([tmp_path / "train.jsonl"])] == ["gum"]


@pytest.mark.parametrize("trees", ["predicted", "gold", "none"])
def test_gums_trees(gum_folder, tmp_path, parser, trees):
    gum.main([str(gum_folder), "--out", str(tmp_path), "--trees", trees, "--to", "jsonl", "conllu"])
    expected = {"predicted": parser.fingerprint, "gold": "gold", "none": None}[trees]
    parsed, conllu = read_documents([tmp_path / "dev.jsonl", tmp_path / "dev.conllu"])
    assert [d.syntax and d.syntax.parser for d in (parsed, conllu)] == [expected] * 2
    assert (parsed.scheme, parsed.genre) == ("ontonotes", "essay")


def test_litbank_takes_the_chosen_fold(tmp_path):
    for split, name in zip(litbank.SPLITS, "abc", strict=True):
        put(tmp_path / f"coref/conll/{name}_brat.conll", labelled(f"{name}_brat", "conll"))
        put(tmp_path / f"data/litbank_tenfold_splits/3/{split}.ids", f"{name}_brat.tsv\n")
    command = [str(tmp_path), "--folds", str(tmp_path), "--out", str(tmp_path), "--trees", "none"]
    litbank.main([*command, "--fold", "3"])
    [document] = read_documents([tmp_path / "dev.jsonl"])
    assert (document.id, document.scheme) == ("b_brat_0", "litbank")
    with pytest.raises(InputError, match=r"train\.ids: no such file"):
        litbank.main(command)


def article(layout):
    keys = ("start_index", "end_index") if layout == "rebuilt" else ("first_char", "last_char")
    phrases = [
        {"id": f"np{start}", "text": text, keys[0]: start, keys[1]: start + len(text)}
        for start, text in [(0, "Mill"), (11, "It"), (19, "Staff")]
    ]
    clusters = [{"members": ["np19"]}, {"members": ["np11", "np0"]}]
    record = {"id": "r1", "text": "Mill shuts\nIt fell\nStaff left", "coref": clusters}
    if layout == "rebuilt":
        record["text"] = record["text"].replace("\n", " ")
        ends = [{"end_index": 18}, {"end_index": 29}]
        record["layout"] = {"title": {"end_index": 10}, "subtitles": [], "paragraphs": ends}
    return record | {"nps": {p["id"]: p for p in phrases} if layout == "v1.0" else phrases}


@pytest.mark.parametrize("layout", ["v1.0", "v1.1", "rebuilt"])
def test_tne_in_each_layout(tmp_path, layout):
    (tmp_path / "data").mkdir()
    for split in tne.SPLITS:
        packed = gzip.compress(json.dumps(article(layout)).encode())
        (tmp_path / f"data/{split}.jsonl.gz").write_bytes(packed)
    tne.main([str(tmp_path), "--out", str(tmp_path / "out"), "--trees", "none"])
    [document] = read_documents([tmp_path / "out/dev.jsonl"])
    assert (document.text, document.scheme) == ("Mill shuts\n\nIt fell\n\nStaff left", "tne")
    assert document.char_clusters == (((0, 4), (12, 14)), ((21, 26),))
    assert document.char_mentions is None
    tne.main([str(tmp_path), "--out", str(tmp_path / "out"), "--trees", "none", "--given"])
    [document] = read_documents([tmp_path / "out/dev.jsonl"])
    assert document.char_mentions == ((0, 4), (12, 14), (21, 26))


def test_tne_refuses_wrong_offsets_and_overwriting_itself(tmp_path):
    for split in tne.SPLITS:
        put(tmp_path / f"{split}.jsonl", json.dumps(article("v1.1")))
    with pytest.raises(InputError, match="both input and output"):
        tne.main([str(tmp_path), "--out", str(tmp_path), "--trees", "none"])
    put(tmp_path / "dev.jsonl", json.dumps(article("v1.1") | {"text": "Other words"}))
    with pytest.raises(InputError, match=r"dev\.jsonl:1: .*'Mill' is not at"):
        list(tne.read_split(tmp_path / "dev.jsonl"))


def test_add_syntax_replaces_gold_trees_and_keeps_words(tmp_path, parser):
    put(tmp_path / "in", labelled("d", "conllu"))
    add_syntax.main([str(tmp_path / "in"), "-o", str(tmp_path / "out")])
    before, after = read_documents([tmp_path / "in", tmp_path / "out"])
    assert (after.words, after.clusters) == (before.words, before.clusters)
    assert after.syntax.parser == parser.fingerprint


def test_the_real_splits(shared):
    data = shared / "data"
    for layer in (gum.ONTOGUM, "dep"):
        assert [len(gum.split_files(data / "gum", s, layer)) for s in gum.SPLITS] == [128, 30, 30]
    for fold in range(10):
        folders = data / "litbank", data / "litbank-folds"
        files = [litbank.split_files(*folders, split, fold) for split in litbank.SPLITS]
        assert list(map(len, files)) == [80, 10, 10]
    assert len(list(tne.read_split(tne.split_file(data / "tne", "dev")))) == 500
