import os
from pathlib import Path

import pytest

from coref.formats import format_document


@pytest.fixture
def reference_scorer():
    """A copy of the Perl scorer, which the repository does not hold."""
    if "COREF_REFERENCE_SCORER" not in os.environ:
        pytest.skip("COREF_REFERENCE_SCORER does not name a copy of scorer.pl")
    return Path(os.environ["COREF_REFERENCE_SCORER"])


@pytest.fixture
def save(tmp_path):
    def write(name, documents, format="conll"):
        path = tmp_path / name
        path.write_text("".join(format_document(d, format) for d in documents), encoding="utf-8")
        return str(path)

    return write
