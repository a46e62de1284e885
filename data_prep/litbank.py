"""Build one fold of LitBank from copies of dbamman/litbank and dbamman/lrec2020-coref."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from coref.document import Document
from coref.errors import InputError
from coref.formats import input_files, read_documents
from coref.io.exits import guarded
from coref.io.reading import read_text
from data_prep.splits import add_output_options, write_splits

SPLITS = ("train", "dev", "test")


def split_files(litbank: Path, folds: Path, split: str, fold: int = 0) -> list[Path]:
    """A split's CoNLL files. ``folds`` is lrec2020-coref, or its folder of ten splits."""
    if (inner := folds / "data" / "litbank_tenfold_splits").is_dir():
        folds = inner
    ids = folds / str(fold) / f"{split}.ids"
    names = [name.removesuffix(".tsv") for name in read_text(ids).split()]
    if not names:
        raise InputError("lists no documents", ids)
    return input_files(litbank / "coref" / "conll" / f"{name}.conll" for name in names)


def _documents(files: list[Path]) -> Iterator[Document]:
    for document in read_documents(files):
        yield replace(document, genre="fiction", scheme="litbank")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.litbank", description=__doc__)
    parser.add_argument("litbank", type=Path, metavar="LITBANK_DIR", help="holds coref/conll")
    parser.add_argument(
        "--folds", type=Path, required=True, metavar="DIR", help="holds the ten splits' id lists"
    )
    parser.add_argument("--fold", type=int, choices=range(10), default=0, help="(default: 0)")
    add_output_options(parser)
    args = parser.parse_args(argv)
    files = {split: split_files(args.litbank, args.folds, split, args.fold) for split in SPLITS}
    write_splits({split: _documents(files[split]) for split in SPLITS}, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
