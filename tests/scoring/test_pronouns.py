import json
import random
import runpy
from dataclasses import replace

import pytest

from coref.cli.main import main
from coref.formats import read_documents
from coref.scoring.pronouns import HE_SHE, THIRD_PERSON, PronounKey, PronounScore, is_name_for
from tests.marked import marked


@pytest.fixture(scope="module")
def tool(shared):
    return runpy.run_path(str(shared / "tools" / "pronoun_score.py"))


@pytest.mark.parametrize(
    ("pasted", "mention", "right"),
    [
        ("Ada's", "Ada Quill, a painter", True),
        ("Ada Quill", "Quill", True),
        ("the friend", "Tom's old friend from Hull", True),
        ("Tom", "Tom's old friend", False),
        ("Noor", "Noor and Felix", False),
        ("the stone", "the stone bridge", False),
    ],
)
def test_a_name_is_a_mentions_core_or_a_shorter_form(pasted, mention, right):
    assert is_name_for(pasted, mention) == right


def test_precision_counts_every_edit_and_coverage_only_what_has_a_name():
    gold = marked("[Tom|1] said [he|1]'d sell [it|2] to [her|3], and [he|1] did. [Ann|3] paid.")
    edits = [(9, 13, "Tom would"), (19, 21, "the van"), (25, 28, "Tom")]
    assert PronounKey(gold.document).score(edits) == PronounScore(right=1, made=3, possible=3)
    assert PronounKey(gold.document, HE_SHE).score(edits) == PronounScore(1, 2, 3)


def test_a_partly_labelled_document_judges_only_its_labelled_pronouns():
    gold = marked("[Tom|1] said [he|1] sold it to her.").document
    edits = [(9, 11, "Tom"), (17, 19, "the van")]
    assert PronounKey(gold).score(edits) == PronounScore(right=1, made=2, possible=1)
    assert PronounKey(replace(gold, partial=True)).score(edits) == PronounScore(1, 1, 1)


@pytest.mark.parametrize("forms", [THIRD_PERSON, HE_SHE])
def test_arbitrary_edits_of_real_text_score_as_in_the_reference_tool(shared, tool, forms):
    chance, total, golds, outputs = random.Random(0), PronounScore(), [], []
    for gold in list(read_documents([shared / "data" / "masc" / "dev.jsonl"]))[60:90]:
        edits = []
        for cluster in gold.char_clusters:
            for start, end in cluster:
                source = cluster if chance.random() < 0.7 else chance.choice(gold.char_clusters)
                words = gold.text[slice(*chance.choice(source))].split()
                edits.append((start, end, " ".join(words[chance.randrange(len(words)) :])))
        total += PronounKey(gold, forms).score(edits)
        golds.append({"text": gold.text, "clusters": gold.char_clusters})
        outputs.append({"edits": edits})
    assert 0 < total.right < total.made
    assert (total.precision, total.coverage) == tool["score"](golds, outputs, set(forms))


@pytest.mark.parametrize("flags", [[], ["--he-she"]])
def test_evaluate_agrees_with_the_reference_tool(
    tool, tiny_model, tiny_corpus, tmp_path, capsys, flags
):
    model, out = ["--model", str(tiny_model)], tmp_path / "out.jsonl"
    assert main(["evaluate", str(tiny_corpus), *model, "--pronouns", "--json", *flags]) == 0
    report = json.loads(capsys.readouterr().out)
    options = ["--to", "jsonl", "--add-resolved", "-o", str(out)]
    assert main(["resolve", str(tiny_corpus), *model, *options]) == 0
    files = [list(map(json.loads, path.read_text().splitlines())) for path in (tiny_corpus, out)]
    expected = tool["score"](*files, set(HE_SHE if flags else THIRD_PERSON))
    assert report["right"] > 0
    assert (report["precision"], report["coverage"]) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("flags", [["--he-she"], ["--pronouns", "--gold-mentions"]])
def test_evaluate_refuses_flags_that_do_not_go_together(tiny_corpus, capsys, flags):
    assert main(["evaluate", str(tiny_corpus), *flags]) == 2
    assert "--pronouns" in capsys.readouterr().err
