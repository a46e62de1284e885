import re
from dataclasses import replace

import conllu
import pytest

from coref.document import Document, Span, Syntax
from coref.errors import CorefWarning, InputError
from coref.formats import format_document, read_records
from coref.scoring import ScoreOptions, score_documents

NEWS = """# newdoc id = GUM_news_x
# global.Entity = eid-etype-head-other
# meta::genre = court
# sent_id = 1
# speaker = Ana
1|The|the|DET|DT|_|2|det|_|Entity=(e1-person-2
2|pilot|pilot|NOUN|NN|_|5|nsubj|_|Bridge=e2<e1;Entity=e1);XML=<a b="c">
3-4|didn't|_|_|_|_|_|_|_|_
3|did|do|AUX|VBD|_|5|aux|_|_
4|n't|not|PART|RB|_|5|advmod|_|_
5|land|land|VERB|VB|_|0|root|_|SpaceAfter=No
5.1|it|_|_|_|_|_|_|5:obj|_
6|.|.|PUNCT|.|_|5|punct|_|_

# newpar
# sent_id = 2
1-2|She's|_|_|_|_|_|_|_|SpaceAfter=No
1|She|she|PRON|PRP|_|0|root|_|Entity=(e1-person-1)(e2)
2|'s|be|AUX|VBZ|_|1|cop|_|_
3|!|!|PUNCT|.|_|1|punct|_|_

""".translate(str.maketrans("|;", "\t|"))


def rows(*entities, fields="eid-etype-head-other", name="d"):
    lines = [f"# newdoc id = {name}", f"# global.Entity = {fields}"]
    for index, entity in enumerate(entities, 1):
        lines.append(f"{index}\tw\t_\t_\t_\t_\t_\t_\t_\t{f'Entity={entity}' if entity else '_'}")
    return "\n".join(lines) + "\n\n"


def test_text_trees_speakers_and_heads(read):
    [document] = read(NEWS)
    assert (document.id, document.genre) == ("GUM_news_x", "court")
    assert document.text == "The pilot didn't land.\n\nShe's!"
    assert document.words == ("The", "pilot", "did", "n't", "land", ".", "She", "'s", "!")
    assert document.speakers == ("Ana",) * 6 + (None,) * 3
    assert document.syntax.heads == (1, 4, 4, 4, 4, 4, 6, 6, 6)
    assert (document.syntax.tags[1], document.syntax.parser) == ("NN", "gold")
    assert document.clusters == (((0, 2), (6, 7)), ((6, 7),))
    assert document.char_heads == {(0, 9): (4, 9), (24, 27): (24, 27)}


def test_predictions_replace_only_entity_annotation(read):
    [document] = read(NEWS)
    assert format_document(document, "conllu") == NEWS
    written = format_document(document.with_clusters([[(3, 5)]]), "conllu", predicted=True)
    for before, after in zip(NEWS.splitlines(), written.splitlines(), strict=True):
        assert before.split("\t")[:9] == after.split("\t")[:9]
    assert "Bridge" not in written
    assert '\tXML=<a b="c">\n' in written
    assert "e1)|SpaceAfter=No\n" in written
    [back] = read(written)
    assert (back.text, back.clusters) == (document.text, (((3, 5),),))
    assert [back.text[slice(*head)] for head in back.char_heads.values()] == ["land"]


def test_declared_fields_hold_for_later_documents(read):
    first = rows("(1-2-x", "1)", fields="GRP-head-etype")
    second = rows("(1-2-x", "1)", name="e").replace("# global.Entity = eid-etype-head-other\n", "")
    documents = read(first + second)
    assert [document.char_heads for document in documents] == [{(0, 3): (2, 3)}] * 2
    assert read(format_document(documents[1], "conllu")) == documents[1:]


def test_a_treebank_is_unlabelled_and_stands_alone_when_written(read):
    [document] = read(rows("", "").split("\n", 2)[2], "bank.conllu")
    assert (document.id, document.char_clusters, document.syntax) == ("bank", None, None)
    written = format_document(document.with_clusters([]), "conllu", predicted=True)
    assert [(d.id, d.clusters) for d in read(written * 2)] == [("bank", ())] * 2


def test_what_spans_cannot_hold_is_counted(read):
    with pytest.warns(CorefWarning, match="discontinuous.*: 1"):
        [document] = read(rows("(e5[1/2]-x-2)", "", "(e5[2/2]-x-2)", "(e5)"))
    assert document.clusters == (((0, 3), (3, 4)),)
    assert document.char_heads == {(0, 5): (4, 5)}
    with pytest.warns(CorefWarning, match="zero mentions.*: 1"):
        [document] = read(NEWS.replace("5:obj\t_", "5:obj\tEntity=(e9--1)"))
    assert document.clusters == read(NEWS)[0].clusters


def test_a_multiword_token_that_is_not_its_words_joined(read):
    assert read(NEWS.replace("didn't", "dint"))[0].text.startswith("The pilot did n't land.")


def test_new_files_suit_the_library_and_keep_ids_apart(read):
    syntax = Syntax((1, 1), ("nsubj", "root"), ("PRP", "VBD"), "some-parser")
    one = Document.from_words("a", [["It", "ran"]], clusters=[[(0, 2)]], syntax=syntax)
    written = "".join(format_document(replace(one, id=id), "conllu") for id in "ab")
    first, second = conllu.parse(written)
    assert first.to_tree().token["form"] == "ran"
    assert first[0]["misc"]["Entity"] != second[0]["misc"]["Entity"]
    assert read(written)[0].syntax == syntax  # a parser's trees never pass for gold


def columns(written, *indices):
    rows = [line.split("\t") for line in written.splitlines() if line[:1].isdigit()]
    return [" ".join(row[index] for index in indices) for row in rows]


def test_new_files_have_universal_tags_and_relations(read):
    labels, tags = ("nsubj", "aux:pass", "root", "prep"), ("PRP", "VBD", "VBN", "odd")
    syntax = Syntax((2, 2, 2, 2), labels, tags, "clear")
    written = format_document(Document.from_words("a", ["abcd"], syntax=syntax), "conllu")
    assert columns(written, 3, 6, 7) == ["PRON 3 nsubj", "AUX 3 aux:pass", "VERB 0 root", "X 3 dep"]
    assert read(written)[0].syntax == syntax


def test_without_a_parse_the_tree_is_a_placeholder_that_is_not_read_back(read):
    document = Document.from_words("a", ["ab", "c"])
    written = format_document(document, "conllu")
    assert columns(written, 3, 6, 7) == ["X 0 root", "X 1 dep", "X 0 root"]
    assert read(written) == [document]


def test_no_sentence_ends_inside_a_mention(read):
    sentences = [["See", "Help", "!"], ["The", "Musical"], ["It", "sings"]]
    labels = ("root", "obj", "punct", "det", "root", "nsubj", "root")
    syntax = Syntax((0, 0, 0, 4, 4, 6, 6), labels, ("NN",) * 7)
    document = Document.from_words("a", sentences, clusters=[[(1, 5), (5, 6)]], syntax=syntax)
    written = format_document(document, "conllu")
    assert columns(written, 6) == [*"0115120"]  # one root a sentence
    assert (read(written)[0].clusters, read(written)[0].syntax) == (document.clusters, syntax)
    for format in ("conllu", "conll"):
        assert read(format_document(document, format))[0].sentences == ((0, 5), (5, 7))


def test_the_text_comment_spells_the_words():
    document = Document("a", "x\u200by.", (Span(0, 1), Span(2, 3), Span(3, 4)))
    assert "# text = x y.\n" in format_document(document, "conllu")


def test_head_positions_count_empty_nodes(read):
    text = NEWS.replace("2\tpilot", "1.1" + "\t_" * 9 + "\n2\tpilot").replace(
        "person-2", "person-3"
    )
    [document] = read(text)
    written = format_document(document.with_clusters([[(0, 2)], [(1, 5)]]), "conllu")
    assert re.findall(r"--(\d)", written) == ["3", "4"]
    [back] = read(written)
    assert [back.text[slice(*head)] for head in back.char_heads.values()] == ["pilot", "land"]


def test_a_bare_newdoc_stays_bare_and_its_document_keeps_its_id(read):
    [document] = read(NEWS.replace(" id = GUM_news_x", ""), "key.conllu")
    written = format_document(document, "conllu", predicted=True)
    assert re.findall("(?m)^# newdoc.*", written) == ["# newdoc"]
    first, second = read(written * 2, "response.conllu")
    assert (first.id, second.id) == ("key", "key")
    assert format_document(second, "conllu", predicted=True) == written


def test_head_matching_warns_of_a_key_that_leaves_heads_to_its_trees(read, recwarn):
    head = ScoreOptions(match="head")
    stated = NEWS.replace("(e2)", "")
    assert score_documents(read(stated), read(stated), head).conll == 100
    assert not recwarn
    with pytest.warns(CorefWarning, match="states no heads.*first word: GUM_news_x"):
        report = score_documents(read(stated.replace("-person-2", "")), read(stated), head)
    assert report.conll == 100


@pytest.mark.parametrize(
    "change",
    [lambda text: text.replace("\n", "\n\n"), lambda text: text.replace("\n\n", "\n")],
)
def test_blank_lines_change_nothing(read, change):
    assert read(change(NEWS)) == read(NEWS)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (rows("", "(e1"), 4, "never closed"),
        (rows("e1)"), 3, "no '(e1' opened"),
        (rows("e1"), 3, "Entity should be"),
        (rows("(e1-x-new)"), 3, "global.Entity"),
        (rows("(e1-x-2)"), 3, "word 2 of only 1"),
        (rows("(e1[1/2])"), 3, "lacks one"),
        (rows("(e1[2/2])"), 3, "piece before"),
        (NEWS.replace("\tthe\t", "\t"), 6, "9 columns"),
        (NEWS.replace("\t2\tdet", "\t7\tdet"), 6, "HEAD is outside"),
        (NEWS.replace("\t2\tdet", "\tx\tdet"), 6, "should be numbers"),
        (NEWS.replace("6\t.", "7\t."), 13, "word 6 should come next"),
        (NEWS.replace("3-4", "3-9"), 8, "runs past"),
    ],
)
def test_errors_name_the_line(read, text, line, cause):
    with pytest.raises(InputError) as raised:
        read(text)
    assert raised.value.line == line
    assert cause in raised.value.cause


def test_a_bad_document_costs_only_itself(save):
    text = rows("", name="é") + rows("", name="b\0") + rows("(e1") + rows("", name="z")
    records = read_records([save(text)])
    assert [r.line if isinstance(r, InputError) else r.id for r in records] == ["é", 5, 11, "z"]
