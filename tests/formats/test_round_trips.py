from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coref.document import Document, Span
from coref.errors import InputError
from coref.formats import OUTPUT_FORMATS, format_document, read_records
from coref.formats.conventions import ESCAPES, sentences_around_mentions

AWKWARD = st.sampled_from([*"#()|-_=\\ \t\r\n\x85\u2028\u00a0\ufeff\u0301\0é🙂7", "(7)", "# "])
TEXT = st.lists(AWKWARD | st.characters(codec="utf-8"), max_size=30).map("".join)
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def cross(first, second):
    first, second = sorted([first, second])
    return first[0] < second[0] < first[1] - 1 < second[1] - 1


@st.composite
def documents(draw):
    text = draw(TEXT)
    cuts = sorted(draw(st.sets(st.integers(0, len(text)))) | {0, len(text)})
    words = [Span(*pair) for pair in pairwise(cuts) if text[slice(*pair)].strip()]
    if not words:
        return Document(draw(TEXT), "", char_clusters=())
    edges = st.integers(0, len(words))
    sentences = pairwise(sorted(draw(st.sets(edges)) | {0, len(words)}))
    span = st.sets(edges, min_size=2, max_size=2).map(lambda pair: tuple(sorted(pair)))
    cluster = st.lists(span, min_size=1, max_size=4).filter(
        lambda spans: not any(cross(*pair) for pair in combinations(spans, 2))
    )
    document = Document.from_words("", [["w"]], speakers=[draw(TEXT)])
    return Document(
        draw(TEXT),
        text,
        tuple(words),
        tuple(Span(*pair) for pair in sentences),
        (document.turns[0]._replace(char_end=len(text)),),
    ).with_clusters(draw(st.lists(cluster, max_size=4)))


def shape(document):
    return len(document.words), document.sentences, sorted(map(sorted, document.clusters))


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
@reusing_files
@given(st.lists(documents(), min_size=1, max_size=3), st.booleans())
def test_no_format_loses_a_document_a_word_or_a_cluster(read, format, originals, predicted):
    back = read("".join(format_document(document, format) for document in originals))
    if format.startswith("conll"):
        originals = [replace(d, sentences=sentences_around_mentions(d)) for d in originals]
    assert list(map(shape, back)) == list(map(shape, originals))
    fewer = [document.with_clusters(document.clusters[1:]) for document in back]
    again = "".join(format_document(document, format, predicted=predicted) for document in fewer)
    assert list(map(shape, read(again, response=True))) == list(map(shape, fewer))


@reusing_files
@given(documents())
def test_jsonl_keeps_every_offset(read, document):
    named = replace(document, extra={"names": []})
    assert read(format_document(named, "jsonl")) == [named]


@reusing_files
@given(documents())
def test_jsonlines_keeps_every_word(read, document):
    [back] = read(format_document(document, "jsonlines"))
    assert back.words == tuple(ESCAPES.get(word, word) for word in document.words)


@reusing_files
@given(st.lists(st.text(st.characters(categories="LMNPS")) | st.text(" \t\r\n\u00a0\u2028")))
def test_conllu_keeps_the_text_between_words(read, parts):
    ends = [len("".join(parts[: index + 1])) for index in range(len(parts))]
    words = tuple(Span(end - len(p), end) for p, end in zip(parts, ends, strict=True) if p.strip())
    document = Document("d", "".join(parts) if words else "", words)
    [back] = read(format_document(document, "conllu"))
    assert (back.text, back.word_chars) == (document.text, words)


@reusing_files
@given(TEXT.filter(lambda text: "\0" not in text), st.sampled_from(["utf-8-sig", "utf-16"]))
def test_plain_text_is_unchanged(read, text, encoding):
    assert read(f"A{text}".encode(encoding), format="text")[0].text == f"A{text}"


@pytest.mark.filterwarnings("ignore::coref.errors.CorefWarning")
@pytest.mark.parametrize("format", OUTPUT_FORMATS)
@reusing_files
@given(documents(), st.data())
def test_a_damaged_file_gives_sound_documents_or_errors(save, format, document, data):
    text = format_document(document, format)
    start = data.draw(st.integers(0, len(text)))
    damaged = text[:start] + data.draw(AWKWARD) + text[start + data.draw(st.integers(0, 9)) :]
    for record in read_records([save(damaged)]):
        if isinstance(record, InputError):
            assert record.path
        else:
            spans = [*record.word_chars, *(s for c in record.char_clusters or () for s in c)]
            assert all(0 <= start < end <= len(record.text) for start, end in spans)
