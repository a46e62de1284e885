"""Given mentions: any that a caller has, or only those that corefer."""

import json
from dataclasses import replace

import pytest

from coref.cli.main import main
from coref.formats import read_documents
from coref.model.network import Network
from coref.settings.config import TrainConfig
from coref.settings.model_folder import ModelSettings
from coref.training.batches import Reading
from coref.training.objective import Objective
from tests import tiny

STORY = "[Vik|1] fed [the cat|2] , and [he|1] left ."


@pytest.mark.parametrize(("schemes", "row"), [(("a", "linked"), 1), (("a", "b"), 0)])
def test_only_mentions_that_all_corefer_are_trained_as_linked(
    tiny_model, parser, tmp_path, schemes, row
):
    network = Network(replace(ModelSettings.read(tiny_model).config.model, schemes=schemes))
    [document] = parser.parse(
        list(read_documents([tiny.write_corpus(tmp_path / "a.jsonl", [STORY])]))
    )
    seen = []
    network.register_forward_pre_hook(lambda _, arguments: seen.append(arguments[0]))
    objective = Objective(network, network.encoder, TrainConfig(given_share=1.0))
    objective([Reading(document, str(seed)) for seed in range(12)])
    assert {(len(i.spans), i.scheme) for i in seen if i.given} == {(3, 0), (2, row)}
    assert {i.scheme for i in seen if not i.given} == {0}


def test_evaluate_follows_linked_on_a_key_without_singletons(
    tiny_model, tiny_config, tiny_corpus, tmp_path, capsys
):
    data = ["--train", str(tiny_corpus), "--dev", str(tiny_corpus), "--out", str(tmp_path / "m")]
    settings = ['--set=schemes=["a", "linked"]', "--set=max_steps=1"]
    assert main(["train", str(tiny_config), *data, *settings]) == 0
    with_singleton = tiny.write_corpus(tmp_path / "a.jsonl", [STORY])

    def linked(gold, model, *flags):
        capsys.readouterr()
        assert main(["evaluate", str(gold), "--model", str(model), "--json", *flags]) == 0
        return "scheme:linked" in json.loads(capsys.readouterr().out)["signature"]

    assert linked(tiny_corpus, tmp_path / "m", "--gold-mentions")
    assert not linked(tiny_corpus, tmp_path / "m")
    assert not linked(tiny_corpus, tmp_path / "m", "--gold-mentions", "--scheme", "a")
    assert not linked(with_singleton, tmp_path / "m", "--gold-mentions")
    assert not linked(tiny_corpus, tiny_model, "--gold-mentions")
