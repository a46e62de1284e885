"""Linking documents of any length, a window at a time.

Ranking is quadratic in the spans ranked together. A long document is therefore read in
windows, and each window also ranks a bounded set of earlier mentions: the latest spans, and
the names and descriptions by which earlier entities are best known.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import torch
from torch import Tensor

from coref.document import LINKED_SCHEME, Document, Span
from coref.linking.clustering import Choices, Link, Links
from coref.linking.partners import with_partners
from coref.model.antecedents import AntecedentScores
from coref.model.encoder.encoder import Encode
from coref.model.inputs.builder import Inputs
from coref.model.inputs.joining import joinable, joined, moved
from coref.model.inputs.runs import runs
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
    short = min(SHORT_WORDS, config.window_words) if network.joins_texts else 0
    readers = [
        _Reader(network, texts, config, keep_vectors) for texts in joinable(documents, short)
    ]
    while turns := [(reader, inputs) for reader in readers if (inputs := reader.next_window())]:
        states = iter(encode([passage for _, inputs in turns for passage in inputs.passages]))
        for reader, inputs in turns:
            reader.read(inputs, list(islice(states, len(inputs.passages))))
    results = [found for reader in readers for found in reader.found]
    for document, found in zip(documents, results, strict=True):
        told = document.scheme == LINKED_SCHEME and LINKED_SCHEME in network.config.schemes
        if told and document.char_mentions:
            found.links = with_partners(found)
    return results


def windows(segments: Iterable[Segment], most_words: int) -> Iterator[list[Segment]]:
    """Runs of whole segments, each of at most ``most_words`` unless it is a single segment."""
    return runs(segments, lambda segment: segment.words.end - segment.words.start, most_words)


class _Reader:
    """One document's progress, and the mentions that it carries into its next window.

    Several short texts make one window.
    """

    def __init__(
        self, network: Network, texts: Sequence[Document], config: PredictConfig, keeps: bool
    ) -> None:
        self._network, self._config, self._keeps = network, config, keeps
        self._document, self._starts = joined(texts)
        self._short = len(texts[0].words) < SHORT_WORDS
        self._build = network.input_builder(self._document, self._starts)
        segments = (
            moved(segment, start)
            for text, start in zip(texts, self._starts, strict=True)
            for segment in network.encoder.segmenter(text)
        )
        most = len(self._document.words) if len(texts) > 1 else config.window_words
        self._windows = windows(segments, most)
        self._carried: Mentions | None = None
        self._entities = torch.zeros(0, dtype=torch.long)  # [carried] rank of the first mention
        self._worth = torch.zeros(0)  # [carried]
        self._next_rank = 0
        self.found = [Links() for _ in texts]

    def next_window(self) -> Inputs | None:
        segments = next(self._windows, None)
        return self._build(segments) if segments else None

    def read(self, inputs: Inputs, states: Sequence[Tensor]) -> None:
        tokens = self._network.embed(inputs, states)
        if self._keeps:
            vectors = self._network.word_vectors(tokens, inputs).tensor_split(self._starts[1:])
            for found, own in zip(self.found, vectors, strict=True):
                found.vectors.append(own.clone())  # or one result would keep them all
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
        starts = mentions.spans.new_tensor(self._starts)
        texts = torch.bucketize(mentions.spans[:, 0].contiguous(), starts, right=True) - 1
        counts = texts.bincount().tolist()
        cut = self._config.pair_cut
        ranked = self._network.antecedents(mentions, inputs.genre, inputs.given, counts, cut)
        ranked = AntecedentScores(*(column.cpu() for column in ranked))
        for_scheme = self._config.scheme_link_biases[inputs.scheme : inputs.scheme + 1]
        ranked.scores[:, 0] -= self._config.link_bias + sum(for_scheme)
        if self._short and not inputs.given:
            junk = ranked.mention_scores < self._config.short_text_cut
            ranked.scores[:, 1:].masked_fill_(junk[:, None] | junk[ranked.candidates], -torch.inf)
        entities = torch.cat([self._entities, mentions.ranks[old:].cpu()])
        # In float64: a longer text in the window adds empty columns, which reorder a row's sum.
        chances = ranked.scores.double().softmax(dim=1)
        antecedents, entities, strengths = _best_links(ranked, chances, entities, old)

        spans = [Span(*span) for span in (mentions.spans - starts[texts, None]).tolist()]
        columns = (texts, ranked.mention_scores, antecedents, strengths)
        rows = zip(spans, *(column.tolist() for column in columns), strict=True)
        distributions = _choices(ranked.candidates[old:], chances[old:].float(), spans)
        for (span, text, score, best, sure), choices in zip(
            islice(rows, old, None), distributions, strict=True
        ):
            found = self.found[text]
            found.mention_scores[span] = score
            if spans[best] != span:
                found.links.append(Link(span, spans[best], sure))
            if choices.antecedents:
                found.choices[span] = choices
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


def _best_links(
    ranked: AntecedentScores, chances: Tensor, entities: Tensor, old: int
) -> tuple[Tensor, ...]:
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
    return antecedents, entities, (chances[:, 1:] * same).sum(dim=1).float()


def _choices(candidates: Tensor, probabilities: Tensor, spans: Sequence[Span]) -> Iterator[Choices]:
    """Each row's distribution, without its negligible antecedents."""
    chances, order = probabilities[:, 1:].sort(dim=1, descending=True, stable=True)
    candidates, none = candidates.gather(1, order), probabilities[:, :1]
    counts = (chances >= NEGLIGIBLE).sum(dim=1)
    counts = counts.maximum((chances > none).sum(dim=1).clamp(max=1 + RUNNERS_UP))
    columns = (column.tolist() for column in (none[:, 0], counts, candidates, chances))
    for alone, count, row, shares in zip(*columns, strict=True):
        yield Choices(alone, tuple((spans[row[k]], shares[k]) for k in range(count)))
