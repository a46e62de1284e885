"""What release 0.1.0 stored still opens, and what was written against it still runs."""

import json
import shutil
from functools import cache
from pathlib import Path

import pytest
import spacy
from huggingface_hub import constants

from tests.release import program
from tests.release.parsers import parser_of

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected.json").read_text("utf-8"))
LINES = [line.split() for line in (HERE / "commands.txt").read_text("utf-8").splitlines()]


def differences(found, expected, place=""):
    """Objects may gain keys, and numbers may differ as they do from one processor to another."""
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            yield from differences(found.get(key, "nothing"), value, f"{place}.{key}")
    elif isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        for index, pair in enumerate(zip(found, expected, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif found != (pytest.approx(expected, abs=1e-3) if type(expected) is float else expected):
        yield f"{place} is {found!r}, and was {expected!r}"


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """The encoder is in the cache, there is no network, and the parser is read only once."""
    folder = program.encoder_cache(HERE / "stored/encoder", tmp_path_factory.mktemp("hub"))
    load, once = spacy.load, cache(spacy.load)

    def loaded(name, **options):
        return once(program.PARSER) if Path(name) == program.PARSER else load(name, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_CACHE", folder)
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        patch.setattr(spacy, "load", loaded)
        yield


@pytest.mark.parametrize("name", program.STEPS)
def test_a_step_gives_what_it_gave(name, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / "stored", tmp_path / "stored"))
    found = json.loads(json.dumps(program.STEPS[name]()))
    assert list(differences(found, EXPECTED[name])) == []


@pytest.mark.parametrize("module", dict.fromkeys(words[0] for words in LINES))
def test_every_flag_and_choice_is_still_taken(module):
    for arguments in [words[1:] for words in LINES if words[0] == module]:
        assert parser_of(module, arguments).parse_args(arguments)


def test_the_comparison_sees_what_is_lost_or_changed():
    expected = {"a": [1, 0.5], "b": "x"}
    assert not list(differences({"a": [1, 0.5001], "b": "x", "c": 0}, expected))
    for found in ({"a": [1, 0.5]}, {"a": [1], "b": "x"}, {"a": [1, 0.51], "b": "x"}):
        assert len(list(differences(found, expected))) == 1
