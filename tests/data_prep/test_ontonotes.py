import re
import shutil
from pathlib import Path

import pytest

from coref.errors import CorefWarning, InputError
from coref.formats import read_documents
from data_prep import ontonotes
from data_prep.skeleton import annotations_folder

FIXTURE = Path(__file__).parents[1] / "fixtures" / "ontonotes"
RELEASE = "ontonotes-release-5.0"


@pytest.fixture
def tree(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "test")  # a name that must not pick the split


def build(source, out, *options):
    with pytest.warns(CorefWarning, match="5 / 2 / 3 documents, not .* 2,802 / 343 / 348"):
        ontonotes.main([str(source), "--out", str(out), *map(str, options)])
    return {path.name: path.read_text(encoding="utf-8").split() for path in out.iterdir()}


def test_skeletons_give_what_the_tasks_own_script_does(tree, tmp_path):
    ours = build(tree / "conll-2012", tmp_path / "a", "--ldc", tree / RELEASE, "--trees", "none")
    assert ours == build(tree / "assembled", tmp_path / "b", "--trees", "none")
    assert sorted(ours) == [
        f"{s}.{f}" for s in sorted(ontonotes.EXPECTED) for f in ("conll", "jsonl")
    ]


def test_parts_speakers_genres_and_parses_are_kept(tmp_path, parser):
    build(FIXTURE / "assembled", tmp_path)
    first, second, *_ = documents = list(read_documents([tmp_path / "train.jsonl"]))
    assert (first.id, second.id) == ("bc/cnn/00/cnn_0001_0", "bc/cnn/00/cnn_0001_1")
    assert first.text == "Did you see the flood ? I saw it ."
    assert [turn.speaker for turn in first.turns] == ["Mira_Holt", "Jon_Reyes"]
    assert [document.genre for document in documents] == ["bc", "bc", "nw", "pt", "tc"]
    assert {(d.scheme, d.syntax.parser) for d in documents} == {("ontonotes", parser.fingerprint)}
    keys = read_documents([tmp_path / "train.conll"])
    assert [sorted(key.clusters) for key in keys] == [sorted(d.clusters) for d in documents]


def test_other_languages_versions_and_copies_are_passed_over(tree, tmp_path):
    source = tree / "assembled"
    expected = build(source, tmp_path / "a", "--trees", "none")
    dev = sorted((source / "v4/data/development").rglob("*_conll"))
    (source / "dev.english.v4_gold_conll").write_bytes(b"".join(map(Path.read_bytes, dev)))
    for name in ("train.chinese.v4_gold_conll", "test.v12_gold_conll", "train.v4_auto_conll"):
        shutil.copy(dev[0], source / name)
    assert build(source, tmp_path / "b", "--trees", "none") == expected


def add_v12(source):
    """As Hugging Face's archive has it: no version in names, and files never labelled."""
    for path in list((source / "v4").rglob("*_conll")):
        name = str(path.relative_to(source / "v4")).replace(".v4_gold", ".gold")
        text = path.read_text(encoding="utf-8")
        unlabelled = re.sub(r"(?m)(?<=\s)[(|\d)]+$", "-", text).replace("_00", "_99")
        files = {name: text, name.replace(".gold", "9.gold"): unlabelled}
        files[name.replace("data/test/", "data/conll-2012-test/")] = text
        for name, text in files.items():
            (source / "v12" / name).parent.mkdir(parents=True, exist_ok=True)
            (source / "v12" / name).write_text(text, encoding="utf-8")


def test_hugging_faces_archive_gives_the_shared_tasks_split(tree, tmp_path):
    source = tree / "assembled"
    expected = build(source, tmp_path / "a", "--trees", "none")
    add_v12(source)
    assert build(source, tmp_path / "b", "--trees", "none") == expected
    with pytest.warns(CorefWarning, match="this is v12"):
        assert build(source / "v12", tmp_path / "c", "--trees", "none") == expected


def test_the_right_counts_do_not_warn(tmp_path, monkeypatch, recwarn):
    monkeypatch.setattr(ontonotes, "EXPECTED", {"train": 5, "development": 2, "test": 3})
    ontonotes.main([str(FIXTURE / "assembled"), "--out", str(tmp_path), "--trees", "none"])
    assert not recwarn


@pytest.mark.parametrize("depth", range(6))
def test_the_release_is_found_from_any_of_its_folders(depth):
    annotations = FIXTURE / RELEASE / "data/files/data/english/annotations"
    assert annotations_folder([annotations, *annotations.parents][depth]) == annotations


def test_errors_say_what_is_missing_and_write_nothing(tree, tmp_path):
    command = [str(tree / "conll-2012"), "--out", str(tmp_path / "out"), "--trees", "none"]
    with pytest.raises(InputError, match=r"skeleton.*--ldc"):
        ontonotes.main(command)
    with pytest.raises(InputError, match="not the LDC's release"):
        ontonotes.main([*command, "--ldc", str(tree / "assembled")])
    command += ["--ldc", str(tree / RELEASE)]
    [parse] = tree.rglob("voa_0002.parse")
    parse.write_text(parse.read_text().replace("(NN tonight)", ""))
    with pytest.raises(InputError, match=r"_skel:9: .* has 7 words, .*voa_0002.parse has 6"):
        ontonotes.main(command)
    assert not list((tmp_path / "out").iterdir())
    shutil.rmtree(tree / "conll-2012/v4/data/test")
    with pytest.raises(InputError, match="conll-2012-test-key"):
        ontonotes.main(command)


def test_a_document_in_two_splits_is_refused(tree, tmp_path):
    shutil.copy(next(tree.rglob("wsj_0001.v4_gold_conll")), tree / "assembled/v4/data/test")
    with pytest.raises(InputError, match="wsj_0001_0 was already read"):
        ontonotes.main([str(tree / "assembled"), "--out", str(tmp_path), "--trees", "none"])
