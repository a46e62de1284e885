"""The ``coref`` command: dispatch, and turning errors into messages and exit statuses.

Each command is a module of this package with ``configure(parser)`` and ``run(args)``.
"""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib import import_module

from coref import __version__
from coref.errors import CorefWarning, InputError

COMMANDS = {
    "resolve": "find the clusters in files, folders, --text or standard input",
    "evaluate": "resolve gold documents and score the result",
    "score": "score a response against a key",
    "scorer": "stand in for the reference scorer.pl",
    "convert": "convert between formats",
    "train": "train a model",
    "finetune": "adapt a trained model to your documents",
    "gap": "predict, score and train on GAP's pronoun-name pairs",
    "models": "list the bundled models",
}


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """The parser, with only ``command``'s module imported."""
    parser = argparse.ArgumentParser(prog="coref", description="English coreference resolution.")
    parser.add_argument("--version", action="version", version=f"rgat-coref {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=f"{name}: {summary}.")
        if name == command:
            module = import_module(f"coref.cli.{name}")
            module.configure(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def guarded(program: Callable[[], int | None]) -> int:
    """Run a program and return its exit status; bad input is one message and status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    with warnings.catch_warnings():
        warnings.simplefilter("default", CorefWarning)
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        try:
            status = program() or 0
            sys.stdout.flush()
            return status
        except InputError as error:
            _say(f"error: {error}")
            return 2
        except KeyboardInterrupt:
            _say("interrupted")
            return 130
        except BrokenPipeError:
            # The reader has gone; stop Python's own last flush from complaining too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            _say(f"error: {place}{error.strerror or error}")
            return 1


def _say(message: str) -> None:
    print(f"coref: {message}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    args = build_parser(argv[0] if argv else None).parse_args(argv)
    return guarded(lambda: args.run(args))
