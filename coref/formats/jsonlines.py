"""Lee's word-level lines, and the forms of Joshi (word pieces), fastcoref and PreCo.

Offsets are inclusive and document-wide, but for PreCo's ``[sentence, start, end]``.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from coref.document import Clusters, Document, Source, Span
from coref.errors import InputError
from coref.formats.conventions import ESCAPES, genre_of, respell_clusters, sentences_of
from coref.io.json_records import (
    JsonObject,
    as_list,
    as_span,
    as_strings,
    dump_line,
    is_whole,
    shown,
)

# Keys whose offsets or shape hold only within this format.
_OWN_KEYS = frozenset(
    ["doc_key", "sentences", "speakers", "clusters", "predicted_clusters", "top_spans"]
) | {"head_scores", "subtoken_map", "sentence_map", "constituents", "ner", "pronouns"}
_OWN_KEYS |= {"mention_clusters", "rgat_coref"}
_OPENERS, _CLOSERS = ("[CLS]", "<s>"), ("[SEP]", "</s>")
_PIECE_MARKS = ("##", "Ġ", "▁")


@dataclass(frozen=True)
class Record:
    fields: JsonObject
    positions: list[Span]  # each word's positions in the file: itself, or its pieces
    key: str  # the key that the clusters came from


def is_jsonlines(record: JsonObject) -> bool:
    sentences = record.get("sentences")
    if "text" not in record:
        return "sentences" in record or isinstance(record.get("tokens"), list)
    nested = isinstance(sentences, list) and all(isinstance(row, list) for row in sentences)
    return nested and "doc_key" in record and "rgat_coref" not in record


def has_unread_predictions(document: Document) -> bool:
    read = document.source.record if document.source else None
    return (
        isinstance(read, Record) and read.key == "clusters" and "predicted_clusters" in read.fields
    )


def parse(record: JsonObject, default_id: str, path: str, line: int, response: bool) -> Document:
    flat = "sentences" not in record  # fastcoref's "tokens", which leave sentences to a parser
    if flat and "tokens" not in record:
        raise InputError(f'the record has no "sentences" or "tokens", only {shown(list(record))}')
    if flat:
        segments = [as_strings(record["tokens"], '"tokens"')]
    else:
        rows = as_list(record["sentences"], '"sentences"')
        segments = [as_strings(row, 'each of "sentences"') for row in rows]
    size = sum(map(len, segments))
    if "subtoken_map" in record or (
        "sentence_map" in record and any(segment[:1] == ["[CLS]"] for segment in segments)
    ):
        sentences, positions = _join_pieces(record, segments, size)
    else:
        sentences, positions = segments, [Span(index, index + 1) for index in range(size)]
    key = "clusters"
    if record.get("predicted_clusters") is not None and (response or record.get(key) is None):
        key = "predicted_clusters"
    name = record.get("doc_key", record.get("id"))
    if isinstance(name, list | dict | bool):
        raise InputError(f'"doc_key" should be a string, not {shown(name)}')
    name = default_id if name is None else str(name)
    names = record.get("speakers")
    speakers = _speakers([names] if flat and names else names, segments)
    given = "mention_clusters" if record.get(key) is None else key
    own_keys = _OWN_KEYS | {"tokens"} if flat else _OWN_KEYS
    document = Document.from_words(
        name,
        [[ESCAPES.get(word, word) for word in sentence] for sentence in sentences],
        speakers=[speakers[span.start] for span in positions],
        clusters=_clusters(record.get(given), f'"{given}"', positions, segments),
        genre=genre_of(name),
        extra={key: value for key, value in record.items() if key not in own_keys},
        source=Source("jsonlines", path, line, Record(record, positions, key)),
    )
    return replace(document, sentences=()) if flat else document


def _speakers(value: Any, segments: list[list[str]]) -> list[str | None]:
    if not value:
        return [None] * sum(map(len, segments))
    rows = [as_list(row, 'each of "speakers"') for row in as_list(value, '"speakers"')]
    if list(map(len, rows)) != list(map(len, segments)):
        raise InputError('"speakers" should have the shape of the words: one name a word')
    return [None if name in (None, "", "-", "_") else str(name) for row in rows for name in row]


def _index_map(record: JsonObject, key: str, size: int) -> list[int] | None:
    if record.get(key) is None:
        return None
    values = as_list(record[key], f'"{key}"')
    if len(values) != size or any(type(value) is not int for value in values):
        raise InputError(f'"{key}" should have one whole number for each of the {size:,} pieces')
    return values


def _join_pieces(
    record: JsonObject, segments: list[list[str]], size: int
) -> tuple[list[list[str]], list[Span]]:
    """The sentences of words that the pieces spell, and each word's pieces."""
    word_of = _index_map(record, "subtoken_map", size)
    sentence_of = _index_map(record, "sentence_map", size)
    sentences: list[list[str]] = []
    positions: list[Span] = []
    position, sentence = -1, None
    for number, segment in enumerate(segments):
        for index, piece in enumerate(segment):
            position += 1
            if (index == 0 and piece in _OPENERS) or (
                index == len(segment) - 1 and piece in _CLOSERS
            ):
                continue
            mark = next((mark for mark in _PIECE_MARKS if piece.startswith(mark)), "")
            if positions and (
                word_of[position] == word_of[positions[-1].start] if word_of else mark == "##"
            ):
                sentences[-1][-1] += piece.removeprefix(mark)
                positions[-1] = Span(positions[-1].start, position + 1)
                continue
            previous, sentence = sentence, sentence_of[position] if sentence_of else number
            if sentence != previous:
                sentences.append([])
            sentences[-1].append(piece if mark == "##" else piece.removeprefix(mark))
            positions.append(Span(position, position + 1))
    return sentences, positions


def _clusters(
    value: Any, what: str, positions: list[Span], segments: list[list[str]]
) -> Clusters | None:
    if value is None:
        return None
    starts, ends = [span.start for span in positions], [span.end for span in positions]
    firsts = list(accumulate(map(len, segments), initial=0))
    clusters = []
    for cluster in as_list(value, what):
        spans = []
        for mention in as_list(cluster, f"each of {what}"):
            span = _mention(mention, what, firsts)
            spans.append(Span(bisect_right(ends, span.start), bisect_left(starts, span.end)))
            if spans[-1].start >= spans[-1].end:
                raise InputError(f"{shown(mention)} in {what} holds only special tokens")
        clusters.append(tuple(spans))
    return tuple(filter(None, clusters))


def _mention(value: Any, what: str, firsts: list[int]) -> Span:
    """``firsts`` holds the position of each sentence's first token, and then the last one's end."""
    if not (isinstance(value, list) and len(value) == 3 and all(map(is_whole, value))):
        return as_span(value, what, firsts[-1], "tokens", inclusive=True)
    sentence = int(value[0])
    if not 0 <= sentence < len(firsts) - 1:
        raise InputError(f"{shown(value)} in {what} is outside the {len(firsts) - 1:,} sentences")
    first, after = firsts[sentence : sentence + 2]
    span = as_span(value[1:], what, after - first, f"words of sentence {sentence}")
    return Span(first + span.start, first + span.end)


def write(document: Document, predicted: bool) -> str:
    source = document.source
    read = source.record if source and source.format == "jsonlines" else None
    key = "predicted_clusters" if predicted else "clusters"
    record: JsonObject
    if read and len(read.positions) == len(document.word_chars):
        record, positions = dict(read.fields), read.positions
        if predicted:  # an earlier system's working, which no longer matches
            record.pop("top_spans", None)
            record.pop("head_scores", None)
        else:
            key = read.key
    else:
        positions = [Span(index, index + 1) for index in range(len(document.word_chars))]
        speakers = [speaker or "-" for speaker in document.speakers]
        record = {
            "doc_key": document.id,
            "sentences": [document.words[start:end] for start, end in sentences_of(document)],
            "speakers": [speakers[start:end] for start, end in sentences_of(document)],
        }
    if document.clusters is not None:
        record[key] = [
            [[positions[start].start, positions[end - 1].end - 1] for start, end in cluster]
            for cluster in document.clusters
        ]
    record |= {key: value for key, value in document.extra.items() if key not in _OWN_KEYS}
    if predicted and record.keys() >= {"names", "probabilities"}:  # of an earlier result's clusters
        del record["names"], record["probabilities"]
    if document.clusters is not None and (key == "clusters" or "clusters" not in record):
        chars = tuple(tuple(map(document.char_span, cluster)) for cluster in document.clusters)
        respell_clusters(record, document.text, chars)
    return dump_line(record)
