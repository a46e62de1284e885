"""Typed dependency edges, and the neighbour sets that RGAT aggregates."""

import threading
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref.document import Span

Indices = NDArray[np.int64]

SELF, FROM_HEAD, FROM_DEPENDENT = range(3)
RELATIONS = 3
# Universal Dependencies' labels for English. Code 0 is for any other, and for no edge.
_LABELS = """acl acl:relcl advcl advmod amod appos aux case cc ccomp compound conj cop csubj det
discourse expl fixed flat iobj mark nmod nmod:poss nsubj nsubj:pass nummod obj obl parataxis punct
root vocative xcomp"""
LABEL_CODES = {label: code for code, label in enumerate(_LABELS.split(), 1)}


class _Chance(threading.local):
    """Making a generator takes a hundred times as long as seeding one."""

    def __init__(self) -> None:
        # RandomState's stream is frozen; Generator's may change between NumPy versions.
        self.random = np.random.RandomState(0)


_CHANCE = _Chance()


class Neighbours(NamedTuple):
    """One set of senders for each node and relation, in that order."""

    senders: Indices  # [edges], set after set
    sizes: Indices  # [nodes * RELATIONS]


def local_heads(heads: Sequence[int], words: Span) -> Indices:
    """The heads of a range of words, counted from its start. A head outside it is cut off."""
    local = np.asarray(heads[words.start : words.end], dtype=np.int64) - words.start
    return np.where((local >= 0) & (local < len(local)), local, np.arange(len(local)))


def edges(heads: Indices, symmetric: bool = False) -> tuple[Indices, Indices, Indices]:
    """The receiver, relation and sender of every edge, self-loops included."""
    nodes = np.arange(len(heads))
    dependents = nodes[heads != nodes]
    governors = heads[dependents]
    parts = [
        (nodes, SELF, nodes),
        (dependents, FROM_HEAD, governors),
        (governors, FROM_DEPENDENT, dependents),
    ]
    if symmetric:
        parts += [(governors, FROM_HEAD, dependents), (dependents, FROM_DEPENDENT, governors)]
    return (
        np.concatenate([receivers for receivers, _, _ in parts]),
        np.concatenate([np.full(len(receivers), relation) for receivers, relation, _ in parts]),
        np.concatenate([senders for _, _, senders in parts]),
    )


def neighbours(heads: Indices, samples: int, symmetric: bool = False) -> Neighbours:
    """N(i, r): the senders of relation-r edges into i, or i alone when there are none.

    With ``samples``, each set fills that many slots: a smaller set keeps every member and
    adds random repeats, and a larger one gives draws with replacement. The trees seed the
    draws, so the same text always gets the same graph.
    """
    receivers, relations, senders = edges(heads, symmetric)
    sets = receivers * RELATIONS + relations
    empty = np.flatnonzero(np.bincount(sets, minlength=len(heads) * RELATIONS) == 0)
    sets = np.concatenate([sets, empty])
    senders = np.concatenate([senders, empty // RELATIONS])[np.argsort(sets, kind="stable")]
    sizes = np.bincount(sets)
    if not samples:
        return Neighbours(senders, sizes)
    (random := _CHANCE.random).seed(zlib.crc32(heads.astype("<i8").tobytes()))
    size, slot = sizes[:, None], np.arange(samples)
    draws = (random.random_sample((len(sizes), samples)) * size).astype(np.int64)
    members = np.where((slot < size) & (size <= samples), slot, draws)  # [sets, samples]
    starts = (np.cumsum(sizes) - sizes)[:, None]
    return Neighbours(senders[starts + members].ravel(), np.full(len(sizes), samples))


def edge_labels(sets: Neighbours, labels: Sequence[str]) -> Indices:
    """Each edge's relation and dependency label as one code, [edges]. A loop has its word's."""
    codes = np.array(
        [LABEL_CODES.get(name) or LABEL_CODES.get(name.split(":")[0], 0) for name in labels]
    )
    receivers, relations = np.divmod(np.repeat(np.arange(len(sets.sizes)), sets.sizes), RELATIONS)
    dependents = np.where(relations == FROM_HEAD, receivers, sets.senders)
    real = (relations == SELF) | (sets.senders != receivers)
    return RELATIONS * codes[dependents] * real + relations


def depths(heads: Indices) -> Indices:
    """Each word's distance from its root, by pointer doubling."""
    depth, above = (heads != np.arange(len(heads))).astype(np.int64), heads
    for _ in range(len(heads).bit_length()):
        depth, above = depth + depth[above], above[above]
    return depth
