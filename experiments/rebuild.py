"""Rebuild a bundled model: prepare its corpora, train, export, calibrate and score it on dev.

python -m experiments.rebuild bert-large --corpora corpora --work runs/models

The corpora's folder holds gum, gap, litbank and litbank-folds. Run it again to go on where
it stopped.
"""

import argparse
import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import coref
from coref.cli.main import main as command
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.scoring import score_documents
from coref.settings.locating import BUNDLED
from coref.settings.model_folder import ModelSettings
from data_prep import gap, gum, litbank
from experiments import confidence
from experiments.export_model import export

CONFIGS = Path(__file__).parent / "configs"
TITLES = {"gum": "OntoGUM train", "litbank": "LitBank fold 0 train", "gap": "GAP development"}
# Chosen on OntoGUM dev. Without it, precision is well above recall.
LINK_BIAS = 1.0


class Recipe(NamedTuple):
    corpora: tuple[str, ...]
    download: str  # the encoder's size
    adapted_on: tuple[str, ...] = ()  # the corpora of a second stage, which trains LoRA adapters


# OntoGUM is read twice an epoch: it has the default scheme, and GAP's rows are soon memorised.
MIXTURE = ("gum", "gum", "litbank", "gap")
RECIPES = {
    "bert-large": Recipe(("gum",), "1.3 GB"),
    "accurate": Recipe(MIXTURE, "1.4 GB", ("gum",) * 4 + ("litbank",) * 2 + ("gap",)),
    "fast": Recipe(MIXTURE, "330 MB"),
}


def prepared(corpus: str, corpora: Path, work: Path) -> Path:
    """The folder of a corpus's parsed splits."""
    out = work / corpus
    builder, options = {
        "gum": (gum, ["--singletons"]),
        "gap": (gap, []),
        "litbank": (litbank, ["--folds", str(corpora / "litbank-folds")]),
    }[corpus]
    if not (out / "train.jsonl").exists():
        builder.main([str(corpora / corpus), "--out", str(out), *options])
    return out


def export_with_bias(run: Path, out: Path, card: Mapping[str, str]) -> None:
    export(run, out, card)
    settings = ModelSettings.read(out)
    replace(settings, config=settings.config.updated({"link_bias": LINK_BIAS}, out)).write(out)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=RECIPES)
    parser.add_argument("--corpora", type=Path, default=Path("corpora"))
    parser.add_argument("--work", type=Path, default=Path("runs/models"))
    parser.add_argument("--out", type=Path, help="default: over the bundled model")
    parser.add_argument(
        "--adapt",
        action=argparse.BooleanOptionalAction,
        help="add LoRA in a second stage (default: if the bundled model has it)",
    )
    args = parser.parse_args(argv)
    recipe, run, out = RECIPES[args.name], args.work / args.name, args.out or BUNDLED / args.name
    if args.adapt and not recipe.adapted_on:
        parser.error(f"{args.name} has no second stage")

    dev = prepared("gum", args.corpora, args.work) / "dev.jsonl"

    def train(start: Sequence[object], corpora: Sequence[str], run: Path) -> int:
        files = [prepared(corpus, args.corpora, args.work) / "train.jsonl" for corpus in corpora]
        words = [*start, "--train", *files, "--dev", dev, "--out", run, "--resume"]
        return command(list(map(str, words)))

    if status := train(["train", CONFIGS / f"{args.name}.toml"], recipe.corpora, run):
        return status
    first_stage = ModelSettings.read(run).config.train
    if recipe.adapted_on and args.adapt is not False:
        export_with_bias(run, frozen := args.work / f"{args.name}-frozen", {})
        changes = tomllib.loads((CONFIGS / f"{args.name}-adapted.toml").read_text("utf-8"))
        options = [f"--set={key}={json.dumps(value)}" for key, value in changes.items()]
        run = args.work / f"{args.name}-adapted"
        if status := train(["finetune", "--model", frozen, *options], recipe.adapted_on, run):
            return status
    card = {
        "download": f"{recipe.download}, on first use",
        "data": ", ".join(TITLES[corpus] for corpus in dict.fromkeys(recipe.corpora)),
        "licence": "CC BY-SA 4.0",
    }
    export_with_bias(run, out, card)
    # `coref finetune` starts from a model's training settings, and leaves the encoder as it is.
    settings = ModelSettings.read(out)
    replace(settings, config=replace(settings.config, train=first_stage)).write(out)
    confidence.main([str(dev), "--model", str(out), "--write", "--plot", str(run / "plot.png")])

    gold = list(read_documents([dev]))
    report = score_documents(gold, [result.document for result in coref.load(out).pipe(gold)])
    card["scores"] = f"CoNLL F1 {report.conll:.1f} on OntoGUM dev"
    replace(ModelSettings.read(out), card=card).write(out)
    print(card["scores"])
    return 0


if __name__ == "__main__":
    raise SystemExit(guarded(main))
