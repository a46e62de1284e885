"""The links that English rules out, however the network scores them."""

import pytest

from tests.scored import scored


def clusters(result):
    return [[mention.text for mention in cluster] for cluster in result.clusters]


@pytest.mark.parametrize(
    "markup",
    [
        "[Mrs. Orrin|1] watched [her|2 1].",
        "[The porter|1] came in and thanked [him|2 1].",
        "[The porter|1] wanted to thank [him|2 1].",
        "We met [[his|1] brother|2 1].",
        "We like [swimming|1]. [She|2 1] is late.",
        "We read [the report|1]. [He|2 1] is late.",
        "We met [Mr. Orrin|1]. [It|2 1] is late.",
        "[He|1] left. [She|2 1] is late.",
        "[I|1] opened the door. [He|2 1] was tall.",
        "[The aunt|1] left. [The uncle|2 1] is late.",
        "[The widow|1] left. [He|2 1] is late.",
        "[The boy|1] left. [Mrs. Orrin|2 1] is late.",
        "[I|1] left. [We|2 1] are late.",
        "[She|1] left. [We|2 1] are late.",
    ],
)
def test_an_impossible_link_is_in_no_cluster_and_no_edit(parser, markup):
    ruled, free = scored(markup, parser), scored(markup, parser, grammar_rules=False)
    assert (len(ruled.clusters), len(free.clusters)) == (0, 1)
    for result in (ruled, free):
        assert result.resolved_text(min_probability=0) == result.text


@pytest.mark.parametrize(
    "markup",
    [
        "[Mrs. Orrin|1] hurt [herself|2 1].",
        "[Mrs. Orrin|1] sold [her|2 1] van.",
        "[Mrs. Orrin|1] said that Tom watched [her|2 1].",
        "[Mrs. Orrin|1] asked Tom to help [her|2 1].",
        "[Mrs. Orrin|1] came in and Tom thanked [her|2 1].",
        "[The king|1] left. [He|2 1] was late.",
        "[The ship|1] sailed. [She|2 1] was late.",
        "[The baby girl|1] woke. [It|2 1] was late.",
        "[Mary|1] left. [He|2 1] was late.",
        "[John|1] left. [She|2 1] was late.",
        "[Dr. Orrin|1] left. [They|2 1] were late.",
        "“[I|1] am late,” [he|2 1] said.",
    ],
)
def test_what_grammar_allows_stays(parser, markup):
    assert len(scored(markup, parser).clusters) == 1


def test_a_cluster_holds_one_reading_of_a_phrase(parser):
    markup = "[[Ada|1] Quill|2 1] paints."
    assert len(scored(markup, parser, grammar_rules=False).clusters) == 1
    assert scored(markup, parser).clusters == ()
    [[_, pronoun]] = clusters(scored(f"{markup} [She|3 2] is late.", parser))
    assert pronoun == "She"


def test_a_chain_that_flips_breaks_at_its_weakest_link(parser):
    markup = "[Kim|1] left. [He|2 1] ran. [The cook|3 2=.6] sat. [She|4 3] ate."
    assert clusters(scored(markup, parser)) == [["Kim", "He"], ["The cook", "She"]]


def test_a_refused_link_gives_way_to_the_runner_up(parser):
    result = scored("[Ada|1] sat. [Mrs. Orrin|2] watched [her|3 2=.6 1=.39].", parser)
    assert clusters(result) == [["Ada", "her"]]
    assert result.resolved_text() == "Ada sat. Mrs. Orrin watched Ada."
