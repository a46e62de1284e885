"""Measure the GAP systems and print their tables. A stopped run goes on where it stopped."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from coref.cli.loading import add_runtime_options
from coref.errors import CorefWarning, InputError
from coref.gap.published.recipes import SYSTEMS, Recipe, parse_assignments
from coref.io.exits import guarded
from coref.io.writing import write_text
from coref.settings.locating import bundled_names
from experiments.gap.measure import Bench, changes_for, read_result
from experiments.gap.report import PLOT, plot_confusion, tables, update_page
from experiments.gap.rows import Row, all_rows


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m experiments.gap", description=__doc__)
    parser.add_argument(
        "data",
        type=Path,
        nargs="?",
        default=Path("corpora/gap"),
        metavar="GAP_DIR",
        help="holds the three .tsv files (default: corpora/gap)",
    )
    parser.add_argument(
        "--out", type=Path, default=Path("runs/gap"), metavar="DIR", help="(default: runs/gap)"
    )
    parser.add_argument(
        "--only",
        nargs="*",
        metavar="ROW",
        help="measure just these rows, by name or pattern; with none, just write the tables",
    )
    parser.add_argument(
        "--models",
        nargs="*",
        metavar="NAME|DIR",
        help="document models (default: the bundled ones)",
    )
    parser.add_argument(
        "--vectors", metavar="FILE|NAME", help="a GloVe-format file or a spaCy pipeline"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting in every system that has it; the tables say so",
    )
    parser.add_argument("--page", type=Path, metavar="FILE", help="a Markdown page to update")
    add_runtime_options(parser)
    return parser


def chosen_rows(rows: Sequence[Row], patterns: Sequence[str] | None) -> list[Row]:
    for pattern in patterns or ():
        if not any(fnmatch(row.name, pattern) for row in rows):
            raise InputError(f"no row is {pattern!r}; choose {', '.join(r.name for r in rows)}")
    return [r for r in rows if patterns is None or any(fnmatch(r.name, p) for p in patterns)]


def main(argv: Sequence[str] | None = None) -> None:
    args = build_parser().parse_args(argv)
    rows = all_rows(bundled_names() if args.models is None else args.models)
    if len({row.name for row in rows}) < len(rows):
        raise InputError("two of --models have the same name; rename one's folder")
    changes = parse_assignments(args.set) | ({"vectors": args.vectors} if args.vectors else {})
    if unknown := set(changes).difference(*(Recipe.of(name).flat() for name in SYSTEMS)):
        raise InputError(f"no system has the setting {min(unknown)!r}", "--set")

    bench = Bench(args.data, args.out, args.parser, args.device)
    for row in chosen_rows(rows, args.only):
        own, result = changes_for(row, changes), read_result(row, args.out)
        if result is not None:
            if any(result["changes"].get(key) != value for key, value in own.items()):
                cause = f"was measured with other settings; delete {args.out / row.name} to redo it"
                warnings.warn(f"{row.name} {cause}", CorefWarning, stacklevel=1)
        elif changes_for(row, {"vectors": ""}) and "vectors" not in own:
            warnings.warn(
                f"{row.name} needs --vectors, so it is not run", CorefWarning, stacklevel=1
            )
        else:
            print(f"measuring {row.name}", file=sys.stderr, flush=True)
            bench.measure(row, own)

    measured = [(row, read_result(row, args.out)) for row in rows]
    args.out.mkdir(parents=True, exist_ok=True)
    write_text(args.out / "tables.md", tables(measured))
    plot_confusion(measured, args.out / PLOT)
    if args.page:
        update_page(args.page, measured)
    print(tables(measured), end="")


if __name__ == "__main__":
    sys.exit(guarded(main))
