"""The manual's examples run and print what it says, and what it lists is complete."""

import os
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

import coref
from coref.cli.main import COMMANDS, build_parser, main
from coref.settings import locating
from coref.settings.config import Config

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXTS = {name: path.read_text("utf-8") for name, path in PAGES.items()}


def blocks(page, opening):
    return re.findall(rf"^{opening}\n(.*?)^```", TEXTS[page], re.DOTALL | re.MULTILINE)


def pages_with(opening):
    return [page for page in PAGES if blocks(page, opening)]


def commands(page, opening):
    lines = "".join(blocks(page, opening)).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True) for line in lines if line.strip()]


@pytest.fixture
def checkout(tiny_model, tmp_path, monkeypatch):
    """A working folder in which every bundled name means the tiny model."""
    (bundled := tmp_path / "bundled").mkdir()
    for name in locating.bundled_names():
        (bundled / name).symlink_to(tiny_model)
    monkeypatch.setattr(locating, "BUNDLED", bundled)
    for folder in ("examples", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", pages_with("```python"))
def test_python_examples_print_what_they_say(page, bundled, tmp_path, monkeypatch, capsys):
    def load(model=None, **options):
        usual = bundled(model or locating.DEFAULT_MODEL)
        return coref.Resolver(model, **options) if any(options.values()) else usual

    monkeypatch.setattr(coref, "load", load)
    monkeypatch.chdir(tmp_path)
    exec(code := "\n".join(blocks(page, "```python")), {})
    said = re.findall(r"^ *print\(.*\)  # (.*)", code, re.MULTILINE)
    printed = iter(lines := capsys.readouterr().out.splitlines())
    assert said and all(line in printed for line in said), lines  # in this order


@pytest.mark.parametrize("page", pages_with("<!-- tested -->\n```sh"))
def test_marked_commands_run(page, checkout, tiny_encoder):
    scorer = os.environ.get("COREF_REFERENCE_SCORER")
    for words in commands(page, "<!-- tested -->\n```sh"):
        if words[:2] == ["coref", "train"]:
            words += [f"--set=encoder={tiny_encoder}", "--set=ffnn_size=16"]
        if words[0] == "coref":
            assert main(words[1:]) == 0, words
        elif words[2] == "evaluation.official" and not scorer:
            assert main(["evaluate", *words[3 : words.index("--scorer")]]) == 0
        elif words[0] == "python":
            words += ["--scorer", scorer] if "--scorer" in words else []
            assert not import_module(words[2]).main(words[3:]), words


def test_every_other_command_parses():
    lines = [words for page in PAGES for words in commands(page, "```sh") if words[:1] == ["coref"]]
    assert len(lines) > 10
    for words in lines:
        arguments = words[1 : words.index(">") if ">" in words else None]
        build_parser(arguments[0]).parse_args(arguments)


def test_every_setting_command_and_public_name_is_documented():
    assert [key for key in Config().flat() if f"`{key}`" not in TEXTS["settings.md"]] == []
    assert [name for name in COMMANDS if f"coref {name}" not in TEXTS["commands.md"]] == []
    python = "".join(TEXTS[page] for page in pages_with("```python"))
    assert [name for name in coref.__all__ if not re.search(rf"[`.]{name}\b", python)] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", TEXTS["README.md"], re.MULTILINE)
    assert {"README.md", *listed} == PAGES.keys()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", TEXTS[page]):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
