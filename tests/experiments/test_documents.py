from dataclasses import replace

import pytest

from coref.result.chunk import Chunk
from coref.text.markup.reading import read_prose
from experiments import markup, retrieval
from tests.marked import marked


@pytest.fixture(scope="module")
def gold(parser):
    text = "[Otto Lind|1] sold a piano & a *mat*. [He|1] missed the noise. - 1. Rain fell. " * 8
    return marked(text, parser).document


@pytest.mark.parametrize("style", ["markdown", "html"])
def test_wrapping_adds_markup_and_changes_no_word(gold, style):
    wrapped = markup.wrap(gold, markup.STYLES[style])
    name, prose = read_prose(wrapped.text, "auto")
    assert (name, prose.text.split()) == (style, gold.text.split())
    assert wrapped.origins[wrapped.text.index("missed")] == gold.text.index("missed")


def test_a_question_hits_only_the_passage_of_its_pronoun(gold):
    gold = replace(gold, char_clusters=(gold.char_clusters[0][:2],))
    asked = list(retrieval.questions(gold))
    assert [(q.text, q.by_pronoun) for q in asked] == [
        ("Otto Lind sold what?", False),
        ("Otto Lind missed what?", True),
    ]
    others = [Chunk("other", i, 0, 99, "Ada missed.", []) for i in range(5)]
    chunks = [*others, Chunk(gold.id, 0, asked[1].place, 99, "", [])]
    for answer, found in (("He missed the noise.", False), ("Otto Lind missed the noise.", True)):
        texts = [chunk.text for chunk in others] + [answer]
        assert retrieval.hits(retrieval.bm25, asked, chunks, texts) == [False, found]


def test_a_texts_vector_is_the_same_beside_a_longer_one(tiny_encoder, monkeypatch):
    monkeypatch.setattr(retrieval, "EMBEDDER", str(tiny_encoder))
    asked, short, long = ["Otto sold what?"], "He sold it.", "Ines lost her badge. " * 9
    alone = retrieval.Embedder()(asked, [short, *asked])
    assert alone[0, 1] == pytest.approx(1)
    assert retrieval.Embedder()(asked, [short, long])[0, 0] == pytest.approx(alone[0, 0], abs=1e-5)


def test_recalls_are_shares_of_questions_not_of_documents():
    asked = [retrieval.Question("", str(max(number, 10)), 0, True) for number in range(20)]
    found = retrieval.recalls(asked, [False] * 19 + [True], [True] * 11 + [False] * 9)
    assert (found["written"], found["resolved"], found["gain"][0]) == (5, 55, 50)
