"""Dropping an encoder's feed-forward units."""

import pytest
import torch

import coref
from coref.cli.main import main
from coref.formats import format_document, read_documents
from coref.model.checkpoint import load_network
from coref.model.encoder.units import masked_units
from coref.settings.model_folder import ModelSettings
from experiments.corpora import Corpora
from experiments.export_model import export
from experiments.narrowing import narrowed
from experiments.stages import Stage, run_stage


@pytest.fixture(scope="module")
def stories(tiny_corpus, parser):
    return list(parser.parse(read_documents([tiny_corpus])))


def tuned(model, corpus, out, *settings):
    data = ["--train", str(corpus), "--dev", str(corpus), "--out", str(out)]
    changes = [f"--set={setting}" for setting in ("num_epochs=1", *settings)]
    assert main(["finetune", "--model", str(model), *data, *changes]) == 0
    return out


@pytest.fixture(scope="module")
def adapted(tiny_model, tiny_corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("adapted") / "model"
    return tuned(tiny_model, tiny_corpus, out, "encoder_training=lora", "bert_learning_rate=0.01")


def encoder_of(folder):
    return load_network(folder, ModelSettings.read(folder)).encoder


@torch.no_grad()
def first_layers_output(folder, stories):
    """Of its feed-forward part, [pieces, width]."""
    encoder, seen = encoder_of(folder), []
    dense = encoder.transformer.encoder.layer[0].output.dense
    dense.register_forward_hook(lambda _, __, out: seen.append(out.flatten(0, 1)))
    encoder([next(encoder.segmenter(story)).pieces for story in stories])
    return torch.cat(seen)


def test_the_units_that_matter_stay_and_the_mean_output_is_kept(adapted, stories, tmp_path):
    whole = first_layers_output(adapted, stories)
    every = first_layers_output(narrowed(adapted, 64, stories, tmp_path / "every"), stories)
    half = first_layers_output(narrowed(adapted, 32, stories, tmp_path / "half"), stories)
    torch.testing.assert_close(every, whole)
    torch.testing.assert_close(half.mean(dim=0), whole.mean(dim=0), atol=1e-7, rtol=1e-4)
    assert 0 < (half - whole).var(dim=0).sum() < 0.4 * whole.var(dim=0).sum()


def test_narrowing_again_keeps_some_of_the_same_units(adapted, stories, tmp_path):
    half = narrowed(adapted, 32, stories, tmp_path / "half")
    quarter = narrowed(half, 16, stories, tmp_path / "quarter")
    masks = (ModelSettings.read(folder).config.model.encoder_units for folder in (half, quarter))
    kept = [[set(masked_units(mask)) for mask in pair] for pair in zip(*masks, strict=True)]
    assert [(len(more), len(fewer), fewer < more) for more, fewer in kept] == [(32, 16, True)] * 2
    means = (first_layers_output(folder, stories).mean(dim=0) for folder in (adapted, quarter))
    torch.testing.assert_close(*means, atol=1e-7, rtol=1e-4)


def test_a_stage_narrows_a_model_that_then_resolves_and_is_tuned(
    adapted, stories, tiny_corpus, tmp_path, capsys
):
    (tmp_path / "gum").mkdir()
    for split in ("train", "dev"):
        lines = (format_document(story, "jsonl") for story in stories)
        (tmp_path / f"gum/{split}.jsonl").write_text("".join(lines))
    stage = Stage(2, {"gum": 1.0}, {"words_per_step": 20}, units=40)
    run_stage(stage, 0, adapted, tmp_path / "run", Corpora(tmp_path, tmp_path))
    export(tmp_path / "run", model := tmp_path / "model", {}, int8=True)
    layers = encoder_of(model).transformer.encoder.layer
    assert [layer.intermediate.dense.out_features for layer in layers] == [40, 40]
    for folder in (model, tuned(model, tiny_corpus, tmp_path / "tuned")):
        result = coref.load(folder, precision="auto")(
            "Otto sold his piano. He never missed the noise."
        )
        assert [[m.text for m in cluster] for cluster in result.clusters] == [["Otto", "his", "He"]]
    assert "dropped" not in capsys.readouterr().err
    tuned(model, tiny_corpus, tmp_path / "widened", "encoder_units=[]")
    assert "encoder_units has changed" in capsys.readouterr().err
