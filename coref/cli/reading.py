"""The options that say how input is read, shared by every command that reads documents."""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path

from coref.errors import InputError
from coref.io.options import DEFAULTS, INPUT_FORMATS, LIMITS, ReadOptions, flag

_MULTIPLES = {"": 1, "K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading input")
    group.add_argument(
        "--from",
        dest="input_format",
        choices=INPUT_FORMATS,
        help="the input's format (default: told from its content)",
    )
    group.add_argument(
        "--encoding",
        metavar="NAME",
        help="the input's encoding (default: UTF-8, UTF-16 or Windows-1252, told from its content)",
    )
    group.add_argument(
        "--text-column",
        metavar="NAME",
        help="the column or key that holds the text, in CSV, Parquet and jsonl (default: text)",
    )
    group.add_argument(
        "--id-column", metavar="NAME", help="the one that holds the id (default: id, if any)"
    )
    for limit, (what, unit) in LIMITS.items():
        group.add_argument(
            flag(limit),
            type=amount,
            default=getattr(DEFAULTS, limit),
            metavar="N",
            help=f"the limit on {what}, in {unit} (default: {getattr(DEFAULTS, limit):,})",
        )


def reading_options(args: argparse.Namespace) -> ReadOptions:
    limits = {limit: getattr(args, limit) for limit in LIMITS}
    columns = {"text_column": args.text_column, "id_column": args.id_column}
    return ReadOptions(format=args.input_format, encoding=args.encoding, **columns, **limits)


def refuse_overwrite(files: Iterable[Path], output: Path | None) -> None:
    """Raise if the output file is one of the inputs, under whatever name."""
    if output is not None and output.is_file():
        for path in files:
            if str(path) != "-" and path.exists() and path.samefile(output):
                raise InputError("is both input and output; write to another file", output)


def amount(text: str) -> int:
    found = re.fullmatch(r"([1-9][0-9]*)([KMGT]?)", re.sub("[,_]", "", text).upper())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not an amount such as 500, 20M or 1G")
    return int(found[1]) * _MULTIPLES[found[2]]
