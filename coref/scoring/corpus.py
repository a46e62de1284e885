"""Scoring a set of documents."""

from collections.abc import Iterable

from coref import __version__
from coref.document import Document
from coref.scoring.clusters import score_clusters
from coref.scoring.matching import match_documents
from coref.scoring.options import ScoreOptions
from coref.scoring.report import DocumentScores, Report

_AS_THE_REFERENCE = ScoreOptions()


def score_documents(
    keys: Iterable[Document],
    responses: Iterable[Document],
    options: ScoreOptions = _AS_THE_REFERENCE,
) -> Report:
    """Score the responses' clusters against the keys', pairing documents by id.

    Missing documents, differing words and repeated mentions are scored, with a ``CorefWarning``.
    """
    documents, matches = [], set()
    for document, key, response, match in match_documents(keys, responses, options):
        documents.append(DocumentScores(document.id, document.genre, score_clusters(key, response)))
        matches.add(match)
    signature = (
        f"rgat-coref:{__version__}",
        "ceaf:phi4",
        f"match:{'+'.join(sorted(matches))}",
        f"singletons:{'in' if options.singletons else 'out'}",
        *options.notes,
    )
    return Report(tuple(documents), "|".join(signature))
