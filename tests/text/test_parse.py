import textwrap
import unicodedata
from dataclasses import replace
from random import Random

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import coref
from coref.document import Document, Span, Syntax
from coref.model.encoder.linear import packing_supported
from coref.model.parser_products import PackedOps
from coref.text import parse
from coref.text.parse import BUNDLED_PARSER, Parser

PROSE = "The ferry left late, and it didn't reach Lund until dusk. Nobody on board minded much."


def parsed(parser, text, **fields):
    return next(parser.parse([Document("d", text, **fields)]))


def assert_well_formed(document):
    assert [word for start, end in document.sentences for word in range(start, end)] == list(
        range(len(document.words))
    )
    for start, end in document.sentences:
        assert all(start <= head < end for head in document.syntax.heads[start:end])


def test_a_simple_sentence_gets_its_tree(parser):
    syntax = parsed(parser, "The pilot lost her badge.").syntax
    assert syntax.heads == (1, 2, 2, 4, 2, 2)
    assert syntax.labels == ("det", "nsubj", "root", "nmod:poss", "obj", "punct")
    assert syntax.tags[3] == "PRP$"


@given(st.text(st.characters() | st.sampled_from(" \n.'\xad\u200b\u0301\ud800"), max_size=60))
def test_words_cover_every_visible_character(parser, text):
    document = parsed(parser, text)
    assert "".join(document.words) == "".join(
        text.replace("\u200b", "").replace("\ufeff", "").split()
    )
    assert_well_formed(document)


def test_contractions_are_split_beside_a_typed_dash(parser):
    [document] = parser.parse([Document("d", "Wait--I’ll take Tom's--he'd go")])
    assert " ".join(document.words) == "Wait -- I ’ll take Tom 's -- he 'd go"


def test_bare_letters_are_split_only_by_the_tokeniser_s_exceptions(parser):
    words = parser.tokenise(Document("", "We cannot, McCoy is gonna say")).words
    assert list(words) == ["We", "can", "not", ",", "McCoy", "is", "gon", "na", "say"]


def test_hard_wrapping_changes_nothing_but_a_blank_line_ends_a_sentence(parser):
    plain, wrapped = parsed(parser, PROSE), parsed(parser, "\r\n".join(textwrap.wrap(PROSE, 20)))
    assert (plain.words, plain.sentences, plain.syntax) == (
        wrapped.words,
        wrapped.sentences,
        wrapped.syntax,
    )
    for gap in ("\n\n", "\r\n \r\n", "\r\r"):
        assert parsed(parser, f"The old{gap}ferry left.").sentences[0] == (0, 2)


def test_decomposed_letters_and_soft_hyphens_parse_as_plain_ones(parser):
    text = "Zoé's café closed. René, her partner, left."
    odd = unicodedata.normalize("NFD", text).replace("partner", "part\xadner")
    assert parsed(parser, odd).syntax == parsed(parser, text).syntax


def test_given_words_and_sentences_are_kept_and_gold_trees_are_not(parser):
    document = Document.from_words("d", [["He", "left.", "She", "can't"], ["New York", "stay"]])
    gold = Syntax((0, 0, 0, 0, 4, 4), ("x",) * 6, ("x",) * 6)
    [result] = parser.parse([replace(document, syntax=gold)])
    assert (result.words, result.sentences) == (document.words, document.sentences)
    assert "x" not in result.syntax.labels
    assert_well_formed(result)


def test_a_word_is_cut_where_a_given_mention_ends(parser):
    assert parsed(parser, "AcmeCorp fell", char_mentions=(Span(0, 4),)).words[:2] == (
        "Acme",
        "Corp",
    )


def test_blocks_end_at_sentence_ends(parser, monkeypatch):
    whole = parsed(parser, " ".join([PROSE] * 12))
    monkeypatch.setattr(parse, "BLOCK_WORDS", 50)
    assert parsed(parser, whole.text).sentences == whole.sentences
    assert_well_formed(parsed(parser, "and so on " * 100))


@pytest.mark.parametrize("packed", [False, True])
def test_documents_parsed_together_get_the_trees_that_they_get_alone(parser, monkeypatch, packed):
    if packed and not packing_supported():
        pytest.skip("needs oneDNN")
    monkeypatch.setattr(parse, "BLOCK_WORDS", 50)
    random = Random(0)  # jumbled words leave the parser in doubt, where a neighbour would show
    texts = [" ".join(random.choices(PROSE.split(), k=k)) for k in [*range(40), 170, 3, 60]]
    documents = [Document("d", text) for text in texts]
    alone = list(parser.parse(documents))
    documents[5] = alone[5]
    together = Parser(ops=PackedOps()) if packed else parser
    assert together.parse_together(documents) == alone


def test_the_bundled_pipeline_reads_only_the_attributes_that_are_worked_out(parser):
    [document] = parser.parse([Document("d", "Zorvia's 12 ÉCU-ships (x@y.org) can't sail, Qel!")])
    nlp = spacy.load(BUNDLED_PARSER)
    plain = nlp(spacy.tokens.Doc(nlp.vocab, words=list(document.words)))
    assert document.syntax.tags == tuple(token.tag_ for token in plain)
    assert document.syntax.heads == tuple(token.head.i for token in plain)
    embedding = nlp.config["components"]["tok2vec"]["model"]["embed"]
    assert set(embedding["attrs"]) <= set(parse.READ_ATTRIBUTES)


def test_a_pipeline_that_merges_words_loses_no_earlier_text(tiny_model, tmp_path):
    nlp = spacy.load(BUNDLED_PARSER)
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "New York"}])
    nlp.add_pipe("merge_entities")
    nlp.to_disk(tmp_path)
    results = coref.load(tiny_model, parser=tmp_path).pipe([PROSE, "She left New York."])
    assert next(results).document.text == PROSE
    with pytest.raises(coref.InputError, match="merges or splits words"):
        next(results)


def test_the_bundled_parser_is_small():
    assert sum(path.stat().st_size for path in BUNDLED_PARSER.rglob("*")) < 15e6


def test_another_scheme_is_warned_of(tiny_model, tmp_path):
    nlp = spacy.blank("en")
    component = nlp.add_pipe("parser")
    for label in ("prep", "pobj"):
        component.add_label(label)
    nlp.initialize()
    nlp.to_disk(tmp_path)
    with pytest.warns(coref.CorefWarning, match="ClearNLP.*Universal Dependencies"):
        resolver = coref.load(tiny_model, parser=tmp_path)
    assert resolver(PROSE).document.syntax.parser.startswith("en_pipeline")


def test_a_missing_pipeline_or_one_without_a_parser_is_refused(tmp_path):
    with pytest.raises(coref.InputError, match="no_such_pipeline: cannot load"):
        Parser("no_such_pipeline")
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(coref.InputError, match="no dependency parser"):
        Parser(tmp_path)
