"""Linking documents of any length, a window at a time.

Ranking is quadratic in the spans ranked together. A long document is therefore read in
windows, and each window also ranks a bounded set of earlier mentions: the latest spans, and
the names and descriptions by which earlier entities are best known.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import torch
from torch import Tensor

from coref.document import Document, Span
from coref.linking.clustering import Choices, Link, Links
from coref.model.antecedents import AntecedentScores
from coref.model.encoder.encoder import Encode
from coref.model.inputs.builder import Inputs
from coref.model.inputs.segments import Segment
from coref.model.network import Network
from coref.model.spans import Mentions
from coref.settings.config import PredictConfig
from coref.text.english.phrases import Kind, mention_kind

# What one use of a phrase adds to its claim to be carried forward.
WORTH = {Kind.NAME: 8.0, Kind.NOUN: 1.0}
SHORT_WORDS = 200
NEGLIGIBLE = 0.002  # a probability
RUNNERS_UP = 3  # stay however unlikely, in case grammar refuses the best antecedent


@torch.inference_mode()
def link_documents(
    network: Network,
    documents: Sequence[Document],
    config: PredictConfig,
    encode: Encode,
    keep_vectors: bool = False,
) -> list[Links]:
    """Each parsed document's links. Their passages go through ``encode`` together."""
    readers = [_Reader(network, document, config, keep_vectors) for document in documents]
    while turns := [(reader, inputs) for reader in readers if (inputs := reader.next_window())]:
        states = iter(encode([passage for _, inputs in turns for passage in inputs.passages]))
        for reader, inputs in turns:
            reader.read(inputs, list(islice(states, len(inputs.passages))))
    return [reader.found for reader in readers]


def windows(segments: Iterable[Segment], most_words: int) -> Iterator[list[Segment]]:
    """Runs of whole segments, each of at most ``most_words`` unless it is a single segment."""
    window: list[Segment] = []
    for segment in segments:
        if window and segment.words.end - window[0].words.start > most_words:
            yield window
            window = []
        window.append(segment)
    if window:
        yield window


class _Reader:
    """One document's progress, and the mentions that it carries into its next window."""

    def __init__(
        self, network: Network, document: Document, config: PredictConfig, keeps: bool
    ) -> None:
        self._network, self._document, self._config, self._keeps = network, document, config, keeps
        self._build = network.input_builder(document)
        self._windows = windows(network.encoder.segmenter(document), config.window_words)
        self._carried: Mentions | None = None
        self._entities = torch.zeros(0, dtype=torch.long)  # [carried] rank of the first mention
        self._worth = torch.zeros(0)  # [carried]
        self._next_rank = 0
        self.found = Links()

    def next_window(self) -> Inputs | None:
        segments = next(self._windows, None)
        return self._build(segments) if segments else None

    def read(self, inputs: Inputs, states: Sequence[Tensor]) -> None:
        tokens = self._network.embed(inputs, states)
        if self._keeps:
            self.found.vectors.append(self._network.word_vectors(tokens, inputs))
        if not len(inputs.spans):
            return
        mentions, _ = self._network.spans(tokens, inputs, cut=self._config.mention_cut)
        if not len(mentions.spans):
            return
        mentions = mentions._replace(ranks=mentions.ranks + self._next_rank)
        self._next_rank = int(mentions.ranks[-1]) + 1
        old = len(self._entities)
        if self._carried is not None:
            mentions = Mentions.join([self._carried, mentions])
        ranked = self._network.antecedents(mentions, inputs.genre, inputs.given)
        ranked = AntecedentScores(*(column.cpu() for column in ranked))
        for_scheme = self._config.scheme_link_biases[inputs.scheme : inputs.scheme + 1]
        ranked.scores[:, 0] -= self._config.link_bias + sum(for_scheme)
        if len(self._document.words) < SHORT_WORDS and not inputs.given:
            junk = ranked.mention_scores < self._config.short_text_cut
            ranked.scores[:, 1:].masked_fill_(junk[:, None] | junk[ranked.candidates], -torch.inf)
        entities = torch.cat([self._entities, mentions.ranks[old:].cpu()])
        antecedents, entities, strengths = _best_links(ranked, entities, old)

        spans = [Span(*span) for span in ranked.spans.tolist()]
        scores = ranked.mention_scores[old:].tolist()
        self.found.mention_scores.update(zip(spans[old:], scores, strict=True))
        chosen = enumerate(zip(antecedents.tolist(), strengths.tolist(), strict=True))
        self.found.links += [Link(spans[i], spans[j], sure) for i, (j, sure) in chosen if i != j]
        self.found.choices.update(_choices(ranked, spans, old))
        if inputs.words.end < len(self._document.words):
            self._carry(mentions, entities, spans[old:])

    def _carry(self, mentions: Mentions, entities: Tensor, new: Sequence[Span]) -> None:
        document, config = self._document, self._config
        kinds = (mention_kind(document, document.char_span(span)) for span in new)
        worth = torch.cat([self._worth, torch.tensor([WORTH.get(kind, 0.0) for kind in kinds])])
        # An entity's uses of one phrase pool their worth in the latest of them.
        keys = torch.stack([entities, mentions.match_keys[:, 0].cpu()], dim=1)
        phrases = keys.unique(dim=0, return_inverse=True)[1]
        rows = torch.arange(len(phrases))
        latest = torch.zeros_like(rows).scatter_reduce(0, phrases, rows, "amax")[phrases]
        worth = torch.zeros_like(worth).index_add(0, latest, worth)

        ranks = mentions.ranks.cpu()
        age = self._next_rank - ranks
        keep = age <= config.carried_spans
        likely = mentions.scores.cpu().sigmoid().clamp(min=0.1)
        claims = (worth * likely / age.sqrt()).masked_fill(keep, 0)
        best = claims.argsort(descending=True, stable=True)[: config.carried_mentions]
        keep[best[claims[best] > 0]] = True
        self._carried = mentions.select(rows[keep].to(mentions.ranks.device))
        self._entities, self._worth = entities[keep], worth[keep]


def _best_links(ranked: AntecedentScores, entities: Tensor, old: int) -> tuple[Tensor, ...]:
    """Each span's best antecedent (itself, if the dummy wins), its entity and the link's strength.

    The strength is the probability of all the candidates in that entity. The first ``old`` spans
    were linked in earlier windows and keep their ``entities``.
    """
    itself = torch.arange(len(entities))
    options = torch.cat([itself[:, None], ranked.candidates], dim=1)
    antecedents = options[itself, ranked.scores.argmax(dim=1)]
    antecedents[:old] = itself[:old]
    roots = antecedents
    for _ in range(len(roots).bit_length()):
        roots = roots[roots]
    entities = entities[roots]
    same = entities[ranked.candidates] == entities[:, None]
    return antecedents, entities, (ranked.scores.softmax(dim=1)[:, 1:] * same).sum(dim=1)


def _choices(
    ranked: AntecedentScores, spans: Sequence[Span], old: int
) -> Iterator[tuple[Span, Choices]]:
    """The distributions of the spans after the first ``old``, if they may have an antecedent."""
    probabilities = ranked.scores[old:].softmax(dim=1)
    chances, order = probabilities[:, 1:].sort(dim=1, descending=True, stable=True)
    candidates, none = ranked.candidates[old:].gather(1, order), probabilities[:, :1]
    counts = (chances >= NEGLIGIBLE).sum(dim=1)
    counts = counts.maximum((chances > none).sum(dim=1).clamp(max=1 + RUNNERS_UP))
    columns = (column.tolist() for column in (none[:, 0], counts, candidates, chances))
    for span, alone, count, row, shares in zip(spans[old:], *columns, strict=True):
        if count:
            yield span, Choices(alone, tuple((spans[row[k]], shares[k]) for k in range(count)))
