"""Build partly labelled passages from the model-labelled doubtful cases and their prose."""

import argparse
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path

from coref.document import Document
from coref.io.exits import guarded
from data_prep.frames import ASSETS
from data_prep.labels import labelled_passages
from data_prep.prose import read_prose
from data_prep.splits import add_partial_options, partly_labelled, write_splits

DEV_ONE_IN = 15  # sources


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.doubtful", description=__doc__)
    parser.add_argument("prose", type=Path, metavar="PROSE", help="the texts that were labelled")
    parser.add_argument(
        "--labels",
        type=Path,
        default=ASSETS / "doubtful.jsonl",
        help="from 'data_prep.labelling store' (default: the project's own)",
    )
    add_partial_options(parser)
    args = parser.parse_args(argv)
    splits: dict[str, list[Document]] = {"train": [], "dev": []}
    for label, source, text in labelled_passages(args.labels, read_prose(args.prose)):
        split = "train" if zlib.crc32(source.id.encode()) % DEV_ONE_IN else "dev"
        splits[split].append(
            partly_labelled(f"{source.id}-{label.passage.start}", text, label.clusters)
        )
    write_splits(splits, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
