import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from coref import InputError
from coref.formats import format_document, read_documents
from coref.scoring import bootstrap
from coref.settings.locating import bundled_names
from coref.settings.model_folder import ModelSettings
from experiments import retrieval, server_speed
from experiments.results import __main__ as results
from experiments.results.page import TABLES, headline, with_tables
from experiments.results.store import read_models, weights_digest
from tests.gap.rows import ROWS, write_rows

PAGE = Path(__file__).parents[2] / "docs/results.md"


def test_the_page_shows_the_stored_figures_and_they_are_of_the_bundled_weights():
    page, models = PAGE.read_text("utf-8"), read_models(PAGE)
    assert with_tables(page, models) == page
    assert headline(models) in (PAGE.parents[1] / "README.md").read_text("utf-8")
    weights = {name: model["weights"] for name, model in models.items()}
    assert weights == {name: weights_digest(name) for name in bundled_names()}


@pytest.fixture
def measure(tiny_model, tiny_encoder, tiny_corpus, parser, tmp_path, monkeypatch):
    """Runs the program on small corpora in the working folder, and returns the page."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bootstrap.interval, "__defaults__", (20, 0))  # samples and seed
    monkeypatch.setattr("coref.resolver.Parser", lambda *_, **__: parser)
    monkeypatch.setattr(retrieval, "EMBEDDER", str(tiny_encoder))
    Path("runs/models/gum").mkdir(parents=True)
    for corpus in ("gap", "masc", "winobias", "winogender"):
        Path("corpora", corpus).mkdir(parents=True)
    stories = [replace(d, source=None) for d in parser.parse(read_documents([tiny_corpus]))]
    for split, genres in {"train": "aaaaaa", "dev": "aaaaaa", "test": "aaaabb"}.items():
        lines = (
            format_document(replace(d, genre=g), "jsonl")
            for d, g in zip(stories, genres, strict=True)
        )
        Path(f"runs/models/gum/{split}.jsonl").write_text("".join(lines))
    shutil.copy("runs/models/gum/dev.jsonl", "corpora/masc")
    for split in ("validation", "test"):
        write_rows(Path(f"corpora/gap/gap-{split}.tsv"), ROWS[:4] + ROWS[-4:])
    for name in ("type1_pro", "type1_anti", "type2_pro", "type2_anti"):
        path = Path(f"corpora/winobias/test_{name}_stereotype.v4_auto_conll")
        path.write_text(format_document(stories[0], "conll"))
    pronouns = {"male": "he", "female": "she", "neutral": "they"}
    lines = (
        f"cook.guest.0.{g}.txt\tThe cook told the guest {p} left.\n" for g, p in pronouns.items()
    )
    Path("corpora/winogender/all_sentences.tsv").write_text("".join(lines))
    place = "Before.\n<!-- results: {} -->\n<!-- end -->\n".format
    Path("page.md").write_text("".join(map(place, (*TABLES, *results.TIMINGS, "server"))))
    Path("README.md").write_text("[Results](page.md)\n" + place("headline"))
    shutil.copytree(tiny_model, "tiny")

    def run(*options, hardware="An abacus"):
        results.main(["--models", "tiny", "--page", "page.md", "--hardware", hardware, *options])
        return Path("page.md").read_text("utf-8")

    return run


def test_dev_rows_then_the_rest_then_nothing_more(measure, monkeypatch):
    page = measure("--dev")
    assert "| OntoGUM dev, 30 documents | 100.0 (100.0–100.0) |" in page and "+0.0" in page
    assert "gap-validation" in page and "gap-test" not in page and "Not measured." in page
    assert re.search(r"`tiny` (\| 100\.0 (\| \+0\.0 \(.*?\) )?){3}\| 6 of 6 \|", page)  # markup
    assert re.search(r"precision and coverage, OntoGUM dev \| 100\.0, [1-9]", page)
    assert re.search(r"MASC dev.* \| 100\.0, [1-9]", page)
    assert re.search(r"gold mentions given \| [1-9]", page)

    page = measure()
    assert "<!-- results: entities -->\n\nNot measured." in page  # the tiny model has no heads
    assert page.count("Not measured.") == 1 == len(TABLES) - page.count("Hardware: An abacus.")
    assert page.count("Before.") == len(TABLES) + len(results.TIMINGS) + 1
    assert re.search(r"`tiny` \| BM25 \| 50 \| [\d.]+ → [\d.]+ \| [+-]", page)
    assert "| OntoGUM test, CoNLL F1 | 100.0 |" in Path("README.md").read_text("utf-8")
    (unseen,) = Path("runs/models/results").glob("*/gum-test-unseen.json")
    assert json.loads(unseen.read_text())["mentions"]["recall"] == [11, 11]  # the last two stories

    monkeypatch.setattr("coref.resolver.Resolver", None)
    assert measure() == page


def test_a_figure_keeps_its_hardware_and_goes_with_its_weights(measure):
    measure("--only", "gum-dev")
    page = measure("--only", "gum-t*t", hardware="A slide rule")
    assert "Hardware: ᵃ An abacus; ᵇ A slide rule." in page
    assert re.search(r"OntoGUM dev.* ᵃ \|\n.*\n.*OntoGUM test.* ᵇ \|", page)
    with Path("tiny/weights.safetensors").open("ab") as weights:
        weights.write(b"other")
    assert "100.0" not in measure("--only")
    with pytest.raises(InputError, match="no measure is 'gum'"):
        measure("--only", "gum")


def test_a_calibrated_model_gets_its_calibration_error(measure):
    replace(ModelSettings.read(Path("tiny")), calibration={"bias": 1.0}).write(Path("tiny"))
    dev = Path("runs/models/gum/dev.jsonl")
    fewer = (replace(d, char_clusters=d.char_clusters[:1]) for d in read_documents([dev]))
    dev.write_text("".join([format_document(document, "jsonl") for document in fewer]))
    # The model is sure of all its links, and half of them are no longer in the key.
    page = measure("--only", "calib*", "nouns-dev")
    assert re.search(r"Calibration error, OntoGUM dev \| 0\.[3-5]\d\d ", page)
    assert "`noun_phrases`, OntoGUM dev | 0 of 0 |" in page


def test_the_benchmarks_report_goes_on_the_page(measure, monkeypatch):
    from experiments.benchmark.__main__ import build_parser

    def benchmark(words):
        args = build_parser().parse_args(words)
        print("# Benchmark\n\nMethod.")
        for section in args.sections:
            print(f"\n## {section}\n\nOf", *args.models)

    monkeypatch.setattr(results, "benchmark", benchmark)
    page = measure("--only", "speed", "books")
    assert "<!-- results: speed -->\n\nOf tiny\n\n<!-- end -->" in page
    assert "<!-- results: books -->\n\nOf tiny\n\n### novel\n\nOf tiny\n\n<!-- end -->" in page


def test_the_servers_report_goes_on_the_page_though_it_misses_a_target(measure, monkeypatch):
    pytest.importorskip("fastapi")
    pytest.importorskip("uvicorn")
    parser = server_speed.build_parser()
    parser.set_defaults(requests=4, rounds=2, clients=2)
    monkeypatch.setattr(server_speed, "build_parser", lambda: parser)
    monkeypatch.setattr(server_speed, "WORDS", range(1, 41))
    monkeypatch.setattr(server_speed, "LEAST_RATIO", float("inf"))
    row = r"\| `tiny` \| [\d,]+ \| [\d,]+ \| \d+% \(.*\) \| 4 \| [\d,]+ → [\d,]+ \| \*\*Missed"
    assert re.search(row, measure("--only", "server"))
