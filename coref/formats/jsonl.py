"""One document a line, with character offsets.

Whatever else a document knows (words, trees, genre) goes under one key, ``rgat_coref``, so
that it cannot clash with the user's own keys.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from coref.document import MARKUPS, Document, Source, Span, Syntax, Turn
from coref.errors import InputError
from coref.formats.conventions import respell_clusters
from coref.io.json_records import (
    JsonObject,
    as_list,
    as_span,
    as_strings,
    dump_line,
    is_list,
    is_whole,
    shown,
)

VERSION = 1
KEY = "rgat_coref"
_OWN_KEYS = ("id", "text", "clusters", "speakers", "mentions", KEY)


@dataclass(frozen=True)
class Record:
    id: str | int | float | None  # as written, so that a number stays one
    had_words: bool


def parse(record: JsonObject, default_id: str, path: str, line: int) -> Document:
    own = record.get(KEY) or {}
    version: Any = own.get("version", VERSION) if isinstance(own, dict) else ""
    if not is_whole(version):
        raise InputError(f'"{KEY}" should be an object with a whole "version"')
    if version > VERSION:
        raise InputError(f"is in jsonl version {version}, newer than {VERSION}; upgrade rgat-coref")
    text, id = record.get("text"), record.get("id")
    if "text" not in record:
        raise InputError(f'the record has no "text" key, only {shown(list(record))}')
    if not isinstance(text, str):
        raise InputError(f'"text" should be a string, not {shown(text)}')
    if isinstance(id, list | dict | bool):
        raise InputError(f'"id" should be a string or a number, not {shown(id)}')

    def spans(value: Any, what: str) -> tuple[Span, ...]:
        return tuple(as_span(span, what, len(text), "characters") for span in as_list(value, what))

    clusters, mentions = record.get("clusters"), record.get("mentions")
    if clusters is not None:
        clusters = [spans(cluster, '"clusters"') for cluster in as_list(clusters, '"clusters"')]
    heads = [spans(pair, '"heads"') for pair in as_list(own.get("heads", []), '"heads"')]
    if any(len(pair) != 2 for pair in heads):
        raise InputError('"heads" should hold pairs of a mention and its head')
    markup = record.get("markup")
    markup = markup if isinstance(markup, str) and markup in MARKUPS else None  # else the user's
    own_keys = (*_OWN_KEYS, "markup") if markup else _OWN_KEYS
    document = Document(
        default_id if id is None else str(id),
        text,
        turns=_turns(record.get("speakers"), len(text)),
        genre=_name(own, "genre"),
        scheme=_name(own, "scheme"),
        char_clusters=None if clusters is None else tuple(filter(None, clusters)),
        char_mentions=None if mentions is None else spans(mentions, '"mentions"'),
        partial=own.get("partial") is True,
        char_heads={pair[0]: pair[1] for pair in heads},
        extra={key: value for key, value in record.items() if key not in own_keys},
        markup=markup,
        source=Source("jsonl", path, line, Record(id, bool(own.get("words")))),
    )
    words = spans(own.get("words", []), '"words"')
    return _with_words(document, words, own) if words else document


def _name(own: JsonObject, key: str) -> str | None:
    if not isinstance(own.get(key), str | None):
        raise InputError(f'"{key}" should be a string, not {shown(own[key])}')
    return own.get(key)


def _turns(value: Any, size: int) -> tuple[Turn, ...]:
    turns = []
    for turn in as_list([] if value is None else value, '"speakers"'):
        if not (is_list(turn) and len(turn) == 3 and isinstance(turn[2], str | int)):
            raise InputError(f'"speakers" should hold [start, end, "name"], not {shown(turn)}')
        turns.append(Turn(*as_span(turn[:2], '"speakers"', size, "characters"), str(turn[2])))
    return tuple(turns)


def _with_words(document: Document, words: tuple[Span, ...], own: JsonObject) -> Document:
    if any(first.end > second.start for first, second in pairwise(words)):
        raise InputError('"words" should be in order and should not overlap')
    sentences = tuple(
        as_span(span, '"sentences"', len(words), "words")
        for span in as_list(own.get("sentences", []), '"sentences"')
    )
    starts, ends = [span.start for span in sentences], [span.end for span in sentences]
    if sentences and [*starts, len(words)] != [0, *ends]:
        raise InputError('"sentences" should cover every word once, in order')
    syntax = None
    if (trees := own.get("syntax")) is not None:
        if not isinstance(trees, dict):
            raise InputError(f'"syntax" should be an object, not {shown(trees)}')
        syntax = Syntax(
            tuple(as_list(trees.get("heads"), 'the "heads" of "syntax"')),
            tuple(as_strings(trees.get("labels"), '"labels"')),
            tuple(as_strings(trees.get("tags"), '"tags"')),
            _name(trees, "parser") or "gold",
        )
        if not len(syntax.heads) == len(syntax.labels) == len(syntax.tags) == len(words):
            raise InputError('"syntax" should have one head, label and tag for each word')
        if not all(type(head) is int and 0 <= head < len(words) for head in syntax.heads):
            raise InputError('the "heads" of "syntax" should be indices of words')
    return replace(document, word_chars=words, sentences=sentences, syntax=syntax)


def write(document: Document, predicted: bool) -> str:
    source = document.source
    read = source.record if source and source.format == "jsonl" else None
    same_id = read and read.id is not None and str(read.id) == document.id
    record: JsonObject = {"id": read.id if read and same_id else document.id, "text": document.text}
    clusters = document.char_clusters
    if clusters is not None:
        # Names and probabilities follow the order that they came with.
        aligned = "names" in document.extra or "probabilities" in document.extra
        ordered = sorted((sorted(cluster) for cluster in clusters), key=lambda spans: spans[:1])
        record["clusters"] = clusters if aligned else ordered
    if document.turns:
        record["speakers"] = document.turns
    if document.char_mentions is not None:
        record["mentions"] = document.char_mentions
    record |= {key: value for key, value in document.extra.items() if key not in _OWN_KEYS}
    if document.markup:
        record["markup"] = document.markup
    if clusters is not None:
        respell_clusters(record, document.text, record["clusters"])
    own: JsonObject = {"genre": document.genre, "scheme": document.scheme}
    own["partial"] = document.partial and not predicted
    had_words = read.had_words if read else source is not None and source.format != "text"
    if had_words or not predicted:
        mentions = {span for cluster in clusters or () for span in cluster}
        own |= {
            "words": document.word_chars,
            "sentences": document.sentences,
            "syntax": document.syntax and vars(document.syntax),
            "heads": [pair for pair in document.char_heads.items() if pair[0] in mentions],
        }
    record[KEY] = {"version": VERSION} | {key: value for key, value in own.items() if value}
    record[KEY] |= document.extra.get(KEY, {})  # what a result adds
    return dump_line(record)
