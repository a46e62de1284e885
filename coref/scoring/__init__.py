"""Coreference metrics, equal to the CoNLL-2012 reference scorer's."""

from coref.scoring.corpus import score_documents
from coref.scoring.counts import Counts, Scores
from coref.scoring.options import ScoreOptions
from coref.scoring.report import DocumentScores, Report

__all__ = ["Counts", "DocumentScores", "Report", "ScoreOptions", "Scores", "score_documents"]
