"""Work and memory on long documents, counted and never timed."""

import random
import tracemalloc
from difflib import SequenceMatcher

import pytest

from coref.document import Document
from coref.scoring import alignment
from coref.scoring.clusters import score_clusters


def peak_memory(count):
    chance = random.Random(0)
    key = [range(4 * k, 4 * k + 4) for k in range(count)]
    response = [[] for _ in key]
    for mention in range(4 * count):
        response[chance.randrange(count) if chance.random() < 0.3 else mention // 4].append(mention)
    tracemalloc.start()
    try:
        scores = score_clusters(key, [cluster for cluster in response if cluster])
        assert 0.68 < scores.ceafm.f1 < 0.75
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_grows_with_the_clusters_not_with_their_square():
    peak_memory(100)  # imports
    assert peak_memory(2000) < 6 * peak_memory(500)


@pytest.mark.parametrize(
    "gone",
    [{9000}, set(range(50, 20_000, 500)), set(range(3000, 3300)), set(range(19_700, 20_000))],
)
def test_alignment_compares_only_the_words_near_a_difference(monkeypatch, gone):
    compared = []

    def counting(junk, ours, theirs):
        compared.append(len(ours) * len(theirs))
        return SequenceMatcher(junk, ours, theirs)

    monkeypatch.setattr(alignment, "SequenceMatcher", counting)
    words = random.Random(0).choices([f"w{n}" for n in range(2000)], k=20_000)
    kept = [index for index in range(len(words)) if index not in gone]
    key = Document.from_words("d", [words])
    response = Document.from_words("d", [[words[index] for index in kept]])
    place = alignment.align(key, response).place
    assert list(map(place, response.word_chars)) == [key.word_chars[index] for index in kept]
    assert 0 < sum(compared) < len(words) ** 2 / 100
