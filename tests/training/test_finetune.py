import shutil
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

import coref
from coref.cli.main import main
from coref.settings.model_folder import ModelSettings
from coref.training.loop import Trainer

LORA = ["encoder_training=lora", "lora_top_layers=1", "bert_learning_rate=0.001"]


@pytest.fixture
def finetune(tiny_corpus, tmp_path):
    def run(model, name, *settings):
        data = ["--train", str(tiny_corpus), "--dev", str(tiny_corpus), "--set=max_steps=4"]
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
    ["encoder_training=full", "encoder_training=frozen", "lora_rank=2", "lora_top_layers=2"],
)
def test_adapters_of_another_shape_are_dropped_with_a_warning(
    finetune, tiny_model, tmp_path, capsys, change
):
    assert finetune(tiny_model, "adapted", *LORA) == 0
    assert "dropped" not in capsys.readouterr().err
    assert finetune(tmp_path / "adapted", "changed", change, "bert_learning_rate=0.001") == 0
    assert f"{change.partition('=')[0]} has changed" in capsys.readouterr().err
    assert coref.load(tmp_path / "changed")("Ann left.").text == "Ann left."


def test_a_run_resumes_after_an_upgrade_replaces_its_bundled_model(
    finetune, tiny_model, tmp_path, monkeypatch
):
    bundled = shutil.copytree(tiny_model, tmp_path / "bundled" / "tiny")
    for module in ("coref.settings.locating", "coref.cli.finetune"):
        monkeypatch.setattr(f"{module}.BUNDLED", bundled.parent)
    often, step = "checkpoint_frequency=1", Trainer._step
    assert finetune("tiny", "whole", often) == 0

    def cut_short(trainer):
        if trainer.progress.step == 2:
            raise KeyboardInterrupt
        return step(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_step", cut_short)
        assert finetune("tiny", "cut", often) != 0
    assert finetune(tiny_model, "newer", *LORA) == 0
    shutil.copytree(tmp_path / "newer", bundled, dirs_exist_ok=True)
    assert finetune("tiny", "cut", often, "seed=5") == 2
    assert finetune("tiny", "cut", often) == 0
    torch.testing.assert_close(stored(tmp_path / "cut"), stored(tmp_path / "whole"), atol=0, rtol=0)

    settings = ModelSettings.read(bundled)
    replace(settings, config=settings.config.updated({"encoder": "other"}, "test")).write(bundled)
    assert finetune("tiny", "cut", often) == 2
