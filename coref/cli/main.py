"""The ``coref`` command.

Each command is a module of this package with ``configure(parser)`` and ``run(args)``.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from coref import __version__
from coref.io.exits import guarded, printable

COMMANDS = {
    "resolve": "find the clusters in files, folders, --text or standard input",
    "link": "give entities keys that hold across documents",
    "evaluate": "resolve gold documents and score the result",
    "score": "score a response against a key",
    "scorer": "stand in for the reference scorer.pl",
    "compare": "give a score's interval, or test the difference between two systems",
    "errors": "count and list a response's errors by kind",
    "convert": "convert between formats",
    "train": "train a model",
    "finetune": "adapt a trained model to your documents",
    "gap": "predict, score and train on GAP's pronoun-name pairs",
    "models": "list the bundled models, or print any model's card",
    "serve": "answer requests over HTTP, and serve a page to paste text into",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))  # it may quote a file's name


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """The parser, with only ``command``'s module imported."""
    parser = _Parser(prog="coref", description="English coreference resolution.")
    parser.add_argument("--version", action="version", version=f"rgat-coref {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=f"{name}: {summary}.")
        if name == command:
            module = import_module(f"coref.cli.{name}")
            module.configure(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    args = build_parser(argv[0] if argv else None).parse_args(argv)
    return guarded(lambda: args.run(args))
