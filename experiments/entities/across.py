"""Measure `coref link` against matching names exactly, as B³ errors (100 - F1).

The items are the named entities whose identity the corpus gives. Without --model they are the
corpus's own. With it they are the model's, each with the identity of most of its mentions.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

import numpy as np

import coref
from coref.document import Document
from coref.io.exits import guarded
from coref.io.json_records import JsonObject
from coref.result.entity import Found
from coref.scoring.report import columns
from data_prep.identities import Labelled, ecb, gum
from experiments.corpora import Corpora
from experiments.entities.encoded import Encoded

RESAMPLES = 1000


def predicted(gold: Sequence[Labelled], encoded: Encoded, name: str) -> list[Labelled]:
    """The model's entities for these texts, whose clusters are kept under ``name``."""
    readings = encoded.texts(name, lambda: [Document(g["id"], g["text"]) for g, _ in gold])
    results = (reading.with_entities(encoded.heads) for reading in readings)
    lines = ({"id": r.id, "text": r.text, **Found(r.entities).record()} for r in results)
    return [Labelled(line, aligned(line, key)) for line, key in zip(lines, gold, strict=True)]


def aligned(line: JsonObject, gold: Labelled) -> list[str | None]:
    """Each gold mention votes for the predicted one that it overlaps best, by at least half.

    ECB+ marks heads, so a phrase also matches the mention that it ends with.
    """
    spans = [(*span, i) for i, entity in enumerate(line["entities"]) for span in entity["mentions"]]
    votes: list[Counter[str | None]] = [Counter() for _ in line["entities"]]
    for entity, identity in zip(gold.line["entities"], gold.identities, strict=True):
        for start, end in entity["mentions"]:
            fits = [
                (share, i)
                for a, b, i in spans
                if a < end and start < b
                if (share := (min(b, end) - max(a, start)) / (max(b, end) - min(a, start))) >= 0.5
                or (b == end and a < start and entity["aliases"])
            ]
            if fits:
                votes[max(fits)[1]][identity] += 1
    return [own.most_common(1)[0][0] if own else None for own in votes]


def b_cubed(key: Sequence[Hashable], response: Sequence[Hashable]) -> np.ndarray:
    """Each item's precision and recall: [items, 2]."""
    pairs = list(zip(key, response, strict=True))
    both, keys, responses = Counter(pairs), Counter(key), Counter(response)
    return np.array([(both[k, r] / responses[r], both[k, r] / keys[k]) for k, r in pairs])


def measure(scored: Sequence[Labelled], others: Sequence[Labelled] = ()) -> JsonObject:
    """``others`` are linked first. Their entities count in clusters, but are not items."""
    documents = [*others, *scored]
    rows = [
        (identity, entity["name"], entity["key"], position >= len(others))
        for position, line in enumerate(coref.link(line for line, _ in documents))
        for entity, identity in zip(line["entities"], documents[position].identities, strict=True)
        if identity and entity["aliases"]
    ]
    identities, names, keys, wanted = zip(*rows, strict=True)
    scores = np.hstack([b_cubed(identities, names), b_cubed(identities, keys)])  # [items, 4]
    groups = defaultdict(list)
    for item in np.flatnonzero(wanted):
        groups[identities[item]].append(item)
    sums = np.array([[*scores[items].sum(0), len(items)] for items in groups.values()])

    def errors(totals: np.ndarray) -> np.ndarray:
        precision, recall = totals[0:4:2] / totals[4], totals[1:4:2] / totals[4]
        return 100 - 200 * precision * recall / (precision + recall)

    totals, random = sums.sum(0), np.random.default_rng(0)
    exact, linked = errors(totals)
    drawn = np.array([errors(random.choice(sums, len(sums)).sum(0)) for _ in range(RESAMPLES)])
    gains = 100 - 100 * drawn[:, 1] / np.maximum(drawn[:, 0], 1e-9)
    return {
        "entities": int(totals[4]),
        "identities": len(groups),
        "exact_errors": round(exact, 2),
        "link_errors": round(linked, 2),
        "fewer_errors": round(100 - 100 * linked / exact, 1) if exact else 0.0,
        "interval": np.percentile(gains, [2.5, 97.5]).round().tolist(),  # resampling identities
        "link_precision": round(100 * totals[2] / totals[4], 1),
        "link_recall": round(100 * totals[3] / totals[4], 1),
    }


def measures(args: argparse.Namespace) -> Iterator[tuple[str, JsonObject]]:
    def read(corpus: str, split: str) -> list[Labelled]:
        gold = list({"gum": gum, "ecbplus": ecb}[corpus](args.corpora / corpus, split))
        if not args.model:
            return gold
        encoded = Encoded(args.model, Corpora(args.corpora, args.work))
        return predicted(gold, encoded, f"across-{corpus}-{split}")

    documents = read("gum", args.split)
    yield f"GUM {args.split}", measure(documents)
    if args.split == "dev":
        yield "GUM dev, after train", measure(documents, read("gum", "train"))
    documents = read("ecbplus", args.split)
    # An id with a colon holds within one document: six stories have six ids for the FBI.
    shared = [
        Labelled(d.line, [i if i and ":" not in i else None for i in d[1]]) for d in documents
    ]
    yield f"ECB+ {args.split}", measure(shared)
    yield f"ECB+ {args.split}, with one-document ids", measure(documents)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m experiments.entities.across", description=__doc__
    )
    parser.add_argument("--corpora", type=Path, required=True, help="holds gum/ and ecbplus/")
    parser.add_argument("--model", help="find the entities with this model")
    parser.add_argument("--split", choices=("train", "dev"), default="dev")
    parser.add_argument(
        "--work", type=Path, default=Path("runs/models"), help="keeps the model's clusters"
    )
    parser.add_argument("--json", action="store_true", help="print one object")
    args = parser.parse_args(argv)
    results = dict(measures(args))
    if args.json:
        print(json.dumps(results))
    else:
        header = [name.replace("_", " ") for name in next(iter(results.values()))]
        rows = [[name, *map(str, row.values())] for name, row in results.items()]
        print(columns([["corpus", *header], *rows]))


if __name__ == "__main__":
    sys.exit(guarded(main))
