"""The names that train the entities' tagger."""

import pytest

from coref.document import Document, Span
from data_prep.typed import _name_in


@pytest.mark.parametrize(
    ("mention", "name"),
    [("Ada Quill", "Ada Quill"), ("curator Ada Quill", "Ada Quill"), ("the curator", None)],
)
def test_a_name_after_a_role_is_still_a_name(parser, mention, name):
    words = ["We", "met", *mention.split(), "."]
    [document] = parser.parse([Document.from_words("d", [words])])
    found = _name_in(document, Span(2, len(words) - 1), "person")
    assert (found and " ".join(words[slice(*found)])) == name
