"""A student that learns from a teacher's distributions."""

import json
import math
from dataclasses import replace

import pytest
import torch

from coref import InputError
from coref.cli.main import main
from coref.document import Document, Span
from coref.formats import format_document, read_documents
from coref.linking.clustering import Choices
from coref.training.corpus import TEACHER_KEY, content_hash
from coref.training.teaching import Lesson, teacher_record
from data_prep import taught
from tests import tiny
from tests.training.test_objective import ranking

ANN, SHE, EVA, HER = (Span(n, n + 1) for n in range(4))


def lesson_in(scores):
    """The teacher has joined "Ann" and "she", and gives "her" 0.6 for them and 0.3 for "Eva"."""
    choices = {
        SHE: Choices(0.0, ((ANN, 1.0),)),
        HER: Choices(0.1, ((SHE, 0.5), (EVA, 0.3), (ANN, 0.1))),
    }
    extra = {TEACHER_KEY: teacher_record(scores, choices)}
    words = [["Ann", "she", "Eva", "her"]]
    return Document.from_words("d", words, clusters=[[ANN, SHE, HER]], extra=extra)


DOCUMENT = lesson_in({ANN: 2.0, SHE: 2.0, EVA: 0.0, HER: 2.0})


def test_any_antecedent_in_the_teachers_cluster_will_do():
    def loss(none, ann, she, eva):
        rows = [[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [1, 0, 0, 0, 0], [none, ann, she, eva, 0]]
        ranked = ranking(torch.tensor(rows).clamp(min=1e-12).log())
        return Lesson.of(DOCUMENT, torch.device("cpu")).link_loss(ranked).item()

    entropy = -sum(chance * math.log(chance) for chance in (0.1, 0.6, 0.3))
    assert loss(0.1, 0.1, 0.5, 0.3) == pytest.approx(entropy, abs=1e-5)
    assert loss(0.1, 0.6, 0.0, 0.3) == pytest.approx(entropy, abs=1e-5)
    assert loss(0.01, 0.98, 0.0, 0.01) > entropy + 0.5


def test_what_the_student_cannot_reach_counts_as_no_antecedent():
    scores = torch.tensor([[0.0] + [-30.0] * 4] * 4)
    scores[1, 1], scores[3] = 60, torch.tensor([0.4, 0.3, 0.3, 0, 0]).log()
    loss = Lesson.of(DOCUMENT, torch.device("cpu")).link_loss(ranking(scores))
    assert loss.item() == pytest.approx(-0.4 * math.log(0.4) - 0.6 * math.log(0.6), abs=1e-5)


def test_mention_scores_are_drawn_to_the_teachers():
    scores = torch.tensor([2.0, 0.0, 0.0, 1.0], requires_grad=True)
    spans = torch.tensor([ANN, (0, 2), EVA, HER])
    Lesson.of(DOCUMENT, torch.device("cpu")).mention_loss(scores, spans).backward()
    assert scores.grad.tolist() == pytest.approx([0, 0.5, 0, -0.1497], abs=1e-4)


def test_a_run_knows_other_lessons_for_other_data_and_refuses_a_newer_form():
    other = lesson_in(dict.fromkeys((ANN, SHE, EVA, HER), 1.0))
    assert content_hash([other]) != content_hash([DOCUMENT])
    with pytest.raises(InputError, match="of version 1"):
        Lesson.of(replace(DOCUMENT, extra={TEACHER_KEY: {"version": 2}}), torch.device("cpu"))


def test_labelling_resumes_and_a_student_learns_from_it_alone(
    tiny_model, tiny_config, tiny_corpus, tmp_path, monkeypatch
):
    texts = [json.dumps({"text": tiny.record(story)["text"]}) + "\n" for story in tiny.STORIES]
    (prose := tmp_path / "prose.jsonl").write_text("".join(texts))
    monkeypatch.setattr(taught, "SHARD_WORDS", 1)
    words = [str(prose), "--teacher", str(tiny_model), "--out", str(tmp_path)]
    taught.main([*words, "--words", "1"])
    [first] = tmp_path.glob("*/*.jsonl")
    written = first.stat().st_mtime_ns
    taught.main(words)
    assert first.stat().st_mtime_ns == written
    labelled = list(read_documents([tmp_path / "train.jsonl"]))
    assert len(labelled) == len(texts) and all(d.extra[TEACHER_KEY]["links"] for d in labelled)

    data = ["--train", str(tmp_path / "train.jsonl"), "--dev", str(tiny_corpus)]
    assert main(["train", str(tiny_config), *data, "--out", str(tmp_path / "student")]) == 0
    scores = json.loads((tmp_path / "student/run.json").read_text())["progress"]["scores"]
    assert max(step["conll"] for step in scores) > 90

    # With the same clusters, and a teacher that gives no link any chance, it learns to link none.
    silent = [
        replace(d, extra={TEACHER_KEY: d.extra[TEACHER_KEY] | {"links": []}}) for d in labelled
    ]
    (tmp_path / "train.jsonl").write_text("".join(format_document(d, "jsonl") for d in silent))
    assert main(["train", str(tiny_config), *data, "--out", str(tmp_path / "misled")]) == 0
    scores = json.loads((tmp_path / "misled/run.json").read_text())["progress"]["scores"]
    assert scores[-1]["conll"] < 30


def test_skipping_goes_on_from_the_documents_that_those_words_gave(tmp_path):
    for name, length in (("a", 3), ("b", 7)):
        records = ({"id": f"{name}{n}", "text": "word " * length} for n in range(9))
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))

    def ids(*counts):
        return [document.id for shard in taught.shards(tmp_path, *counts) for document in shard]

    assert len(ids(25)) == 6
    assert ids(25) + ids(1000, 25) == ids(1000)


def test_texts_with_few_of_he_and_she_can_be_passed_over(tmp_path):
    texts = ["She sold her piano.", "The shelf is here.", "Otto said that he slept.", "HIS hat"]
    path = tmp_path / "prose.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    [shard] = taught.shards(path, 6, he_she=0.25)
    assert [document.text for document in shard] == [texts[0], texts[3]]


def test_labels_under_another_scheme_are_kept_apart(tiny_model, tiny_corpus, tmp_path):
    data = ["--train", str(tiny_corpus), "--dev", str(tiny_corpus), "--out", str(tmp_path / "m")]
    changes = ["--set=num_epochs=1", '--set=schemes=["ontonotes", "litbank"]']
    assert main(["finetune", "--model", str(tiny_model), *data, *changes]) == 0
    words = [str(tiny_corpus), "--teacher", str(tmp_path / "m"), "--out", str(tmp_path)]
    for option, scheme in (([], "ontonotes"), (["--scheme", "litbank"], "litbank")):
        taught.main([*words, *option])
        assert {d.scheme for d in read_documents([tmp_path / "train.jsonl"])} == {scheme}
