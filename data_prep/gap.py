"""Build GAP's rows as partly labelled documents, from google-research-datasets/gap-coreference."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from coref.gap.rows import read_examples
from coref.io.exits import guarded
from data_prep.splits import add_output_options, write_splits

# Each split's file, as the corpus's authors use them.
SPLITS = {"train": "gap-development.tsv", "dev": "gap-validation.tsv", "test": "gap-test.tsv"}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.gap", description=__doc__)
    parser.add_argument("gap", type=Path, metavar="GAP_DIR", help="holds the three .tsv files")
    add_output_options(parser)
    args = parser.parse_args(argv)
    if set(args.to) != {"jsonl"}:
        parser.error("only jsonl can say that a row labels just its three spans")
    rows = {split: read_examples([args.gap / name]) for split, name in SPLITS.items()}
    write_splits({split: [row.document() for row in rows[split]] for split in SPLITS}, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
