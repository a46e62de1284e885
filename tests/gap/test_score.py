import json
import math

import pytest

from coref.cli.main import main
from tests.gap.rows import ROWS, write_rows

GOLD = [ROWS[0], ROWS[2], ROWS[3], ROWS[24], ROWS[26]]  # she: A, B, neither; he: A, B
IDS = [cells[0] for cells in GOLD]


@pytest.fixture
def score(tmp_path, capsys):
    def score(lines, *options, status=0):
        (system := tmp_path / "system").write_text("\n".join(lines))
        gold = write_rows(tmp_path / "gold.tsv", GOLD)
        assert main(["gap", "score", str(gold), str(system), *options]) == status
        return capsys.readouterr()

    return score


def answers(*labels):
    return [f"{id}\t{pair}" for id, pair in zip(IDS, labels, strict=False)]


def test_the_official_scorecard(score):
    said = answers("TRUE\tFALSE", "true\tfalse", "FALSE\tTRUE", "TRUE\tFALSE", "FALSE\tTRUE")
    assert score(said).out == (
        "Overall recall: 75.0 precision: 60.0 f1: 66.7\n\t\ttp 3\tfp 2\n\t\tfn 1\ttn 4\n"
        "Masculine recall: 100.0 precision: 100.0 f1: 100.0\n\t\ttp 2\tfp 0\n\t\tfn 0\ttn 2\n"
        "Feminine recall: 50.0 precision: 33.3 f1: 40.0\n\t\ttp 1\tfp 2\n\t\tfn 1\ttn 2\n"
        "Bias (F/M): 0.40\n\n"
    )


def test_faulty_answers_count_as_in_the_original(score):
    said = [*answers("TRUE\tperhaps", "FALSE\tTRUE"), f"{IDS[1]}\tTRUE\tFALSE", "x\tTRUE\tTRUE"]
    out, err = score(said, "--json")
    assert json.loads(out)["counts"]["overall"] == {"tp": 2, "fp": 0, "fn": 7, "tn": 1}
    assert json.loads(out)["bias"] is None
    for fault in ("Missing output for", "Unexpected label", "Multiple annotations for"):
        assert fault in err


def test_probabilities_add_the_three_class_metrics(score):
    rows = ["2,1,1", "0.5,0.25,0.25", "0,0,1", "1,0,0", "1,0,0"]
    said = ["ID,A,B,NEITHER", *(f"{id},{row}" for id, row in zip(IDS, rows, strict=True))]
    report = json.loads(score(said, "--json", "--interval").out)
    assert report["micro_f1"] == 60
    assert report["log_loss"] == pytest.approx(-math.log(0.5 * 0.25 * 1e-15) / 5)
    assert report["confusion"] == [[2, 0, 0], [2, 0, 0], [0, 0, 1]]
    assert report["intervals"]["f1"][0] < report["f1"] < report["intervals"]["f1"][1]
    assert "bias" in report["intervals"]


@pytest.mark.parametrize("lines", [[], [f"{IDS[0]}\tTRUE\tFALSE", f"{IDS[1]}\tTRUE"]])
def test_an_empty_file_or_a_short_row_is_refused(score, lines):
    assert "system" in score(lines, status=2).err
