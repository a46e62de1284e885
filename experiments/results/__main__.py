"""Measure the bundled models on this machine, and write their tables on the results page.

The page is brought up to date after each measure, and a stopped run goes on where it stopped.
What is not measured stays as it is, unless the model's weights have changed: then it goes.
"""

import argparse
import sys
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from coref.errors import InputError
from coref.io.exits import guarded
from coref.io.writing import write_text
from coref.settings.locating import bundled_names
from experiments import server_speed
from experiments.benchmark.__main__ import main as benchmark
from experiments.benchmark.results import machine
from experiments.corpora import Corpora
from experiments.results.measures import MEASURES, Bench, printed
from experiments.results.page import headline, server_table, with_part, with_tables
from experiments.results.store import Models, measures_of, read_models, write_models

# The parts of the page that the benchmark writes, and its sections for each.
TIMINGS = {"speed": ["speed"], "books": ["book", "novel"]}
NAMES = (*MEASURES, *TIMINGS, "server")
README = Path("README.md")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m experiments.results", description=__doc__)
    add = parser.add_argument
    add("--models", nargs="+", metavar="NAME|DIR", help="default: the bundled ones")
    add(
        "--only",
        nargs="*",
        metavar="MEASURE",
        help=f"names or patterns, of: {', '.join(NAMES)}; with none, just write the tables",
    )
    add("--dev", action="store_true", help="only the measures on dev sets")
    add("--corpora", type=Path, default=Path("corpora"), help="default: %(default)s")
    add("--work", type=Path, default=Path("runs/models"), help="default: %(default)s")
    add("--page", type=Path, default=Path("docs/results.md"), help="default: %(default)s")
    add("--hardware", help="how the page names this machine (default: by its processor)")
    add("--fastcoref", metavar="PYTHON", help="also time fastcoref, with this interpreter")
    return parser


def chosen(args: argparse.Namespace) -> list[str]:
    if args.only is None:  # timings are ratios, so they take all the models or none
        names = list(MEASURES if args.models else NAMES)
    else:
        for pattern in args.only:
            if not any(fnmatch(name, pattern) for name in NAMES):
                raise InputError(f"no measure is {pattern!r}; choose from {', '.join(NAMES)}")
        names = [name for name in NAMES if any(fnmatch(name, p) for p in args.only)]
    return [name for name in names if "-dev" in name or not args.dev]


def timed(name: str, args: argparse.Namespace, models: Sequence[str]) -> str:
    """The benchmark's own report, from below its first section's heading."""
    words = ["--sections", *TIMINGS[name], "--models", *models, "--gum", str(args.corpora / "gum")]
    words += ["--novels", str(args.corpora / "litbank/original")]
    words += ["--out", str(args.work / "results" / name), "--resume"]
    words += ["--fastcoref", args.fastcoref] if args.fastcoref else []
    sections = printed(benchmark, words).split("\n## ")[1:]
    return "\n### ".join(sections).partition("\n")[2].strip()


def served(args: argparse.Namespace, models: Sequence[str], hardware: str) -> str:
    """Measured anew each time, since a busy machine spoils it."""
    corpus = Corpora(args.corpora, args.work)
    files = [str(corpus.file("gum", split)) for split in ("train", "dev", "test")]
    parser = server_speed.build_parser()
    reports = [server_speed.measure(parser.parse_args([*files, "--model", m])) for m in models]
    return server_table(reports, hardware)


def publish(page: Path, stored: Models) -> None:
    write_text(page, with_tables(page.read_text("utf-8"), stored))
    write_models(page, stored)
    if README.exists() and f"]({page.as_posix()})" in (text := README.read_text("utf-8")):
        write_text(README, with_part(text, "headline", headline(stored)))


def main(argv: Sequence[str] | None = None) -> None:
    args = build_parser().parse_args(argv)
    names, models, stored = chosen(args), args.models or bundled_names(), read_models(args.page)
    hardware = args.hardware or machine()["processor"]
    for model in models:
        measures_of(stored, model)
    publish(args.page, stored)
    for model in models:
        bench = Bench(model, args.corpora, args.work, hardware)
        for name in filter(MEASURES.__contains__, names):
            print(f"measuring {name} of {model}", file=sys.stderr, flush=True)
            if found := MEASURES[name](bench):
                stored = read_models(args.page)  # another run may have added to it
                measures_of(stored, model)[name] = found | {"hardware": hardware}
                publish(args.page, stored)
    for name in (name for name in names if name not in MEASURES):
        report = timed(name, args, models) if name in TIMINGS else served(args, models, hardware)
        write_text(args.page, with_part(args.page.read_text("utf-8"), name, report))


if __name__ == "__main__":
    sys.exit(guarded(main))
