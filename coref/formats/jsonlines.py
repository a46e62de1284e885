"""Lee's word-level lines and Joshi's word-piece lines; offsets are inclusive."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import Any

from coref.document import Clusters, Document, Source, Span
from coref.errors import InputError
from coref.formats.conventions import ESCAPES, genre_of, sentences_of
from coref.io.json_records import JsonObject, as_list, as_span, as_strings, dump_line, shown

# Keys whose offsets or shape hold only within this format.
_OWN_KEYS = frozenset(
    ["doc_key", "sentences", "speakers", "clusters", "predicted_clusters", "top_spans"]
) | {"head_scores", "subtoken_map", "sentence_map", "constituents", "ner", "pronouns"}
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
        return "sentences" in record
    nested = isinstance(sentences, list) and all(isinstance(row, list) for row in sentences)
    return nested and "doc_key" in record and "rgat_coref" not in record


def has_unread_predictions(document: Document) -> bool:
    read = document.source.record if document.source else None
    return (
        isinstance(read, Record) and read.key == "clusters" and "predicted_clusters" in read.fields
    )


def parse(record: JsonObject, default_id: str, path: str, line: int, response: bool) -> Document:
    if "sentences" not in record:
        raise InputError(f'the record has no "sentences" key, only {shown(list(record))}')
    segments = [
        as_strings(segment, 'each of "sentences"')
        for segment in as_list(record["sentences"], '"sentences"')
    ]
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
    speakers = _speakers(record.get("speakers"), segments)
    return Document.from_words(
        name,
        [[ESCAPES.get(word, word) for word in sentence] for sentence in sentences],
        speakers=[speakers[span.start] for span in positions],
        clusters=_clusters(record.get(key), f'"{key}"', positions, size),
        genre=genre_of(name),
        extra={key: value for key, value in record.items() if key not in _OWN_KEYS},
        source=Source("jsonlines", path, line, Record(record, positions, key)),
    )


def _speakers(value: Any, segments: list[list[str]]) -> list[str | None]:
    if not value:
        return [None] * sum(map(len, segments))
    rows = [as_list(row, 'each of "speakers"') for row in as_list(value, '"speakers"')]
    if list(map(len, rows)) != list(map(len, segments)):
        raise InputError('"speakers" should have the shape of "sentences": one name a word')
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


def _clusters(value: Any, what: str, positions: list[Span], size: int) -> Clusters | None:
    if value is None:
        return None
    starts, ends = [span.start for span in positions], [span.end for span in positions]
    clusters = []
    for cluster in as_list(value, what):
        spans = []
        for mention in as_list(cluster, f"each of {what}"):
            span = as_span(mention, what, size, "tokens", inclusive=True)
            spans.append(Span(bisect_right(ends, span.start), bisect_left(starts, span.end)))
            if spans[-1].start >= spans[-1].end:
                raise InputError(f"{shown(mention)} in {what} holds only special tokens")
        clusters.append(tuple(spans))
    return tuple(filter(None, clusters))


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
    return dump_line(record)
