"""Measure speed and memory on a CPU, from raw text to clusters. Needs Linux and a quiet machine.

sections:
  speed      words a second, peak memory and time to first result, for our models, their
             encoders run plainly and fastcoref
  start      a cold `coref resolve --text` against importing its libraries, and against --release
  release    words a second against --release; only on request
  precision  int8 against float32, also with only AVX2's instructions; only on request
  book       time and peak memory on one document of 100,000 words against one of 10,000
  novel      the shortest of the novels, whole, for us and for fastcoref under a memory cap
  million    one document of 1,000,000 words; only on request

Each section replaces its own part of benchmark.json and benchmark.md as it finishes.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from coref.errors import InputError
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.settings.locating import bundled_names
from data_prep.gum import split_files
from experiments.benchmark.measure import say
from experiments.benchmark.report import TITLES, markdown
from experiments.benchmark.results import machine, read_sections, write_sections
from experiments.benchmark.sections import (
    Section,
    document_section,
    precision_section,
    release_section,
    speed_section,
    start_section,
)
from experiments.benchmark.systems import (
    FASTCOREF_INSTALL,
    find_fastcoref,
    find_model,
    find_released,
)
from experiments.benchmark.targets import MILLION
from experiments.benchmark.texts import count_words, deal, read_novels, sentence_pairs


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m experiments.benchmark",
        description=__doc__,
        epilog="fastcoref needs an environment of its own:\n"
        f"  python -m venv fastcoref-env\n  fastcoref-env/bin/{FASTCOREF_INSTALL}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "--sections",
        nargs="+",
        choices=TITLES,
        default=["speed", "start", "book", "novel"],
        help="default: speed start book novel",
    )
    add("--out", type=Path, default=Path("runs/benchmark"), help="default: %(default)s")
    add("--resume", action="store_true", help="skip sections already done with these settings")
    add("--threads", type=_count, help="threads and cores for each system (default: all)")
    add("--fastcoref", metavar="PYTHON", help="also run fastcoref, with this interpreter")
    add("--release", type=Path, metavar="DIR", help="a checkout of a release, to compare with")

    add = parser.add_argument_group("speed, start, release and precision").add_argument
    add("--gum", type=Path, default=Path("corpora/gum"), help="GUM (default: %(default)s)")
    add(
        "--models",
        nargs="+",
        metavar="MODEL",
        default=bundled_names(),
        help="bundled names or folders; NAME=DIR holds a folder to the targets of a bundled "
        "name (default: all bundled)",
    )
    add("--start-model", metavar="MODEL", default="accurate", help="default: %(default)s")
    add(
        "--paired-model",
        metavar="MODEL",
        default="fast",
        help="for release and precision (default: %(default)s)",
    )
    add("--rounds", type=_count, default=3, help="and cold starts (default: %(default)s)")
    for option, default in (("--short-words", 1200), ("--article-words", 2000)):
        add(
            option, type=_count, default=default, metavar="N", help="a round (default: %(default)s)"
        )

    add = parser.add_argument_group("book, novel and million").add_argument
    add(
        "--novels",
        type=Path,
        default=Path("corpora/litbank/original"),
        help="a text file or a folder of them (default: %(default)s)",
    )
    add("--book-model", metavar="MODEL", default="fast", help="default: %(default)s")
    add(
        "--book-words",
        type=_count,
        nargs=2,
        default=[10_000, 100_000],
        metavar=("FEW", "MANY"),
        help="default: 10000 100000",
    )
    add("--million-words", type=_count, default=MILLION, metavar="N", help="default: %(default)s")
    add("--cap-gb", type=float, default=4.0, help="resident memory for the novel (default: 4)")
    return parser


def _count(argument: str) -> int:
    if not argument.isdecimal() or int(argument) < 1:
        raise argparse.ArgumentTypeError(f"{argument!r} is not a whole number above 0")
    return int(argument)


def _check(args: argparse.Namespace, threads: int, cores: int) -> None:
    if threads > cores:
        raise InputError(f"--threads is {threads}, but there are only {cores} cores")
    if not 0 < args.cap_gb < float("inf"):
        raise InputError("--cap-gb must be a number above 0")
    if args.book_words[0] >= args.book_words[1]:
        raise InputError("--book-words takes a smaller number, then a larger one")
    if args.out.exists() and not args.out.is_dir():
        raise InputError("is a file; --out takes a folder", args.out)
    if "release" in args.sections and not args.release:
        raise InputError("the section release needs --release, a checkout to compare with")
    if "speed" in args.sections and not args.models:
        raise InputError("no models are bundled; name some with --models")


def plan(args: argparse.Namespace, threads: int, scratch: Path) -> dict[str, Section]:
    """The chosen sections. Every input is read and checked before anything is measured."""
    chosen = set(args.sections)
    speed, books = "speed" in chosen, chosen & {"book", "novel", "million"}
    if chosen & {"speed", "release", "precision"}:
        documents = list(read_documents(split_files(args.gum, "dev")))
        pairs, articles = sentence_pairs(documents), (document.text for document in documents)
        workloads = {
            "two-sentence texts": deal(pairs, args.short_words, args.rounds, "--short-words"),
            "articles": deal(articles, args.article_words, args.rounds, "--article-words"),
        }
    if speed:
        models = [find_model(model) for model in args.models]
    if books:
        novels = read_novels(args.novels)
        ours = find_model(args.book_model).ours
    rivals = []
    if args.fastcoref is not None and {"speed", "novel"} & set(args.sections):
        say("preparing fastcoref")
        rivals.append(find_fastcoref(args.fastcoref, scratch, threads))

    sections = {}
    if speed:
        sections["speed"] = speed_section(models, rivals, workloads, threads)
    if "start" in chosen:
        cold = find_model(args.start_model).ours
        released = args.release and find_released(args.release, cold.name)
        sections["start"] = start_section(cold, released, args.rounds, threads)
    if chosen & {"release", "precision"}:
        paired = find_model(args.paired_model).ours
        sections["precision"] = precision_section(paired, workloads, threads)
    if "release" in chosen:
        released = find_released(args.release, paired.name)
        sections["release"] = release_section(paired, released, workloads, threads)
    if books:
        few, many = args.book_words
        # The short run is noisier. Having it on both sides also cancels a steady drift.
        sections["book"] = document_section([ours], novels, [few, many, few], threads)
        words, title = min((count_words([text]), title) for title, text in novels.items())
        sections["novel"] = document_section(
            [ours, *rivals], {title: novels[title]}, [words], threads, args.cap_gb
        )
        sections["million"] = document_section([ours], novels, [args.million_words], threads)
    return {name: sections[name] for name in args.sections}


def main(argv: Sequence[str] | None = None) -> None:
    args = build_parser().parse_args(argv)
    if sys.platform != "linux":
        raise InputError("the benchmark needs Linux, where it can watch memory and set cores")
    hardware, load = machine(), os.getloadavg()[0]
    threads = args.threads or hardware["cores"]
    _check(args, threads, hardware["cores"])
    done = read_sections(args.out)
    with tempfile.TemporaryDirectory() as scratch:
        sections = plan(args, threads, Path(scratch))
        args.out.mkdir(parents=True, exist_ok=True)
        for name, section in sections.items():
            settings = section.settings | {"machine": hardware}
            if args.resume and name in done and done[name]["settings"] == settings:
                say(f"{name}: already done")
                continue
            conditions = {"date": date.today().isoformat(), "load_average": load}
            done[name] = {"settings": settings, **conditions, "measured": section.measure()}
            write_sections(args.out, done)
    print(markdown(done), end="")


if __name__ == "__main__":
    sys.exit(guarded(main))
