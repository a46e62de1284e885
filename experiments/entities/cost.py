"""What entities add to the time, as ratios of processor time within one run."""

import time
from collections.abc import Sequence

import coref
from coref.resolver import Resolver
from data_prep.pdnc import novels
from experiments.entities.encoded import Encoded

ARTICLES = 8
BOOK_CHARACTERS = 20_000


def _seconds(resolver: Resolver, texts: Sequence[str]) -> tuple[float, float]:
    """For the clusters, and then for the entities."""
    start = time.process_time()
    results = list(resolver.pipe(texts))
    middle = time.process_time()
    for result in results:
        result.entities  # noqa: B018
    return middle - start, time.process_time() - middle


def measure(encoded: Encoded) -> dict[str, float]:
    """Per cent added on articles and on a novel's opening, and the growth over five times that."""
    resolver = coref.load(encoded.model, device="cpu")
    first, *articles = (d.text for d in encoded.corpora.read("gum", "dev")[: ARTICLES + 1])
    book = next(novels(encoded.corpora.sources / "pdnc")).document.text
    _seconds(resolver, [first])
    texts = (articles, [book[:BOOK_CHARACTERS]], [book[: 5 * BOOK_CHARACTERS]])
    many, short, long = (_seconds(resolver, some) for some in texts)
    return {
        "articles": 100 * many[1] / many[0],
        "novel": 100 * long[1] / long[0],
        "growth": long[1] / short[1],
    }
