"""What a caller hands to the resolver, as a Document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import index
from typing import TYPE_CHECKING, Any, TypeAlias

from coref.document import MARKUPS, Document, Span, Turn, place_of
from coref.errors import InputError
from coref.formats import jsonl

if TYPE_CHECKING:
    from spacy.tokens import Doc

Text: TypeAlias = "str | Sequence[Sequence[str]] | Mapping[str, Any] | Doc | Document"
_NULLS = ("None", "nan", "<NA>", "NaT")  # as Python, NumPy, pandas and Arrow print them


def as_documents(texts: Iterable[Text]) -> Iterator[Document]:
    """Checks the collection at once, and each text in its turn."""
    if isinstance(texts, str | bytes):
        raise InputError("pipe takes a list of texts; call the resolver itself on one text")
    # Iterating a table or a dict gives the names of its columns, or whole columns.
    if isinstance(texts, Mapping) or hasattr(type(texts), "columns"):
        cause = f"pipe takes a list of texts, not a {type(texts).__name__}"
        raise InputError(f'{cause}; pass the column that holds them, such as table["text"]')
    return _documents(texts)


def _documents(texts: Iterable[Text]) -> Iterator[Document]:
    for position, text in enumerate(texts):
        try:
            yield as_document(text, str(position + 1))
        except InputError as error:
            if error.path:
                raise
            raise InputError(f"the text at index {position}: {error.cause}") from None


def as_document(
    text: Text,
    default_id: str,
    speakers: Sequence[Any] | None = None,
    mentions: Sequence[Any] | None = None,
) -> Document:
    document = _document(text, default_id)
    # Any other value under this key, such as a price or a page, is the user's own.
    if isinstance(stated := document.extra.get("markup"), str) and stated.isalpha():
        document = replace(document, markup=checked_markup(stated))
    if speakers is not None:
        document = replace(document, turns=_turns(document, list(speakers)))
    if mentions is not None:
        spans = tuple(_span(document, mention, "a mention") for mention in mentions)
        document = replace(document, char_mentions=spans)
    for start, end in document.char_mentions or ():
        if not document.text[start:end].replace("\u200b", "").replace("\ufeff", "").strip():
            place = place_of(document.source)
            raise InputError(f"the mention at {start}:{end} holds only white space", *place)
    return document


def checked_markup(value: str) -> str:
    if value not in MARKUPS:
        raise InputError(f"markup should be one of {', '.join(MARKUPS)}, not {value!r:.50}")
    return value


def protected_spans(protect: Iterable[tuple[int, int]], length: int) -> Iterator[Span]:
    for span in protect:
        try:
            start, end = map(index, span)
        except (TypeError, ValueError):
            raise InputError(f"protect takes (start, end) pairs of offsets, not {span!r}") from None
        if not 0 <= start <= end <= length:
            raise InputError(f"protect: {start}:{end} is not within a text of {length} characters")
        yield Span(start, end)


def _document(text: Text, default_id: str) -> Document:
    from spacy.tokens import Doc

    if isinstance(text, Document):
        return text
    if isinstance(text, str):
        return Document(default_id, text)
    if isinstance(text, Mapping):
        return replace(jsonl.parse(dict(text), default_id, "", 0), source=None)
    if isinstance(text, Doc):
        return _from_spacy(text, default_id)
    if not isinstance(text, list | tuple):
        if str(text) in _NULLS:
            raise InputError(f'a value is missing ({text}); drop it, or put "" in its place')
        raise InputError(
            f"cannot resolve a {type(text).__name__}; give a string, a list of sentences that are "
            "lists of words, a spaCy Doc or a dict with the key 'text'"
        )
    for sentence in text:
        if not isinstance(sentence, list | tuple):
            raise InputError(
                "a tokenised text is a list of sentences, each a list of words; "
                "for several texts, use pipe"
            )
        if not all(isinstance(word, str) and word for word in sentence):
            raise InputError(f"every word must be a string that is not empty: {sentence!r:.200}")
    return Document.from_words(default_id, text)


def _from_spacy(doc: Doc, id: str) -> Document:
    """Its tokens, but for white space, and its sentences if it has them."""
    chars: list[Span] = []
    starts, pending = [], True
    for token in doc:
        pending = pending or bool(token.is_sent_start)
        if not token.is_space:
            if pending:
                starts.append(len(chars))
            chars.append(Span(token.idx, token.idx + len(token)))
            pending = False
    known = doc.has_annotation("SENT_START")
    sentences = tuple(Span(*pair) for pair in pairwise([*starts, len(chars)])) if known else ()
    return Document(id, doc.text, tuple(chars), sentences)


def _turns(document: Document, speakers: Sequence[Any]) -> tuple[Turn, ...]:
    if speakers and all(isinstance(speaker, str | None) for speaker in speakers):
        if len(speakers) != len(document.sentences):
            raise InputError(
                f"there are {len(speakers)} speakers for {len(document.sentences)} given "
                "sentences; give one for each sentence, or (start, end, name) turns"
            )
        pairs = zip(document.sentences, speakers, strict=True)
        return tuple(Turn(*document.char_span(words), name) for words, name in pairs if name)
    for turn in speakers:
        if not (isinstance(turn, list | tuple) and len(turn) == 3 and isinstance(turn[2], str)):
            raise InputError(f"a turn is (start, end, name), not {turn!r}")
    return tuple(Turn(*_span(document, turn[:2], "a turn"), turn[2]) for turn in speakers)


def _span(document: Document, value: Any, what: str) -> Span:
    try:
        start, end = map(index, value)
    except (TypeError, ValueError):
        raise InputError(f"{what} needs whole (start, end) offsets, not {value!r}") from None
    if not 0 <= start < end <= len(document.text):
        size = len(document.text)
        raise InputError(f"{what} at {start}:{end} is not within the text's {size} characters")
    return Span(start, end)
