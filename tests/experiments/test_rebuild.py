import json
import shutil

import pytest
import torch

import coref
from coref.formats import format_document, read_documents
from coref.io.tensors import read_tensors, write_tensors
from coref.model.weights import read_weights
from coref.settings.model_folder import WEIGHTS_FILE, ModelSettings
from experiments import decoding, rebuild
from experiments.stages import Stage, averaged


@pytest.fixture
def further(tiny_model, tiny_corpus, parser, tmp_path, monkeypatch):
    """Trains a stand-in for the bundled `fast` for more stages, on the tiny stories."""
    shutil.copytree(tiny_model, tmp_path / "bundled/fast")
    monkeypatch.setattr(rebuild, "BUNDLED", tmp_path / "bundled")
    monkeypatch.setattr(rebuild, "FURTHER", Stage(2, {"gum": 1.0}, {"words_per_step": 20}))
    monkeypatch.setattr(rebuild.confidence, "main", lambda words: None)  # too few links to fit
    monkeypatch.setitem(rebuild.RECIPES, "fast", rebuild.RECIPES["fast"]._replace(entities=False))
    lines = [format_document(d, "jsonl") for d in parser.parse(read_documents([tiny_corpus]))]
    (tmp_path / "gum").mkdir()
    for split in ("train", "dev"):
        (tmp_path / f"gum/{split}.jsonl").write_text("".join(lines))
    places = ["--corpora", str(tmp_path), "--work", str(tmp_path)]
    return lambda stages, *more: rebuild.main(["fast", "--further", str(stages), *places, *more])


def test_a_model_that_no_stage_betters_is_left_alone(further, tmp_path):
    files = {path: path.read_bytes() for path in (tmp_path / "bundled/fast").glob("*.*")}
    assert further(9) == 0
    assert len(list(tmp_path.glob("fast-stage-*"))) == rebuild.PATIENCE
    assert files and all(path.read_bytes() == content for path, content in files.items())


def test_stages_end_when_dev_stops_rising_and_leave_a_model(further, tmp_path, monkeypatch):
    monkeypatch.setattr(rebuild, "score_to_beat", lambda *arguments: 50.0)
    assert further(9) == 0
    runs = sorted(tmp_path.glob("fast-stage-*"))
    assert len(runs) == 1 + rebuild.PATIENCE  # the stories were learnt before the first
    assert json.loads((runs[0] / "run.json").read_text())["progress"]["step"] == 2
    settings = ModelSettings.read(folder := tmp_path / "bundled/fast")
    assert settings.card["scores"] == "CoNLL F1 100.0 on OntoGUM dev"
    assert settings.config.predict.link_bias in decoding.BIASES
    for name, cuts in decoding.SAVINGS.items():  # which cost nothing here
        assert getattr(settings.config.predict, name) == max(cuts)
    assert any(".layer.0." in name for name in read_tensors(folder / WEIGHTS_FILE)[0])
    result = coref.load(folder)("Otto sold his piano. He never missed the noise.")
    assert [m.text for m in result.clusters[0]] == ["Otto", "his", "He"]


def test_taught_stages_go_on_though_they_score_lower(further, tmp_path, monkeypatch):
    means, starts, exported = iter([40.0, 41.0, 42.0, 60.0, 55.0]), [], []

    def run_stage(stage, seed, start, run, corpora):
        starts.append(("taught" in stage.mixture, start.name))
        return next(means)

    monkeypatch.setitem(rebuild.RECIPES, "fast", rebuild.RECIPES["fast"]._replace(stages=()))
    monkeypatch.setattr(rebuild, "score_to_beat", lambda *arguments: 50.0)
    monkeypatch.setattr(rebuild, "run_stage", run_stage)
    monkeypatch.setattr(rebuild, "export", lambda *given, int8: exported.append(given))
    monkeypatch.setattr(rebuild, "_finish", lambda *arguments: None)
    assert further(2, "--taught", "3") == 0
    assert [taught for taught, _ in starts] == [True, True, True, False, False]
    assert [name for _, name in starts[1:]] == [f"fast-stage-{n}" for n in (1, 2, 3, 4)]
    [(run, _, card)] = exported
    assert run.name == "fast-stage-4" and "model-labelled by accurate" in card["data"]


def test_an_average_of_stages_is_a_model_with_the_first_ones_schemes(tiny_model, tmp_path):
    first = read_weights(tiny_model / WEIGHTS_FILE)
    name = "antecedents.speaker.weight"  # stands in for a table that a later stage has grown
    later = {key: weight + 2 for key, weight in first.items()}
    (tmp_path / "later").mkdir()
    write_tensors(tmp_path / "later" / WEIGHTS_FILE, later | {name: later[name].repeat(2, 1)})
    out = averaged([tiny_model, tmp_path / "later"], tmp_path / "mean")
    expected = {key: weight + 1 for key, weight in first.items()}
    torch.testing.assert_close(read_weights(out / WEIGHTS_FILE), expected)
    assert coref.load(out)("Ada left.").text == "Ada left."


def test_a_stage_starts_from_the_mean_that_the_last_one_asks_for(tmp_path, monkeypatch):
    starts, means, exported = [], [], []
    stages = [Stage(1, {"gum": 1.0}, mean_of=count) for count in (1, 1, 2, 2)]
    monkeypatch.setitem(rebuild.RECIPES, "fast", rebuild.RECIPES["fast"]._replace(stages=stages))
    monkeypatch.setattr(rebuild, "_first_stages", lambda *arguments: tmp_path / "frozen")
    monkeypatch.setattr(rebuild, "run_stage", lambda stage, seed, start, *_: starts.append(start))
    monkeypatch.setattr(rebuild, "averaged", lambda runs, out: means.append(runs) or out)
    monkeypatch.setattr(rebuild, "export", lambda run, *_, int8: exported.append(run))
    monkeypatch.setattr(rebuild, "_finish", lambda *arguments: None)
    assert rebuild.main(["fast", "--work", str(tmp_path)]) == 0
    runs = [tmp_path / f"fast-stage-{number}" for number in range(1, 5)]
    third, fourth = (run.with_name(f"{run.name}-mean") for run in runs[2:])
    assert starts == [tmp_path / "frozen", *runs[:2], third]
    assert (means, exported) == ([runs[1:3], [third, runs[3]]], [fourth])
