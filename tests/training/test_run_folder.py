"""What surrounds a training run: its lock, its encoder's commit and its card."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file

import coref
from coref.cli.main import main
from coref.settings.model_folder import ModelSettings
from coref.settings.presets import read_config
from coref.training.loop import Trainer
from coref.training.run_folder import LOCK_FILE, RunFolder
from tests.gap.rows import ROWS, write_rows
from tests.hub import serving


@pytest.fixture
def train(tiny_config, tiny_corpus, tmp_path):
    def run(*options):
        data = ["--train", str(tiny_corpus), "--dev", str(tiny_corpus), "--set=max_steps=2"]
        return main(["train", str(tiny_config), *data, "--out", str(tmp_path / "run"), *options])

    return run


@pytest.mark.parametrize("resume", [[], ["--resume"]])
@pytest.mark.parametrize(
    "command", ["train", "finetune", "gap train adapter", "gap train features"]
)
def test_a_second_run_into_one_folder_is_refused(
    command, resume, tiny_config, tiny_model, tmp_path, capsys
):
    rows, out = str(write_rows(tmp_path / "rows.tsv", ROWS)), tmp_path / "run"
    start = {"train": [str(tiny_config)], "gap train features": []}
    words = [*command.split(), *start.get(command, ["--model", str(tiny_model)]), *resume]
    with RunFolder(out).claimed():
        assert main([*words, "--train", rows, "--dev", rows, "--out", str(out)]) == 2
        assert [path.name for path in out.iterdir()] == [LOCK_FILE]
    assert "another run is writing to it" in capsys.readouterr().err
    assert not out.exists()


HOLD = "import filelock, sys; (lock := filelock.FileLock(sys.argv[1])).acquire(); print(); input()"


def test_the_lock_is_held_while_training_and_ends_with_its_process(train, tmp_path, monkeypatch):
    (out := tmp_path / "run").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", HOLD, out / LOCK_FILE], **pipes) as holder:
        holder.stdout.readline()
        status = train()
        holder.kill()
    statuses, fit = [status], Trainer.fit

    def with_a_rival(*arguments):
        monkeypatch.setattr(Trainer, "fit", fit)
        statuses.append(train("--resume"))
        fit(*arguments)

    monkeypatch.setattr(Trainer, "fit", with_a_rival)
    assert train() == 0 and statuses == [2, 2]


def test_a_trained_folder_has_a_card(train, tmp_path, tiny_encoder, capsys):
    assert train("--licence", "MIT") == 0
    best = json.loads((tmp_path / "run/run.json").read_text())["progress"]["scores"][-1]["conll"]
    assert "the probabilities are not calibrated" in capsys.readouterr().err
    assert main(["models", str(tmp_path / "run")]) == 0
    assert capsys.readouterr().out.splitlines()[2:] == [
        f"  base:      {tiny_encoder.name}",
        "  data:      stories.jsonl (6 documents)",
        "  licence:   MIT",
        f"  scores:    CoNLL F1 {best:.1f} on stories.jsonl (6 documents), which chose the weights",
        "  caution:   its probabilities are not calibrated",
    ]


@pytest.fixture
def hub(monkeypatch, tmp_path, tiny_encoder):
    with serving(monkeypatch, tmp_path / "cache") as hub:
        hub.first = [hub.publish(name, tiny_encoder) for name in ("lab/encoder", "lab/pieces")]
        yield hub


REMOTE = ["--set=encoder=lab/encoder", "--set=tokenizer=lab/pieces"]


def commits(folder):
    model = ModelSettings.read(folder).config.model
    return [model.encoder_revision, model.tokenizer_revision]


def test_a_run_and_its_model_outlast_a_move_of_main(train, hub, tiny_encoder, tmp_path):
    assert train(*REMOTE) == 0 and commits(tmp_path / "run") == hub.first
    spoilt = shutil.copytree(tiny_encoder, tmp_path / "spoilt")
    save_file({"other": torch.ones(1)}, spoilt / "model.safetensors")
    later = [hub.publish(name, spoilt) for name in ("lab/encoder", "lab/pieces")]
    shutil.rmtree(tmp_path / "cache")
    assert train(*REMOTE, "--resume") == 0 and commits(tmp_path / "run") == hub.first
    assert coref.load(tmp_path / "run")("Ann left.").text == "Ann left."
    assert not [path for path in hub.asked if any(commit in path for commit in later)]
    assert train(*REMOTE, "--resume", f"--set=tokenizer_revision={later[1]}") == 2


def test_a_run_that_recorded_main_resumes_and_gains_its_commits(train, hub, tmp_path):
    assert train(*REMOTE) == 0
    weights = load_file(tmp_path / "run/weights.safetensors")
    for name, key in (("run.json", "settings"), ("settings.json", "config")):  # as 0.1.0 had them
        record = json.loads((path := tmp_path / "run" / name).read_text())
        record[key]["encoder_revision"] = "main"
        del record[key]["tokenizer_revision"]
        path.write_text(json.dumps(record))
    assert train(*REMOTE, "--resume") == 0 and commits(tmp_path / "run") == hub.first
    torch.testing.assert_close(load_file(tmp_path / "run/weights.safetensors"), weights)


def test_a_gap_classifier_stores_its_commits(hub, tmp_path):
    rows, out = str(write_rows(tmp_path / "rows.tsv", ROWS)), tmp_path / "run"
    command = ["gap", "train", "bert-fc", "--train", rows, "--dev", rows, "--out", str(out)]
    assert main([*command, *REMOTE, "--set=num_epochs=1", "--set=folds=1"]) == 0
    settings = json.loads((out / "classifier.json").read_text())["settings"]
    assert [settings["encoder_revision"], settings["tokenizer_revision"]] == hub.first


def test_another_encoder_does_not_keep_the_bases_commit(tmp_path):
    base = read_config("bert_large_frozen")
    (path := tmp_path / "run.toml").write_text('base = "bert_large_frozen"\nencoder = "a/b"')
    for config in (base.overridden(["encoder=a/b"]), read_config(path)):
        assert config.model.encoder_revision == "main"
    assert base.overridden(["encoder_revision=v2", "encoder=a/b"]).model.encoder_revision == "v2"
    assert base.overridden([f"encoder={base.model.encoder}"]) == base
