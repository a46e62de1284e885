"""The types and proper names in GUM's own layer, LitBank and Re-DocRED."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from coref.document import Document, Span
from coref.entities.names import MINOR_WORDS
from coref.formats import read_documents
from coref.io.reading import read_text
from coref.text.english.heads import head_of
from coref.text.english.words import PARTICLES, is_capitalised, tag
from data_prep.gum import FULL, split_files

LITBANK_TYPES = {
    "PER": "person",
    "ORG": "organization",
    "VEH": "object",
    **dict.fromkeys(("FAC", "LOC", "GPE"), "place"),
}
_OPENING = re.compile(r"\((\d+)-([a-z]+)")
_JOINERS = MINOR_WORDS | PARTICLES | {"&", "-", "'s", "’s", '"', "“", "”"}


class Typed(NamedTuple):
    """A labelled mention. Positions are words."""

    words: Span
    type: str
    entity: str
    name: Span | None = None


def gum_mentions(gum: Path, split: str) -> Iterator[tuple[Document, list[Typed]]]:
    """Each document, with its gold trees, and its mentions."""
    for path in split_files(gum, split, FULL):
        [document] = read_documents([path])
        # The reader keeps clusters in the order in which they open, as these types are.
        cells = (line.rpartition("Entity=")[2] for line in read_text(path).splitlines())
        openings = (found for cell in cells for found in _OPENING.findall(cell.partition("|")[0]))
        types = dict(openings)
        mentions = [
            Typed(span, kind, entity, _name_in(document, span, kind))
            for (entity, kind), cluster in zip(types.items(), document.clusters or (), strict=True)
            for span in cluster
        ]
        yield document, mentions


def _name_in(document: Document, mention: Span, kind: str) -> Span | None:
    """The proper nouns around a mention's head, with the small words between them."""
    words, head = document.words, head_of(document, mention)
    if words[head].islower() and head + 1 < mention.end and tag(document, head + 1) == "NNP":
        head += 1  # "the painter Ada Quill"
    joiners = _JOINERS - (MINOR_WORDS | {"'s", "’s"} if kind == "person" else set()) | PARTICLES

    def edge(step: int) -> int:
        last = word = head
        while mention.start <= (word := word + step) < mention.end and abs(word - last) < 4:
            number = step == 1 and word == last + 1 and words[word].isdigit() and kind != "time"
            if tag(document, word).startswith("NNP") or number:
                last = word
            elif words[word] not in joiners or (words[word] in ("in", "at", "and") and step < 0):
                break
        return last

    if not tag(document, head).startswith("NNP") or not is_capitalised(words[head]):
        return None
    assert document.syntax
    listed = any(
        document.syntax.heads[i] == head and document.syntax.labels[i] == "conj"
        for i in range(*mention)
    )
    return None if listed else Span(edge(-1), edge(1) + 1)


def litbank_mentions(litbank: Path, document: Document) -> list[Typed]:
    """``document`` is as ``data_prep.litbank`` builds it."""
    name = document.id.removesuffix("_0")
    rows = [
        line.split("\t") for line in read_text(litbank / "coref/tsv" / f"{name}.ann").splitlines()
    ]
    entities = {row[1]: row[2] for row in rows if row[0] == "COREF"}
    mentions = []
    for _, label, first, start, last, end, _, kind, form in (r for r in rows if r[0] == "MENTION"):
        starts = [document.sentences[int(sentence)].start for sentence in (first, last)]
        words = Span(starts[0] + int(start), starts[1] + int(end) + 1)
        capitals = [i for i in range(*words) if is_capitalised(document.words[i])]
        capitals = [i for i in capitals if document.words[i] != "The"]
        proper = Span(capitals[0], capitals[-1] + 1) if form == "PROP" and capitals else None
        mentions.append(Typed(words, LITBANK_TYPES[kind], entities.get(label, label), proper))
    return mentions


def re_docred(path: Path) -> Iterator[tuple[Document, list[Typed]]]:
    """Each article's opening, and the names of its people, places, bodies and works."""
    for record in json.loads(path.read_bytes()):
        document = Document.from_words(record["title"], record["sents"])
        names: dict[Span, list[Typed]] = defaultdict(list)
        for entity, mentions in enumerate(record["vertexSet"]):
            for mention in mentions:
                first = document.sentences[mention["sent_id"]].start
                words = Span(first + mention["pos"][0], first + mention["pos"][1])
                if mention["type"] not in ("TIME", "NUM"):
                    names[words].append(Typed(words, mention["type"], str(entity), words))
        yield document, [same[0] for same in names.values()]
