"""The small general set that ships with the package, which shows what tuning made a model forget.

Its texts were written for the package and are model-labelled, in OntoNotes' scheme. No bundled
model was trained on them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from coref.document import Document
from coref.formats import read_documents
from coref.scoring import score_documents
from coref.scoring.options import ScoreOptions
from coref.settings.config import ASSETS

if TYPE_CHECKING:
    from coref.resolver import Resolver

GENERAL_SET = ASSETS / "general.jsonl"


def general_documents() -> list[Document]:
    return list(read_documents([GENERAL_SET]))


def general_score(resolver: Resolver) -> float:
    """CoNLL F1. Singletons are left out, as a model may have been tuned to keep them."""
    gold = general_documents()
    predicted = [result.annotated() for result in resolver.pipe(gold)]
    options = ScoreOptions(singletons=False, match="characters")
    return score_documents(gold, predicted, options).conll
