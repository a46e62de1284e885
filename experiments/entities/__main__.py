"""Train the heads that find entities for a model, or measure them on dev sets.

python -m experiments.entities train --model runs/mine --corpora corpora
python -m experiments.entities types groups --model runs/mine --corpora corpora

The model's clusters and word vectors for each corpus are kept under --work.
"""

import argparse
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from coref.entities.heads import Heads, write_heads
from coref.io.exits import guarded
from coref.settings.locating import DEFAULT_MODEL
from experiments.corpora import Corpora
from experiments.entities import aliases, cost, groups, speakers, words
from experiments.entities.encoded import Encoded

MEASURES: dict[str, Callable[[Encoded], Mapping[str, float]]] = {
    "types": words.measure,
    "articles": aliases.articles,
    "characters": aliases.characters,
    "groups": lambda encoded: groups.measure(encoded, "prose"),
    "groups-gum": lambda encoded: groups.measure(encoded, "gum"),
    "groups-masc": lambda encoded: groups.measure(encoded, "masc"),
    "speakers": lambda encoded: speakers.measure(encoded, "litbank"),
    "speakers-novels": lambda encoded: speakers.measure(encoded, "pdnc"),
    "cost": cost.measure,
}


def train(encoded: Encoded) -> None:
    """Write the heads into the model's folder. The later ones learn on the first one's things."""
    first = words.train(encoded)
    encoded.heads = heads = Heads(encoded.corpus("gum", "train")[0].vectors.shape[1]).eval()
    heads.words = first.requires_grad_(False)
    heads.speakers = speakers.train(encoded)
    heads.groups = groups.train(encoded, heads)
    write_heads(encoded.folder, heads.state_dict())
    del encoded.heads  # to be read as stored


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.entities", description=__doc__)
    parser.add_argument("steps", nargs="+", choices=("train", *MEASURES))
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="NAME|DIR")
    parser.add_argument("--corpora", type=Path, default=Path("corpora"))
    parser.add_argument("--work", type=Path, default=Path("runs/models"))
    args = parser.parse_args(argv)
    encoded = Encoded(args.model, Corpora(args.corpora, args.work))
    for step in args.steps:
        if step == "train":
            train(encoded)
        else:
            print(json.dumps({step: MEASURES[step](encoded)}), flush=True)


if __name__ == "__main__":
    sys.exit(guarded(main))
