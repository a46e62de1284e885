import json
from collections import Counter

import numpy as np
import pytest

import coref
from coref.document import Document
from experiments import ablations, books
from experiments.benchmark import plot, targets
from experiments.confidence import Outcomes
from experiments.export_model import export
from experiments.gap import __main__ as gap
from tests import tiny
from tests.gap import rows


def test_shuffled_trees_keep_their_shape_and_sentence(parser):
    [document] = parser.parse(
        [Document("d", " ".join(tiny.record(s)["text"] for s in tiny.STORIES))]
    )
    heads, before = ablations.shuffled(document).syntax.heads, document.syntax.heads
    assert heads != before
    for start, end in document.sentences:
        assert all(start <= head < end for head in heads[start:end])
        shapes = (sorted(Counter(tree[start:end]).values()) for tree in (heads, before))
        assert next(shapes) == next(shapes)


def test_calibration_error_and_auroc():
    outcomes = Outcomes(np.array([0.25, 0.25, 0.85, 0.85]), np.array([False, True, True, True]))
    assert outcomes.calibration_error() == pytest.approx((0.25 + 0.15) / 2)
    assert outcomes.auroc() == pytest.approx(2.5 / 3)


def test_a_name_that_no_cluster_holds_still_counts(parser):
    [document] = parser.parse([Document.from_words("d", [["Martha", "left", "."]] * 4)])
    document = document.with_clusters([[(0, 1), (3, 4)], [(6, 7)]])
    assert books.name_clusters(document) == {"Martha": {0: 2, 1: 1, None: 1}}


def test_the_benchmark_holds_ratios_to_their_targets():
    runs = [(10_000, 1, 1.0), (100_000, 30, 1.2), (10_000, 3, 1.0)]
    measured = [{"system": "fast", "words": n, "seconds": s, "peak_gb": gb} for n, s, gb in runs]
    section = {"settings": {"words": [10_000, 100_000]}, "measured": measured}
    found = [(figure.value, figure.met) for figure in targets.figures("book", section)]
    assert found == [(15, False), (1.2, True)]


def test_the_speed_plot_takes_scores_from_the_cards(tiny_model, tmp_path):
    export(tiny_model, tmp_path, {"scores": "CoNLL F1 61.4 on OntoGUM dev"})
    assert plot.dev_score(str(tmp_path)) == 61.4
    with pytest.raises(coref.InputError, match="no score"):
        plot.dev_score(str(tiny_model))


def test_an_exported_model_resolves_as_its_run_does(tiny_model, resolver, tmp_path):
    export(tiny_model, tmp_path, {"licence": "none"})
    text = tiny.record(tiny.STORIES[0])["text"]
    assert coref.load(tmp_path)(text).document == resolver(text).document


def test_the_gap_tables_are_rebuilt_and_resumed(tiny_model, tmp_path, capsys):
    for split in ("development", "validation", "test"):
        rows.write_rows(tmp_path / f"gap-{split}.tsv", rows.ROWS[::3])
    out = tmp_path / "out"
    arguments = [str(tmp_path), "--out", str(out), "--models", str(tiny_model), "--only"]
    gap.main([*arguments, "nearest"])
    capsys.readouterr()
    gap.main([*arguments, "nearest", "distances", "tiny-*-test"])
    tables, log = capsys.readouterr()
    assert "measuring distances" in log and "measuring nearest" not in log
    f1 = json.loads((out / "distances" / "result.json").read_text())["scores"]["f1"]
    assert f"| `distances` | {f1:.1f} (57.7) |" in tables
    assert (out / "gap-confusion.png").exists()
