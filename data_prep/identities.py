"""Read the entities of GUM and ECB+ with their identities, which hold across documents."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from coref.document import Document, Span
from coref.formats import read_documents
from coref.io.json_records import JsonObject
from coref.io.reading import read_text
from coref.text.english import lexicon
from coref.text.english.common import common_words
from coref.text.english.naming import cluster_name, naming_mention
from coref.text.english.phrases import Kind, mention_kind, short_name
from coref.text.english.words import PARTICLES
from data_prep.gum import FULL, split_files

_OPENING = re.compile(r"\((\d+)-([a-z]+)((?:-[^-()]*){5})(?:-([^()]+))?")
_ECB_TYPES = {
    "HUMAN_PART_PER": "person",
    "HUMAN_PART_GPE": "place",
    "HUMAN_PART_VEH": "object",
    "HUMAN": "organization",
    "LOC": "place",
    "TIM": "time",
    "NON": "object",
}
_AROUND_NAME = re.compile(rf"^(?:(?:{'|'.join(lexicon.PREPOSITIONS)}) )+| ?['’]s?$", re.IGNORECASE)
_SMALL = lexicon.PREPOSITIONS | lexicon.ARTICLES | PARTICLES | {"and", "s"}


class Labelled(NamedTuple):
    line: JsonObject  # as ``coref link`` reads it
    identities: list[str | None]  # one for each entity; None where the corpus gives none


def gum(folder: Path, split: str) -> Iterator[Labelled]:
    for document, labels in _gum_documents(folder, split):
        yield _gum_part(document, labels, Span(0, len(document.text)))


def gum_parts(folder: Path, split: str, parts: int) -> Iterator[Labelled]:
    """Each document cut into parts, which stand for several documents on one subject.

    An entity that Wikipedia lacks has, between those, the identity ``document#number``.
    """
    for document, labels in _gum_documents(folder, split):
        labels = [(kind, page or f"{document.id}#{i}") for i, (kind, page) in enumerate(labels)]
        starts = [document.char_span(sentence).start for sentence in document.sentences]
        cuts = [0, *(starts[len(starts) * part // parts] for part in range(1, parts))]
        for start, end in zip(cuts, [*cuts[1:], len(document.text)], strict=True):
            yield _gum_part(document, labels, Span(start, end))


def ecb(folder: Path, split: str) -> Iterator[Labelled]:
    """ECB+ marks no names, so a name is a capitalised mention that is not one common word."""
    common = {*common_words(), *lexicon.PRONOUNS, *lexicon.PRO_FORMS}
    for record in map(json.loads, read_text(folder / f"{split}.jsonl").splitlines()):
        text, clusters, entities = record["text"], defaultdict(list), []
        for mention in record["entity_mentions"]:
            clusters[mention["entity"]].append(mention)
        for mentions in clusters.values():
            kind = next(v for k, v in _ECB_TYPES.items() if mentions[0]["type"].startswith(k))
            spans = sorted(mention["span"] for mention in mentions)
            phrases = [
                _AROUND_NAME.sub("", text[start:end]) or text[start:end] for start, end in spans
            ]
            names = Counter(p for p in phrases if kind != "time" and _is_name(p, common))
            name = max(names, key=lambda n: (" " in n, names[n]), default=phrases[0])
            entities.append(_entity(name, kind, list(names), spans))
        yield Labelled({"id": record["id"], "text": text, "entities": entities}, list(clusters))


def _is_name(phrase: str, common: set[str]) -> bool:
    words = [word for word in re.findall(r"[^\W\d_]+", phrase) if word.lower() not in _SMALL]
    if len(words) == 1 and words[0].lower() in common:
        return False
    return bool(words) and not any(word.islower() for word in words)


def _gum_documents(
    folder: Path, split: str
) -> Iterator[tuple[Document, list[tuple[str, str | None]]]]:
    """Each document, with the type and the Wikipedia page of each of its clusters."""
    for path in split_files(folder, split, FULL):
        (document,) = read_documents([path])
        labels: dict[str, tuple[str, str | None]] = {}  # in order of first mention, as clusters are
        for value in re.findall(r"[\t|]Entity=([^|\n]+)", read_text(path)):
            for number, kind, _, page in _OPENING.findall(value):
                first = labels.get(number, (kind, None))
                labels[number] = (first[0], first[1] or page or None)
        yield document, list(labels.values())


def _gum_part(document: Document, labels: list[tuple[str, str | None]], chars: Span) -> Labelled:
    entities, identities = [], []
    for cluster, (kind, identity) in zip(document.char_clusters or (), labels, strict=True):
        if spans := [span for span in cluster if chars.start <= span.start < span.end <= chars.end]:
            named = [span for span in spans if mention_kind(document, span) is Kind.NAME]
            aliases = dict.fromkeys(short_name(document, span, kind == "person") for span in named)
            name = cluster_name(document, spans, naming_mention(document, spans))
            moved = [[start - chars.start, end - chars.start] for start, end in spans]
            entities.append(_entity(name, kind, list(aliases), moved))
            identities.append(identity)
    text = document.text[chars.start : chars.end]
    return Labelled({"id": document.id, "text": text, "entities": entities}, identities)


def _entity(name: str, kind: str, aliases: list[str], mentions: list[list[int]]) -> JsonObject:
    return {"name": name, "type": kind, "aliases": aliases, "mentions": mentions, "members": []}
