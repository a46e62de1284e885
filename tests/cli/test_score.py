"""``coref score`` and ``coref scorer``, against what the reference scorer printed."""

import json
import re
import subprocess
import sys

import pytest

from coref.cli.main import main
from coref.document import Document
from coref.formats import OUTPUT_FORMATS, format_document

METRICS = ("muc", "bcub", "ceafm", "ceafe", "blanc")
COUNTED = r"\(([0-9.]+) / ([0-9.]+)\) ([0-9.]+)%"
SCORES = rf"Recall: {COUNTED}\tPrecision: {COUNTED}\tF1: ([0-9.]+)%"

SENTENCES = [["Ines", "lost", "her", "badge", "."], ["She", "found", "it", "."]]
KEY = Document.from_words(
    "nw/a_0", SENTENCES, clusters=[[(0, 1), (2, 3), (5, 6)], [(2, 4), (7, 8)]]
)
RESPONSE = KEY.with_clusters([[(0, 1), (2, 3)], [(5, 6), (7, 8)], [(1, 2)]])


@pytest.fixture
def coref(capsys):
    def run(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run


@pytest.fixture
def files(tmp_path):
    def write(key_format="conll", response_format="conll"):
        key, response = tmp_path / "key", tmp_path / "response"
        key.write_text(format_document(KEY, key_format))
        response.write_text(format_document(RESPONSE, response_format, predicted=True))
        return key, response

    return write


@pytest.fixture(scope="module")
def oracle(shared):
    folder = shared / "scorer-oracle"
    cases = json.loads((folder / "expected.json").read_text())
    for case in cases.values():
        case["files"] = folder / case["key"], folder / case["response"]
    return cases


def scored(oracle):
    groups = ("clean", "duplicates")
    cases = {name: c for name, c in oracle.items() if c["group"] in groups and "metrics" in c}
    assert len(cases) > 90
    return cases.items()


def numbers(counts):
    return pytest.approx([*counts["recall"], *counts["precision"]], abs=1e-9)


def test_score_equals_the_reference(coref, oracle):
    for name, case in scored(oracle):
        status, out, err = coref("score", *case["files"], "--json")
        assert status == 0, err
        ours, theirs = json.loads(out), case["metrics"]
        for metric, percentages in case["percent"].items():
            assert ours[metric]["f1"] == pytest.approx(float(percentages[2]), abs=0.0101), name
        ours, theirs = ours | ours["blanc"], theirs | theirs["blanc"]
        for metric in ("mentions", *METRICS, "coreference_links", "non_coreference_links"):
            found = [*ours[metric]["recall"], *ours[metric]["precision"]]
            assert found == numbers(theirs[metric]), (name, metric)


def test_scorer_equals_the_reference(coref, oracle):
    for name, case in scored(oracle):
        status, out, err = coref("scorer", "all", *case["files"], "none")
        assert status == 0, err
        lines = re.findall(rf"^(?:Coreference|BLANC): {SCORES}$", out, re.MULTILINE)
        lines += [re.search(f"Identification of Mentions: {SCORES}", out).groups()]
        for metric, line in zip((*METRICS, "mentions"), lines, strict=True):
            a, b, recall, c, d, precision, f1 = map(float, line)
            assert [a, b, c, d] == numbers(case["metrics"][metric]), (name, metric)
            expected = list(map(float, case["percent"][metric]))
            assert [recall, precision, f1] == pytest.approx(expected, abs=0.0101), (name, metric)


@pytest.mark.parametrize("metric", ["all", "muc"])
def test_scorer_prints_the_reference_text(coref, oracle, shared, metric):
    _, out, _ = coref("scorer", metric, *oracle["multi_part_same_ids"]["files"], "none")
    expected = (shared / "scorer-oracle" / "stdout" / f"{metric}_none.txt").read_text()
    assert out.splitlines()[1:] == expected.splitlines()[1:]


def test_scorer_truncates_percentages(coref, oracle):
    _, out, _ = coref("scorer", "muc", *oracle["percent_truncation"]["files"], "none")
    assert "(57 / 100) 56.99%" in out


# For each file that the reference misreads or refuses: our mention counts, or our refusal.
IRREGULAR = {
    "header_mismatch": [5, 5, 5, 6],
    "close_then_open": [1, 3, 1, 3],
    "fused_brackets": [6, 6, 6, 6],
    "bracket_in_word_spaces": [5, 5, 5, 5],
    "comment_line": [5, 5, 5, 5],
    "token_count_differs": [5, 5, 5, 5],
    "header_repeated": "occurs twice",
    "leading_zero_ids": "1 and 01",
    "no_end_line_unclosed": "never closed",
    "unclosed_mention": "never closed",
    "unopened_mention": "closes a mention that no",
}


def test_misread_files_are_read_rightly_or_refused(coref, oracle):
    assert {n for n, c in oracle.items() if c["group"] in ("quirk", "malformed")} == set(IRREGULAR)
    for name, expected in IRREGULAR.items():
        key, response = oracle[name]["files"]
        status, out, err = coref("score", key, response, "--json")
        if isinstance(expected, str):
            assert (status, out) == (2, ""), name
            assert re.search(rf"{re.escape(str(response))}:\d+: .*{expected}", err), name
        else:
            assert expected == numbers(json.loads(out)["mentions"]), name


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("dup_response_11", "repeated mentions in the response"),
        ("dup_key_two_clusters", "repeated mentions in the key"),
        ("doc_missing_first", "missing from the response"),
        ("empty_response_file", "missing from the response"),
        ("doc_extra", "not in the key"),
        ("token_count_differs", "words differ"),
    ],
)
def test_irregular_files_are_scored_with_a_warning(coref, oracle, name, warning):
    status, out, err = coref("scorer", "muc", *oracle[name]["files"], "none")
    assert status == 0 and "TOTALS" in out and warning in err


@pytest.mark.parametrize("key_format", OUTPUT_FORMATS)
@pytest.mark.parametrize("response_format", OUTPUT_FORMATS)
def test_any_two_formats_give_one_score(coref, files, key_format, response_format):
    status, out, err = coref("score", *files(key_format, response_format), "--json")
    assert (status, err) == (0, "")
    record = json.loads(out)
    assert list(record) == ["mentions", *METRICS, "lea", "conll", "signature"]
    assert record["mentions"] == {"recall": [4, 5], "precision": [4, 5], "f1": 80}
    assert record["muc"] == {"recall": [1, 3], "precision": [1, 2], "f1": 40}


def test_options_reach_the_report(coref, files):
    options = ["--exclude-singletons", "--match=characters", "--per-genre", "--per-document"]
    record = json.loads(coref("score", *files(), *options, "--interval", "--json")[1])
    assert record["mentions"]["precision"] == [4, 4]
    assert record["signature"].endswith("match:characters|singletons:out")
    assert record["conll_interval"] == [record["conll"]] * 2
    assert record["genres"]["nw"]["conll"] == record["documents"][0]["conll"] == record["conll"]


@pytest.mark.parametrize("last", [["none"], [], ["(nw/a); part 000"], ["nw/a_0"]])
def test_totals_are_found_as_other_systems_look_for_them(coref, files, last):
    _, out, _ = coref("scorer", "MUC", *files(), *last)
    # e2e-coref and its descendants match the whole output; wl-coref reads its last line but one.
    found = re.match(f".*Coreference: {SCORES}.*", out, re.DOTALL)
    assert found.groups() == ("1", "3", "33.33", "1", "2", "50", "40")
    assert re.search(r"F1:\s*([0-9.]+)%", out.splitlines()[-2])[1] == "40"
    assert ("Total key mentions: 5" in out) == (last != ["none"])


def test_scorer_scores_only_the_named_document(coref, files):
    key, response = files()
    key.write_text(key.read_text() + key.read_text().replace("part 000", "part 001"))
    _, out, err = coref("scorer", "muc", key, response, "(nw/a); part 000")
    assert "Coreference: Recall: (1 / 3)" in out and not err
    assert "Recall: (0 / 3)" in coref("scorer", "muc", key, response, "(nw/a); part 001")[1]
    status, out, err = coref("scorer", "muc", key, response, "(nw/b); part 000")
    assert (status, out) == (2, "") and "has no document '(nw/b); part 000'" in err


def test_plain_text_cannot_be_scored(coref, files):
    key, response = files()
    response.write_text("Ines lost her badge.")
    status, _, err = coref("score", key, response)
    assert status == 2 and f"{response}: " in err and "has no clusters" in err


def test_scoring_loads_no_heavy_library(files):
    code = (
        "import sys; from coref.cli.main import main; status = main(sys.argv[1:]);"
        "sys.exit(status or bool({'torch', 'spacy', 'numpy'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code, "score", *files()], check=True)
