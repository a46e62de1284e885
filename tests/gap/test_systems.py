import json
import os
import re
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from coref.cli.main import main
from coref.gap.published import fit
from coref.gap.published.features import distance_features
from coref.gap.published.gender import with_genders_swapped, with_neutral_pronouns
from coref.gap.published.parsed import RowParser
from coref.gap.published.recipes import SYSTEMS, Recipe
from coref.gap.published.systems.bert_fc import FourfoldNorm
from coref.gap.published.systems.rgcn import GatedRGCN
from coref.gap.published.systems.rules import nearest, parallelism
from coref.gap.published.train import stratified_folds
from coref.gap.published.vectors import WordVectors
from coref.gap.rows import read_examples
from coref.model.inputs.neighbours import Graph
from coref.training.loss import norm_penalty
from tests.gap import rows


@pytest.fixture(autouse=True)
def one_parser(parser, monkeypatch):
    monkeypatch.setattr("coref.gap.published.parsed.Parser", lambda name: parser)


@pytest.fixture
def training(rows_file, tiny_encoder, tmp_path):
    def arguments(system, out):
        reads = SYSTEMS[system].reads
        settings = ["num_epochs=12", "learning_rates=0.01", "batch_size=6", "folds=2"]
        settings += [f"encoder={tiny_encoder}"] * ("states" in reads)
        settings += [f"vectors={rows.vectors(tmp_path / 'glove.txt')}"] * ("vectors" in reads)
        data = ["--train", str(rows_file), "--dev", str(rows_file), "--out", str(out)]
        return ["gap", "train", system, *data, *(f"--set={setting}" for setting in settings)]

    return arguments


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_learns_saves_and_predicts(system, training, rows_file, tmp_path, capsys):
    out, said = tmp_path / "model", str(tmp_path / "said.csv")
    assert main(training(system, out)) == 0
    assert (
        main(["gap", "predict", str(rows_file), "--model", str(out), "--kaggle", "-o", said]) == 0
    )
    assert "was trained on" in capsys.readouterr().err
    assert main(["gap", "score", str(rows_file), said, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["micro_f1"] > 70  # always A would get 50


def test_a_stopped_run_resumes_to_the_same_weights(training, tmp_path, monkeypatch):
    assert main(training("bert-fc", tmp_path / "whole")) == 0
    epochs, epoch = iter(range(100)), fit._epoch

    def interrupted(*arguments):
        if next(epochs) == 15:
            raise KeyboardInterrupt
        epoch(*arguments)

    monkeypatch.setattr(fit, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(fit, "_epoch", interrupted)
    assert main(training("bert-fc", tmp_path / "cut")) == 130
    assert main([*training("bert-fc", tmp_path / "cut"), "--resume"]) == 0
    whole, cut = (load_file(tmp_path / name / "weights.safetensors") for name in ("whole", "cut"))
    torch.testing.assert_close(whole, cut, atol=0, rtol=0)


def test_a_run_that_is_older_than_a_setting_resumes(training, tmp_path, capsys):
    arguments = [*training("rgat", tmp_path), "--set=num_epochs=1", "--resume"]
    assert main(arguments) == 0
    record = json.loads((tmp_path / "run.json").read_bytes())
    del record["settings"]["tokenizer_revision"]
    (tmp_path / "run.json").write_text(json.dumps(record))
    assert main(arguments) == 0
    refused = {"rgat_size=4": "rgat_size was 256", "rgat_layers=2": "has no setting 'rgat_layers'"}
    for setting, message in refused.items():
        assert main([*arguments, f"--set={setting}"]) == 2
        assert message in capsys.readouterr().err


def test_resuming_on_another_kind_of_device_warns(training, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(fit, "_epoch", Mock(side_effect=KeyboardInterrupt))
    arguments = [*training("features", tmp_path), "--resume", "--device=cpu"]
    assert main(arguments) == main(arguments) == 130
    assert "was begun on" not in capsys.readouterr().err
    record = tmp_path / "run.json"
    record.write_text(record.read_text().replace('"device": "cpu"', '"device": "cuda:0"'))
    assert main(arguments) == 130
    assert "was begun on cuda:0 and resumes on cpu" in capsys.readouterr().err


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mappings")
def test_no_file_is_replaced_or_deleted_while_mapped(training, tmp_path, monkeypatch):
    """Windows refuses to. A run that is stopped and resumed reads every kind of its files."""

    def as_on_windows(change, place):
        def changed(*paths):
            assert str(paths[place]) not in Path("/proc/self/maps").read_text()
            change(*paths)

        return changed

    monkeypatch.setattr(os, "replace", as_on_windows(os.replace, 1))
    monkeypatch.setattr(shutil, "rmtree", as_on_windows(shutil.rmtree, 0))
    monkeypatch.setattr(fit, "CHECKPOINT_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(fit, "_epoch", Mock(side_effect=[None, KeyboardInterrupt]))
        assert main(training("features", tmp_path / "run")) == 130
    assert main([*training("features", tmp_path / "run"), "--resume"]) == 0
    assert not (tmp_path / "run" / "fits").exists()


def test_a_classifier_has_a_card_and_a_checksum(training, rows_file, tmp_path, capsys):
    out = tmp_path / "model"
    assert main([*training("features", out), "--licence=MIT"]) == 0
    f1 = re.search(r"official F1 ([\d.]+),", capsys.readouterr().out)[1]
    assert main(["models", str(out)]) == 0
    card = capsys.readouterr().out
    assert f"GAP F1 {f1} on {rows_file.name} (48 rows)" in card and "licence:   MIT" in card
    content = (out / "weights.safetensors").read_bytes()
    (out / "weights.safetensors").write_bytes(content[:-1000] + bytes(1000))
    assert main(["gap", "predict", str(rows_file), "--model", str(out)]) == 2
    assert "checksum" in capsys.readouterr().err


@pytest.mark.parametrize("form", [[], ["--kaggle"]])
def test_an_id_stays_text_in_a_spreadsheet_and_is_still_scored(tmp_path, capsys, form):
    ids = ["=1+1", "@a", "'plain", "-7"]
    cells = [[id, *row[1:]] for id, row in zip(ids, rows.ROWS, strict=False)]
    gold, said = str(rows.write_rows(tmp_path / "rows.tsv", cells)), tmp_path / "said"
    assert main(["gap", "predict", gold, "--model=nearest", "-o", str(said), *form]) == 0
    written = [re.split("[,\t]", line)[0] for line in said.read_text().splitlines()]
    assert written[-4:] == ["'=1+1", "'@a", "'plain", "-7"]
    capsys.readouterr()
    assert main(["gap", "score", gold, str(said)]) == 0
    assert not capsys.readouterr().err  # of missing or unknown ids


def test_the_penalty_in_the_optimiser_equals_the_penalty_in_the_loss():
    def trained(in_loss):
        torch.manual_seed(0)
        layer, inputs = torch.nn.Linear(5, 3), torch.randn(4, 5)
        torch.nn.init.zeros_(layer.bias)
        optimiser = torch.optim.Adam([{"params": [p]} for p in layer.parameters()], lr=0.05)
        for _ in range(10):
            optimiser.zero_grad()
            penalty = 0.5 * norm_penalty(layer.parameters()) if in_loss else 0
            (layer(inputs).square().mean() + penalty).backward()
            if not in_loss:
                fit.penalise_norms(optimiser, 0.5)
            optimiser.step()
        return layer.state_dict()

    torch.testing.assert_close(trained(True), trained(False))


def test_the_papers_schedule():
    options = Recipe.of("rgat-exact").options
    rates = [fit.learning_rate(1e-4, epoch, options) for epoch in (9, 10, 36, 37)]
    assert rates == pytest.approx([1e-5, 1e-4 * 0.9**0.9, 1e-4 * 0.64**0.9, 1.5e-5 * 0.63**0.9])


def test_folds_are_stratified_and_unshuffled():
    assert stratified_folds([0, 1, 0, 0, 1, 0, 2, 2], 2) == [0, 0, 0, 1, 1, 1, 0, 1]


def test_the_gated_convolution_equals_a_plain_loop():
    torch.manual_seed(0)
    layer, nodes = GatedRGCN(4, 3), torch.randn(4, 4)
    senders = [[1], [0], [2, 3]]  # node 1: itself, its head and two dependents
    graph = Graph(torch.tensor([1]), torch.tensor([1, 0, 2, 3]), torch.tensor([0, 1, 2]))
    total = sum(
        (1 / 3 if r else 1) * (nodes[j] @ layer.gate[r]).sigmoid() * nodes[j] @ layer.message[r]
        for r, some in enumerate(senders)
        for j in some
    )
    torch.testing.assert_close(layer(nodes, graph)[0], total.relu())


def test_the_rules_and_the_rewordings(tmp_path):
    cells = rows.row(
        "x", "{a} thanked {b}, and {p} gave her son his map.", "A", "Ann", "Kim", "she"
    )
    row = RowParser()(*read_examples([rows.write_rows(tmp_path / "rows.tsv", [cells])]))
    assert (nearest(row), parallelism(row)) == (1, 0)
    assert with_neutral_pronouns(row).document.text.endswith("and ze gave ze son ze map.")
    assert with_genders_swapped(row).document.text.endswith("and he gave his daughter her map.")


def test_distances_are_signed_by_the_side_of_the_pronoun(tmp_path):
    cells = rows.row("1", "{a} said {p} had met {b}.", "A", "Mira", "Zoe", "she")
    row = RowParser(None)(*read_examples([rows.write_rows(tmp_path / "rows.tsv", [cells])]))
    found = [distance_features(row, name) for name in (0, 1)]
    assert [one["after the pronoun"] for one in found] == [False, True]
    assert [one["log word offset"] for one in found] == pytest.approx([np.log(3), -np.log(4)])
    assert [one["log character distance"] for one in found] == pytest.approx(np.log([7, 10]))


def test_the_gender_direction_is_projected_out(tmp_path):
    (path := tmp_path / "glove.txt").write_text("he 1 1 0\nshe -1 1 0\nnurse -2 0 3\n")
    vectors = WordVectors(str(path), ["Nurse", "unknown"], neutral=True)
    found = vectors.table[vectors.rows(["Nurse", "unknown"])]
    np.testing.assert_allclose(found, [[0, 0, 3], [0, 0, 0]], atol=1e-6)


def test_a_large_batch_is_normalised_as_the_papers_batches_of_four_are():
    rows = torch.randn(12, 5, generator=torch.Generator().manual_seed(0))
    found = FourfoldNorm(5)(rows)
    for first in range(3):
        assert torch.allclose(found[first::3], torch.nn.BatchNorm1d(5)(rows[first::3]), atol=1e-5)
