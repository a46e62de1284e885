import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref import InputError
from coref.document import Span
from coref.result.edits import Edit, Rewrite

word = st.text("ab🙂", min_size=1, max_size=4)


@given(st.lists(st.tuples(word, st.none() | word), max_size=6))
def test_offsets_match_a_character_by_character_map(pieces):
    source, text, edits, back, forth = "", "", [], [], []
    for old, new in pieces:
        here = Span(len(source), len(source) + len(old))
        there = Span(len(text), len(text) + len(new or old))
        if new:
            edits.append(Edit(*here, old, new, "mention", here, here, 1.0))
        back += [here] * len(new) if new else [(i, i + 1) for i in range(*here)]
        forth += [there] * len(old) if new else [(i, i + 1) for i in range(*there)]
        source, text = source + old, text + (new or old)
    rewrite = Rewrite(source, reversed(edits))
    assert rewrite.text == text
    for mapped, table in ((rewrite.to_source, back), (rewrite.from_source, forth)):
        for start in range(len(table)):
            assert mapped(start, start) == (table[start][0], table[start][0])
            for end in range(start + 1, len(table) + 1):
                assert mapped(start, end) == (table[start][0], table[end - 1][1])


@pytest.mark.parametrize("span", [(-1, 2), (3, 2), (0, 5)])
def test_a_range_outside_the_text_is_refused(span):
    with pytest.raises(InputError, match="not a range within a text of 4 characters"):
        Rewrite("Rain", []).to_source(*span)
