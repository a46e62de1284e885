import json
from dataclasses import replace

import pytest

from coref import InputError
from coref.analysis.comparison import compare, summarise
from coref.cli.main import main
from coref.document import Document
from coref.scoring import score_documents

KEYS = [Document.from_words(f"d{i}", [["a", "b"]], clusters=[[(0, 1), (1, 2)]]) for i in range(20)]


def responses(right):
    return KEYS[:right] + [key.with_clusters([]) for key in KEYS[right:]]


def runs(*rights):
    return [score_documents(KEYS, responses(right)) for right in rights]


def test_a_system_is_the_mean_of_its_runs():
    scores, (mean, low, high), deviation = summarise(runs(5, 20), samples=200)
    assert scores == pytest.approx((40, 100))
    assert (mean, deviation) == pytest.approx((70, 60 / 2**0.5))
    assert 50 < low < mean < high < 90


def test_a_clear_gain_is_significant_and_a_small_one_is_not():
    clear = compare(runs(4, 5, 6), runs(19, 20), samples=200)
    means = [summarise(system, samples=1).mean.value for system in (runs(4, 5, 6), runs(19, 20))]
    assert clear.gain.value == pytest.approx(means[1] - means[0])
    assert clear.gain.low > 0 and clear.p_documents < 0.01 and clear.p_runs < 0.01
    small = compare(runs(10), runs(11), samples=200)
    assert (small.gain.low, small.p_documents, small.p_runs) == (0, 1, None)


def test_runs_pair_by_document_not_by_order():
    (run,) = runs(10)
    backwards = replace(run, documents=run.documents[::-1])
    assert compare([run], [backwards], samples=50).gain == (0, 0, 0)
    with pytest.raises(InputError, match="different documents"):
        compare([run], [replace(run, documents=run.documents[1:])])


def test_command(save, capsys):
    key, first, second = save("key", KEYS), save("a", responses(5)), save("b", KEYS)
    for systems in ([first, second], ["--first", first, "--second", second]):
        assert main(["compare", key, *systems, "--samples=99", "--json"]) == 0
        out, err = capsys.readouterr()
        difference = json.loads(out)["difference"]
        assert (difference["gain"]["value"], difference["p_documents"]) == pytest.approx((60, 0.01))
        assert not err
    assert main(["compare", key, second, "--samples=9"]) == 0
    assert "100.00 to 100.00" in capsys.readouterr().out
    for systems in ([], [first, "--first", second], [first, second, "--second", second]):
        assert main(["compare", key, *systems]) == 2


def test_four_documents_get_a_warning_and_an_interval_that_agrees_with_p(save, capsys):
    files = save("key", KEYS[:4]), save("a", responses(0)[:4]), save("b", KEYS[:4])
    assert main(["compare", *files, "--samples=99"]) == 0
    out, err = capsys.readouterr()
    assert "-100.00 to +100.00" in out and "p = 0.12" in out  # 2 of the 16 arrangements
    assert "no difference can be significant on fewer than 6 documents" in err
