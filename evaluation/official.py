"""Score a model, or its predictions, with the Perl reference scorer and with coref's own.

Ends with the system's row of Table III. The exit status is 1 if the two scorers disagree.
"""

import argparse
import json
import sys
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from coref.cli.loading import add_loading_options, load_resolver
from coref.cli.reading import add_reading_options, reading_options
from coref.document import Document
from coref.errors import CorefWarning, InputError
from coref.formats import ReadOptions, read_documents, write_documents
from coref.io.exits import guarded
from coref.io.writing import open_output, write_text
from coref.scoring import Report, ScoreOptions, score_documents
from coref.scoring.counts import CONLL_METRICS
from coref.scoring.matching import match_documents
from coref.scoring.pairing import document_error
from coref.scoring.reference import REFERENCE_METRICS
from coref.settings.locating import DEFAULT_MODEL
from evaluation.perl_scorer import disagreements, find_scorer, run_scorer
from evaluation.tables import LAYOUTS

KEY, RESPONSE, OUTPUT, SCORES = "key.conll", "response.conll", "scorer.txt", "scores.json"


def write_conll(documents: Iterable[Document], path: Path) -> None:
    """Write CoNLL-2012 afresh, with named headers and tabs: what the Perl scorer reads rightly."""
    with open_output(path) as stream:
        write_documents((replace(d, source=None) for d in documents), "conll", stream)


def _on_key_words(keys: Sequence[Document], responses: Iterable[Document]) -> list[Document]:
    """The responses as copies of their keys, since the Perl scorer compares only positions."""
    placed = []
    for key, _, clusters, _ in match_documents(keys, responses, ScoreOptions()):
        response = replace(key, char_clusters=clusters, char_heads={})
        if response.with_clusters(response.clusters or ()).char_clusters != clusters:
            cause = (
                "has a predicted mention that is not a run of its words, which CoNLL-2012 cannot "
                "hold; predict from the gold words, or use `coref score`"
            )
            raise document_error(cause, key)
        placed.append(response)
    return placed


def _responses(
    keys: Sequence[Document], args: argparse.Namespace
) -> tuple[Iterable[Document], tuple[str, ...]]:
    """The predictions, and what the signature should say of how they were made."""
    if args.predictions:
        return read_documents([args.predictions], replace(reading_options(args), response=True)), ()
    resolver = load_resolver(args)
    results = resolver.pipe(replace(key, char_mentions=None) for key in keys)
    progress = tqdm(results, desc="resolving", total=len(keys), unit="doc", disable=None)
    notes = ("mentions:predicted", "input:as-given", f"precision:{resolver.precision}")
    return (result.annotated() for result in progress), notes


def _score_written(
    folder: Path, keys: list[Document], responses: list[Document], notes: tuple[str, ...]
) -> Report:
    """Our scores for the very files that the Perl scorer reads."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CorefWarning)  # said when the predictions were placed
        conll = ReadOptions(format="conll")
        key, response = (read_documents([folder / name], conll) for name in (KEY, RESPONSE))
        report = score_documents(key, response, ScoreOptions(notes=notes))
        direct = score_documents(keys, responses).conll
    if abs(direct - report.conll) > 1e-9:
        warnings.warn(
            f"the CoNLL score is {report.conll:.3f} as written and {direct:.3f} as read, because "
            "repeated mentions count by the order of their clusters, which CoNLL-2012 fixes",
            CorefWarning,
            stacklevel=2,
        )
    return report


def _evaluate(args: argparse.Namespace, script: Path, folder: Path) -> int:
    keys = list(read_documents(args.gold, reading_options(args)))
    _check_keys(keys)
    predictions, notes = _responses(keys, args)
    responses = _on_key_words(keys, predictions)
    for stale in (OUTPUT, SCORES):
        (folder / stale).unlink(missing_ok=True)
    write_conll(keys, folder / KEY)
    write_conll(responses, folder / RESPONSE)
    report = _score_written(folder, keys, responses, notes)

    outputs, faults = [], []
    metrics = REFERENCE_METRICS if args.all_metrics else CONLL_METRICS
    for metric in metrics:  # one run each: `all` sums repeated mentions over metrics, and aborts
        output = run_scorer(script, metric, folder / KEY, folder / RESPONSE)
        outputs.append(f"METRIC {metric}:\n{output}")
        print(outputs[-1], flush=True)
        faults += disagreements(output, metric, report.totals)
    write_text(folder / OUTPUT, "\n".join(outputs))
    if faults:
        print("coref: error: the scorers disagree", *faults, sep="\n  ", file=sys.stderr)
        return 1
    write_text(folder / SCORES, json.dumps(report.to_json(per_document=True)) + "\n")
    print(f"Both scorers give the same counts for {', '.join(metrics)}.")
    print(f"Documents: {len(keys):,}\nSignature: {report.signature}\n")
    name = args.name or (
        args.predictions.stem if args.predictions else Path(args.model or DEFAULT_MODEL).name
    )
    print(LAYOUTS[args.to]([(name, report.totals)]))
    return 0


def _check_keys(keys: Sequence[Document]) -> None:
    """Refuse, before any prediction, what the Perl scorer could not score."""
    seen = set()
    for key in keys:
        if key.char_clusters is None:
            raise document_error("has no clusters, so it cannot be a key", key)
        if key.text.strip() and not key.word_chars:
            raise document_error("has no words, which CoNLL-2012 needs; use `coref evaluate`", key)
        if key.id in seen:
            raise document_error("occurs twice in the key; rename or remove one", key)
        seen.add(key.id)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m evaluation.official", description=__doc__)
    parser.add_argument("gold", type=Path, nargs="+", metavar="GOLD", help="files or folders")
    parser.add_argument(
        "--scorer", type=Path, required=True, metavar="PATH", help="scorer.pl v8.01, or its folder"
    )
    add_loading_options(parser)
    parser.add_argument(
        "--predictions", type=Path, metavar="FILE", help="score these, in place of a model's"
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help=f"keep {KEY}, {RESPONSE}, {OUTPUT} and {SCORES}"
    )
    parser.add_argument("--all-metrics", action="store_true", help="check CEAFm and BLANC too")
    parser.add_argument("--name", help="the system's name in the table")
    parser.add_argument("--to", choices=LAYOUTS, default="markdown", help="the table's layout")
    add_reading_options(parser)
    args = parser.parse_args(argv)
    if args.model and args.predictions:
        parser.error("give --model or --predictions, not both")

    script = find_scorer(args.scorer)
    if args.out is None:
        with tempfile.TemporaryDirectory() as folder:
            return _evaluate(args, script, Path(folder))
    if args.out.exists() and not args.out.is_dir():
        raise InputError("is a file; --out names a folder", args.out)
    for path in filter(None, (*args.gold, args.predictions)):
        if path.resolve() in {(args.out / name).resolve() for name in (".", KEY, RESPONSE)}:
            raise InputError(
                "is an input, and --out would write over it; name another folder", path
            )
    args.out.mkdir(parents=True, exist_ok=True)
    return _evaluate(args, script, args.out)


if __name__ == "__main__":
    raise SystemExit(guarded(main))
