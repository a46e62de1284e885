"""The command's options reach the resolver and the result."""

import json
from dataclasses import asdict

import pytest

from coref.cli.main import main
from coref.result.resolution import Resolution

OTTO = "Otto sold his piano. He never missed the noise."

pytestmark = pytest.mark.usefixtures("loaded_once")


def lines(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_markup_is_the_options_or_else_the_endings(resolve, tmp_path, capsys):
    for name in ("a.md", "b.html", "c.txt"):
        (tmp_path / name).write_text(OTTO)
    (tmp_path / "d.jsonl").write_text(json.dumps({"text": OTTO, "markup": "html"}))

    def markups(*options):
        assert main(resolve(tmp_path, *options)) == 0
        return [line.get("markup", "plain") for line in lines(capsys)]

    assert markups() == ["markdown", "html", "plain", "html"]
    assert markups("--markup", "plain") == ["plain", "plain", "plain", "html"]


def test_word_formats_hold_the_prose_without_its_markup(resolve, tmp_path, capsys):
    (source := tmp_path / "a.html").write_text("<p><b>Ot</b>to sold his piano.</p>")
    assert main(resolve(source, "--to", "jsonlines")) == 0
    assert lines(capsys)[0]["sentences"] == [["Otto", "sold", "his", "piano", "."]]


def test_chunks_are_one_line_a_passage(resolve, resolver, tmp_path, capsys):
    (source := tmp_path / "in.csv").write_text(f"id,text\nnone,\n1,{OTTO}\n")
    assert main(resolve(source, "--to", "chunks", "--chunk-words", 5, "--min-probability", 0)) == 0
    expected = resolver(OTTO).chunks(words=5, min_probability=0)
    assert lines(capsys) == [asdict(chunk) for chunk in expected] and len(expected) == 2
    assert main(resolve(source, "--chunk-words", 5)) == 2
    assert main(resolve(source, "--to", "chunks", "--chunk-words", 0)) == 2


@pytest.mark.parametrize("option", ["full_names", "noun_phrases"])
def test_options_of_resolved_text(option, resolve, tmp_path, monkeypatch):
    (source := tmp_path / "a.txt").write_text(OTTO)
    flag, seen, rewrite = "--" + option.replace("_", "-"), [], Resolution.rewrite
    monkeypatch.setattr(Resolution, "rewrite", lambda r, **o: seen.append(o[option]) or rewrite(r))
    for options in (["--to", "resolved"], ["--to", "csv", flag], ["--add-resolved", flag]):
        assert main(resolve(source, *options)) == 0
    assert seen == [False, True, True]
    assert main(resolve(source, flag)) == 2
