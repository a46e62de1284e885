"""Does quality hold over long documents?

python -m experiments.books windows LITBANK_DEV... --model fast --scheme litbank --singletons
python -m experiments.books names NOVEL.txt... --model fast

`windows` scores documents in one pass and in forced windows. `names` reports how well each
novel's most frequent names stay in one cluster, and the clusters that hold several names.
"""

import argparse
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from coref.cli.loading import add_loading_options, load_resolver
from coref.document import Document, Span
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.scoring import score_documents
from coref.settings.model_folder import ModelSettings
from coref.text.english.lexicon import TITLES, folded
from coref.text.english.words import tag

NAMES = 10
# A cluster holds a name when it has this many of its uses.
HELD = 3


def compare_windows(args: argparse.Namespace) -> None:
    gold = list(read_documents(args.paths))
    lengths = [len(document.words) for document in gold]
    with tempfile.TemporaryDirectory() as scratch:
        load_resolver(args).save(folder := Path(scratch))
        settings = ModelSettings.read(folder)
        for label, words in (("one pass", max(lengths)), ("a quarter", min(lengths) // 4)):
            config = settings.config.updated({"window_words": words}, folder)
            replace(settings, config=config).write(folder)
            resolver = load_resolver(argparse.Namespace(**vars(args) | {"model": folder}))
            report = score_documents(gold, [result.document for result in resolver.pipe(gold)])
            print(f"{label} (windows of at most {words} words): CoNLL F1 {report.conll:.2f}")


def name_uses(document: Document) -> Iterator[tuple[str, Span]]:
    """Every whole run of capitalised proper nouns, whether or not it was found as a mention."""

    def proper(word: int) -> bool:
        return tag(document, word) == "NNP" and document.words[word][0].isupper()

    for sentence in document.sentences:
        for is_name, run in groupby(range(*sentence), proper):
            words = list(run)
            spelt = [document.words[word] for word in words]
            if is_name and any(folded(word).rstrip(".") not in TITLES for word in spelt):
                yield " ".join(spelt), Span(words[0], words[-1] + 1)


def name_clusters(document: Document) -> dict[str, Counter[int | None]]:
    """For each name, how many of its uses each cluster has; None counts those in no cluster.

    A use belongs to the shortest mention that holds it, if that has at most three more words.
    """
    around = defaultdict(list)
    for number, cluster in enumerate(document.clusters or ()):
        for span in cluster:
            for word in range(*span):
                around[word].append((span.end - span.start, span.end, number))
    counts: dict[str, Counter[int | None]] = defaultdict(Counter)
    for name, (start, end) in name_uses(document):
        holders = [h for h in around[start] if h[1] >= end and h[0] <= end - start + 3]
        counts[name][min(holders)[2] if holders else None] += 1
    return counts


def report_names(args: argparse.Namespace) -> None:
    every_share = []
    for result in load_resolver(args).pipe(read_documents(args.paths)):
        counts = name_clusters(result.document)
        top = sorted(counts, key=lambda name: -counts[name].total())[:NAMES]
        print(f"\n{Path(result.id).name}, {len(result.document.words)} words")
        for name in top:
            largest = max(
                (n for cluster, n in counts[name].items() if cluster is not None), default=0
            )
            every_share.append(100 * largest / counts[name].total())
            print(f"  {name}: {every_share[-1]:.0f}% of {counts[name].total()}")
        held = defaultdict(list)
        for name, clusters in counts.items():
            for cluster, uses in clusters.items():
                if cluster is not None and uses >= HELD:
                    held[cluster].append(f"{name} ({uses})")
        for names in held.values():
            if len(names) > 1:
                print(f"  in one cluster: {', '.join(names)}")
    print(f"\nmedian share: {statistics.median(every_share):.1f}%")


def main(argv: Sequence[str] | None = None) -> None:
    checks = {"windows": compare_windows, "names": report_names}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("paths", nargs="+", metavar="PATH")
    add_loading_options(parser)
    args = parser.parse_args(argv)
    checks[args.check](args)


if __name__ == "__main__":
    raise SystemExit(guarded(main))
