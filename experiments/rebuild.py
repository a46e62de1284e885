"""Rebuild a bundled model from the public corpora, or train it further.

python -m experiments.rebuild bert-large --corpora corpora --work runs/models
python -m experiments.rebuild accurate --further 5

Run it again to go on where it stopped.
"""

import argparse
import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import coref
from coref.cli.main import main as command
from coref.document import LINKED_SCHEME
from coref.io.exits import guarded
from coref.scoring import score_documents
from coref.settings.config import TrainConfig
from coref.settings.locating import BUNDLED
from coref.settings.model_folder import ModelSettings
from coref.training.calibration import WANTED_PRECISION
from experiments import confidence
from experiments.corpora import CORPORA, Corpora
from experiments.decoding import tune_decoding
from experiments.entities.__main__ import train as train_heads
from experiments.entities.encoded import Encoded
from experiments.export_model import export
from experiments.stages import CONFIGS, Stage, averaged, changes_in, run_stage, score_to_beat

GOLD = {"gum": 1.5, "litbank": 0.9, "gap": 0.7}
EVERYTHING = GOLD | {
    "constructions": 0.5,
    "repeated_names": 0.3,
    "winogrande": 0.25,
    "craft": 0.3,
}
# For a model that has the constructions, and still lacks the noun phrases.
MORE_GOLD = {
    "gum": 2.2,
    "litbank": 1.0,
    "gap": 0.45,
    "constructions": 0.3,
    "repeated_names": 0.15,
    "winogrande": 0.15,
    "craft": 0.15,
    "doubtful": 0.45,
    "excerpts": 0.5,
}
GENTLY = {"bert_learning_rate": 3.5e-4, "task_learning_rate": 1.5e-4}
# Steps of several documents, which two processes can share.
LONG_STEPS = {
    "words_per_step": 2000,
    "bert_learning_rate": 7e-4,
    "task_learning_rate": 3e-4,
    "warmup_ratio": 0.05,
}
SLOWER = {"bert_learning_rate": 5e-4, "task_learning_rate": 2e-4}
# These weights bring each part of the three million taught words to two passes in all.
SECOND_PASS = {
    "taught_sample": 1.9,
    "taught_more": 2.9,
    "taught_fiction": 1.9,
    "taught_lives": 5.3,
    "taught_more_fiction": 4.5,
    "taught_genres": 8.9,
    "taught_stories": 7.1,
    "taught_last_fiction": 7.4,
    "taught_more_lives": 8.7,
}
# Text that is read only twice needs little dropout.
UNSEEN_TEXT = {"words_per_step": 4000, "bert_learning_rate": 8e-4, "warmup_ratio": 0.03}
UNSEEN_TEXT |= {"layer_dropout_rate": 0.0, "dropout_rate": 0.1}
FINISHING = {"bert_learning_rate": 2e-4, "task_learning_rate": 1e-4, "dropout_rate": 0.2}
# About 500,000 words, or two hours on one core.
# Training ends when this many in a row have not raised the dev mean.
FURTHER, PATIENCE = Stage(400, MORE_GOLD, GENTLY), 2
# For a student: at least 1.5 million words, over two thirds of them the teacher's.
TAUGHT = Stage(2100, MORE_GOLD | {"taught": 3.0})
# OntoGUM is read twice an epoch: it has the default scheme, and GAP's rows are soon memorised.
MIXTURE = ("gum", "gum", "litbank", "gap")
# The bundled weights have room for this rank in the small model, and for 16 in the large ones.
SMALL, LARGE = {"lora_rank": 32, "lora_alpha": 64.0}, {"lora_rank": 16, "lora_alpha": 32.0}
RULES = {"grammar_rules": True, "name_rule_words": 1500}
ARITHMETIC = {"int8_ranker": True, "bfloat16_attention": True}


class Recipe(NamedTuple):
    download: str  # the encoder's size
    adapters: dict[str, float]
    frozen_on: tuple[str, ...]  # the corpora of the ranker's training over a frozen encoder
    top_layers_on: tuple[str, ...] = ()  # and then of adapters in the top layers
    stages: tuple[Stage, ...] = ()  # and then every layer's, as far as the bundled model has come
    precision: float = WANTED_PRECISION  # of resolved text on OntoGUM dev
    entities: bool = True  # whether it gets the heads that find them
    fixed_scales: bool = False


RECIPES = {
    "bert-large": Recipe(
        "1.3 GB",
        LARGE,
        ("gum",),
        stages=(
            Stage(
                550,
                MORE_GOLD | {"gum": 2.0, "gap": 0.9, "constructions": 0.45, "excerpts": 0.4},
                {"bert_learning_rate": 7e-4, "task_learning_rate": 3e-4},
                (LINKED_SCHEME,),
            ),
            Stage(760, MORE_GOLD | {"gum": 2.6, "litbank": 0.8, "gap": 0.6}, {"given_share": 0.5}),
            Stage(720, MORE_GOLD | {"gum": 3.4, "litbank": 0.8, "gap": 0.6}),
        ),
        precision=0.9,  # any higher, and it replaces little
        entities=False,
    ),
    "accurate": Recipe(
        "1.4 GB",
        LARGE,
        MIXTURE,
        ("gum",) * 4 + ("litbank",) * 2 + ("gap",),
        (
            Stage(480, EVERYTHING, {"short_text_cut": 0.0}),  # with no excerpts to learn that from
            Stage(400, MORE_GOLD, GENTLY | {"given_share": 0.6}, (LINKED_SCHEME,)),
            Stage(700, MORE_GOLD | {"litbank": 1.3, "gap": 0.6}, {"given_share": 0.6}),
            Stage(740, MORE_GOLD | {"gum": 3.0, "litbank": 1.4, "gap": 0.7}, {"given_share": 0.6}),
            Stage(
                760,
                MORE_GOLD | {"litbank": 1.1, "gap": 0.5, "tne": 1.7},
                {"given_share": 0.6},
                mean_of=3,
            ),
            Stage(
                880,
                MORE_GOLD
                | {"gum": 3.0, "litbank": 1.4, "gap": 0.7, "taught_sample": 1.2, "openings": 1.5},
                GENTLY,
                mean_of=2,
            ),
        ),
        precision=0.915,  # a little more, since novels and MASC score lower
    ),
    "fast": Recipe(
        "330 MB",
        SMALL,
        MIXTURE,
        stages=(
            Stage(600, EVERYTHING | {"gum": 1.8, "doubtful": 0.5, "excerpts": 0.4}, LONG_STEPS),
            Stage(400, MORE_GOLD | {"gap": 0.6, "taught_sample": 2.6}, LONG_STEPS | SLOWER),
            Stage(
                760,
                MORE_GOLD
                | {"gap": 1.0, "repeated_names": 0.5, "openings": 0.5}
                | {"taught_more": 4.4, "taught_fiction": 3.0},
                LONG_STEPS | {"whole_phrases": True},
                units=2048,
            ),
            Stage(
                540,
                MORE_GOLD
                | {"gum": 2.0, "gap": 0.7, "repeated_names": 0.4, "openings": 0.4}
                | {"taught_lives": 3.5, "taught_more_fiction": 2.8},
                LONG_STEPS,
            ),
            Stage(
                170,
                MORE_GOLD | {"litbank": 1.7, "gap": 1.0, "openings": 0.4, "taught_lives": 0.6},
                LONG_STEPS | GENTLY,
            ),
            Stage(
                1320,
                MORE_GOLD
                | {"gum": 3.0, "litbank": 1.8, "gap": 1.6, "constructions": 0.7}
                | {"repeated_names": 0.4, "openings": 0.4}
                | SECOND_PASS,
                LONG_STEPS | UNSEEN_TEXT,
            ),
            Stage(
                130,
                MORE_GOLD
                | {"litbank": 1.5, "gap": 1.0, "constructions": 0.5, "openings": 0.4}
                | {"taught_lives": 0.5, "taught_genres": 0.5},
                LONG_STEPS | FINISHING,
            ),
        ),
        fixed_scales=True,
    ),
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=RECIPES)
    parser.add_argument("--corpora", type=Path, default=Path("corpora"))
    parser.add_argument("--work", type=Path, default=Path("runs/models"))
    parser.add_argument("--out", type=Path, help="default: over the bundled model")
    parser.add_argument(
        "--adapt",
        action=argparse.BooleanOptionalAction,
        help="adapt the encoder with LoRA (default: as far as the bundled model's is)",
    )
    parser.add_argument(
        "--further",
        type=int,
        metavar="STAGES",
        help="start from the bundled model, and train up to this many more stages",
    )
    parser.add_argument(
        "--taught",
        type=int,
        default=0,
        metavar="STAGES",
        help="with --further: first train this many stages on prose that accurate labels",
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    args = parser.parse_args(argv)
    recipe, corpora = RECIPES[args.name], Corpora(args.corpora, args.work)
    if args.taught and args.further is None:
        parser.error("--taught needs --further")
    if args.adapt is False:
        recipe = recipe._replace(top_layers_on=(), stages=())
    out = args.out or BUNDLED / args.name
    if args.further is not None:
        stages = [TAUGHT] * args.taught + [FURTHER] * args.further
        if not _train_further(args.name, stages, corpora, out):
            print(f"No stage bettered {args.name}, so nothing was written.")
            return 0
    elif (run := _first_stages(args.name, recipe, corpora)) is None:
        return 1
    else:
        runs = []
        for number, stage in enumerate(recipe.stages, 1):
            runs.append(run := _adapt(args.name, number, stage, run, corpora)[0])
            if stage.mean_of > 1:
                run = runs[-1] = averaged(runs[-stage.mean_of :], run.with_name(f"{run.name}-mean"))
        export(run, out, _card(recipe), int8=True)
    _finish(out, corpora, recipe)
    return 0


def _adapt(
    name: str, number: int, stage: Stage, start: Path, corpora: Corpora
) -> tuple[Path, float]:
    run = corpora.work / f"{name}-stage-{number}"
    stage = stage._replace(changes=RECIPES[name].adapters | dict(stage.changes))
    return run, run_stage(stage, number, start, run, corpora)


def _train_further(name: str, stages: Sequence[Stage], corpora: Corpora, out: Path) -> bool:
    """Export each stage that betters the best so far, and say whether any did."""
    recipe = RECIPES[name]
    done = len(recipe.stages)
    # A copy, since better weights replace the bundled ones as soon as a stage has them.
    if not (first := corpora.work / f"{name}-after-{done}-stages").exists():
        shutil.copytree(BUNDLED / name, first)
    highest, idle = score_to_beat(FURTHER, first, corpora), 0
    start = best = first
    made_by = {first: recipe.stages}  # each run's own line of stages
    for number, stage in enumerate(stages, done + 1):
        run, mean = _adapt(name, number, stage, start, corpora)
        made_by[run] = (*made_by[start], stage)
        taught = "taught" in stage.mixture  # a student is judged after its gold
        if mean > highest:
            best, highest, idle = run, mean, 0
            export(run, out, _card(recipe._replace(stages=made_by[run])), int8=True)
        elif not taught and (idle := idle + 1) == PATIENCE:
            break
        start = run if taught else best
    return best != first


def _first_stages(name: str, recipe: Recipe, corpora: Corpora) -> Path | None:
    """The run that every layer's adapting starts from; None if a command failed."""

    def train(start: Sequence[object], names: Sequence[str], run: Path) -> Path | None:
        data = ["--train", *map(corpora.file, names), "--dev", corpora.file("gum", "dev")]
        return None if command(list(map(str, [*start, *data, "--out", run, "--resume"]))) else run

    run = train(["train", CONFIGS / f"{name}.toml"], recipe.frozen_on, corpora.work / name)
    if run is None or not recipe.top_layers_on:
        return run
    changes = changes_in(f"{name}-adapted").items()
    start = ["finetune", "--model", run, *(f"--set={k}={json.dumps(v)}" for k, v in changes)]
    return train(start, recipe.top_layers_on, corpora.work / f"{name}-adapted")


def _card(recipe: Recipe) -> dict[str, str]:
    corpora = [*recipe.frozen_on, *(name for stage in recipe.stages for name in stage.mixture)]
    return {
        "download": f"{recipe.download}, on first use",
        "data": ", ".join(dict.fromkeys(CORPORA[name].title for name in corpora)),
        "licence": "CC BY-SA 4.0",
    }


def calibrating(recipe: Recipe, schemes: Sequence[str], corpora: Corpora) -> list[object]:
    """The arguments of ``experiments.confidence`` by which a bundled model is calibrated."""
    novels = ["--also", corpora.file("litbank", "dev")] if "litbank" in schemes else []
    return [corpora.file("gum", "dev"), *novels, "--wanted", recipe.precision]


def _finish(folder: Path, corpora: Corpora, recipe: Recipe) -> None:
    """Choose the decoding settings, calibrate, train the entities' heads, and fill in the card."""
    settings = ModelSettings.read(folder)
    # `coref finetune` starts from a model's training settings, which should suit a few documents.
    tuning = TrainConfig(task_learning_rate=3.5e-4, mention_loss_coef=1.0)
    changes = RULES | ARITHMETIC | {"fixed_scales": recipe.fixed_scales}
    config = replace(settings.config, train=tuning).updated(changes, folder)
    replace(settings, config=config).write(folder)
    tune_decoding(folder, corpora)
    plot = ["--plot", corpora.work / f"{folder.name}-reliability.png"]
    options = [*calibrating(recipe, config.model.schemes, corpora), "--model", folder, "--write"]
    confidence.main(list(map(str, [*options, *plot])))

    if recipe.entities:
        train_heads(Encoded(str(folder), corpora))

    gold = corpora.read("gum", "dev")
    report = score_documents(gold, [result.document for result in coref.load(folder).pipe(gold)])
    settings = ModelSettings.read(folder)
    print(scores := f"CoNLL F1 {report.conll:.1f} on OntoGUM dev")
    replace(settings, card={**settings.card, "scores": scores}).write(folder)


if __name__ == "__main__":
    raise SystemExit(guarded(main))
