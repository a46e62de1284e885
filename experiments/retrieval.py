"""Measure what resolving is worth to search: recall at 5 over passages, with and without it.

Each question asks about the subject of a clause in the file's trees, by the name that its gold
cluster gives it. All documents share one index, cut at the same places either way.
It prints one JSON object, which ``python -m experiments.results`` makes a table of.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from coref.cli.loading import add_loading_options, load_resolver
from coref.document import Document, Span
from coref.errors import InputError
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.result.chunk import Chunk
from coref.result.resolution import Resolution
from coref.scoring.bootstrap import interval
from coref.text.english.naming import cluster_name, naming_mention
from coref.text.english.phrases import Kind, mention_kind
from coref.text.english.words import relation, sentence_of, spelling, tag

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
TOP = 5
EMBEDDED_TOGETHER = 16
K1, B = 1.5, 0.75
SUBJECTS = ("he", "she", "it", "they")

Scores = Callable[[Sequence[str], Sequence[str]], np.ndarray]  # -> [questions, passages]


class Question(NamedTuple):
    text: str
    document: str
    place: int  # of the subject, whose passage is the answer
    by_pronoun: bool


def questions(gold: Document) -> Iterator[Question]:
    """From "He inherited the title" comes "Lord Byron inherited what?".

    A subject is a pronoun whose sentence has no word of its name, or else is that name: the
    second kind shows whether resolving harms what search already finds.
    """
    assert gold.syntax is not None
    for cluster in gold.char_clusters or ():
        naming = naming_mention(gold, cluster)
        if mention_kind(gold, cluster[naming]) not in (Kind.NAME, Kind.NOUN):
            continue
        name = cluster_name(gold, cluster, naming)
        telling = {word for word in terms(name) if len(word) > 3} or set(terms(name))
        for span in cluster:
            first, stop = gold.word_span(span) or Span(0, 0)
            heads = gold.syntax.heads
            word = next((w for w in range(first, stop) if not first <= heads[w] < stop), None)
            if (
                word is None
                or relation(gold, word) != "nsubj"
                or tag(gold, heads[word])[:2] != "VB"
            ):
                continue
            sentence = gold.text[slice(*gold.char_span(sentence_of(gold, word)))]
            pronoun = spelling(gold, word) in SUBJECTS and not telling & set(terms(sentence))
            if pronoun or gold.text[slice(*span)] == name:
                yield Question(
                    f"{name} {gold.words[heads[word]]} what?", gold.id, span.start, pronoun
                )


def terms(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def bm25(asked: Sequence[str], passages: Sequence[str]) -> np.ndarray:
    """Okapi BM25, with Lucene's inverse document frequency."""
    counts = [Counter(terms(passage)) for passage in passages]
    lengths = np.array([count.total() for count in counts])
    damping = K1 * (1 - B + B * lengths / lengths.mean())

    @cache
    def weights(term: str) -> np.ndarray:  # [passages]
        uses = np.array([count[term] for count in counts])
        holding = np.count_nonzero(uses)
        rarity = np.log(1 + (len(passages) - holding + 0.5) / (holding + 0.5))
        return rarity * uses * (K1 + 1) / (uses + damping)

    return np.stack([sum(map(weights, terms(q)), np.zeros(len(passages))) for q in asked])


class Embedder:
    """Cosines of mean-pooled states of at most 256 pieces, as the model's card prescribes."""

    def __init__(self) -> None:
        from transformers import AutoModel, AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(EMBEDDER)
        self._model = AutoModel.from_pretrained(EMBEDDER).eval().requires_grad_(False)
        self._known: dict[str, np.ndarray] = {}

    def __call__(self, asked: Sequence[str], passages: Sequence[str]) -> np.ndarray:
        return self._vectors(asked) @ self._vectors(passages).T

    def _vectors(self, texts: Sequence[str]) -> np.ndarray:  # [texts, width]
        new = sorted(set(texts) - self._known.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(new), EMBEDDED_TOGETHER):
            batch = new[start : start + EMBEDDED_TOGETHER]
            pieces = self._tokenizer(
                batch, padding=True, truncation=True, max_length=256, return_tensors="pt"
            )
            states = self._model(**pieces).last_hidden_state  # [batch, pieces, width]
            sums = (states * pieces["attention_mask"][..., None]).sum(1).numpy()
            self._known |= zip(batch, sums / np.linalg.norm(sums, axis=1)[:, None], strict=True)
        return np.stack([self._known[text] for text in texts])


def hits(
    scores: Scores, asked: Sequence[Question], chunks: Sequence[Chunk], texts: Sequence[str]
) -> list[bool]:
    best = np.argsort(-scores([question.text for question in asked], texts), kind="stable")
    return [
        any(c.id == q.document and c.start <= q.place < c.end for c in (chunks[i] for i in row))
        for q, row in zip(asked, best[:, :TOP], strict=True)
    ]


def recalls(
    asked: Sequence[Question], before: Sequence[bool], after: Sequence[bool]
) -> dict[str, Any]:
    """Both recalls as percentages, and the gain with its interval over documents."""
    rows: dict[str, np.ndarray] = {}
    for question, *found in zip(asked, before, after, strict=True):
        rows[question.document] = rows.get(question.document, 0) + np.array([1, *found])
    gain = interval(
        [r.tolist() for r in rows.values()], lambda sums: 100 * (sums[2] - sums[1]) / sums[0]
    )
    return {
        "questions": len(asked),
        "written": round(100 * sum(before) / len(asked), 3),
        "resolved": round(100 * sum(after) / len(asked), 3),
        "gain": [round(value, 3) for value in gain],
    }


def measure(
    golds: Sequence[Document], results: Sequence[Resolution], sizes: Sequence[int]
) -> Iterator[dict[str, Any]]:
    """A row for each size of passage and each search, with the recalls by kind of subject."""
    sources = {gold.id: gold.text for gold in golds}
    everything = [question for gold in golds for question in questions(gold)]
    kinds = {
        "pronoun": [question for question in everything if question.by_pronoun],
        "name": [question for question in everything if not question.by_pronoun],
    }
    if not all(kinds.values()):
        raise InputError("the gold files need subjects that are pronouns, and some that are names")
    searches: dict[str, Scores] = {"BM25": bm25, "MiniLM": Embedder()}
    for words in sizes:
        chunks = [chunk for result in results for chunk in result.chunks(words)]
        forms = [sources[c.id][c.start : c.end] for c in chunks], [c.text for c in chunks]
        for name, search in searches.items():
            yield {"words": words, "passages": len(chunks), "search": name} | {
                kind: recalls(asked, *(hits(search, asked, chunks, texts) for texts in forms))
                for kind, asked in kinds.items()
            }


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.retrieval", description=__doc__)
    parser.add_argument("gold", nargs="+", help="labelled files with trees")
    parser.add_argument("--chunk-words", type=int, nargs="+", default=[50, 200], metavar="N")
    add_loading_options(parser)
    args = parser.parse_args(argv)
    golds = list(read_documents(args.gold))
    if not all(gold.syntax for gold in golds):
        parser.error("the gold files have no trees")
    bare = (Document(gold.id, gold.text) for gold in golds)  # as a user has them
    results = list(load_resolver(args).pipe(bare))
    print(json.dumps({"rows": list(measure(golds, results, args.chunk_words))}))


if __name__ == "__main__":
    sys.exit(guarded(main))
