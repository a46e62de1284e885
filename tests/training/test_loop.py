import json
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import coref
from coref.cli.main import main
from coref.document import Document, Span
from coref.io import tensors
from coref.model.checkpoint import load_network
from coref.model.given import rank_given
from coref.settings.config import TrainConfig
from coref.settings.model_folder import ModelSettings
from coref.training.optim import Optimisers
from tests import tiny

# A trainable encoder, dropout, crops and averaging: all that could make two runs differ.
NOISY = [
    "encoder_training=full",
    "dropout_rate=0.2",
    "max_segment_len=16",
    "max_training_sentences=1",
    "average_decay=0.9",
    "eval_frequency=4",
    "checkpoint_frequency=1",
    "max_steps=8",
]
TOP_LAYER = ["encoder_training=lora", "lora_top_layers=1", "cache_lower_layers=true"]
PACKED = [
    "encoder_training=lora",
    "packed_layers=true",
    "precision=auto",
    "layer_dropout_rate=0.1",
    "words_per_step=15",
    "given_share=0.5",
    *(f"{key}=true" for key in ("natural_spacing", "pair_features", "link_scores", "rgat_labels")),
]


@pytest.fixture
def command(tiny_config, tiny_corpus):
    def arguments(out, *settings, train=tiny_corpus):
        data = ["--train", str(train), "--dev", str(tiny_corpus), "--out", str(out)]
        return ["train", str(tiny_config), *data, *(f"--set={s}" for s in settings)]

    return arguments


def assert_same_weights(one, other, tolerance=0.0):
    for name in ("weights.safetensors", "checkpoint.safetensors"):
        ours, theirs = load_file(one / name), load_file(other / name)
        torch.testing.assert_close(ours, theirs, atol=tolerance, rtol=tolerance)


def curve(folder, tag):
    return EventAccumulator(str(folder / "tensorboard")).Reload().Scalars(tag)


def test_the_run_folder_records_the_run_and_keeps_the_best_model(tiny_model, tiny_corpus, capsys):
    record = json.loads((tiny_model / "run.json").read_text())
    assert record["settings"]["seed"] == 0 and record["versions"]["torch"] == torch.__version__
    assert len(record["data"]["train"]["sha256"]) == 64
    loss = curve(tiny_model, "train/loss")
    assert loss[-1].value < loss[0].value / 10
    assert curve(tiny_model, "train/task_rate")[0].value == pytest.approx(0.01)
    for name in ("mentions", "muc", "bcub", "ceafm", "ceafe", "blanc", "lea", "conll"):
        assert curve(tiny_model, f"dev/{name}")[-1].value == pytest.approx(100)
    assert curve(tiny_model, "dev/mention_recall_after_pruning")[-1].value == 100
    for raw in ([], ["--raw"]):
        capsys.readouterr()
        assert main(["evaluate", str(tiny_corpus), "--model", str(tiny_model), "--json", *raw]) == 0
        assert json.loads(capsys.readouterr().out)["conll"] == 100


@pytest.mark.parametrize(
    "settings",
    [
        ["encoder_training=full", "gradient_checkpointing=true", "span_unit=piece"],
        ["encoder_training=lora", "lora_top_layers=1", "gradient_checkpointing=true"],
        [*TOP_LAYER, "mixed_precision=bfloat16"],
        [*TOP_LAYER, "precision=auto"],
        PACKED,
        ["encoder_training=lora", "segmentation=overlap", "max_segment_len=16", "norm_penalty=0.1"],
        ["encoder_training=full", "mixed_precision=bfloat16", "span_unit=piece"],
        ["encoder_training=full", "mixed_precision=float16", "rgat=false"],
    ],
    ids=" ".join,
)
def test_each_way_of_training_moves_the_encoder_and_reloads(command, tmp_path, settings):
    steps = ["max_steps=12", "bert_learning_rate=0.001"]
    assert main(command(tmp_path, *settings, *steps)) == 0
    state = load_file(tmp_path / "checkpoint.safetensors")
    assert any(state[key].any() for key in state if key.startswith("encoder/") and "exp_avg" in key)
    network = load_network(tmp_path, ModelSettings.read(tmp_path))
    reloaded = network.trained_weights()
    assert any(name.startswith("encoder.") for name in reloaded)
    assert all(torch.equal(weight, state[f"weight/{name}"]) for name, weight in reloaded.items())
    loss = [point.value for point in curve(tmp_path, "train/loss")]
    assert sum(loss[-3:]) < sum(loss[:3])
    # Loaded for prediction, with its adapters merged, it ranks as the trained network does.
    text, mentions = "Otto sold his piano.", (Span(0, 4), Span(10, 13), Span(10, 19))
    resolver = coref.load(tmp_path, precision="float32")
    [(document, ranked)] = resolver.rank_mentions([Document("d", text, char_mentions=mentions)])
    [expected] = rank_given(network, [document], network.encoder)
    torch.testing.assert_close(ranked.scores, expected.scores, atol=1e-3, rtol=1e-3)


def test_a_byte_level_encoder_learns_and_keeps_offsets(command, tmp_path):
    encoder = tiny.write_byte_level_encoder(tmp_path / "encoder")
    story = "🙂 [Zoë|1] didn’t sell [her|1] café.\n\n[She|1] kept 茶."  # several pieces a character
    corpus = tiny.write_corpus(tmp_path / "stories.jsonl", [story, *tiny.STORIES[:2]])
    settings = [f"encoder={encoder}", "natural_spacing=true", "eval_frequency=120"]
    assert main(command(tmp_path / "model", *settings, train=corpus)) == 0
    record = tiny.record(story)
    result = coref.load(tmp_path / "model", precision="auto")(record["text"])
    assert [[[m.start, m.end] for m in c] for c in result.clusters] == record["clusters"]


def test_float16_that_always_overflows_is_an_error(command, tmp_path, capsys):
    settings = ["mixed_precision=float16", "max_steps=5", "mention_loss_coef=1e30"]
    assert main(command(tmp_path, *settings)) == 2
    assert "float16 has overflowed in each of the last 5 steps" in capsys.readouterr().err
    assert not (tmp_path / "weights.safetensors").exists()


def test_a_log_gets_lines_and_no_progress_bars(command, tmp_path, capsys):
    assert main(command(tmp_path, "max_steps=2", "max_segment_len=40")) == 0
    log = capsys.readouterr().err
    assert "step 2: dev CoNLL F1" in log and "\r" not in log


@pytest.mark.parametrize(
    "changes", [[], [*TOP_LAYER, "precision=auto"], PACKED], ids=["full", "top", "packed"]
)
def test_a_run_stopped_at_any_write_resumes_to_the_same_weights(
    command, tmp_path, monkeypatch, changes
):
    assert main(command(tmp_path / "unbroken", *NOISY, *changes)) == 0
    save_file, writes = tensors.save_file, []

    def fail_half_way(tensors, path, metadata):
        writes.append(path)
        if len(writes) % 3 == 0:
            path.write_bytes(b"half")
            raise KeyboardInterrupt
        save_file(tensors, path, metadata)

    monkeypatch.setattr(tensors, "save_file", fail_half_way)
    statuses = []
    while 0 not in statuses and len(statuses) < 20:
        statuses.append(main([*command(tmp_path / "broken", *NOISY, *changes), "--resume"]))
    assert len(statuses) > 3 and statuses[-1] == 0
    assert_same_weights(tmp_path / "unbroken", tmp_path / "broken")
    assert [point.step for point in curve(tmp_path / "broken", "train/loss")] == list(range(1, 9))


def test_a_killed_run_resumes_to_the_same_weights(command, tmp_path):
    settings = [*NOISY, "max_steps=30", "eval_frequency=15"]
    assert main(command(tmp_path / "unbroken", *settings)) == 0
    arguments = command(tmp_path / "killed", *settings)
    with subprocess.Popen([sys.executable, "-m", "coref", *arguments]) as process:
        while process.poll() is None and not (tmp_path / "killed/checkpoint.safetensors").exists():
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -9
    assert main([*arguments, "--resume"]) == 0
    assert_same_weights(tmp_path / "unbroken", tmp_path / "killed")


def test_two_processes_take_the_steps_that_one_would(command, tmp_path):
    odd = tiny.write_corpus(tmp_path / "five.jsonl", tiny.STORIES[:5])  # one process gets none
    settings = [*NOISY, "max_steps=4", "task_learning_rate=0.001"]
    assert main(command(tmp_path / "one", *settings, "documents_per_step=2", train=odd)) == 0
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    arguments = [*command(tmp_path / "two", *settings, train=odd), "--device=cpu"]
    subprocess.run(
        [sys.executable, *launch, f"--master-port={port}", "-m", "coref", *arguments],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"},
        check=True,
    )
    assert json.loads((tmp_path / "two/run.json").read_text())["processes"] == 2
    assert_same_weights(tmp_path / "one", tmp_path / "two", tolerance=1e-4)


def test_a_run_is_never_overwritten_or_resumed_as_another(command, tiny_model, tmp_path, capsys):
    folder = shutil.copytree(tiny_model, tmp_path / "run")
    fewer = tiny.write_corpus(tmp_path / "fewer.jsonl", tiny.STORIES[:2])
    for arguments, message in [
        (command(folder), "add --resume"),
        ([*command(folder, "seed=5"), "--resume"], "seed was 0"),
        ([*command(folder, train=fewer), "--resume"], "train data has changed"),
    ]:
        assert main(arguments) == 2
        assert message in capsys.readouterr().err
    assert_same_weights(folder, tiny_model)


@pytest.mark.parametrize("device", ["cpu", "cuda:0"])
def test_resuming_on_another_kind_of_device_warns(command, tiny_model, tmp_path, capsys, device):
    path = shutil.copytree(tiny_model, tmp_path / "run") / "run.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"device": device}))
    assert main([*command(path.parent), "--resume", "--device=cpu"]) == 0
    assert ("was begun on" in capsys.readouterr().err) == (device != "cpu")


def test_unlabelled_documents_are_refused(command, tmp_path, capsys):
    (path := tmp_path / "plain.jsonl").write_text('{"id": "a", "text": "Rain fell."}\n')
    assert main(command(tmp_path / "out", train=path)) == 2
    assert "plain.jsonl:1: the document 'a' has no gold clusters" in capsys.readouterr().err


def test_finetuning_checks_spans_and_prints_the_gain(tiny_model, tmp_path, capsys):
    stories = [
        "Quick! [Vik|1]tor shut [one door|2], so [he|1] heard [its|2] bolt and [its|2] creak."
    ]
    path = str(tiny.write_corpus(tmp_path / "new.jsonl", stories * 3))
    dev = str(tiny.write_corpus(tmp_path / "dev.jsonl", [stories[0].replace("|1]tor", "tor|1]")]))
    data = ["--train", path, "--dev", dev, "--out", str(tmp_path / "out")]
    capsys.readouterr()
    assert main(["finetune", "--model", str(tiny_model), *data]) == 0
    printed = capsys.readouterr()
    assert "3 of 15 spans do not fit the words" in printed.err
    before, after = (float(line.split()[-1]) for line in printed.out.splitlines()[:2])
    assert before < after


def test_the_encoder_warms_up_and_both_rates_fall_to_zero():
    weights = {name: torch.ones(2, requires_grad=True) for name in ("encoder.w", "spans.w")}
    optimisers = Optimisers(weights, TrainConfig(), steps=100)
    assert optimisers.rates(0) == pytest.approx({"task": 2e-4, "encoder": 1e-6})
    assert optimisers.rates(9)["encoder"] == pytest.approx(1e-5)
    assert optimisers.rates(99) == pytest.approx({"task": 2e-6, "encoder": 1e-7})


def test_each_group_is_clipped_apart():
    weights = {name: torch.ones(1, requires_grad=True) for name in ("encoder.w", "spans.w")}
    optimisers = Optimisers(weights, TrainConfig(), steps=100)
    (0.5 * weights["encoder.w"] + 50 * weights["spans.w"]).backward()
    optimisers.step(0)
    state = optimisers.state()
    assert state["encoder/0/exp_avg"].item() == pytest.approx(0.05)
    assert state["task/0/exp_avg"].item() == pytest.approx(0.1)
