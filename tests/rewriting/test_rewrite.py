"""Resolved text, given right clusters and the bundled parser's trees."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref import InputError
from coref.document import Document, Span, Syntax, Turn
from coref.result.resolution import Resolution
from coref.text.english.quotations import quoted
from tests.marked import marked


def cases(table):
    """Lines of "markup => resolved text"; without an arrow, the text should not change."""
    rows = [line.strip().partition(" => ") for line in table.strip().splitlines()]
    return pytest.mark.parametrize(("markup", "expected"), [(row[0], row[2]) for row in rows])


def check(parser, markup, expected, **options):
    result = marked(markup, parser)
    assert result.resolved_text(**options) == (expected or result.text)


@cases("""
    [Marta|1] parked [her|1] van. => Marta parked Marta's van.
    [The twins|1] fed [their|1] cat. => The twins fed the twins' cat.
    [The children|1] fed [their|1] cat. => The children fed the children's cat.
    [James|1] fed [his|1] cat. => James fed James's cat.
    [Noor and James|1] sold [their|1] boat. => Noor and James sold Noor and James's boat.
    [The van|1] lost [its|1] door. => The van lost the van's door.
    [Marta|1] left. The van is [hers|1]. => Marta left. The van is Marta's.
    [Tom|1] left. The van is [his|1]. => Tom left. The van is Tom's.
    [The twins|1] say it is [theirs|1]. => The twins say it is the twins'.
    We took [Marta’s|1] van and [her|1] map. => We took Marta’s van and Marta’s map.
    [Vera|1] said [her|1] heron was there. I saw [her|1]. => Vera said Vera's heron was there. I saw Vera.
    [Vera|1] came. I gave [her|1] a map. => Vera came. I gave Vera a map.
    [Vera|1] came with [her|1] own map. => Vera came with Vera's own map.
    [Vera|1] came. I asked [her|1] to stay. => Vera came. I asked Vera to stay.
""")  # noqa: E501
def test_case(parser, markup, expected):
    check(parser, markup, expected)


@cases("""
    [She|1] ran. [Her|1] lungs burned.
    Norvik [bought|1] the mill in June. [The purchase|1] angered staff.
    Norvik [bought|1] the mill in June. [It|1] angered staff.
    Norvik [bought|1] the mill in June. [That|1] angered staff.
    [Tom|1] hurt [himself|1].
    [The twins|1] taught [themselves|1].
    [Every pupil|1] lost [their|1] pen.
    [Nobody|1] lost [his|1] pen.
    [A pupil|1] lost [his|1] or [her|1] pen.
    [Tom|1] is a down-on-[his|1]-luck actor.
    [The van|1] is old, isn't [it|1]?
    [She|1] is [Ada Quill|1].
    We call [him|1] [Tom|1].
    [The twins|1] left. [He|1] ran.
    [His mother|1] left. [She|1] ran.
    We saw [the owner of [his|1] dog|1].
    “[I|1] lost [my|1] map,” said [Ana|1].
    [Noor and I|1] left. [We|1] ran.
    [A customer|1] rang. [They|1] have the receipt, haven't [they|1]?
    [Tom|1] left. [He|1]'s no idea.
    [Ann|1] came in. They made [her|1] captain. They told [her|1] stories.
""")
def test_what_stays(parser, markup, expected):
    check(parser, markup, expected)
    check(parser, markup, expected, noun_phrases=True)


@cases("""
    [The van|1] stalled. [It|1]'s old, and [it|1]'s been slow. => The van stalled. The van is old, and the van has been slow.
    [Tom|1] left. [He|1]’s not coming. => Tom left. Tom is not coming.
    [Tom|1] left. [He|1]’ll ring. => Tom left. Tom will ring.
    [Tom|1] left. [He|1]'s taken the van. => Tom left. Tom has taken the van.
    [Tom|1] left. [He|1]'d seen enough. => Tom left. Tom had seen enough.
    [Tom|1] said [he|1]'d go. => Tom said Tom would go.
    [Tom|1] left. [He|1]'d better ring. => Tom left. Tom had better ring.
    [The twins|1] say [they|1]'re late and [they|1]'ve run. => The twins say the twins are late and the twins have run.
    [Tom|1] said [he|1]'d put it away.
    [The van|1] is old. [It|1]'s painted.
""")  # noqa: E501
def test_contractions(parser, markup, expected):
    check(parser, markup, expected)


@cases("""
    [A parent|1] rang. [They|1] want a refund. => A parent rang. The parent wants a refund.
    [The firm|1] says [they|1] are late. => The firm says the firm is late.
    [The firm|1] says [they|1]’re late. => The firm says the firm is late.
    [The firm|1] says [they|1] don't know. => The firm says the firm doesn't know.
    [The firm|1] says [they|1] were late. => The firm says the firm was late.
    [The firm|1] says [they|1] can pay. => The firm says the firm can pay.
    [The firm|1] says [they|1]'ll pay. => The firm says the firm will pay.
    [The firm|1] rang. [They|1] always try and often miss. => The firm rang. The firm always tries and often misses.
    [The firm|1] rang. Have [they|1] paid? => The firm rang. Has the firm paid?
    [The firm|1] rang. We paid [them|1]. => The firm rang. We paid the firm.
    [Noor and Felix|1] row. [They|1] are fast. => Noor and Felix row. Noor and Felix are fast.
    [One hundred men|1] came. [They|1] need food. => One hundred men came. The one hundred men need food.
    [The team|1] rang. [They|1] all left.
    [The team|1] rang. Two of [them|1] left.
""")  # noqa: E501
def test_agreement(parser, markup, expected):
    check(parser, markup, expected)


@cases("""
    [Ada Quill (born 1961), a painter|1], lives alone. [Her|1] studio is in Hull. => Ada Quill (born 1961), a painter, lives alone. Ada Quill's studio is in Hull.
    [The man who sold it|1] left. I saw [him|1]. => The man who sold it left. I saw the man.
    We saw [an owl|1]. [It|1] flew. => We saw an owl. The owl flew.
    [Two men|1] came. We fed [them|1]. => Two men came. We fed the two men.
    [Some people|1] came. We fed [them|1]. => Some people came. We fed the people.
    [Ines|1] lost [her|1] badge. => Ines lost Ines's badge.
    [Dogs|1] bark when [they|1] play. => Dogs bark when dogs play.
    [Tejaswini|1] is a pilot; [she|1] lives in Leeds. => Tejaswini is a pilot; Tejaswini lives in Leeds.
    [French soldiers|1] came. We fed [them|1]. => French soldiers came. We fed French soldiers.
    We saw [The Hague|1] and liked [it|1]. => We saw The Hague and liked The Hague.
    We rang [eBay|1]. [It|1] was shut. => We rang eBay. eBay was shut.
    We met [Tom|1]. WE LIKE [HIM|1]. => We met Tom. WE LIKE TOM.
    [Tom|1] rang [[his|1] mother|2]. [She|2] ran. => Tom rang Tom's mother. Tom's mother ran.
    [My mother|1] left. I miss [her|1]. => My mother left. I miss my mother.
    [My mother|1] left. “We miss [her|1],” Tom said.
    [Ana|1] left. “I miss [her|1],” Tom said. => Ana left. “I miss Ana,” Tom said.
""")  # noqa: E501
def test_names_and_capitals(parser, markup, expected):
    check(parser, markup, expected)


@cases("""
    [Ada|1] left. We miss [the painter|1]. => Ada left. We miss Ada.
    [Norvik|1] grew. [The firm's|1] staff left. => Norvik grew. Norvik's staff left.
    [Norvik|1] grew. [The firm|1]'s staff left. => Norvik grew. Norvik's staff left.
    [Tom|1] met [Ada|2]. [[His|1] guest|2] left. => Tom met Ada. Ada left.
    [A van|1] came. [The vehicle|1] stalled. => A van came. The van stalled.
    [Ada|1] is [the painter|1].
    [Ada|1], [the painter|1], left.
    [Ada|1] left. We need [a painter|1].
""")
def test_noun_phrases_on_request(parser, markup, expected):
    check(parser, markup, expected, noun_phrases=True)


def test_noun_phrases_stay_by_default(parser):
    check(parser, "[Ada|1] left. We miss [the painter|1].", None)


def test_hard_wrapping_stays_where_it_is(parser):
    markup = "[Ada\r\nQuill|1]  said\tthat [she|1]\r\nleft. \n"
    check(parser, markup, "Ada\r\nQuill  said\tthat Ada Quill\r\nleft. \n")


@cases("""
    [I|1] think [I|1]'m late. => Ana thinks Ana is late.
    Send [me|1] [my|1] map. => Send Ana Ana's map.
    [I|1] hurt [myself|1].
    [I|1] am late, aren't [I|1]?
    [I|1] want a refund, and so do the others. => Ana wants a refund, and so do the others.
    Tom said, "[I|1] left."
    Tom said, ‘Don’t go, [I|1] left.’
""")
def test_a_known_speaker(parser, markup, expected):
    markup, suffix = markup + " Thanks from [me|1].", " Thanks from Ana."
    plain = marked(markup).text
    result = marked(markup, parser, turns=(Turn(0, len(plain), "Ana"),))
    assert result.resolved_text() == (expected or plain.removesuffix(" Thanks from me.")) + suffix


def test_an_i_in_no_cluster_is_still_its_speaker(parser):
    turns = (Turn(0, 10, "Ana"), Turn(11, 26, "Ben"))
    result = marked("I sent it. I never got it.", parser, turns=turns)
    assert result.resolved_text() == "Ana sent it. Ben never got it."


def test_you_is_whoever_was_addressed(parser):
    turns = (Turn(0, 10, "Ana"), Turn(11, 33, "Ben"))
    result = marked("[I|1] sent it. Do [you|1] have a receipt?", parser, turns=turns)
    assert result.rewrite().edits[0].naming_mention == (0, 1)
    assert result.resolved_text() == "Ana sent it. Does Ana have a receipt?"


@pytest.mark.parametrize(
    ("text", "inside"),
    [
        ('a "b" c “d” e', '"b"“d”'),
        ("a ``b'' c", "``b''"),
        ("don't 'b isn't' c", "'b isn't'"),
        ("the twins' cat, the '90s, a 6\" nail", ""),
        ("“a\nb\n\nc “d”", "“a\nb\n\n“d”"),
    ],
)
def test_quotations(text, inside):
    assert "".join(c for c, flag in zip(text, quoted(text), strict=True) if flag) == inside


@pytest.mark.parametrize("markup", ["[{customer}|1] phoned.", "{[customer|1]} phoned."])
def test_a_protected_placeholder_is_untouched_and_pasted_whole(parser, markup):
    expected = "{customer} phoned. {customer} wants a refund."
    check(parser, markup + " [He|1] wants a refund.", expected, protect=[(0, 10)])


@pytest.mark.parametrize("protect", [(15, 19), (18, 19), (21, 22), (0, 34)])
def test_protecting_a_pronoun_or_its_verb_keeps_both(parser, protect):
    check(parser, "[A parent|1] rang. [They|1] want a refund.", None, protect=[protect])


@pytest.mark.parametrize("protect", [(0, 4), [(0, 99)], [(4, 0)], [(0.5, 2)], ["Tom"]])
def test_bad_protected_spans_are_refused(parser, protect):
    with pytest.raises(InputError, match="protect"):
        marked("Tom left.", parser).rewrite(protect=protect)


def test_the_threshold_is_the_default_minimum(parser):
    result = marked("[Tom|1] said [he|1 0.8] sold [his|1 0.6] van.", parser, threshold=0.8)
    assert result.resolved_text() == "Tom said Tom sold his van."
    assert result.resolved_text(min_probability=0) == "Tom said Tom sold Tom's van."
    assert result.resolved_text(min_probability=0.9) == result.text


def test_edits_say_what_changed_and_why(parser):
    rewrite = marked("[A parent|1] rang. [They|1 0.8] want a refund.", parser).rewrite()
    assert [tuple(vars(edit).values()) for edit in rewrite.edits] == [
        (15, 19, "They", "The parent", "mention", (15, 19), (0, 8), 0.8),
        (20, 24, "want", "wants", "verb", (15, 19), (0, 8), 0.8),
    ]
    start = rewrite.text.index("parent wants a")
    assert rewrite.source[slice(*rewrite.to_source(start, start + 14))] == "They want a"


def with_tree(rows, clusters):
    """A result from "word/tag/head/label" rows."""
    words, tags, heads, labels = zip(*(row.split("/") for row in rows.split()), strict=True)
    syntax = Syntax(tuple(map(int, heads)), labels, tags)
    return Resolution(Document.from_words("d", [words], clusters=clusters, syntax=syntax))


def test_clearnlp_labels():
    rows = """The/DT/1/det firm/NN/2/nsubj says/VBZ/2/ROOT they/PRP/5/nsubjpass are/VBP/5/auxpass
        paid/VBN/2/ccomp by/IN/5/agent Vera/NNP/6/pobj and/CC/5/cc have/VBP/5/conj
        her/PRP$/11/poss van/NN/9/dobj"""
    result = with_tree(rows, [[(0, 2), (3, 4)], [(7, 8), (10, 11)]])
    assert result.resolved_text() == "The firm says the firm is paid by Vera and has Vera's van"


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("her/PRP$/1/nmod:poss !/./1/punct", "Vera !"),
        ("her/PRP$/1/obj flowers/NNS/1/obj", "her flowers"),
        ("her/PRP/3/nmod:poss flowers/NNS/1/obj", "her flowers"),
        ("her/PRP$/3/nmod:poss flowers/NNS/1/obj", "her flowers"),
        ("her/PRP$/3/nmod:poss pen/NN/1/obj to/IN/5/case Tom/NNP/1/obl", "Vera's pen to Tom"),
        ("her/PRP$/3/nmod:poss quickly/RB/1/advmod", "her quickly"),
        ("her/PRP/1/obj own/JJ/1/xcomp", "Vera's own"),
    ],
)
def test_her_with_a_wrong_tag(rest, expected):
    rows = "Vera/NNP/1/nsubj sent/VBD/1/root " + rest
    assert with_tree(rows, [[(0, 1), (2, 3)]]).resolved_text() == f"Vera sent {expected}"


def test_a_book_without_a_full_stop(parser):
    piece = marked("[Tom|1] lost [his|1] pen and ", parser).document
    count, chars, words = 4000, len(piece.text), len(piece.words)

    def repeated(spans):
        return tuple(Span(a + n * chars, b + n * chars) for n in range(count) for a, b in spans)

    heads = tuple(head + n * words for n in range(count) for head in piece.syntax.heads)
    book = replace(
        piece,
        text=piece.text * count,
        word_chars=repeated(piece.word_chars),
        sentences=(Span(0, words * count),),
        syntax=Syntax(heads, piece.syntax.labels * count, piece.syntax.tags * count),
        char_clusters=(repeated(piece.char_clusters[0]),),
    )
    assert Resolution(book).resolved_text() == "Tom lost Tom's pen and " * count


WORDS = "Ana van the A her They I you 's 'd ’re it are do and of , ( ) “ ” - ' ? { US x \u0130 my"
TAGS = "NN NNS NNP PRP PRP$ VBP VB VBN DT JJ RB CD POS IN"
LABELS = "nsubj obj conj aux cop nmod:poss appos acl root"


@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_any_clusters_on_any_parse_give_a_consistent_rewrite(random):
    size = random.randint(2, 14)
    words, tags, labels = (tuple(random.choices(s.split(), k=size)) for s in (WORDS, TAGS, LABELS))
    heads = tuple(random.choices(range(size), k=size))  # not always a tree
    starts = [random.choices(range(size), k=3) for _ in range(3)]
    clusters = [
        sorted({(start, min(size, start + random.choice([1, 1, 1, 2, 5]))) for start in cluster})
        for cluster in starts
    ]
    document = Document.from_words(
        "d",
        [words],
        speakers=random.choices(["Ana", "Ana", None], k=size),
        spaces=random.choices([True, True, True, False], k=size),
        clusters=clusters,
        syntax=Syntax(heads, labels, tags),
    )
    kept = random.choice(document.word_chars)
    rewrite = Resolution(document).rewrite(noun_phrases=True, protect=[kept])
    assert rewrite.text[slice(*rewrite.from_source(*kept))] == document.text[slice(*kept)]
    undone = rewrite.text
    for edit in rewrite.edits:
        assert undone.startswith(edit.replacement, edit.start)
        undone = undone[: edit.start] + edit.original + undone[edit.start + len(edit.replacement) :]
    assert undone == document.text
