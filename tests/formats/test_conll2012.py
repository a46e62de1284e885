import pytest

from coref.document import Document, Syntax
from coref.errors import CorefWarning, InputError
from coref.formats import format_document, read_records

PART = """#begin document (bc/cnn/00/cnn_0001); part 002
bc/cnn/00/cnn_0001   2   0     Ines    NNP  (TOP(S(NP*)  -  -  -  Ana  (PERSON)  (ARG0*)   (3)
bc/cnn/00/cnn_0001   2   1    -LRB-  -LRB-            *  -  -  -  Ana         *        *     -
bc/cnn/00/cnn_0001   2   2      (7)     CD            *  -  -  -  Ana         *        *     -
bc/cnn/00/cnn_0001   2   3       /.      .          *))  -  -  -  Ana         *        *     -

bc/cnn/00/cnn_0001   2   0      Her   PRP$     (TOP(NP*  -  -  -    -  *  (8|(3)
bc/cnn/00/cnn_0001   2   1    badge     NN          *))  -  -  -    -  *      8)

#end document
"""


def conll(*cells, name="d"):
    rows = "".join(f"{name}\t0\t{i}\tw{i}\t{cell}\n" for i, cell in enumerate(cells))
    return f"#begin document ({name}); part 000\n{rows}\n#end document\n"


def test_the_shared_tasks_columns(read):
    [document] = read(PART)
    assert (document.id, document.genre) == ("bc/cnn/00/cnn_0001_2", "bc")
    assert document.words == ("Ines", "(", "(7)", ".", "Her", "badge")
    assert document.sentences == ((0, 4), (4, 6))
    assert document.speakers == ("Ana",) * 4 + (None,) * 2
    assert document.clusters == (((0, 1), (4, 5)), ((4, 6),))


def test_the_document_equals_one_built_from_its_words(read):
    [document] = read(PART)
    assert document == Document.from_words(
        document.id,
        [document.words[:4], document.words[4:]],
        speakers=document.speakers,
        clusters=document.clusters,
        genre="bc",
    )


def test_writing_back_changes_only_the_last_column(read):
    [document] = read(PART)
    assert format_document(document, "conll") == PART
    written = format_document(document.with_clusters([[(0, 2), (5, 6)]]), "conll", predicted=True)
    for before, after in zip(PART.splitlines(), written.splitlines(), strict=True):
        assert before.rpartition(" ")[0] == after.rpartition(" ")[0]
    cells = [line.split()[-1] for line in written.splitlines() if line.startswith("bc")]
    assert cells == ["(0", "0)", "-", "-", "-", "(0)"]


def test_litbanks_empty_last_column(read):
    rows = "n\t0\t0\tHe\t_\t_\t(0)\nn\t0\t1\tran\t_\t_\t\nn\t0\t2\tfar\t_\t(PERSON)\t\n"
    [document] = read(f"#begin document (n); part 0\n{rows}#end document\n")
    assert (document.id, document.clusters) == ("n_0", (((0, 1),),))
    written = format_document(document.with_clusters([[(1, 3)]]), "conll")
    assert "He\t_\t_\t\nn\t0\t1\tran\t_\t_\t(0\nn\t0\t2\tfar\t_\t(PERSON)\t0)\n" in written


def test_ontogum_has_no_name_no_bars_and_no_sentences(read):
    text = "# begin document \n0\t#tag\t(1(2)\n1\t\t1)\n2\t(5)\t_\n# end document\n"
    [document] = read(text, "GUM_news_x.conll")
    assert (document.id, document.genre) == ("GUM_news_x", "news")
    assert (document.words, document.sentences) == (("#tag", "_", "(5)"), ())
    assert document.clusters == (((0, 1),), ((0, 2),))
    written = format_document(document, "conll")
    assert "\t(1|(0)\n" in written  # which the reference scorer reads rightly
    assert read(written) == [document]
    assert [d.id for d in read(text * 2, "both.conll")] == ["both", "both-2"]


@pytest.mark.parametrize(
    "row",
    [
        "{n}\t{w}\t{w}\t{w}\tNN\tNN\t_\t_\t2\t2\tSBJ\tSBJ\t_\t_\t_\t_\t{c}",  # SemEval-2010
        "{n} {w} NN {c}",
        "wsj {n} {w} NN * {c}",
        "{w} NN B-NP O {c}",
    ],
)
@pytest.mark.parametrize("first", ["Mills", "1990"])
def test_other_layouts_of_columns(read, row, first):
    cells = [(1, "The", "(4"), (2, first, "4)"), (1, "They", "(4)"), (2, "shut", "_")]
    rows = [row.format(n=n, w=word, c=cell) for n, word, cell in cells]
    lines = ["#begin document m_1", *rows[:2], "", *rows[2:], "", "#end document m_1"]
    [document] = read("\n".join(lines))
    assert (document.text, document.turns) == (f"The {first} They shut", ())
    assert (document.sentences, document.clusters) == (((0, 2), (2, 4)), (((0, 2), (2, 3)),))


def test_new_files_have_the_tree_cells_that_other_readers_split_at_a_star():
    sentences = [["Hi", ":)", "("], ["Go"]]
    syntax = Syntax((0, 0, 0, 3), ("dep",) * 4, ("UH", "NFP", "-LRB-", "_"))
    for given, tags in [(syntax, ["UH", "XX", "-LRB-", "XX"]), (None, ["XX"] * 4)]:
        written = format_document(Document.from_words("d", sentences, syntax=given), "conll")
        rows = [line.split() for line in written.splitlines() if line.startswith("d")]
        assert [row[5] for row in rows] == ["(TOP*", "*", "*)", "(TOP*)"]
        assert [row[4] for row in rows] == tags


def test_gums_textual_labels(read):
    rows = "0\tLord\t(person-3-Lord%2DB(place-4)\n1\tB\tperson-3-Lord%2DB)\n2\the\t(person-3)\n"
    [document] = read(f"# begin document GUM_bio_b\n{rows}# end document\n")
    assert (document.id, document.clusters) == ("GUM_bio_b", (((0, 1),), ((0, 2), (2, 3))))


@pytest.mark.parametrize(
    ("cells", "clusters"),
    [
        (["(1", "(1", "1)", "1)"], [[(0, 4), (1, 3)]]),
        (["(1", "1)|(1", "1)"], [[(0, 2), (1, 3)]]),
        (["(3", "(1(2)3)", "1)"], [[(0, 2)], [(1, 2)], [(1, 3)]]),
        (["(1|(2)", "1)"], [[(0, 1)], [(0, 2)]]),
        (["(9)|(9)|(2)"], [[(0, 1), (0, 1)], [(0, 1)]]),
        (["(1)\t", "-  ", " (1) "], [[(0, 1), (2, 3)]]),
    ],
)
def test_brackets(read, cells, clusters):
    assert [list(cluster) for cluster in read(conll(*cells))[0].clusters] == clusters


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("   ", "\t\t"),
        lambda text: text.replace("   2   ", "\t2\t"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("002\n", "002\n# a remark of 5 words\n"),
        lambda text: text.replace("\n", " \t\n"),
    ],
)
def test_spacing_and_comments_change_nothing(read, change):
    assert read(change(PART)) == read(PART)


def test_word_numbers_that_never_restart_leave_sentences_to_blank_lines(read):
    text = conll("-", "-", "-").replace("d\t0\t2", "\nd\t0\t2")
    assert read(text)[0].sentences == ((0, 2), (2, 3))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (conll("-", "(3", "-"), 3, "'(3' is never closed"),
        (conll("-", "(3").removesuffix("#end document\n"), 3, "never closed"),
        (conll("3)"), 2, "no '(3' opened"),
        (conll("(1)", "(01)"), 3, "1 and 01"),
        (conll("(ARG0*)"), 2, "last column"),
        (conll("7"), 2, "last column"),
        (conll("-", "-").replace("\t0\t1\tw1", ""), 3, "2 columns"),
        (conll("-", "-").replace("\t1\tw1", "\tw1\tNN"), 3, "word number"),
        (conll("-", "-", "-").partition("\n")[2], 1, "outside any document"),
    ],
)
def test_errors_name_the_line(read, text, line, cause):
    with pytest.raises(InputError) as raised:
        read(text)
    assert raised.value.line == line
    assert cause in raised.value.cause


def test_a_missing_end_warns(read):
    with pytest.warns(CorefWarning, match="cut short"):
        documents = read(conll("(1)", name="a").replace("#end document\n", "") + conll("-"))
    assert [document.id for document in documents] == ["a_0", "d_0"]


def test_reading_goes_on_after_bad_documents(save):
    good, unclosed, damaged = conll("(1)", name="é"), conll("(1"), conll("\0")
    records = read_records([save(good + unclosed + damaged + good)])
    assert [r.line if isinstance(r, InputError) else r.id for r in records] == ["é_0", 6, 10, "é_0"]


@pytest.mark.parametrize(
    ("id", "header"),
    [
        ("bn/voa/02/voa_0210_3", "(bn/voa/02/voa_0210); part 003"),
        ("wsj_2300", "(wsj_2300); part 000"),
        ("#a\tb\nc", "(#a_b_c); part 000"),
    ],
)
def test_ids_and_speakers_cannot_break_rows(read, id, header):
    document = Document.from_words(
        id, [["New York", "it"]], speakers=["A\tB\n", None], clusters=[[(0, 1), (1, 2)]]
    )
    written = format_document(document, "conll")
    assert written.startswith(f"#begin document {header}\n")
    assert [len(line.split()) for line in written.splitlines()[1:3]] == [12, 12]
    assert read(written)[0].clusters == document.clusters


@pytest.mark.parametrize("format", ["conll", "conllu"])
def test_crossing_mentions_of_one_cluster_are_refused(format):
    document = Document.from_words("d", ["abcd"], clusters=[[(0, 3), (1, 4)]])
    with pytest.raises(InputError, match="'a b c' and 'b c d'"):
        format_document(document, format)


def test_raw_text_must_be_tokenised_first():
    with pytest.raises(ValueError, match="tokenised"):
        format_document(Document("d", "Rain fell."), "conll")
