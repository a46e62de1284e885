"""Parse documents once and store the trees as jsonl, so that training need not parse again."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from coref.cli.reading import add_reading_options, reading_options, refuse_overwrite
from coref.formats import input_files, read_documents, write_documents
from coref.io.exits import guarded
from coref.io.writing import open_output
from coref.text.parse import Parser


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.add_syntax", description=__doc__)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files or folders, in any format")
    parser.add_argument("-o", "--output", type=Path, help="(default: standard output)")
    parser.add_argument("--parser", help="a spaCy pipeline to use in place of the bundled one")
    add_reading_options(parser)
    args = parser.parse_args(argv)
    files = input_files(args.paths)
    refuse_overwrite(files, args.output)
    with open_output(args.output) as stream:
        parsed = Parser(args.parser).parse(read_documents(files, reading_options(args)))
        write_documents(tqdm(parsed, unit=" documents", disable=None), "jsonl", stream)


if __name__ == "__main__":
    sys.exit(guarded(main))
