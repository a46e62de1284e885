import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref import InputError
from coref.document import Document, Span
from coref.result.resolution import Resolution
from coref.views import html
from coref.views.marking import marked_entities
from tests.marked import marked


class Page(HTMLParser):
    """A strict reading of a page: its tags must balance."""

    def __init__(self, page):
        super().__init__()
        self.open, self.tags, self.text, self.mentions = [], set(), "", {}
        self.feed(page)
        assert self.open == []

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag not in ("meta", "input"):
            self.open.append((tag, dict(attrs)))

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        if any(attrs.get("class") == "text" for _, attrs in self.open):
            self.text += data
        for _, attrs in self.open:
            if "data-at" in attrs:
                key = (attrs["data-e"], attrs["data-at"])
                self.mentions[key] = self.mentions.get(key, "") + data


@given(st.data(), st.text("ab <>&\"'\r\n.é🙂", min_size=1, max_size=60))
def test_nested_crossing_and_repeated_mentions_cover_exactly_their_text(data, text):
    span = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    cluster = st.sets(span.map(lambda pair: Span(*sorted(pair))), min_size=1, max_size=4)
    clusters = tuple(tuple(sorted(spans)) for spans in data.draw(st.lists(cluster, max_size=4)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(html, "BLOCK_CHARACTERS", 7)
        page = Page(Resolution(Document("d", text, char_clusters=clusters)).to_html())
    assert page.text == text
    assert page.mentions == {
        (str(number), f"{start}:{end}"): text[start:end]
        for number, spans in enumerate(clusters, 1)
        for start, end in spans
    }


@pytest.mark.parametrize("markup", ["<img src=x>", "</title></style><u>", '"><a href=x>', "&lt;"])
def test_markup_in_a_text_a_name_or_an_id_stays_text(markup):
    result = marked(f"[Ann {markup}|1] left; [she|1] ran.", id=markup)
    page = Page(result.to_html())
    assert page.text == result.text
    assert page.tags <= Page(marked("[Ann|1] left; [she|1] ran.").to_html()).tags


def test_a_page_can_always_be_encoded_and_needs_no_other_file():
    page = marked("[Ann|1] \x00\x1b\ud83d [she|1]").to_html()
    assert Page(page.encode().decode()).text == "Ann \ufffd\ufffd\ufffd she"
    assert not re.search(r"https?:|src=|href=|url\(|@import", page)


def test_parts_stream_between_one_head_and_one_tail():
    results = [marked("[Ann|1] left; [she|1] ran. "), marked(""), marked("Rain fell.")]
    page = html.page_head() + "".join(map(html.page_part, results)) + html.page_tail()
    assert Page(page).text == "Ann left; she ran. Rain fell."
    assert (page.count("<section"), page.count("No clusters.")) == (3, 2)


@pytest.mark.parametrize(
    ("predicted", "gold", "faults"),
    [
        ("[A|1] [B|1] C D", "[A|1] [B|1] [C|2] D", []),
        ("[A|1] [B|1] [C|1] D", "[A|1] [B|1] C D", [("C", "wrong")]),
        ("[A|1] [B|1] C D", "[A|1] [B|1] [C|1] D", [("C", "missed")]),
        ("[A|1] [B|1] C D", "A B C D", [("A", "wrong"), ("B", "wrong")]),
        ("A B [C|1] D", "[A|1] [B|1] C D", [("A", "missed"), ("B", "missed")]),
        ("[A|1] [B|1] [C|2] [D|2]", "[A|1] [B|1] [C|1] [D|1]", [("C", "missed")]),
        (
            "[A|1] [B|1] [C|1] [D|2] [E|2]",
            "[A|1] [B|1] [C|2] [D|2] [E|2]",
            [("C", "wrong"), ("C", "missed")],
        ),
    ],
)
def test_gold_clusters_mark_wrong_and_missed_links(predicted, gold, faults):
    result = marked(predicted)
    entities = marked_entities(result, marked(gold).document.char_clusters)
    marks = [mark for entity in entities for mark in entity.marks if mark.fault]
    assert [(result.text[slice(*mark.span)], mark.fault) for mark in marks] == faults


def test_gold_clusters_of_another_text_are_refused():
    with pytest.raises(InputError, match="40:44 is not within the text"):
        marked("Rain fell.").to_html(gold=[[(0, 4), (40, 44)]])
