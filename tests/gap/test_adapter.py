import json

import pytest

from coref.cli.main import main
from coref.document import Span
from coref.gap.adapter import answer_clusters, answer_pairs, cluster_answer
from coref.gap.rows import GapExample, read_examples
from tests.gap.rows import COLUMNS, ROWS, row, write_rows


def test_pairs_are_the_document_scorers_own_scores_in_text_order(resolver, rows_file):
    cataphor = read_examples([rows_file])[1]  # the pronoun, then A, then B
    [(_, ranked)] = resolver.rank_mentions([cataphor.document()])
    own = [ranked.scores[name, 1 + ranked.candidates[name].tolist().index(0)] for name in (1, 2)]
    [answer] = answer_pairs(resolver, [cataphor])
    a, b, neither = answer.probabilities
    assert [a / neither, b / neither] == pytest.approx([s.double().exp().item() for s in own])


def test_clusters_mode_is_not_shown_the_names(resolver, rows_file, monkeypatch):
    shown, pipe = [], resolver.pipe
    monkeypatch.setattr(resolver, "pipe", lambda texts, markup: shown.extend(texts) or pipe(shown))
    assert len(list(answer_clusters(resolver, read_examples([rows_file])[:2]))) == 2
    assert [(d.char_mentions, d.char_clusters) for d in shown] == [(None, None)] * 2


@pytest.mark.parametrize(
    ("cluster", "labels"),
    [
        ([(4, 7), (30, 33)], (True, False)),  # within A
        ([(8, 20), (30, 33)], (False, True)),  # around B
        ([(0, 7), (12, 15), (30, 33)], (True, True)),
        ([(0, 7), (30, 34)], (False, False)),  # not exactly the pronoun
    ],
)
def test_clusters_become_answers(cluster, labels):
    example = GapExample("x", " " * 40, Span(30, 33), Span(0, 7), Span(12, 15))
    assert cluster_answer(example, [[Span(*span) for span in cluster]]).labels == labels


def test_unlabelled_rows_with_any_pronoun_predict(tiny_model, tmp_path, capsys):
    keep = [index for index, name in enumerate(COLUMNS) if "coref" not in name]
    cells = row("t", "{a} met {b}, and {p} left.", "A", "The twins", "the goat", "they")
    path = write_rows(tmp_path / "r.tsv", [[cells[i] for i in keep]], [COLUMNS[i] for i in keep])
    assert main(["gap", "predict", str(path), "--model", str(tiny_model), "--kaggle"]) == 0
    header, line = capsys.readouterr().out.splitlines()
    assert header == "ID,A,B,NEITHER"
    assert sum(map(float, line.split(",")[1:])) == pytest.approx(1)


def test_tuning_learns_the_rows_and_remembers_them(
    tiny_model, tiny_corpus, rows_file, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("coref.training.general.GENERAL_SET", tiny_corpus)  # which is quicker
    rows, out, said = str(rows_file), str(tmp_path / "tuned"), str(tmp_path / "said.tsv")
    data = ["--train", rows, "--dev", rows, "--out", out, "--set", "num_epochs=8"]
    assert main(["gap", "train", "adapter", "--model", str(tiny_model), *data]) == 0
    capsys.readouterr()
    assert main(["gap", "predict", rows, "--model", out, "-o", said]) == 0
    assert f"trained on {len(ROWS)} of these" in capsys.readouterr().err
    assert main(["gap", "score", rows, said, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] > 90
