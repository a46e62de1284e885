import json

import pytest

from coref import InputError
from coref.scoring import DocumentScores, Report
from coref.scoring.clusters import score_clusters
from evaluation.tables import latex_table, main, markdown_table

SCORES = score_clusters(["abc", "defg"], ["ab", "cd", "fghi"])
CELLS = ["40.0", "40.0", "40.0", "50.0", "41.7", "45.5", "43.3", "65.0", "52.0", "45.8"]


def test_markdown_gives_precision_first_and_keeps_names_as_text():
    row = markdown_table([("a|b\n<i>", SCORES)]).splitlines()[2]
    assert row == rf"| a\|b \<i\> | {' | '.join(CELLS)} |"


def test_latex_keeps_names_as_text():
    row = latex_table([(r"[a]_b & \c 5%", SCORES)]).splitlines()[5]
    assert row == rf"{{[}}a]\_b \& \textbackslash{{}}c 5\% & {' & '.join(CELLS)} \\"


def test_command_reads_json_scores(tmp_path, capsys):
    path = tmp_path / "rgat.json"
    path.write_text(json.dumps(Report((DocumentScores("a", None, SCORES),), "").to_json()))
    main([str(path), f"Ours={path}"])
    assert capsys.readouterr().out == markdown_table([("rgat", SCORES), ("Ours", SCORES)]) + "\n"


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"blanc": 3}', "Metric  Recall"])
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "x").write_text(content)
    with pytest.raises(InputError, match="holds no scores"):
        main([str(tmp_path / "x")])
