"""What is measured of one model. Each measure runs the commands that a user would."""

import hashlib
import io
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from coref.batch.job import model_digest
from coref.cli.main import main as coref
from coref.formats import read_documents, write_documents
from coref.io.writing import open_output, write_text
from coref.scoring.counts import CONLL_METRICS
from coref.scoring.report import scores_from_json
from coref.settings.locating import model_folder
from coref.settings.model_folder import ModelSettings, has_entities
from experiments import bias, confidence, markup, retrieval
from experiments.corpora import Corpora
from experiments.entities import across
from experiments.entities.__main__ import MEASURES as ENTITY_MEASURES
from experiments.entities.encoded import Encoded
from experiments.rebuild import RECIPES, calibrating

Figures = dict[str, Any]
Program = Callable[[Sequence[str]], int | None]


class Bench:
    """Runs commands on one model, and keeps their output, so that none is run twice."""

    def __init__(self, model: str, corpora: Path, work: Path, hardware: str) -> None:
        self.model, self.corpora, self.work = model, corpora, work
        self.settings = ModelSettings.read(model_folder(model))
        key = hashlib.sha256(f"{model_digest({'model': model})} {hardware}".encode()).hexdigest()
        self.folder = work / "results" / f"{Path(model).resolve().name}-{key[:10]}"

    def split(self, corpus: str, name: str) -> Path:
        return Corpora(self.corpora, self.work).file(corpus, name)

    def output(self, name: str, program: Program, *arguments: object) -> Path:
        """The file that holds what a program printed for this model."""
        path = self.folder / name
        if not path.exists():
            words = [*map(str, arguments), "--model", self.model, "--device", "cpu"]
            self.folder.mkdir(parents=True, exist_ok=True)
            write_text(path, printed(program, words))
        return path

    def evaluate(self, name: str, gold: Path, *options: str) -> Any:
        path = self.output(f"{name}.json", coref, "evaluate", gold, "--json", *options)
        return json.loads(path.read_bytes())


def printed(program: Program, words: Sequence[str]) -> str:
    with redirect_stdout(io.StringIO()) as out:
        if status := program(words):
            sys.exit(status)  # it has said why
    return out.getvalue()


def _conll(bench: Bench, name: str, gold: Path, *options: str) -> Figures:
    record = bench.evaluate(name, gold, "--interval", *options)
    scores = scores_from_json(record)
    counts = [getattr(scores, metric) for metric in CONLL_METRICS]
    ratios = [round(100 * r, 3) for c in counts for r in (c.precision, c.recall, c.f1)]
    return {"f1": round(scores.conll, 3), "interval": record["conll_interval"], "metrics": ratios}


def _gum(split: str, bench: Bench) -> Figures:
    return _conll(bench, f"gum-{split}", bench.split("gum", split))


def _given(bench: Bench) -> Figures:
    return _conll(bench, "gum-dev-given", bench.split("gum", "dev"), "--gold-mentions")


def _raw(bench: Bench) -> Figures:
    return _conll(bench, "gum-test-raw", bench.split("gum", "test"), "--raw")


def _unseen(bench: Bench) -> Figures:
    seen = {document.genre for document in read_documents([bench.split("gum", "train")])}
    test = read_documents([bench.split("gum", "test")])
    with open_output(gold := bench.split("gum", "unseen")) as stream:
        write_documents((d for d in test if d.genre not in seen), "jsonl", stream)
    return _conll(bench, "gum-test-unseen", gold)


def _litbank(split: str, bench: Bench) -> Figures | None:
    if "litbank" not in bench.settings.config.model.schemes:
        return None
    gold = bench.split("litbank", split)
    return _conll(bench, f"litbank-{split}", gold, "--scheme", "litbank", "--singletons")


def _rounding(bench: Bench) -> Figures:
    exact = _conll(bench, "gum-dev-float32", bench.split("gum", "dev"), "--precision", "float32")
    return {"gain": round(_gum("dev", bench)["f1"] - exact["f1"], 3)}


def _cross_validated(pick: Callable[[Any], Figures], bench: Bench) -> Figures | None:
    if not bench.settings.calibration:
        return None
    corpora, schemes = Corpora(bench.corpora, bench.work), bench.settings.config.model.schemes
    recipe = RECIPES.get(bench.model)
    fitted = calibrating(recipe, schemes, corpora) if recipe else [bench.split("gum", "dev")]
    path = bench.output("confidence.json", confidence.main, *fitted, "--json")
    return pick(json.loads(path.read_bytes()))


def _calibration(report: Any) -> Figures:
    return {name: report["links"][name] for name in ("error", "auroc")}


def _nouns(report: Any) -> Figures:
    return dict(report["noun_phrases"][confidence.DEV])


def _pronouns(split: str, bench: Bench) -> Figures:
    return _replaced(bench, f"pronouns-{split}", bench.split("gum", split))


def _pronouns_in_novels(bench: Bench) -> Figures | None:
    if "litbank" not in bench.settings.config.model.schemes:
        return None
    return _replaced(bench, "pronouns-litbank", bench.split("litbank", "dev"), "--he-she")


def _pronouns_in_masc(bench: Bench) -> Figures | None:
    gold = bench.corpora / "masc/dev.jsonl"
    return _replaced(bench, "pronouns-masc", gold) if gold.exists() else None


def _replaced(bench: Bench, name: str, gold: Path, *options: str) -> Figures:
    record = bench.evaluate(name, gold, "--pronouns", *options)
    return {key: record[key] for key in ("precision", "coverage")}


def _gap(split: str, mode: str, bench: Bench) -> Figures:
    rows, form = bench.corpora / f"gap/gap-{split}.tsv", ["--kaggle"] * (mode == "pairs")
    answers = bench.output(
        f"gap-{split}-{mode}", coref, "gap", "predict", rows, "--mode", mode, *form
    )
    record = json.loads(
        printed(coref, ["gap", "score", str(rows), str(answers), "--json", "--interval"])
    )
    names = ("f1", "masculine", "feminine", "bias", "micro_f1", "log_loss")
    return {name: record.get(name) for name in names} | {"interval": record["intervals"]["f1"]}


def _bias(bench: Bench) -> Figures:
    corpora = ["--winobias", bench.corpora / "winobias"]
    corpora += ["--winogender", bench.corpora / "winogender/all_sentences.tsv"]
    return dict(json.loads(bench.output("bias.json", bias.main, *corpora, "--json").read_bytes()))


def _experiment(name: str, program: Program, split: str, bench: Bench) -> Figures:
    path = bench.output(f"{name}-{split}.json", program, bench.split("gum", split))
    return dict(json.loads(path.read_bytes()))


def _entities(name: str, bench: Bench) -> Figures | None:
    """Nothing is kept but the encoded corpora, since the heads may change while the model stays."""
    if not has_entities(model_folder(bench.model)):
        return None
    if name == "across":
        options = ["--corpora", bench.corpora, "--work", bench.work, "--json"]
        return dict(json.loads(printed(across.main, [*map(str, options), "--model", bench.model])))
    figures = ENTITY_MEASURES[name](Encoded(bench.model, Corpora(bench.corpora, bench.work)))
    return {key: round(value, 2) for key, value in figures.items()}


# A measure gives None for a model that it does not apply to.
MEASURES: dict[str, Callable[[Bench], Figures | None]] = {
    "gum-dev": partial(_gum, "dev"),
    "gum-dev-int8": _rounding,
    "gum-dev-given": _given,
    "calibration-dev": partial(_cross_validated, _calibration),
    "nouns-dev": partial(_cross_validated, _nouns),
    "pronouns-dev": partial(_pronouns, "dev"),
    "pronouns-dev-litbank": _pronouns_in_novels,
    "pronouns-dev-masc": _pronouns_in_masc,
    "markup-dev": partial(_experiment, "markup", markup.main, "dev"),
    "litbank-dev": partial(_litbank, "dev"),
    "gap-dev-pairs": partial(_gap, "validation", "pairs"),
    "gap-dev-clusters": partial(_gap, "validation", "clusters"),
    **{f"entities-dev-{name}": partial(_entities, name) for name in (*ENTITY_MEASURES, "across")},
    "gum-test": partial(_gum, "test"),
    "gum-test-unseen": _unseen,
    "gum-test-raw": _raw,
    "pronouns-test": partial(_pronouns, "test"),
    "retrieval-test": partial(_experiment, "retrieval", retrieval.main, "test"),
    "litbank-test": partial(_litbank, "test"),
    "gap-test-pairs": partial(_gap, "test", "pairs"),
    "gap-test-clusters": partial(_gap, "test", "clusters"),
    "bias-test": _bias,
}
