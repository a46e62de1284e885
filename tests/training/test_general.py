from dataclasses import replace
from types import SimpleNamespace

import pytest

from coref.document import Span
from coref.training.general import general_documents, general_score


def test_the_set_is_varied_and_its_labels_fit_its_words(parser):
    documents = general_documents()
    assert len({document.id.partition("-")[0] for document in documents}) >= 12
    assert sum(len(document.text.split()) for document in documents) > 1900
    for document in map(parser.tokenise, documents):
        spans = [span for cluster in document.char_clusters for span in cluster]
        assert min(map(len, document.char_clusters)) > 1 and len(set(spans)) == len(spans)
        assert [document.char_span(document.word_span(span)) for span in spans] == spans


@pytest.mark.parametrize(
    ("change", "perfect"),
    [(lambda clusters: (*clusters, ((0, 1),)), True), (lambda clusters: clusters[1:], False)],
    ids=["a singleton added", "a cluster missed"],
)
def test_only_links_count(change, perfect):
    def result(gold):
        found = tuple(tuple(Span(*span) for span in c) for c in change(gold.char_clusters))
        return SimpleNamespace(annotated=lambda: replace(gold, char_clusters=found))

    score = general_score(SimpleNamespace(pipe=lambda documents: map(result, documents)))
    assert (score == pytest.approx(100)) == perfect
