"""Build OntoGUM's splits from a copy of github.com/amir-zeldes/gum."""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from coref.document import Document
from coref.errors import InputError
from coref.formats import read_documents
from coref.formats.conventions import genre_of
from coref.io.exits import guarded
from coref.io.reading import read_text
from data_prep.splits import add_output_options, write_splits

ONTOGUM = "coref/ontogum/conllu"
FULL = "dep"
SPLITS = ("train", "dev", "test")
NON_COMMERCIAL = ("essay", "fiction", "letter", "podcast", "whow")


def split_files(
    gum: Path, split: str, layer: str = ONTOGUM, *, non_commercial: bool = False
) -> list[Path]:
    """A split's CoNLL-U files in one layer, such as ``dep``.

    Reddit documents, which come without their words, are always left out. So are the
    non-commercial genres of ``train``, unless ``non_commercial`` is set.
    """
    left_out = ["reddit", *(NON_COMMERCIAL if split == "train" and not non_commercial else ())]
    section, names = None, []
    for line in read_text(gum / "splits.md").splitlines():
        if line.startswith("#"):
            section = line.strip("# ")
        elif section == split and (found := re.match(r"\s*[*-]\s+(\w+)", line)):
            names.append(found[1])
    if not names:
        raise InputError(f"lists no documents under '## {split}'", gum / "splits.md")
    files = [gum / layer / f"{name}.conllu" for name in names if genre_of(name) not in left_out]
    if missing := [path for path in files if not path.is_file()]:
        cause = f"is missing, as are {len(missing) - 1} more of the {len(files)} in {split}"
        raise InputError(f"{cause}; use a complete copy of GUM", missing[0])
    return files


def with_singletons(document: Document, full: Document) -> Document:
    """Add, as one-mention clusters, the mentions that only GUM's own layer, ``full``, marks."""
    if document.words != full.words:
        raise InputError(f"{document.id} has other words in {FULL}; use one release of GUM")
    clusters = document.clusters or ()
    known = {span for cluster in clusters for span in cluster}
    lone = {span for cluster in full.clusters or () for span in cluster} - known
    return document.with_clusters(sorted([*clusters, *((span,) for span in lone)]))


def _documents(files: list[Path], singletons_from: Path | None, scheme: str) -> Iterator[Document]:
    for path in files:
        for document in read_documents([path]):
            if singletons_from:
                document = with_singletons(document, *read_documents([singletons_from / path.name]))
            yield replace(document, scheme=scheme)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.gum", description=__doc__)
    parser.add_argument("gum", type=Path, metavar="GUM_DIR", help="the folder with splits.md")
    parser.add_argument(
        "--non-commercial",
        action="store_true",
        help=f"also train on the non-commercial genres: {', '.join(NON_COMMERCIAL)}",
    )
    labels = parser.add_mutually_exclusive_group()
    labels.add_argument(
        "--own-scheme",
        action="store_true",
        help="take GUM's own labels, under the scheme 'gum', in place of OntoGUM's",
    )
    labels.add_argument(
        "--singletons",
        action="store_true",
        help="add GUM's other mentions to train as one-mention clusters, for the mention loss",
    )
    add_output_options(parser, gold=True)
    args = parser.parse_args(argv)
    layer, scheme = (FULL, "gum") if args.own_scheme else (ONTOGUM, "ontonotes")
    files = {
        split: split_files(args.gum, split, layer, non_commercial=args.non_commercial)
        for split in SPLITS
    }
    extra = {"train": args.gum / FULL} if args.singletons else {}
    splits = {split: _documents(files[split], extra.get(split), scheme) for split in SPLITS}
    write_splits(splits, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
