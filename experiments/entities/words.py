"""Train the head that finds names and types, and measure the types."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from coref.document import Document
from coref.entities.heads import BEGINS, INSIDE, OUTSIDE, WordHead
from coref.entities.tagging import word_shapes
from coref.result.entity import TYPES
from coref.text.english.heads import head_of
from coref.text.english.words import is_capitalised, tag
from data_prep.typed import Typed, gum_mentions, litbank_mentions
from experiments.entities.encoded import Encoded, Reading
from experiments.entities.fitting import fit

UNKNOWN = -100
STEP_WORDS = 600
NAMED = ("person", "place", "organization")


class Words(NamedTuple):
    vectors: Tensor
    shapes: Tensor
    places: Tensor
    types: Tensor


def labelled(reading: Reading, gold: Document, mentions: Sequence[Typed], whole: bool) -> Words:
    """A capital outside every name may be in an unlabelled one. Where the labels are ``whole``,
    that holds only of a proper noun."""

    def may_be_named(word: int) -> bool:
        proper = tag(gold, word).startswith("NNP") and tag(gold, word + 1) != "CD"  # not "May 4"
        return is_capitalised(gold.words[word]) and (proper or not whole)

    places = torch.tensor([UNKNOWN if may_be_named(i) else OUTSIDE for i in range(len(gold.words))])
    types, seen = torch.full_like(places, UNKNOWN), set()
    named = []
    for mention in sorted(mentions, key=lambda m: m.words.end - m.words.start):
        if (head := head_of(gold, mention.words)) not in seen:  # the smallest with this head
            seen.add(head)
            types[head] = TYPES.index(mention.type)
            named += [(mention.name, mention.type)] if mention.name else []
    for (start, end), kind in named:  # a name hides those inside it
        places[start], places[start + 1 : end], types[start:end] = BEGINS, INSIDE, TYPES.index(kind)
    return Words(reading.vectors, word_shapes(reading.result.document), places, types)


def _documents(encoded: Encoded) -> Iterator[Words]:
    sources = encoded.corpora.sources
    gum = gum_mentions(sources / "gum", "train")
    for reading, (gold, mentions) in zip(encoded.corpus("gum", "train"), gum, strict=True):
        yield labelled(reading, gold, mentions, whole=True)
    for reading in encoded.corpus("litbank", "train"):
        document = reading.result.document
        yield labelled(reading, document, litbank_mentions(sources / "litbank", document), False)


def train(encoded: Encoded) -> WordHead:
    steps = [
        Words(*parts)
        for words in _documents(encoded)
        for parts in zip(*(column.split(STEP_WORDS) for column in words), strict=True)
    ]
    torch.manual_seed(0)
    head = WordHead(steps[0].vectors.shape[1])

    def loss(words: Words) -> Tensor:
        places, types = head(words.vectors, words.shapes)
        total = functional.cross_entropy(places, words.places, reduction="sum")
        return (total + functional.cross_entropy(types, words.types, reduction="sum")) / STEP_WORDS

    fit(head, steps, loss, epochs=5, rate=1.5e-3)
    return head


def measure(encoded: Encoded) -> dict[str, float]:
    """On GUM dev, over the entities' mentions that have a gold mention's head."""
    counts: Counter[tuple[str, bool]] = Counter()
    gum = gum_mentions(encoded.corpora.sources / "gum", "dev")
    for reading, (gold, mentions) in zip(encoded.corpus("gum", "dev"), gum, strict=True):
        by_size = sorted(mentions, key=lambda m: m.words.start - m.words.end)
        by_head = {head_of(gold, mention.words): mention for mention in by_size}
        result = reading.with_entities(encoded.heads)
        for entity in result.entities:
            for words in filter(None, map(result.document.word_span, entity.mentions)):
                if (mention := by_head.get(head_of(gold, words))) is None:
                    continue
                counts["all", mention.type == entity.type] += 1
                counts["all_baseline", mention.type == "person"] += 1
                if mention.name and mention.type in NAMED:
                    counts["named", mention.type == entity.type] += 1
                    counts["named_baseline", mention.type == "person"] += 1
    return {n: 100 * counts[n, True] / (counts[n, True] + counts[n, False]) for n, _ in counts}
