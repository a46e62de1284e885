"""The same as ``coref errors``."""

import argparse
from collections.abc import Sequence

from coref.cli.errors import configure, run
from coref.io.exits import guarded


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.errors", description=__doc__)
    configure(parser)
    run(parser.parse_args(argv))


if __name__ == "__main__":
    raise SystemExit(guarded(main))
