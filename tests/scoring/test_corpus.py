"""Pairing documents, aligning their texts, matching mentions and reporting."""

import json
from dataclasses import replace

import pytest

from coref import CorefWarning, InputError
from coref.document import Document, Span, Syntax
from coref.scoring import Report, ScoreOptions, score_documents

pytestmark = pytest.mark.filterwarnings("error")

LINKED = [[(0, 1), (2, 3)]]
HEAD = ScoreOptions(match="head")


def words(text="Ines lost her badge", clusters=LINKED, id="a", **fields):
    return Document.from_words(id, [text.split()], clusters=clusters, **fields)


def raw(text, *mentions):
    cluster = tuple(Span(text.index(m), text.index(m) + len(m)) for m in mentions)
    return Document("a", text, char_clusters=(cluster,))


def mentions(key, response, *options):
    return score_documents([key], [response], *options).totals.mentions.numbers()


def test_documents_pair_by_id_in_any_order():
    a, b = words(), words(clusters=[[(0, 1), (3, 4)]], id="b")
    report = score_documents([a, b], [b, a])
    assert report.conll == 100
    assert [document.id for document in report.documents] == ["a", "b"]


def test_a_missing_document_is_empty_and_an_extra_one_ignored():
    with pytest.warns(CorefWarning) as caught:
        report = score_documents([words(), words(id="b")], [words(), words("x y z", id="c")])
    assert report.totals.muc.numbers() == (1, 2, 1, 1)
    assert [str(warning.message) for warning in caught] == [
        "1 document missing from the response, and scored as empty: b",
        "1 document in the response but not in the key, and ignored: c",
    ]


def test_a_first_part_pairs_with_an_unnumbered_document():
    assert score_documents([words(id="a_0")], [words(id="a")]).conll == 100


def test_documents_under_other_names_pair_by_text():
    with pytest.warns(CorefWarning, match="paired by text"):
        assert score_documents([words(id="gold")], [words(id="system")]).conll == 100


def test_repeated_ids_pair_only_in_the_same_order():
    assert score_documents([words()] * 2, [words()] * 2).totals.muc.numbers() == (2, 2, 2, 2)
    with pytest.raises(InputError, match="'a' occurs twice in the response"):
        score_documents([words()], [words()] * 2)


@pytest.mark.parametrize(
    ("keys", "responses", "cause"),
    [
        ([], [words()], "no documents"),
        ([words(clusters=None)], [words()], "cannot be a key"),
        ([words()], [words(clusters=None)], "cannot be a response"),
    ],
)
def test_unlabelled_input_is_refused(keys, responses, cause):
    with pytest.raises(InputError, match=cause):
        score_documents(keys, responses)


def test_a_key_without_clusters_warns():
    with pytest.warns(CorefWarning, match="the key has no clusters, so every score is 0"):
        assert score_documents([words(clusters=[])], [words()]).conll == 0
    with pytest.warns(CorefWarning, match="no clusters of two mentions"):
        score_documents([words(clusters=[[(0, 1)]])], [words()], ScoreOptions(singletons=False))
    some = [words(clusters=[]), words(id="b")]
    assert score_documents(some, some).conll == 100


def test_many_repeats_are_scored_with_a_warning():
    with pytest.warns(CorefWarning, match="repeated mentions in the response"):
        assert score_documents([words()], [words(clusters=LINKED * 12)]).conll == 100


def test_singletons_can_be_left_out_of_both_sides():
    key, response = words(clusters=[*LINKED, [(3, 4)]]), words(clusters=[*LINKED, [(1, 2)]])
    assert mentions(key, response) == (2, 3, 2, 3)
    report = score_documents([key], [response], ScoreOptions(singletons=False, notes=("x:y",)))
    assert report.conll == 100
    assert report.signature.endswith("|ceaf:phi4|match:words|singletons:out|x:y")


def test_other_spacing_and_tokenisation_are_compared_by_characters():
    key = words("Jo - Ann 's dog ca n't see her", [[(0, 4), (8, 9)]])
    for response in (
        raw("\nJo-Ann's  dog can't see her", "Jo-Ann's", " her"),
        words("Jo-Ann's dog can't see her", [[(0, 1), (4, 5)]]),
        words("Jo-Ann 's d o g ca n't see her", [[(0, 2), (8, 9)]]),  # as many words as the key
    ):
        for report in (score_documents([key], [response]), score_documents([response], [key])):
            assert "match:characters" in report.signature
        assert mentions(key, response) == (2, 2, 2, 2)
    assert mentions(key, raw("Jo-Ann's dog can't see her", "Jo-Ann", "her")) == (1, 2, 1, 2)


def test_a_mention_inside_a_word_matches_by_words_but_not_by_characters():
    response = replace(words(), char_clusters=((Span(0, 3), Span(10, 13)),))
    assert mentions(words(), response) == (2, 2, 2, 2)
    assert mentions(words(), response, ScoreOptions(match="characters")) == (1, 2, 1, 2)


def test_a_dropped_word_does_not_shift_later_mentions():
    response = words("Ines her badge again today", [[(0, 1), (1, 2), (4, 5)]])
    with pytest.warns(CorefWarning, match="words differ"):
        assert mentions(words(), response) == (2, 2, 2, 3)


def test_respelled_quotes_keep_their_mentions():
    key = words("`` Dune '' sold , and it lasted", [[(0, 3), (6, 7)]])
    with pytest.warns(CorefWarning, match="words differ"):
        assert mentions(key, raw("“Dune” sold, and it lasted", "“Dune”", "it")) == (2, 2, 2, 2)


def test_as_many_words_are_compared_by_position():
    assert mentions(words(), words("[WORD] [WORD] [WORD] [WORD]")) == (2, 2, 2, 2)
    with pytest.warns(CorefWarning, match="words differ"):
        assert mentions(words(), words("Odile kept her job")) == (2, 2, 2, 2)


def parsed(clusters, **fields):
    labels = ("det", "nsubj", "cc", "conj", "root", "obj")
    syntax = Syntax((1, 4, 3, 1, 4, 4), labels, ("DT", "NN", "CC", "NN", "VBD", "PRP"))
    return words("the cat and dog saw it", clusters, syntax=syntax, **fields)


def test_head_matching_forgives_boundaries():
    key = parsed([[(0, 2), (5, 6)]])
    response = words("the cat and dog saw it", [[(0, 4), (5, 6)]])
    assert mentions(key, response) == (1, 2, 1, 2)
    assert mentions(key, response, HEAD) == (2, 2, 2, 2)
    assert mentions(key, parsed([[(2, 4), (5, 6)]]), HEAD) == (1, 2, 1, 2)


def test_mentions_with_one_head_pair_one_to_one_by_overlap():
    key = parsed([[(0, 2), (5, 6)], [(0, 4), (4, 5)]])
    response = parsed([[(1, 2), (5, 6)], [(1, 4), (4, 5)]])
    assert score_documents([key], [response], HEAD).conll == 100
    assert mentions(key, parsed([[(1, 2), (5, 6)]]), HEAD) == (2, 4, 2, 2)


def test_a_stated_head_overrules_the_tree():
    clusters = [[(0, 2), (5, 6)]]
    response = parsed(clusters, char_heads={Span(0, 7): Span(0, 3)})
    assert mentions(parsed(clusters), response, HEAD) == (1, 2, 1, 2)


def test_head_matching_without_heads_is_refused():
    key = words(clusters=[[(0, 1), (2, 4)]])
    with pytest.raises(InputError, match="neither heads nor trees"):
        score_documents([key], [key], HEAD)


def test_report_breaks_down_by_document_and_genre_and_survives_json():
    keys = [words(id=id, genre=genre) for id, genre in [("a", "nw"), ("b", "nw"), ("c", None)]]
    report = score_documents(keys, [keys[0], words(clusters=[], id="b"), keys[2]])
    record = json.loads(json.dumps(report.to_json(per_document=True, per_genre=True)))
    assert record["muc"] == {"recall": [2, 3], "precision": [2, 2], "f1": 80}
    assert [document["conll"] for document in record["documents"]] == [100, 0, 100]
    assert {name: part["conll"] for name, part in record["genres"].items()} == {
        "nw": 66.67,
        "unknown": 100,
    }
    assert Report.from_json(record) == report
    assert report.f1s() == pytest.approx(dict.fromkeys(report.f1s(), 80))
    rows = [line.split() for line in report.table(per_document=True, per_genre=True).splitlines()]
    assert ["b", *["0.00"] * 8] in rows and ["nw", *["66.67"] * 8] in rows
    assert ["MUC", "66.67", "100.00", "80.00"] in rows
