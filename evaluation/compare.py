"""The same as ``coref compare``."""

import argparse
from collections.abc import Sequence

from coref.cli.compare import configure, run
from coref.io.exits import guarded


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.compare", description=__doc__)
    configure(parser)
    run(parser.parse_args(argv))


if __name__ == "__main__":
    raise SystemExit(guarded(main))
