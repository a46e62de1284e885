import gc
import itertools
import pickle
import re
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import coref
from coref.document import Syntax
from tests import tiny


def test_the_saved_model_has_overfitted_its_corpus(resolver):
    for record in map(tiny.record, tiny.STORIES):
        found = [[[m.start, m.end] for m in c.mentions] for c in resolver(record["text"]).clusters]
        assert found == record["clusters"]


ODD_TEXTS = [
    *("", " \n\n\t\r\n", "Thanks", "Go on", "Rain fell.", "\u200b", "\x00"),
    "Piet found the key and gave it to his",
    "We chose Plan B. It failed. Dr. Y. She knew.",
    "The kids’ coach left.  A  parent thanked her.",
    "Émile (1901--77) said “no” 🙂.\r\n\r\nHe left.",
    unicodedata.normalize("NFD", "Émile sold his piano. Zoé thanked him."),
    "Ot\xadto sold\xa0his\u200b piano. He\u2060 left.",
    "[SEP] Otto sold his <s> piano <mask>. He left [CLS].",
    "Otto sold his " + "x" * 50_000 + " and he left.",
    "Otto sold his " + "(!" * 25_000 + " and he left.",
]
TEXTS = [tiny.record(story)["text"] for story in tiny.STORIES]


def assert_exact(result, text):
    assert result.text == text
    for mention in (mention for cluster in result.clusters for mention in cluster.mentions):
        assert type(mention.start) is type(mention.end) is int
        assert text[mention.start : mention.end] == mention.text == mention.text.strip()
        assert 0 <= mention.probability <= 1


def spans(result):
    return [[(m.start, m.end) for m in cluster.mentions] for cluster in result.clusters]


def words(result):
    return [[mention.text for mention in cluster.mentions] for cluster in result.clusters]


@pytest.mark.parametrize("text", ODD_TEXTS, ids=lambda text: ascii(text[:25]))
def test_odd_texts_resolve_with_exact_offsets(resolver, text):
    result = resolver(text)
    assert_exact(result, text)
    assert result.resolved_text(min_probability=1) == text


@pytest.mark.parametrize("text", ["", "\n\n", "Thanks"])
def test_too_little_text_has_no_clusters(resolver, text):
    assert resolver(text).clusters == ()


@given(st.lists(st.text(max_size=4) | st.sampled_from(TEXTS), max_size=5).map("".join))
def test_offsets_are_exact_on_any_unicode(resolver, text):
    assert_exact(resolver(text), text)


def test_a_batch_gives_each_text_the_result_that_it_gets_alone(resolver):
    texts = [" ".join(TEXTS * 15), TEXTS[0], "", " ".join(TEXTS), TEXTS[0], TEXTS[3]]
    assert [spans(r) for r in resolver.pipe(texts)] == [spans(resolver(text)) for text in texts]


def test_pipe_is_lazy_and_keeps_the_results_before_a_bad_text(resolver):
    assert next(resolver.pipe(itertools.cycle(TEXTS), batch_words=30)).text == TEXTS[0]
    results = resolver.pipe([TEXTS[0], 7])
    assert next(results).text == TEXTS[0]
    with pytest.raises(coref.InputError, match="cannot resolve a int"):
        next(results)


@pytest.mark.parametrize("null", [None, float("nan")])
def test_a_null_among_the_texts_is_named_by_its_position(resolver, null):
    with pytest.raises(coref.InputError, match="at index 2: a value is missing"):
        list(resolver.pipe([*TEXTS[:2], null]))


class Table:
    """Like a data frame, it iterates over the names of its columns."""

    columns = ("id", "text")

    def __iter__(self):
        return iter(self.columns)


@pytest.mark.parametrize("table", [Table(), {"text": TEXTS}])
def test_a_whole_table_is_refused_at_once(resolver, table):
    with pytest.raises(coref.InputError, match="pass the column"):
        resolver.pipe(table)


def test_a_pickle_is_small_and_changes_only_with_the_model(resolver, tiny_model, tmp_path):
    pickled = pickle.dumps(resolver)
    expected = resolver(TEXTS[0])
    assert len(pickled) < 1000
    assert pickle.loads(pickled)(TEXTS[0]) == expected
    assert pickle.dumps(resolver) == pickle.dumps(pickle.loads(pickled)) == pickled

    resolver.save(tmp_path)
    before = pickle.dumps(coref.load(tmp_path))
    coref.load(tiny_model, singletons=True).save(tmp_path)
    assert pickle.dumps(coref.load(tmp_path)) != before
    with pytest.raises(coref.InputError, match="not the model that was pickled"):
        pickle.loads(before)


def test_repeats_and_threads_give_identical_results(resolver):
    expected = [resolver(text) for text in TEXTS]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(resolver, TEXTS * 10)) == expected * 10


def test_memory_is_flat_over_repeats_and_new_words(resolver):
    def objects_after(numbers):
        for number in numbers:
            resolver(f"{TEXTS[0]} Word{number}x left.")
        gc.collect()
        return len(gc.get_objects()), len(resolver._parser._nlp.vocab.strings)

    before, after = objects_after(range(20)), objects_after(range(20, 220))
    assert after[0] - before[0] < 1000 and after[1] == before[1]


def test_tokenised_sentences_dicts_and_spacy_docs(resolver):
    sentences = [["Mira", "fixed", "the", "gate", "."], ["She", "painted", "it", "red", "."]]
    expected = [["Mira", "She"], ["the gate", "it"]]
    assert words(resolver(sentences)) == expected
    assert words(result := resolver({"id": "x", "text": TEXTS[0]})) == expected
    assert result.id == "x"
    doc = spacy.blank("en")(TEXTS[0].replace(". ", ".  \n"))
    result = resolver(doc)
    assert words(result) == expected
    assert_exact(result, doc.text)


def test_gold_clusters_and_trees_do_not_reach_the_prediction(resolver):
    plain = resolver(TEXTS[0]).document
    count = len(plain.words)
    gold = Syntax((0,) * count, ("x",) * count, ("x",) * count)
    labelled = replace(plain, syntax=gold).with_clusters([[(1, 2), (4, 5)]])
    assert resolver(labelled).document == plain


def test_given_mentions_are_clustered_exactly_as_given(resolver):
    given = [(0, 4), (11, 19), (21, 24), (33, 35), (5, 8), (0, 40)]
    for text in (TEXTS[0], spacy.blank("en")(TEXTS[0])):
        found = spans(resolver(text, mentions=given))
        assert sorted(span for cluster in found for span in cluster) == sorted(given)
    assert spans(resolver(TEXTS[0], mentions=given[:4])) == [given[0:3:2], given[1:4:2]]
    assert spans(resolver(TEXTS[0], mentions=[])) == []


def test_speakers_settle_i_and_you(resolver):
    sentences = [
        ["I", "sent", "it", "."],
        ["I", "never", "got", "it", ",", "Ana", "."],
        ["Did", "you", "sign", "?"],
    ]
    plain = resolver(sentences).text
    marks = [match.span() for match in re.finditer(r"\b(I|you|Ana)\b", plain)]
    result = resolver(sentences, speakers=["Ana", "Ben", "Ben"], mentions=marks)
    assert spans(result) == [[marks[0], marks[2], marks[3]], [marks[1]]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (b"bytes", {}, "cannot resolve a bytes"),
        (["One text.", "Another."], {}, "use pipe"),
        ([["a", ""]], {}, "not empty"),
        ("A b", {"mentions": [(0, 9)]}, "not within"),
        ("A b", {"mentions": [(1, 2)]}, "white space"),
        ("A b", {"mentions": [(0.5, 2)]}, "whole"),
        ("A b", {"speakers": ["Ana"]}, "1 speakers for 0 given sentences"),
        ("A b", {"speakers": [(0, 1)]}, "a turn is"),
        ("A b", {"min_probability": 2}, "from 0 to 1"),
    ],
)
def test_bad_arguments_say_what_is_wrong(resolver, text, options, message):
    with pytest.raises(coref.InputError, match=message):
        resolver(text, **options)


QUIET = """
import logging, random, sys, numpy, torch
def state():
    seeds = random.getstate(), numpy.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
    logs = logging.root.level, logging.root.handlers[:]
    return seeds, logs, torch.get_num_threads(), torch.is_grad_enabled()
before = state()
import coref
assert coref.load(sys.argv[1])("Otto sold his piano. He never missed the noise.").clusters
assert state() == before
"""


def test_the_library_prints_nothing_and_leaves_global_state_alone(tiny_model):
    done = subprocess.run([sys.executable, "-c", QUIET, tiny_model], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
