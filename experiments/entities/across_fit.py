"""Fit the weights by which `coref link` gives a probability, on GUM train.

The pairs are those that the index compares when every earlier entity has its true key. GUM's
documents seldom share a subject, so they are read twice: whole, and cut into three parts.
"""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from coref.entities.across.evidence import WEIGHTS, WEIGHTS_VERSION, Evidence, Weights
from coref.entities.across.index import Index
from coref.io.exits import guarded
from coref.io.writing import write_text
from coref.result.entity import Found
from data_prep.identities import Labelled, gum, gum_parts

THRESHOLD = 0.5
EVERYDAY = 0.12  # the share of documents above which a word tells no subject
PENALTY = 0.3


def pairs(documents: Iterable[Labelled], weights: Weights) -> Iterator[tuple[Evidence, bool]]:
    index = Index(weights=weights)
    rows: dict[str, int] = {}
    for line, identities in documents:
        text = line["text"]
        things = index.describe(text, Found.from_record(line, len(text)).entities)
        named = []
        for position, (thing, identity) in enumerate(zip(things, identities, strict=True)):
            if thing.aliases:
                thing.key = identity or f"{line['id']}#{position}"
                named.append(thing)
        for thing in named:
            for row, evidence in index.candidates(thing):
                other = index.things[row].key
                # GUM gives "California" its page in some documents and not in others.
                unknown = "#" in thing.key + other and evidence["one telling name"]
                if thing.key == other or not unknown:
                    yield evidence, thing.key == other
        for thing in named:
            if thing.key in rows:
                index.join(rows[thing.key], thing)
            else:
                rows[thing.key] = index.add(thing)


def fit(whole: Sequence[Labelled], parts: Sequence[Labelled]) -> Weights:
    words = (set(re.findall(r"[a-z]{4,}", line["text"].lower())) for line, _ in whole)
    spread = Counter(word for own in words for word in own)
    everyday = frozenset(word for word, count in spread.items() if count > EVERYDAY * len(whole))
    blank = Weights({}, THRESHOLD, everyday)
    examples = [*pairs(whole, blank), *pairs(Random(0).sample(parts, len(parts)), blank)]
    names = sorted({name for evidence, _ in examples for name in evidence})
    x = np.array([[evidence.get(name, 0) for name in names] for evidence, _ in examples], float)
    y = np.array([same for _, same in examples], float)

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        z = x @ w
        value = np.logaddexp(0, z).sum() - y @ z + PENALTY * w @ w / 2
        return value, x.T @ (expit(z) - y) + PENALTY * w

    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    print(f"{len(y):,} pairs, of which {y.sum():,.0f} are one thing", file=sys.stderr)
    return Weights(dict(zip(names, fitted.round(3).tolist(), strict=True)), THRESHOLD, everyday)


def save(weights: Weights, path: Path) -> None:
    everyday = " ".join(sorted(weights.everyday))
    record = {"format_version": WEIGHTS_VERSION, **vars(weights), "everyday": everyday}
    write_text(path, json.dumps(record, indent=1) + "\n")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m experiments.entities.across_fit", description=__doc__
    )
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds gum/")
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS, help="default: the bundled")
    args = parser.parse_args(argv)
    folder = args.corpora / "gum"
    save(fit(list(gum(folder, "train")), list(gum_parts(folder, "train", 3))), args.output)


if __name__ == "__main__":
    sys.exit(guarded(main))
