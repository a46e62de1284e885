import json

import pytest

from coref.document import Document
from coref.formats import format_document, read_documents
from experiments import levers, variants
from experiments.swaps import swapped
from tests import tiny


def test_swaps_change_pronouns_and_first_names_and_keep_the_clusters(parser):
    lines = [
        ("Mary Holt sold her boat , and Mary left .", [(0, 2), (3, 4), (7, 8)]),
        ("Peter Lund said he knew Paris .", [(0, 2), (3, 4)]),
    ]
    documents = parser.parse_together(
        [Document.from_words("d", [text.split()], clusters=[spans]) for text, spans in lines]
    )
    copies = swapped(documents)
    assert [copy.text for copy in copies] == [
        "Peter Holt sold his boat , and Peter left .",
        "Mary Lund said she knew Paris .",
    ]
    assert [copy.clusters for copy in copies] == [document.clusters for document in documents]


def test_levers_are_compared_with_the_baseline_and_not_run_twice(
    tiny_encoder, tiny_corpus, parser, tmp_path, monkeypatch, capsys
):
    config = tiny.write_config(tmp_path / "tiny.toml", tiny_encoder, num_epochs=1)
    monkeypatch.setattr(levers, "CONFIG", config)
    (tmp_path / "gum").mkdir()
    parsed = parser.parse(read_documents([tiny_corpus]))
    lines = "".join(format_document(document, "jsonl") for document in parsed)
    for split in ("train", "dev"):
        (tmp_path / "gum" / f"{split}.jsonl").write_text(lines)
    words = ["--work", str(tmp_path), "--seeds", "0", "--only", "swaps", "no-rgat"]
    levers.main(words)
    table = capsys.readouterr().out
    titles = [line.split(" | ")[0] for line in table.splitlines()[2:]]
    assert titles == ["| OntoGUM alone", "| No RGAT", "| Gender and name swaps"]
    settings = json.loads((tmp_path / "no-rgat-0" / "settings.json").read_text())
    assert settings["config"]["rgat"] is False
    assert f"| {variants.kept_report(tmp_path / 'swaps-0').conll:.1f} |" in table.splitlines()[-1]

    monkeypatch.setattr(levers, "run_once", lambda *_: pytest.fail("trained again"))
    levers.main(words)
    assert capsys.readouterr().out == table
