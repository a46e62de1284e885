"""Time `coref score` against the Perl reference scorer, whole process against whole process.

The key is drawn from a gold corpus: 300 documents, and a long one made by joining documents until
it has 3,000 mentions. The response is the key with seeded errors. The Perl scorer runs once each
for MUC, B³ and CEAFφ4; `coref score` runs once, and computes every metric.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random

from coref.document import Document, Span
from coref.errors import InputError
from coref.formats import ReadOptions, read_documents
from coref.io.exits import guarded
from coref.scoring.counts import CONLL_METRICS
from coref.scoring.report import columns, scores_from_json
from evaluation.official import write_conll
from evaluation.perl_scorer import disagreements, find_scorer, run_scorer


def with_errors(key: Document, random: Random, rate: float = 0.1) -> Document:
    """A plausible response: mentions missed, cut short, split off and put in another cluster.

    Each of those befalls a share ``rate`` of the mentions.
    """
    clusters = key.clusters or ()
    homes: dict[Span, int] = {}
    for index, cluster in enumerate(clusters):
        for span in cluster:
            match int(random.random() / rate):
                case 0:
                    pass
                case 1:
                    homes[Span(span.end - 1, span.end)] = index
                case 2:
                    homes[span] = index + len(clusters)
                case 3:
                    homes[span] = max(0, index + random.randint(-3, 3))
                case _:
                    homes[span] = index
    response: dict[int, list[Span]] = {}
    for span, home in sorted(homes.items()):
        response.setdefault(home, []).append(span)
    return key.with_clusters(cluster for cluster in response.values() if len(cluster) > 1)


def joined(id: str, documents: Iterable[Document], mentions: int | None = None) -> Document:
    """The documents as one, with their words and at most that many of their mentions."""
    sentences: list[Sequence[str]] = []
    clusters: list[list[tuple[int, int]]] = []
    words, room = 0, sys.maxsize if mentions is None else mentions
    for document in documents:
        sentences += [document.words[start:end] for start, end in document.sentences]
        for cluster in document.clusters or ():
            if room:
                clusters.append([(start + words, end + words) for start, end in cluster[:room]])
                room -= len(clusters[-1])
        words += len(document.words)
        if not room:
            break
    return Document.from_words(id, sentences, clusters=clusters)


def _timed(program: Callable[[], str]) -> tuple[str, float, float]:
    """A program's output, and its child processes' seconds on the clock and on the processor."""
    before, start = os.times(), time.perf_counter()
    output = program()
    wall, after = time.perf_counter() - start, os.times()
    return output, wall, sum(after[2:4]) - sum(before[2:4])


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m experiments.scorer_speed", description=__doc__)
    parser.add_argument("gold", type=Path, nargs="+", metavar="GOLD", help="files or folders")
    parser.add_argument("--scorer", type=Path, required=True, help="scorer.pl v8.01, or its folder")
    parser.add_argument("--documents", type=int, default=300, help="default: %(default)s")
    parser.add_argument("--mentions", type=int, default=3000, help="in the long document")
    args = parser.parse_args(argv)
    if args.documents < 0 or args.mentions < 1:
        parser.error("--documents must be at least 0, and --mentions at least 1")
    script = find_scorer(args.scorer)
    corpus = [
        document for document in read_documents(args.gold, ReadOptions()) if document.clusters
    ]
    if not corpus:
        raise InputError("has no documents with words and clusters", args.gold[0])
    keys = [joined(f"d{i}", [d]) for i, d in enumerate(islice(cycle(corpus), args.documents))]
    keys.append(joined("long", cycle(corpus), args.mentions))
    random = Random(0)

    with tempfile.TemporaryDirectory() as folder:
        key, response = Path(folder, "key.conll"), Path(folder, "response.conll")
        write_conll(keys, key)
        write_conll((with_errors(document, random) for document in keys), response)
        command = [sys.executable, "-m", "coref", "score", str(key), str(response), "--json"]
        ours = _timed(lambda: subprocess.check_output(command, encoding="utf-8"))
        perl = {m: _timed(partial(run_scorer, script, m, key, response)) for m in CONLL_METRICS}

    scores = scores_from_json(json.loads(ours[0]))
    if faults := [fault for m, run in perl.items() for fault in disagreements(run[0], m, scores)]:
        print("coref: error: the scorers disagree", *faults, sep="\n  ", file=sys.stderr)
        return 1
    wall, cpu = (sum(run[1] for run in perl.values()), sum(run[2] for run in perl.values()))
    times = {f"scorer.pl {metric}": run[1:] for metric, run in perl.items()}
    times |= {"scorer.pl, all three": (wall, cpu), "coref score": ours[1:]}
    times["Ratio"] = (wall / ours[1], cpu / ours[2] if ours[2] else float("nan"))
    print(
        f"{len(keys):,} documents, {sum(len(k.words) for k in keys):,} words, "
        f"{scores.mentions.recall_denominator:,.0f} key mentions; the long document has "
        f"{len(keys[-1].clusters or ()):,} clusters. Both score {scores.conll:.2f}.\n"
    )
    rows = [[name, *(f"{number:.2f}" for number in pair)] for name, pair in times.items()]
    print(columns([["Program", "Wall (s)", "CPU (s)"], *rows]))
    return 0


if __name__ == "__main__":
    raise SystemExit(guarded(main))
