"""Noticing rows that a model was trained on, whose scores would say nothing."""

import warnings
from collections.abc import Collection, Sequence

from coref.errors import CorefWarning
from coref.gap.rows import GapExample, text_digest


def warn_of_trained_rows(examples: Sequence[GapExample], digests: Collection[str]) -> int:
    """Returns their number."""
    seen = [example.id for example in examples if text_digest(example.text) in digests]
    if seen:
        warnings.warn(
            f"the model was trained on {len(seen)} of these {len(examples)} rows (the first is "
            f"{seen[0]}), so a score on them is no test of it",
            CorefWarning,
            stacklevel=2,
        )
    return len(seen)
