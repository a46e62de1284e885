"""Scoring a network on dev documents during training."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from statistics import fmean

from torch import Tensor

from coref.document import Document
from coref.linking.choices import choice_probabilities, clustered_with
from coref.linking.decoding import Decoded, decode
from coref.linking.windows import link_documents
from coref.model.encoder.encoder import Encode
from coref.model.given import rank_given
from coref.model.inputs.segments import Pieces
from coref.model.network import Network
from coref.scoring import Report, score_documents
from coref.settings.config import Config
from coref.text.english.lexicon import PRONOUNS
from coref.training.objective import GAP_SCHEME
from coref.training.processes import Processes

Decision = tuple[str, bool, bool]  # a measure, whether two spans corefer, and what was predicted


@dataclass(frozen=True)
class Validation:
    report: Report  # on all the documents together
    pruning_recall: float  # the percentage of gold mentions that survive pruning
    measures: dict[str, float]  # CoNLL F1 for each scheme, and F1 on partly labelled pairs
    resolved: list[tuple[Document, Decoded]]  # the wholly labelled documents, to calibrate on

    @property
    def mean(self) -> float:
        """What the best weights are chosen on."""
        return fmean(self.measures.values())

    def scores(self) -> dict[str, float]:
        recall = {"mention_recall_after_pruning": self.pruning_recall}
        overall = {"conll": self.report.conll, "mean": self.mean}
        return self.report.f1s() | overall | recall | self.measures


def validate(
    network: Network,
    documents: Sequence[Document],
    config: Config,
    encode: Encode,
    processes: Processes,
) -> Validation:
    """Resolve parsed documents without their clusters, and score the result."""
    remembered = lru_cache(maxsize=1)(encode)  # a GAP row is resolved in two ways

    def states(passages: Sequence[Pieces]) -> list[Tensor]:
        return remembered(tuple(passages))

    def predicted(gold: Document) -> tuple[Decoded, int]:
        document = replace(gold, char_clusters=None)
        [found] = link_documents(network, [document], config.predict, states)
        singletons = config.predict.singletons or gold.scheme == "litbank"
        kept = sum(span in found.mention_scores for c in gold.clusters or () for span in c)
        return decode(document, found, replace(config.predict, singletons=singletons)), kept

    def gap_decisions(gold: Document) -> Iterator[Decision]:
        *names, pronoun = sorted(
            gold.char_mentions or (), key=lambda s: gold.text[slice(*s)].lower() in PRONOUNS
        )
        truths = [clustered_with(pronoun, name, gold.char_clusters or ()) for name in names]
        [ranked] = rank_given(network, [replace(gold, char_clusters=None)], states)
        words = [gold.word_span(name) for name in names]
        chances = choice_probabilities(ranked, gold.word_span(pronoun), words)
        for index, truth in enumerate(truths):
            yield "GAP F1", truth, index == chances.index(max(chances))
        if config.train.gap_all_spans:
            found = predicted(replace(gold, char_mentions=None, scheme=None))[0].document
            for name, truth in zip(names, truths, strict=True):
                linked = clustered_with(pronoun, name, found.char_clusters or ())
                yield "GAP F1 from clusters", truth, linked

    def judged(gold: Document) -> tuple[Decoded, int, list[Decision]]:
        decoded, kept = predicted(gold)
        if gold.scheme == GAP_SCHEME and gold.char_mentions:
            return decoded, kept, list(gap_decisions(gold))
        return decoded, kept, list(_pair_decisions(gold, decoded.document) if gold.partial else ())

    network.eval()
    results = processes.gather([judged(gold) for gold in processes.share(documents)])
    pairs = [(gold, result[0]) for gold, result in zip(documents, results, strict=True)]
    schemes = defaultdict(list)
    for (gold, decoded), (_, _, decisions) in zip(pairs, results, strict=True):
        if not (gold.partial or decisions):
            schemes[gold.scheme].append((gold, decoded))
    measures = {
        f"CoNLL F1 ({scheme})" if len(schemes) > 1 else "CoNLL F1": _report(some).conll
        for scheme, some in schemes.items()
    }
    mentions = sum(len(cluster) for gold in documents for cluster in gold.clusters or ())
    return Validation(
        _report(pairs),
        100 * sum(kept for _, kept, _ in results) / max(1, mentions),
        measures | _f1s(decision for *_, decisions in results for decision in decisions),
        [pair for some in schemes.values() for pair in some if pair[0].char_mentions is None],
    )


def _report(pairs: Sequence[tuple[Document, Decoded]]) -> Report:
    return score_documents([gold for gold, _ in pairs], [found.document for _, found in pairs])


def _pair_decisions(gold: Document, found: Document) -> Iterator[Decision]:
    truth, guess = (
        {span: number for number, cluster in enumerate(d.clusters or ()) for span in cluster}
        for d in (gold, found)
    )
    for one, other in combinations(truth, 2):
        linked = one in guess and guess[one] == guess.get(other)
        yield "F1 on labelled pairs", truth[one] == truth[other], linked


def _f1s(decisions: Iterable[Decision]) -> dict[str, float]:
    right: dict[str, int] = defaultdict(int)
    claimed: dict[str, int] = defaultdict(int)  # by the key, and again by the response
    for measure, truth, guess in decisions:
        right[measure] += truth and guess
        claimed[measure] += truth + guess
    return {measure: 200 * right[measure] / max(1, claimed[measure]) for measure in claimed}
