import json
import shutil
from dataclasses import replace
from random import Random

import pytest

from coref import InputError
from coref.cli.main import main
from coref.document import Document, Span
from coref.formats import read_documents
from evaluation import official
from experiments import scorer_speed

KEY = Document.from_words(
    "a_0",
    [["Ines", "lost", "her", "badge", "and", "she", "ran"]],
    clusters=[[(0, 1), (2, 3), (5, 6)]],
)
RESPONSE = KEY.with_clusters([[(0, 1), (2, 3)]])
ROW = "| 100.0 | 50.0 | 66.7 | 100.0 | 44.4 | 61.5 | 80.0 | 80.0 | 80.0 | 69.4 |"

# A stand-in that prints the reference's counts for RESPONSE, whatever it is given.
STAND_IN = r"""
my %c = (muc => [1, 2, 1, 1], bcub => [4 / 3, 3, 2, 2], ceafe => [0.8, 1, 0.8, 1]);
my ($a, $b, $c, $d) = @{$c{$ARGV[0]}};
print "====== TOTALS =======\n";
print "Coreference: Recall: ($a / $b) 0%\tPrecision: ($c / $d) 0%\tF1: 0%\n";
"""


@pytest.fixture
def stand_in(tmp_path):
    if not shutil.which("perl"):
        pytest.skip("no perl")
    (tmp_path / "scorer" / "lib").mkdir(parents=True)
    (tmp_path / "scorer" / "lib" / "CorScorer.pm").touch()
    (tmp_path / "scorer" / "scorer.pl").write_text(STAND_IN)
    return tmp_path / "scorer"


@pytest.fixture
def run(save, stand_in):
    def evaluate(*options, key=KEY, scorer=stand_in):
        return official.main(
            [save("gold", [key], "jsonl"), f"--scorer={scorer}", *map(str, options)]
        )

    return evaluate


def test_agreement_ends_with_the_table_row_and_keeps_the_files(run, save, tmp_path, capsys):
    out = tmp_path / "out"
    assert run("--predictions", save("mine.jsonl", [RESPONSE], "jsonl"), "--out", out) == 0
    assert capsys.readouterr().out.splitlines()[-1] == f"| mine {ROW}"
    assert next(read_documents([out / "response.conll"])).clusters == RESPONSE.clusters
    assert json.loads((out / "scores.json").read_text())["conll"] == 69.4
    assert (out / "scorer.txt").read_text().count("TOTALS") == 3


def test_a_model_scores_as_it_does_in_coref_evaluate(run, tiny_model, tmp_path, capsys):
    words = [["Otto", "sold", "his", "piano", "."], ["He", "never", "missed", "the", "noise", "."]]
    key = Document.from_words("a_0", words, clusters=[[(0, 1), (2, 3)], [(3, 4), (8, 10)]])
    run("--model", tiny_model, "--out", tmp_path / "out", key=key)
    capsys.readouterr()
    scores = []
    for command in (
        ["score", tmp_path / "out" / "key.conll", tmp_path / "out" / "response.conll"],
        ["evaluate", tmp_path / "gold", "--model", tiny_model],
    ):
        assert main([*map(str, command), "--json"]) == 0
        scores.append(json.loads(capsys.readouterr().out) | {"signature": ""})
    assert scores[0] == scores[1] and 0 < scores[0]["conll"] < 100


def test_disagreement_fails_and_gives_no_row(run, save, capsys):
    assert run("--predictions", save("perfect", [KEY])) == 1
    out, err = capsys.readouterr()
    assert "muc: the reference counts (1.0, 2.0, 1.0, 1.0), coref counts (2, 2, 2, 2)" in err
    assert "Avg. F1" not in out


def test_a_scorer_that_is_missing_or_aborts_is_reported(run, save, stand_in, tmp_path):
    predictions = save("mine", [RESPONSE])
    with pytest.raises(InputError, match="reference-coreference-scorers"):
        run("--predictions", predictions, scorer=tmp_path / "absent")
    (stand_in / "scorer.pl").write_text('die "too many repeated mentions"')
    with pytest.raises(InputError, match="gave no muc score: too many repeated"):
        run("--predictions", predictions)


def test_what_conll_cannot_hold_is_refused(run, save):
    partial = Document("a_0", KEY.text, char_clusters=((Span(0, 3), Span(10, 13)),))
    predictions = save("mine", [partial], "jsonl")
    with pytest.raises(InputError, match="not a run of its words"):
        run("--predictions", predictions)
    with pytest.raises(InputError, match="has no words"):
        run("--predictions", predictions, key=partial)


def test_inputs_are_not_overwritten(run, save, tmp_path):
    with pytest.raises(InputError, match="would write over it"):
        run("--predictions", save("response.conll", [RESPONSE]), "--out", tmp_path)


@pytest.mark.filterwarnings("ignore::coref.CorefWarning")
@pytest.mark.parametrize("seed", range(10))
def test_random_clusters_with_repeats_agree_with_the_reference(reference_scorer, save, seed):
    random = Random(seed)
    blank = Document.from_words("", [["word"] * 24])

    def side(id, once, repeatable):
        clusters = [[] for _ in range(random.randint(1, 6))]
        for word in random.sample(once, random.randint(0, len(once))) + random.choices(
            repeatable, k=5
        ):
            random.choice(clusters).append((word, word + 1))
        return replace(blank, id=id).with_clusters(filter(None, clusters))

    # The reference aborts on over ten repeats of key mentions, so only one document has those.
    keys = [side(f"d{i}", range(16), range(16)) for i in range(20)]
    responses = [side(f"d{i}", range(20), range(20, 24) if i else range(8)) for i in range(20)]
    files = [save("key", keys), "--predictions", save("response", responses)]
    assert official.main([*files, f"--scorer={reference_scorer}", "--all-metrics"]) == 0


def test_the_benchmark_builds_what_it_times(reference_scorer, save, capsys):
    sizes = ["--documents=2", "--mentions=10", f"--scorer={reference_scorer}"]
    assert scorer_speed.main([save("gold", [KEY]), *sizes]) == 0
    assert "3 documents, 42 words, 16 key mentions" in capsys.readouterr().out
