"""Scoring a network on dev documents during training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from coref.document import Document
from coref.linking.decoding import Decoded, decode
from coref.linking.windows import link_documents
from coref.model.encoder.encoder import Encode
from coref.model.network import Network
from coref.scoring import Report, score_documents
from coref.settings.config import PredictConfig
from coref.training.calibration import examples, fit_calibration
from coref.training.processes import Processes


@dataclass(frozen=True)
class Validation:
    report: Report
    pruning_recall: float  # the percentage of gold mentions that survive pruning
    calibration: dict[str, float]

    def scores(self) -> dict[str, float]:
        recall = {"mention_recall_after_pruning": self.pruning_recall}
        return self.report.f1s() | {"conll": self.report.conll} | recall


def validate(
    network: Network,
    documents: Sequence[Document],
    config: PredictConfig,
    encode: Encode,
    processes: Processes,
) -> Validation:
    """Resolve parsed documents without their clusters, and score the result."""

    def resolved(gold: Document) -> tuple[Decoded, int]:
        document = replace(gold, char_clusters=None)
        [found] = link_documents(network, [document], config, encode)
        singletons = config.singletons or gold.scheme == "litbank"
        kept = sum(span in found.mention_scores for c in gold.clusters or () for span in c)
        return decode(document, found, replace(config, singletons=singletons)), kept

    network.eval()
    results = processes.gather([resolved(gold) for gold in processes.share(documents)])
    mentions = sum(len(cluster) for gold in documents for cluster in gold.clusters or ())
    pairs = zip(documents, results, strict=True)
    return Validation(
        score_documents(documents, [decoded.document for decoded, _ in results]),
        100 * sum(kept for _, kept in results) / max(1, mentions),
        fit_calibration(row for gold, (decoded, _) in pairs for row in examples(gold, decoded)),
    )
