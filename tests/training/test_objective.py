"""Steps of words, partial labels, and growing a trained model."""

import json
import math
from collections import Counter
from dataclasses import replace
from itertools import islice, product

import pytest
import torch

from coref import InputError
from coref.cli.main import main
from coref.document import Document, Source, Syntax
from coref.formats import format_document, read_documents
from coref.model.antecedents import AntecedentScores
from coref.model.checkpoint import load_network
from coref.model.network import Network
from coref.settings.config import TrainConfig
from coref.settings.model_folder import ModelSettings
from coref.training import batches
from coref.training.loss import partial_loss, together_probabilities
from coref.training.objective import known_junk
from coref.training.starting import start_from
from tests import tiny


def corpus(path, documents, words):
    source = Source("jsonl", path)
    return [Document.from_words(str(n), [["a"] * words], source=source) for n in range(documents)]


def test_corpora_share_the_words_by_weight_and_square_root():
    documents = corpus("long", 4, 900) + corpus("short", 40, 10)
    options = TrainConfig(words_per_step=300, corpus_weights=(1.0, 1.5))
    words, uses = Counter(), Counter()
    for step in islice(batches.steps(documents, options), 300):
        sizes = [sum(len(reading.document.words) for reading in pack) for pack in step.packs]
        assert sum(sizes) >= 300 and all(size <= 400 or size == 900 for size in sizes)
        for document, seed in (reading for pack in step.packs for reading in pack):
            words[document.source.path] += len(document.words)
            uses[seed] += 1
    assert words["long"] / words["short"] == pytest.approx(3 / 1.5, rel=0.02)
    assert set(uses.values()) == {1}
    with pytest.raises(InputError, match="each of 2 files"):
        next(batches.steps(documents, replace(options, corpus_weights=(1.0,))))


def test_processes_are_dealt_every_pack_once_and_about_equal_words():
    lengths = (400, 2000, 300, 380, 390, 410)
    packs = [[batches.Reading(corpus("a", 1, words)[0], "")] for words in lengths]
    step = batches.Step(packs, 1.0)
    hands = [[len(pack[0].document.words) for pack in hand] for hand in step.dealt(2)]
    assert hands == [[2000], [400, 300, 380, 390, 410]]
    assert step.dealt(1) == [packs]
    assert sorted(map(len, step.dealt(7))) == [0] + [1] * 6


def ranking(scores):
    """Four one-word spans, each with every earlier one as a candidate."""
    candidates = torch.arange(4).expand(4, 4)
    later = torch.nn.functional.pad(candidates >= torch.arange(4)[:, None], (1, 0))
    spans = torch.arange(4)[:, None] + torch.tensor([0, 1])
    return AntecedentScores(spans, torch.zeros(4), candidates, scores.masked_fill(later, -math.inf))


@pytest.mark.parametrize("seed", range(3))
def test_the_chance_of_sharing_a_cluster_equals_a_sum_over_every_forest(seed):
    ranked = ranking(torch.randn(4, 5, generator=torch.Generator().manual_seed(seed)))
    chances, expected = ranked.scores.double().softmax(dim=1), torch.zeros(4, 4).double()
    for choices in product(*(range(span + 1) for span in range(4))):
        roots = []
        for span, choice in enumerate(choices):
            roots.append(roots[choice - 1] if choice else span)
        roots = torch.tensor(roots)
        expected += chances[range(4), choices].prod() * (roots[:, None] == roots)
    torch.testing.assert_close(together_probabilities(ranked, torch.arange(4)), expected)


def test_a_pronoun_may_reach_its_name_through_an_unlabelled_span():
    def loss(middle):
        """Spans 0 and 1 are names, and the pronoun, 3, prefers 2, which links to ``middle``."""
        scores = torch.full((4, 5), -20.0)
        scores[:, 0], scores[2, 1 + middle], scores[3, 1], scores[3, 3] = 0, 20, 10, 20
        ranked = ranking(scores)
        return partial_loss(ranked, ranked.spans[[0, 1, 3]], torch.tensor([0, 1, 0]), junk)

    junk = torch.zeros(4, dtype=torch.bool)
    assert loss(0) < 0.001 and loss(1) > 5
    junk[2] = True  # then neither its own link nor the pronoun's is right
    assert loss(0) > 25


def test_verbs_marks_and_a_labelled_phrases_core_are_known_for_junk(tiny_model):
    words = ["The", "baker", "and", "Ann", "left", "a", "cake", ".", "Both"]
    tags = ("DT", "NN", "CC", "NNP", "VBD", "DT", "NN", ".", "DT")
    labels = ("det", "nsubj", "cc", "conj", "root", "det", "obj", "punct", "nsubj")
    syntax = Syntax((1, 4, 3, 1, 4, 6, 4, 4, 4), labels, tags)
    document = Document.from_words("d", [words], syntax=syntax)
    network = Network(replace(ModelSettings.read(tiny_model).config.model, pair_features=True))
    inputs = network.input_builder(document)(list(network.encoder.segmenter(document)))
    kept = torch.tensor([[0, 2], [0, 4], [1, 2], [3, 5], [5, 6], [5, 7], [7, 8], [8, 9]])
    junk = kept[known_junk(document, inputs, kept, kept[:1])].tolist()
    assert [" ".join(words[start:end]) for start, end in junk] == ["baker", "Ann left", "a", "."]


def test_partial_labels_are_learnt_and_scored_by_pairs(tiny_model, tiny_corpus, tmp_path):
    stories = [
        "Today [Vik|1] saw [Ann|2] and thanked [her|2].",
        "Later [Eva|1] let [Jon|2] ask [her|1].",
    ]
    marked = tiny.write_corpus(tmp_path / "marked.jsonl", stories)
    documents = (replace(d, partial=True) for d in read_documents([marked]))
    (path := tmp_path / "partial.jsonl").write_text(
        "".join(format_document(document, "jsonl") for document in documents)
    )
    data = [
        "--train",
        str(path),
        str(tiny_corpus),
        "--dev",
        str(path),
        "--out",
        str(tmp_path / "run"),
    ]
    assert main(["finetune", "--model", str(tiny_model), *data, "--set=num_epochs=6"]) == 0
    scores = json.loads((tmp_path / "run/run.json").read_text())["progress"]["scores"]
    f1s = [step["F1 on labelled pairs"] for step in scores]
    assert f1s[0] < 70 and max(f1s) == 100 and f1s == [step["mean"] for step in scores]


@torch.no_grad()
def test_a_model_that_takes_on_new_parts_scores_as_it_did(
    tiny_config, tiny_corpus, parser, tmp_path
):
    settings = ["encoder_training=lora", "lora_top_layers=1", "lora_rank=2", "max_steps=6"]
    settings += ["bert_learning_rate=0.05", 'schemes=["a", "b"]']
    data = ["--train", str(tiny_corpus), "--dev", str(tiny_corpus), "--out", str(tmp_path)]
    with torch.enable_grad():
        assert main(["train", str(tiny_config), *data, *(f"--set={s}" for s in settings)]) == 0
    old = load_network(tmp_path, ModelSettings.read(tmp_path))
    parts = {"pair_features": True, "link_scores": True, "rgat_labels": True}
    new = Network(replace(old.config, lora_top_layers=0, lora_rank=5, schemes=("c", "b"), **parts))
    start_from(tmp_path, new.trained_weights(), new.config)
    [document] = parser.parse([Document("d", "Otto sold his piano. He missed it.")])

    def scores(network):
        inputs = network.input_builder(document)(list(network.encoder.segmenter(document)))
        return network.eval()(inputs, network.encoder(inputs.passages))[0].scores

    torch.testing.assert_close(scores(new), scores(old), atol=1e-4, rtol=1e-4)
