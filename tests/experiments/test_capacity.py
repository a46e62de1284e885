"""Adapters of two ranks against full tuning."""

import pytest
import torch

from coref.formats import format_document, read_documents
from coref.io.tensors import write_tensors
from coref.model.weights import read_weights
from coref.settings.model_folder import WEIGHTS_FILE
from experiments import capacity
from experiments.narrowing import narrowed
from tests.experiments.test_narrowing import tuned


@pytest.fixture(scope="module")
def stories(tiny_corpus, parser):
    return list(parser.parse(read_documents([tiny_corpus])))


@pytest.fixture(scope="module")
def student(tiny_model, tiny_corpus, stories, tmp_path_factory):
    folder, changes = tmp_path_factory.mktemp("student"), ["encoder_training=lora"]
    adapted = tuned(tiny_model, tiny_corpus, folder / "wide", *changes)
    torch.manual_seed(0)
    weights = read_weights(adapted / WEIGHTS_FILE)
    weights |= {k: 0.05 * torch.randn_like(w) for k, w in weights.items() if ".lora_B." in k}
    write_tensors(adapted / WEIGHTS_FILE, weights)
    return narrowed(adapted, 40, stories, folder / "narrow")


def test_merging_the_adapters_changes_no_loss(student, stories, tmp_path):
    whole = capacity.merged(student, tmp_path / "merged")
    before, after = (capacity.losses(model, stories[:4]) for model in (student, whole))
    assert before.sum() > 0
    torch.testing.assert_close(after, before, atol=1e-4, rtol=1e-3)


def test_every_arm_is_reported_and_a_difference_has_its_rank(
    student, stories, tmp_path, capsys, monkeypatch
):
    (tmp_path / "gum").mkdir()
    (tmp_path / "gum/train.jsonl").write_text("".join(format_document(s, "jsonl") for s in stories))
    monkeypatch.setattr(capacity, "PROSE", ("gum",))
    monkeypatch.setattr(capacity, "LOW_RANK", 2)
    monkeypatch.setitem(capacity.SHARED, "words_per_step", 20)
    capacity.main([str(student), "--work", str(tmp_path), "--steps", "2", "--held-out", "3"])
    rows = capsys.readouterr().out.splitlines()[2:]
    assert [row.split()[1] for row in rows] == ["rank-32,", "rank-128,", "full,", "full,"]
    folder, name = tmp_path / "capacity", "encoder.layer.0.intermediate.dense.weight"
    start = read_weights(folder / "merged/pretrained/model.safetensors")[name]
    whole, cut = (
        read_weights(folder / arm / WEIGHTS_FILE)[f"encoder.transformer.{name}"] - start
        for arm in ("full", "full-cut")
    )
    assert (
        torch.linalg.matrix_rank(whole, rtol=0.01) > torch.linalg.matrix_rank(cut, rtol=0.01) == 2
    )
