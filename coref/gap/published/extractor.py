"""The one feature extractor: from parsed rows to the tensors that a system's network reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from coref.errors import InputError
from coref.gap.published import features
from coref.gap.published.gender import with_neutral_pronouns
from coref.gap.published.parsed import ParsedRow
from coref.gap.published.recipes import Recipe
from coref.gap.published.vectors import WordVectors
from coref.model.encoder.encoder import Encode, Encoder
from coref.model.encoder.states import FeatureCache
from coref.model.inputs.graph import RELATIONS, edges, neighbours
from coref.model.inputs.neighbours import Graph
from coref.text.spelling import plain_spelling

WORD_CHARACTERS = 16
ALPHABET = 129  # padding, ASCII, and one code for every other character
ENCODING_BATCH = 64


def _nothing() -> Tensor:
    return torch.empty(0)


@dataclass
class Item:
    """One row. The three targets are A, B and the pronoun; what a system never reads is empty."""

    spans: Tensor  # [3, 2] words
    governors: Tensor  # [3] words
    features: Tensor = field(default_factory=_nothing)  # [2, columns], for A and B
    vector_table: Tensor = field(default_factory=_nothing)  # [vocabulary, width], shared by rows
    vector_rows: Tensor = field(default_factory=_nothing)  # [words]
    spellings: Tensor = field(default_factory=_nothing)  # [words, WORD_CHARACTERS]
    states: Tensor = field(default_factory=_nothing)  # [3, encoder width] of first pieces
    nodes: Tensor = field(default_factory=_nothing)  # [nodes, encoder width]: those in the graph
    graph: Graph = field(default_factory=lambda: Graph(_nothing(), _nothing(), _nothing()))

    def word_vectors(self) -> Tensor:
        """[words, width]"""
        return self.vector_table.index_select(0, self.vector_rows)


class Extractor:
    """``columns`` and ``vectors_digest`` are fitted on the first rows, unless they are given."""

    def __init__(
        self,
        recipe: Recipe,
        device: torch.device,
        *,
        cached: bool = False,
        columns: features.Columns | None = None,
        vectors_digest: str = "",
    ) -> None:
        """``cached`` keeps the encoder's states on disk, so that no text is encoded twice."""
        if "vectors" in recipe.reads and not recipe.options.vectors:
            raise InputError(f"{recipe.name} needs --vectors: a GloVe file or a spaCy pipeline")
        self.recipe, self.device = recipe, device
        self.columns, self.vectors_digest = columns, vectors_digest
        if "states" in recipe.reads:
            with torch.random.fork_rng(devices=[]):
                self._encoder = Encoder(recipe.config.model).to(device)
            self._encoder.fix(recipe.config.predict.precision)
            self._encode: Encode = FeatureCache(self._encoder) if cached else self._encoder

    def __call__(self, rows: Sequence[ParsedRow]) -> list[Item]:
        reads = self.recipe.reads
        if self.recipe.options.gender == "ze":
            rows = [with_neutral_pronouns(row) for row in rows]
        items = [Item(self._indices(row.targets), self._indices(row.governors)) for row in rows]
        if reads & {"distances", "features"}:
            self._add_features(rows, items)
        if "vectors" in reads:
            self._add_vectors(rows, items)
        if "spellings" in reads:
            for row, item in zip(rows, items, strict=True):
                item.spellings = self._indices([_spelling(w) for w in row.document.words]).byte()
        if "states" in reads:
            self._add_states(rows, items)
        return items

    def _add_features(self, rows: Sequence[ParsedRow], items: Sequence[Item]) -> None:
        groups = [features.distance_features]
        if "features" in self.recipe.reads:
            groups.append(features.syntax_features)
            groups += [features.sentence_features] * self.recipe.options.sentence_positions
        names = [
            {key: value for group in groups for key, value in group(row, name).items()}
            for row in rows
            for name in (0, 1)
        ]
        if self.columns is None:
            self.columns = features.fit_columns(names)
        table = torch.as_tensor(features.standardised(names, self.columns), device=self.device)
        for item, pair in zip(items, table.split(2), strict=True):
            item.features = pair

    def _add_vectors(self, rows: Sequence[ParsedRow], items: Sequence[Item]) -> None:
        options = self.recipe.options
        words = (word for row in rows for word in row.document.words)
        vectors = WordVectors(options.vectors, words, options.neutral_vectors)
        if self.vectors_digest not in ("", vectors.digest):
            raise InputError("these are not the vectors that it was trained with", options.vectors)
        self.vectors_digest = vectors.digest
        table = torch.as_tensor(vectors.table, device=self.device)
        for row, item in zip(rows, items, strict=True):
            item.vector_table = table
            item.vector_rows = self._indices(vectors.rows(row.document.words))

    @torch.no_grad()
    def _add_states(self, rows: Sequence[ParsedRow], items: Sequence[Item]) -> None:
        segments = [list(self._encoder.segmenter(row.document)) for row in rows]
        # Texts of one length are encoded together.
        order = sorted(range(len(rows)), key=lambda index: len(segments[index][0].pieces))
        with tqdm(total=len(rows), desc="encoding", unit="row", disable=None, leave=False) as bar:
            for start in range(0, len(order), ENCODING_BATCH):
                batch = order[start : start + ENCODING_BATCH]
                passages = [segment.pieces for index in batch for segment in segments[index]]
                if isinstance(self._encode, FeatureCache):
                    self._encode.fill(passages, quiet=True)
                states = iter(self._encode(passages))
                for index in batch:
                    firsts = [next(states)[list(s.word_edges[:-1])] for s in segments[index]]
                    # The cache holds float16, so prediction rounds the same way.
                    words = torch.cat(firsts).half().float().mean(dim=1).half().to(self.device)
                    self._keep_needed(rows[index], items[index], words)
                bar.update(len(batch))

    def _keep_needed(self, row: ParsedRow, item: Item, words: Tensor) -> None:
        """Of ``words``, [words, encoder width], keep the targets and their neighbours."""
        item.states = words[item.spans[:, 0]]
        config = self.recipe.config.model
        if "neighbours" in self.recipe.reads:
            senders, sizes = neighbours(row.tree, config.rgat_samples, config.rgat_symmetric)
            sets = np.repeat(np.arange(len(sizes)), sizes)
        elif "edges" in self.recipe.reads:
            receivers, relations, senders = edges(row.tree)
            sets = receivers * RELATIONS + relations
        else:
            return
        own = [
            senders[sets == node * RELATIONS + r] for node in row.nodes for r in range(RELATIONS)
        ]
        needed, places = np.unique(np.concatenate([row.nodes, *own]), return_inverse=True)
        offsets = np.cumsum([0, *map(len, own)])[:-1]
        item.nodes = words[self._indices(needed)]
        item.graph = Graph(*map(self._indices, (places[:3], places[3:], offsets)))

    def _indices(self, values: object) -> Tensor:
        return torch.as_tensor(np.asarray(values), dtype=torch.long, device=self.device)


def _spelling(word: str) -> list[int]:
    codes = [min(ord(character), ALPHABET - 1) for character in plain_spelling(word)]
    return (codes + [0] * WORD_CHARACTERS)[:WORD_CHARACTERS]


def joined_graph(items: Sequence[Item]) -> tuple[Tensor, Graph]:
    """The items' nodes, [nodes, encoder width], and their graphs side by side."""
    parts, node_count, edge_count = [], 0, 0
    for item in items:
        receivers, senders, offsets, _ = item.graph
        parts.append((receivers + node_count, senders + node_count, offsets + edge_count))
        node_count, edge_count = node_count + len(item.nodes), edge_count + len(senders)
    nodes = torch.cat([item.nodes for item in items]).float()
    return nodes, Graph(*map(torch.cat, zip(*parts, strict=True)))


def target_states(items: Sequence[Item]) -> Tensor:
    """[rows, 3 * encoder width]"""
    return torch.stack([item.states for item in items]).flatten(1).float()
