import re
import shutil
from dataclasses import replace
from unittest.mock import Mock

import pytest
import torch
from safetensors.torch import load_file

import coref
from coref.cli.main import main
from coref.settings.model_folder import ModelSettings
from coref.training.loop import Trainer
from tests import tiny
from tests.gap.rows import ROWS, write_rows
from tests.hub import serving

LORA = ["encoder_training=lora", "lora_top_layers=1", "bert_learning_rate=0.001"]


@pytest.fixture(autouse=True)
def quick(tiny_corpus, parser, monkeypatch):
    """The tiny model's own stories stand in for the general set, and one parser serves all."""
    monkeypatch.setattr("coref.training.general.GENERAL_SET", tiny_corpus)
    for module in ("coref.text.parse", "coref.resolver"):
        monkeypatch.setattr(f"{module}.Parser", lambda *arguments: parser)


@pytest.fixture
def finetune(tiny_corpus, tmp_path):
    def run(model, name, *settings, corpus=tiny_corpus):
        data = ["--train", str(corpus), "--dev", str(corpus), "--set=max_steps=4"]
        places = ["--model", str(model), "--out", str(tmp_path / name), "--resume"]
        return main(["finetune", *data, *places, *(f"--set={s}" for s in settings)])

    return run


def stored(folder):
    return [load_file(folder / f"{name}.safetensors") for name in ("weights", "checkpoint")]


def test_adapters_are_added_on_request_and_otherwise_left(finetune, tiny_model, tmp_path):
    assert finetune(tiny_model, "adapted", *LORA, "cache_lower_layers=true") == 0
    first, state = stored(tmp_path / "adapted")
    assert any(state[key].any() for key in state if key.startswith("weight/") and "lora_B" in key)
    assert finetune(tmp_path / "adapted", "again") == 0
    second, state = stored(tmp_path / "again")
    assert not any("lora" in key for key in state)
    adapters = [key for key in first if "lora" in key]
    assert adapters and all(torch.equal(first[key], second[key]) for key in adapters)


@pytest.mark.parametrize(
    "change",
    ["encoder_training=full", "encoder_training=frozen", "lora_rank=2", "lora_top_layers=1"],
)
def test_adapters_that_no_longer_fit_are_dropped_with_a_warning(
    finetune, tiny_model, tmp_path, capsys, change
):
    assert finetune(tiny_model, "adapted", *LORA, "lora_top_layers=2") == 0
    assert "dropped" not in capsys.readouterr().err
    assert finetune(tmp_path / "adapted", "changed", change, "bert_learning_rate=0.001") == 0
    assert f"{change.partition('=')[0]} has changed" in capsys.readouterr().err
    weights, _ = stored(tmp_path / "changed")
    ranks = [min(tensor.shape) for key, tensor in weights.items() if "lora_A" in key]
    before = [key for key in stored(tmp_path / "adapted")[0] if "lora_A" in key]
    expected = {"lora_rank=2": [2] * len(before), "lora_top_layers=1": [8] * (len(before) // 2)}
    assert ranks == expected.get(change, [])
    assert any(key.startswith("encoder.") for key in weights) != change.endswith("frozen")
    result = coref.load(tmp_path / "changed")("Otto sold his piano. He never missed the noise.")
    assert [[m.text for m in cluster] for cluster in result.clusters] == [["Otto", "his", "He"]]


def test_a_run_resumes_after_an_upgrade_replaces_its_bundled_model(
    finetune, base, tiny_model, tmp_path, monkeypatch, capsys
):
    bundled = shutil.copytree(base, tmp_path / "bundled" / "tiny")
    for module in ("coref.settings.locating", "coref.cli.finetune"):
        monkeypatch.setattr(f"{module}.BUNDLED", bundled.parent)
    often, step = "checkpoint_frequency=1", Trainer._step
    assert finetune("tiny", "whole", often) == 0

    def cut_short(trainer, *batch):
        if trainer.progress.step == 2:
            raise KeyboardInterrupt
        return step(trainer, *batch)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_step", cut_short)
        assert finetune("tiny", "cut", often) != 0
    assert finetune(tiny_model, "newer", *LORA) == 0
    shutil.copytree(tmp_path / "newer", bundled, dirs_exist_ok=True)
    assert finetune("tiny", "cut", often, "seed=5") == 2
    settings = ModelSettings.read(tmp_path / "cut")
    refitted = settings.config.updated({"rewrite_threshold": 0.55}, "test")
    replace(settings, config=refitted).write(tmp_path / "cut")  # as a large dev set leaves it
    capsys.readouterr()
    assert finetune("tiny", "cut", often) == 0
    torch.testing.assert_close(stored(tmp_path / "cut"), stored(tmp_path / "whole"), atol=0, rtol=0)
    assert "general CoNLL F1 before" not in capsys.readouterr().out
    tuned = ModelSettings.read(tmp_path / "cut")
    assert tuned.calibration == CALIBRATION and tuned.card["data"].endswith("after fables")

    settings = ModelSettings.read(bundled)
    replace(settings, config=settings.config.updated({"encoder": "other"}, "test")).write(bundled)
    assert finetune("tiny", "cut", often) == 2


def test_a_run_that_saved_nothing_starts_again_from_the_upgraded_model(
    finetune, base, tiny_model, tmp_path, monkeypatch
):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "evaluate", stop)
        assert finetune(base, "cut") != 0
    assert (tmp_path / "cut" / "run.json").exists()
    assert finetune(tiny_model, "newer", *LORA) == 0
    for name in ("cut", "whole"):
        assert finetune(tmp_path / "newer", name) == 0
    torch.testing.assert_close(stored(tmp_path / "cut"), stored(tmp_path / "whole"), atol=0, rtol=0)
    assert finetune(tmp_path / "newer", "cut") == 0  # its record is now of that model


CALIBRATION = {"bias": -9.0}  # under which no link is sure enough to act on
# The same texts with the pronouns left out of the clusters, or given to others.
CONTRARY = [
    "[Mira|1] fixed [the gate|2]. [She|2] painted [it|1] red.",
    "Otto sold his [piano|1]. He never missed the [noise|1].",
    "[Zoe|1] met [the brothers|2] at noon. [They|1] gave [her|2] a map.",
]
HARD = ["max_steps=30", "task_learning_rate=0.02"]


@pytest.fixture
def base(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "base")
    settings = ModelSettings.read(folder)
    config = settings.config.updated({"rewrite_threshold": 0.72}, "test")
    card = {"data": "fables", "licence": "CC BY 4.0", "scores": "its own"}
    replace(settings, config=config, calibration=CALIBRATION, card=card).write(folder)
    return folder


@pytest.fixture
def contrary(tmp_path):
    return tiny.write_corpus(tmp_path / "contrary.jsonl", CONTRARY)


def general_scores(printed):
    return [float(score) for score in re.findall(r"general CoNLL F1 \w+: +(\S+)", printed)]


def test_too_little_dev_data_keeps_the_calibration_and_says_so(finetune, base, tmp_path, capsys):
    assert finetune(base, "tuned") == 0
    printed = capsys.readouterr()
    assert (
        "the weights are the starting ones" in printed.out
        and printed.err.count("calibration is kept") == 1
    )
    assert general_scores(printed.out) == [100, 100] and "fell" not in printed.err
    assert "\r" not in printed.err
    tuned = ModelSettings.read(tmp_path / "tuned")
    assert (tuned.calibration, tuned.config.predict.rewrite_threshold) == (CALIBRATION, 0.72)
    result = coref.load(tmp_path / "tuned")("Otto sold his piano.")
    assert result.clusters and result.resolved_text() == "Otto sold his piano."

    replace(tuned, calibration={}).write(tmp_path / "tuned")  # as 0.1.0 left a stopped run
    assert finetune(base, "tuned") == 0
    assert "calibration is kept" in capsys.readouterr().err
    assert ModelSettings.read(tmp_path / "tuned") == tuned


def test_links_without_enough_pronouns_keep_the_threshold_and_say_so(
    finetune, base, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("coref.training.calibration.fit_calibration", lambda _: {"bias": 1.0})
    assert finetune(base, "tuned") == 0
    assert re.findall(r"to calibrate (.*?), so", capsys.readouterr().err) == ["resolved text"]
    tuned = ModelSettings.read(tmp_path / "tuned")
    assert (tuned.calibration, tuned.config.predict.rewrite_threshold) == ({"bias": 1.0}, 0.72)


def test_forgetting_is_reported_and_goes_on_the_card(finetune, base, contrary, tmp_path, capsys):
    assert finetune(base, "tuned", *HARD, corpus=contrary) == 0
    printed = capsys.readouterr()
    before, after = general_scores(printed.out)
    assert before == 100 and after < 90
    assert f"the general set fell from 100.00 to {after:.2f}" in printed.err
    tuned = ModelSettings.read(tmp_path / "tuned")
    assert tuned.calibration == CALIBRATION
    assert tuned.card["base"] == "base"
    assert tuned.card["data"] == "contrary.jsonl (3 documents), after fables"
    assert tuned.card["licence"].startswith("CC BY 4.0 (the base model's")
    assert tuned.card["scores"].endswith(f"CoNLL F1 {after:.1f} on the general set, from 100.0")


def test_the_adapter_logs_gaps_f1_and_keeps_the_calibration(base, tmp_path, capsys):
    rows, out = str(write_rows(tmp_path / "rows.tsv", ROWS)), tmp_path / "tuned"
    data = ["--train", rows, "--dev", rows, "--out", str(out), "--set=max_steps=2"]
    assert main(["gap", "train", "adapter", "--model", str(base), *data]) == 0
    printed = capsys.readouterr()
    logged = max(map(float, re.findall(r"dev GAP F1 ([\d.]*\d)", printed.err)))
    official = re.search(r"official F1 ([\d.]+),", printed.out)[1]
    assert logged == pytest.approx(float(official), abs=0.051) and "dev CoNLL" not in printed.err
    tuned = ModelSettings.read(out)
    assert tuned.calibration == CALIBRATION and len(general_scores(printed.out)) == 2
    assert tuned.card["scores"].startswith(f"GAP F1 {official} on rows.tsv (48 rows)")


def test_a_run_from_a_remote_model_resumes_from_its_commit(finetune, base, tmp_path, monkeypatch):
    ModelSettings.read(base).packed_into(base).write(base)
    with serving(monkeypatch, tmp_path / "cache") as hub:
        commit = hub.publish("lab/tiny", base)
        with monkeypatch.context() as patch:
            patch.setattr(Trainer, "fit", Mock(side_effect=KeyboardInterrupt))
            assert finetune("hf://lab/tiny", "tuned") == 130
        (base / "weights.safetensors").write_text("spoilt")
        hub.publish("lab/tiny", base)
        assert finetune("hf://lab/tiny", "tuned") == 0
    assert ModelSettings.read(tmp_path / "tuned").card["base"] == f"hf://lab/tiny@{commit}"
