import json

import pytest

from coref.analysis.mistakes import KEY_MENTION, find_errors
from coref.cli.main import main
from coref.document import Document, Syntax
from coref.scoring import ScoreOptions

WORDS = ["Ines", "lost", "the", "old", "badge", "and", "she", "saw", "it", *["so"] * 30, "her"]
INES, BADGE, SHE, IT, HER = (0, 1), (2, 5), (6, 7), (8, 9), (39, 40)
KEY = Document.from_words("a", [WORDS], clusters=[[INES, SHE, HER], [BADGE, IT]])


def errors(key, clusters):
    findings = find_errors([key], [key.with_clusters(clusters)], ScoreOptions())
    return [(f.kind, f.text, f.type, f.distance) for f in findings if f.kind != KEY_MENTION]


@pytest.mark.parametrize(
    ("clusters", "expected"),
    [
        ([[INES, SHE, HER], [BADGE, IT]], None),
        ([[INES, SHE], [BADGE, IT]], ("missed mention", "her", "pronoun", "30-99")),
        ([[SHE, HER], [BADGE, IT]], ("missed mention", "Ines", "name", "first")),
        ([[INES, SHE, HER], [BADGE, IT, (20, 21)]], ("extra mention", "so", "other", "10-29")),
        ([[INES, SHE, HER], [(3, 5), IT]], ("wrong boundary", "the old badge", "noun", "first")),
        ([[INES], [SHE, HER], [BADGE, IT]], ("split entity", "she", "pronoun", "0-9")),
        ([[INES, SHE, HER, BADGE, IT]], ("merged entity", "the old badge", "noun", "0-9")),
    ],
)
def test_one_fault_is_one_error(clusters, expected):
    assert errors(KEY, clusters) == ([expected] if expected else [])


def test_with_a_tree_a_wrong_boundary_keeps_the_head():
    syntax = Syntax((2, 2, 2), ("det", "amod", "root"), ("DT", "JJ", "NN"))
    key = Document.from_words("a", [["the", "battered", "van"]], clusters=[[(0, 3)]], syntax=syntax)
    assert [error[0] for error in errors(key, [[(2, 3)]])] == ["wrong boundary"]
    assert [error[0] for error in errors(key, [[(0, 2)]])] == ["missed mention", "extra mention"]


def test_command(save, capsys):
    files = [save("key", [KEY]), save("response", [KEY.with_clusters([[INES, SHE], [BADGE, IT]])])]
    main(["errors", *files, "--json"])
    by_type = json.loads(capsys.readouterr().out)["type"]
    assert by_type["key mention"] == {"pronoun": 3, "name": 1, "noun": 1, "other": 0}
    main(["errors", *files, "--list"])
    assert json.loads(capsys.readouterr().out)["text"] == "her"
    main(["errors", *files])
    assert capsys.readouterr().out.splitlines()[1].split() == ["missed", "mention", *"11000"]
