"""``coref link``: give each entity a key that is the same for one thing in any document."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from coref.cli.overwriting import is_standard_output, protect_input
from coref.cli.reading import amount
from coref.errors import InputError
from coref.formats import input_files
from coref.io.json_records import JsonObject, dump_line, read_objects
from coref.io.options import DEFAULTS, LIMITS, ReadOptions, flag
from coref.io.reading import open_text
from coref.io.writing import open_output

if TYPE_CHECKING:
    from coref.entities.across.index import Index


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="RESULTS",
        help="files or folders from `coref resolve --to jsonl --add-entities`, or - for stdin",
    )
    parser.add_argument("-o", "--output", type=Path, help="the file to write (default: stdout)")
    parser.add_argument(
        "--table",
        type=Path,
        metavar="FILE.csv",
        help="write a row for each key here; if the file exists, its keys are kept",
    )
    parser.add_argument("--encoding", metavar="NAME", help="default: told from the content")
    for limit, (what, unit) in LIMITS.items():
        default = getattr(DEFAULTS, limit)
        about = f"the limit on {what}, in {unit} (default: {default:,})"
        parser.add_argument(flag(limit), type=amount, default=default, metavar="N", help=about)


def run(args: argparse.Namespace) -> None:
    from coref.entities.across.table import kept_index

    files = input_files(args.paths)
    output = None if args.output is None or is_standard_output(args.output) else args.output
    protect_input(args.paths, files, output)
    if args.table:
        protect_input(args.paths, files, args.table)
        same = output and os.path.realpath(output) == os.path.realpath(args.table)
        if same or is_standard_output(args.table):
            raise InputError("is both the table and the output; name two files", args.table)
    options = ReadOptions(encoding=args.encoding, **{key: getattr(args, key) for key in LIMITS})
    # The table is put in place first, so that no finished output has a key that it lacks.
    with open_output(output) as stream, kept_index(args.table, options) as index:
        for path in files:
            stream.writelines(map(dump_line, _linked(index, path, options)))
        stream.flush()


def _linked(index: "Index", path: Path, options: ReadOptions) -> Iterator[JsonObject]:
    from coref.entities.across.stream import link_line
    from coref.result.entity import HOW_TO_FIND

    with open_text(path, options) as source:
        if not source.head.lstrip().startswith(("{", "[")) and source.head.strip():
            raise InputError(f"is not lines of JSON with entities; {HOW_TO_FIND}", source.path, 1)
        for number, record in read_objects(source):
            if isinstance(record, InputError):
                raise record
            try:
                yield link_line(index, record)
            except InputError as error:
                raise InputError(error.cause, source.path, number) from None
