"""Turn a training run into a small model folder: float16 weights, its card and its encoder.

An encoder is copied only if it is a local folder; one on Hugging Face is named by its commit.

python -m experiments.export_model RUN_DIR OUT_DIR
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from coref.errors import InputError
from coref.io.exits import guarded
from coref.io.tensors import write_tensors
from coref.model.weights import compacted, read_weights
from coref.settings.model_folder import ENTITIES_FILE, WEIGHTS_FILE, ModelSettings


def export(run: Path, out: Path, card: Mapping[str, str], int8: bool = False) -> None:
    """A ``card`` that is not empty replaces the run's own."""
    if run.resolve() == out.resolve():
        raise InputError("is the run itself, whose full weights would be lost", out)
    settings = ModelSettings.read(run)
    weights = read_weights(run / WEIGHTS_FILE)
    out.mkdir(parents=True, exist_ok=True)
    write_tensors(out / WEIGHTS_FILE, compacted(weights, int8))
    (out / ENTITIES_FILE).unlink(missing_ok=True)  # they were trained on other weights
    replace(settings, card=card or settings.card).packed_into(out).write(out)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    parser.add_argument("--int8", action="store_true", help="halve the large matrices again")
    args = parser.parse_args(argv)
    export(args.run, args.out, {}, args.int8)


if __name__ == "__main__":
    raise SystemExit(guarded(main))
