"""Checking and parsing labelled documents before training."""

import hashlib
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tqdm import tqdm

from coref.document import Document, place_of
from coref.errors import CorefWarning, InputError
from coref.settings.config import ModelConfig
from coref.text.english.words import sentence_of
from coref.text.parse import Parser

TEACHER_KEY = "rgat_coref_teacher"


def with_gold_mentions(gold: Document) -> Document:
    mentions = {span for cluster in gold.char_clusters or () for span in cluster}
    return replace(gold, char_mentions=tuple(sorted(mentions)))


def require_labels(documents: Iterable[Document], paths: Iterable[object] = ()) -> list[Document]:
    """The documents, each of which must say what its clusters are. ``paths`` held them."""
    checked = list(documents)
    if not checked:
        raise InputError("holds no documents", ", ".join(map(str, paths)) or "the input")
    for document in checked:
        place = place_of(document.source)
        if document.char_clusters is None:
            raise InputError(f"the document {document.id!r} has no gold clusters", *place)
        if document.words and set(document.words) in ({"[WORD]"}, {"_"}):
            raise InputError(f"the document {document.id!r} has placeholders for words", *place)
    return checked


def prepare(
    documents: Iterable[Document], parser: Parser, config: ModelConfig, quiet: bool = False
) -> list[Document]:
    """Labelled documents with predicted trees, tokenised as they would be without their labels."""
    prepared = []
    for document in tqdm(
        require_labels(documents), desc="parsing", unit="doc", disable=quiet or None
    ):
        parsed = document.unlabelled()
        parsed = next(parser.parse([parsed])) if config.needs_syntax else parser.tokenise(parsed)
        prepared.append(
            replace(parsed, char_clusters=document.char_clusters, partial=document.partial)
        )
    if not quiet:
        _warn_of_unusable_spans(prepared, config.max_span_width)
    return prepared


def _warn_of_unusable_spans(documents: Sequence[Document], widest: int) -> None:
    faults = defaultdict(list)
    total = 0
    for document in documents:
        for chars in (span for cluster in document.char_clusters or () for span in cluster):
            total += 1
            words = document.word_span(chars)
            if words is None:
                fault = "hold no word and are left out"
            elif document.char_span(words) != chars:
                fault = "do not fit the words and are fitted to those that they touch"
            elif document.char_mentions is not None:
                continue
            elif words.end > sentence_of(document, words.start).end:
                fault = "cross a sentence end and cannot be found"
            elif words.end - words.start > widest:
                fault = f"are wider than max_span_width ({widest}) and cannot be found"
            else:
                continue
            faults[fault].append((document, chars))
    for fault, cases in faults.items():
        document, (start, end) = cases[0]
        example = f"{document.text[start:end][:60]!r} at {start}:{end} in {document.id}"
        warnings.warn(
            f"{len(cases)} of {total} spans {fault}; the first is {example}", CorefWarning, 2
        )


def content_hash(documents: Iterable[Document]) -> str:
    """A digest of all in the documents that training reads."""
    digest = hashlib.sha256()
    for d in documents:
        parts = (d.text, d.word_chars, d.sentences, d.turns, d.genre, d.scheme, d.syntax)
        digest.update(ascii((*parts, d.char_clusters, d.char_mentions)).encode())
        taught = ascii(d.extra[TEACHER_KEY]) if TEACHER_KEY in d.extra else ""
        digest.update(b"partial" * d.partial + taught.encode())
    return digest.hexdigest()
