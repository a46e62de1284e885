import json
import pickle
import warnings

import pytest

import coref
from coref.document import Document
from coref.formats import format_document
from coref.text.language import warn_unless_english
from tests.prose import linked

PLAIN = "Otto sold his piano. He never missed the noise."
RESOLVED = {
    "**Otto**[1] sold [his](his.md) piano.\nHe never missed the noise.\n\n```\nhis\n```\n": (
        "**Otto**[1] sold [Otto's](his.md) piano.\nOtto never missed the noise.\n\n```\nhis\n```\n"
    ),
    '<p id="his">&#79;tto sold <i>his</i> piano. He never missed the noise.</p>': (
        '<p id="his">&#79;tto sold <i>Otto\'s</i> piano. Otto never missed the noise.</p>'
    ),
    "Otto sold his piano.[12] He never missed the noise.": (
        "Otto sold Otto's piano.[12] Otto never missed the noise."
    ),
}


@pytest.mark.parametrize("source", RESOLVED)
def test_the_result_is_that_of_the_prose_at_the_sources_offsets(resolver, source):
    result = resolver(source)
    [cluster] = result.clusters
    assert (result.text, cluster.name) == (source, "Otto")
    assert [m.probability for m in cluster] == [m.probability for m in resolver(PLAIN).clusters[0]]
    assert [source[m.start : m.end] for m in cluster] == [m.text for m in cluster]
    assert [m.text for m in cluster][1:] == ["his", "He"]
    rewrite = result.rewrite()
    assert rewrite.text == RESOLVED[source]
    assert [edit.mention for edit in rewrite.edits] == [(m.start, m.end) for m in cluster][1:]
    assert "<i>" not in result.to_html().partition("<section")[2]


@pytest.mark.parametrize("source", [*RESOLVED, "**Ana:** I sent it.\n\n**Ben:** Did you?"])
@pytest.mark.parametrize(
    "restore",
    [
        lambda result: pickle.loads(pickle.dumps(result)),
        lambda result: coref.Resolution.from_json(result.to_json()),
        lambda result: coref.Resolution.from_json(
            format_document(result.annotated(), "jsonl", predicted=True)
        ),
        lambda result: result.above(0.01),
    ],
)
def test_stored_results_keep_their_text(resolver, source, restore):
    result = resolver(source)
    restored = restore(result)
    assert restored.resolved_text() == result.resolved_text() != source
    assert restored.document.char_clusters == result.document.char_clusters
    assert restored.chunks(5) == result.chunks(5)


@pytest.mark.parametrize("source", RESOLVED)
def test_a_stored_line_resolves_as_its_text_does(resolver, source):
    result = resolver(source)
    assert resolver(json.loads(result.to_json())) == result


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("<p>AT&amp;T fell. Then it rose.</p>", "AT&T", "Then AT&amp;T rose.</p>"),
        (
            "<p>The &lt;b&gt; tag fell. Then it rose.</p>",
            "The <b> tag",
            "the &lt;b&gt; tag rose.</p>",
        ),
        ("# News\nAT&T fell. Then it rose.", "AT&T", "Then AT&T rose."),
        ("# News\nThe A\\* search fell. Then it rose.", r"The A\* search", "A\\* search rose."),
        (
            "The `__all__` list fell. Then it rose.",
            "The __all__ list",
            "\\_\\_all\\_\\_ list rose.",
        ),
        ("**The A\\* search** fell.\n\n<p>Then it rose.", r"The A\* search", "A* search rose."),
        (
            "From: a@b.org\nContent-Transfer-Encoding: quoted-printable\n\n"
            "Nestl=C3=A9 fell. It rose.",
            "Nestlé",
            "fell. Nestl=C3=A9 rose.",
        ),
    ],
)
def test_a_pasted_name_is_escaped_for_its_place(parser, source, name, expected):
    assert linked(parser, source, f"{name}|[Ii]t").resolved_text().endswith(expected)


@pytest.mark.parametrize(
    "rest",
    [
        "Then `it` rose.",
        "Then <code>it</code> rose.",
        "Then {{ it }} rose.",
        "Then [it] rose.\n\n[it]: https://example.org",
        "Then **it**'s rising.",
    ],
)
def test_no_edit_breaks_code_or_markup(parser, rest):
    source = f"**Norvik** fell. {rest}"
    rewrite = linked(parser, source, "Norvik|it").rewrite()
    assert rewrite.text == source
    assert [source[left.start : left.end] for left in rewrite.left] == ["it"]


def test_a_heading_names_the_pronoun_right_under_it(parser):
    result = linked(parser, "# Lindqvist\n\nShe was born in Leeds.", "Lindqvist|She")
    assert result.resolved_text() == "# Lindqvist\n\nLindqvist was born in Leeds."


def test_protect_refers_to_the_source(resolver):
    source = f"<p class='long enough to shift the offsets'>{PLAIN}</p>"
    result, his = resolver(source), source.index("his")
    assert "his piano. Otto never" in result.resolved_text(protect=[(his, his + 3)])
    with pytest.raises(coref.InputError, match=f"text of {len(source)} characters"):
        result.resolved_text(protect=[(0, 999)])


def test_given_mentions_refer_to_the_source(resolver):
    source = "**Otto** sold his piano.\n\n```\nx\n```"
    result = resolver(source, mentions=[(0, 8), (14, 17)])
    assert [(c.name, [m.text for m in c]) for c in result.clusters] == [
        ("Otto", ["**Otto**", "his"])
    ]
    in_code = [(source.index("x"), source.index("x") + 1)]
    assert resolver(source, mentions=in_code) == resolver(source, mentions=in_code, markup="plain")
    with pytest.raises(coref.InputError, match="has no prose of its own"):
        resolver(source, mentions=in_code, markup="markdown")


def test_who_chooses_the_markup(resolver):
    def read_as(text, **options):
        return resolver(text, **options).document.markup

    assert read_as("<p>Otto left.</p>", markup="plain") is None
    assert read_as("Otto left.", markup="html") == "html"
    assert read_as({"text": "Otto left.", "markup": "markdown"}, markup="html") == "markdown"
    assert read_as({"text": "Otto left.", "markup": 0.15}) is None
    assert read_as([["<p>", "Otto", "left", "</p>"]], markup="html") is None
    for text, options in (("a", {"markup": "latex"}), ({"text": "a", "markup": "latex"}, {})):
        with pytest.raises(coref.InputError, match="one of auto, plain"):
            resolver(text, **options)


def test_a_batch_of_mixed_markup_keeps_its_order(resolver):
    texts = [PLAIN, *RESOLVED, "<p></p>", "", PLAIN]
    results = list(resolver.pipe(texts))
    assert [r.resolved_text() for r in results] == [resolver(t).resolved_text() for t in texts]


def test_a_pages_scripts_do_not_make_it_foreign():
    with warnings.catch_warnings(action="error"):
        warn_unless_english(Document("page", f"<script>{'привет ' * 50}</script><p>{PLAIN}</p>"))
