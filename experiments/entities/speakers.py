"""Train the head that finds speakers on LitBank, and measure it there and on PDNC's novels."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from coref.document import Document, Span
from coref.entities.finding import things_in
from coref.entities.reporting import quotes_in
from coref.entities.scenes import SLOTS, Cast, Scene, scene_of
from coref.entities.speakers import NEVER, SpeakerHead, attributed, log_total
from coref.entities.things import Thing, Use, family
from coref.text.english.heads import head_of
from coref.text.english.quotations import quotations
from data_prep.pdnc import Novel
from data_prep.spoken import litbank_quotations
from data_prep.typed import Typed, litbank_mentions
from experiments.entities.aliases import novel_readings
from experiments.entities.encoded import Encoded, Reading
from experiments.entities.fitting import fit

NARRATOR = "_narr"  # PDNC's alias for one
SLACK = 3  # characters, since PDNC's spans leave out the marks
STEP_TEXTS, STEP_QUOTES = 10, 200


class Labelled(NamedTuple):
    document: Document
    vectors: Tensor
    things: list[Thing]
    types: np.ndarray
    speeches: Sequence[tuple[Sequence[Span], str]]  # each one's parts and its speaker
    mentions: Mapping[int, str]  # who is meant by the mention with this head
    gold: Sequence[Typed] = ()

    def identity(self, thing: Thing | None, in_quotes: bytearray) -> str | None:
        """Whom most of its labelled mentions mean.

        An "I" in a quotation has no vote, since it is moved to whoever is taken to say it.
        """
        votes = Counter(
            self.mentions[use.head]
            for use in (thing.uses if thing else ())
            if use.head in self.mentions
            and not (in_quotes[use.chars.start] and family(self.document, use) == "i")
        )
        return votes.most_common(1)[0][0] if votes else None


def _found(encoded: Encoded, reading: Reading) -> tuple[Document, Tensor, list[Thing], np.ndarray]:
    document, vectors = reading.result.document, reading.vectors
    things, types = things_in(document, reading.result.probabilities, vectors, encoded.heads)
    return document, vectors, things, types


def openings(encoded: Encoded, split: str) -> Iterator[Labelled]:
    """LitBank's, in which every mention of a person is labelled."""
    folder = encoded.corpora.sources / "litbank"
    for reading in encoded.corpus("litbank", split):
        document = reading.result.document
        if spoken := litbank_quotations(folder, document):
            gold = sorted(litbank_mentions(folder, document), key=lambda m: m.words[0] - m.words[1])
            yield Labelled(
                *_found(encoded, reading),
                [([document.char_span(words)], speaker) for words, speaker in spoken],
                {head_of(document, mention.words): mention.entity for mention in gold},
                gold,
            )


def books(encoded: Encoded) -> Iterator[Labelled]:
    """PDNC's, in which only listed names and the narrator's "I" count as labelled."""
    for novel, reading in novel_readings(encoded):
        speeches = [(speech.parts, speech.speaker) for speech in novel.speeches]
        yield Labelled(*_found(encoded, reading), speeches, _named(novel, reading.result.document))


def _named(novel: Novel, document: Document) -> dict[int, str]:
    owners = {a.lower(): c.name for c in novel.characters for a in sorted(c.aliases | {c.name})}
    longest = sorted(owners, key=len, reverse=True)
    pattern = "|".join(r"\s+".join(map(re.escape, alias.split())) for alias in longest)
    named = {}
    for found in re.finditer(rf"\b(?:{pattern})\b", document.text, re.IGNORECASE):
        for word in range(*document.word_span(found.span()) or (0,)):
            named[word] = owners[" ".join(found[0].lower().split())]
    if NARRATOR in owners:
        named |= {n: owners[NARRATOR] for n, word in enumerate(document.words) if word == "I"}
    return named


def _match(found: Sequence[Span], gold: Span) -> int | None:
    """The quotation that holds the gold one's middle and shares one of its ends."""
    middle = (gold.start + gold.end) // 2
    n = bisect_right(found, middle, key=lambda span: span.start) - 1
    if n < 0 or found[n].end < middle:
        return None
    return n if min(abs(a - b) for a, b in zip(found[n], gold, strict=True)) <= SLACK else None


def _in_quotes(document: Document) -> bytearray:
    flags = bytearray(len(document.text))
    for start, end in quotations(document.text):
        flags[start:end] = b"\1" * (end - start)
    return flags


class _Example(NamedTuple):
    scene: Scene
    vectors: Tensor  # [quotes, 2, width]
    right: Tensor  # [quotes, slots]


def _people(text: Labelled) -> dict[str, Thing]:
    """The gold entities, since wrong links would teach the head to distrust turns and tags.

    Gold links of a quoted "I" or "you" would give the answer away, so those are predicted.
    """
    document, in_quotes = text.document, _in_quotes(text.document)
    people: dict[str, Thing] = defaultdict(lambda: Thing(type="person"))

    def telling(use: Use) -> bool:
        return bool(in_quotes[use.chars.start]) and family(document, use) in ("i", "you")

    for words, kind, entity, name in text.gold:
        use = Use(document.char_span(words), words, head_of(document, words), name)
        if kind == "person" and not telling(use):
            people[entity].uses.append(use)
    for thing in text.things:
        if (identity := text.identity(thing, in_quotes)) in people:
            people[identity].uses += filter(telling, thing.uses)
    return dict(people)


def _example(text: Labelled) -> _Example | None:
    people = _people(text)
    cast = Cast(text.document, list(people.values()), text.types, quotes_in(text.document, ()))
    if not cast.quotes:
        return None
    scene, candidates = scene_of(cast, ())
    spans = [quote.chars for quote in cast.quotes]
    right = scene.present.clone()  # anybody may say what is not labelled
    for [part], speaker in text.speeches:
        if (n := _match(spans, part)) is not None:
            thing = people.get(speaker)
            slot = candidates[n].index(thing) if thing in candidates[n] else 0
            right[n] = torch.arange(SLOTS) == slot
    return _Example(scene, text.vectors[scene.edges], right)


def _batch(examples: Sequence[_Example]) -> tuple[_Example, list[int]]:
    """Several texts as one, and how many quotations each has."""
    sizes = [len(example.right) for example in examples]
    scenes = [
        example.scene._replace(places=example.scene.places + SLOTS * first)
        for example, first in zip(examples, accumulate([0, *sizes]), strict=False)
    ]
    scene = Scene(*map(torch.cat, zip(*scenes, strict=True)))
    vectors = torch.cat([example.vectors for example in examples])
    right = torch.cat([example.right for example in examples])
    return _Example(scene, vectors, right), sizes


def fitted(examples: Sequence[_Example]) -> SpeakerHead:
    """Maximise the weight of the paths on which every speaker is right."""
    examples = sorted(examples, key=lambda example: len(example.right))
    batches = [_batch(examples[n : n + STEP_TEXTS]) for n in range(0, len(examples), STEP_TEXTS)]
    torch.manual_seed(0)
    head = SpeakerHead(examples[0].vectors.shape[2])

    def loss(batch: tuple[_Example, list[int]]) -> Tensor:
        (scene, vectors, right), sizes = batch
        roles, moves = head(scene, vectors)
        clamped = roles + NEVER * torch.stack([~right, torch.zeros_like(right)], dim=2)
        free, held, moves, carried, real = (
            pad_sequence(list(column.split(sizes)), batch_first=True)
            for column in (roles, clamped, moves, scene.carried, torch.ones(len(right)))
        )
        totals = log_total(torch.cat([free, held]), *(torch.cat([t, t]) for t in (moves, carried)))
        everybody, speakers = totals.chunk(2)
        return ((everybody - speakers) * real).sum() / STEP_QUOTES

    fit(head, batches, loss, epochs=12, rate=0.15, decay=0.01)
    return head


def train(encoded: Encoded) -> SpeakerHead:
    return fitted(list(filter(None, map(_example, openings(encoded, "train")))))


def _nearest(text: Labelled, spans: Iterable[Span], in_quotes: bytearray) -> Iterator[Thing | None]:
    """The baseline: the person whose mention outside quotations is nearest."""
    people = [(u.chars, t) for t in text.things if t.type == "person" for u in t.uses]
    people = sorted((pair for pair in people if not in_quotes[pair[0].start]), key=lambda p: p[0])
    for start, end in spans:
        n = bisect_left(people, start, key=lambda pair: pair[0].start)
        around = people[max(0, n - 1) : n + 1]
        gaps = [max(start - chars.end, chars.start - end) for chars, _ in around]
        yield around[gaps.index(min(gaps))][1] if around else None


def judged(text: Labelled, head: SpeakerHead) -> Counter[str]:
    """A speech is right if every part of it is found and has the right speaker."""
    in_quotes = _in_quotes(text.document)
    nearest = list(_nearest(text, quotations(text.document.text), in_quotes))
    said = attributed(text.document, text.things, text.vectors, text.types, head)
    spans, counts = [span for span, _, _ in said], Counter(all=len(text.speeches))
    who = {thing: text.identity(thing, in_quotes) for thing in (None, *text.things)}
    largest = {who[thing]: thing for thing in sorted(text.things, key=lambda t: len(t.uses))}
    for parts, speaker in text.speeches:
        found = [n for part in parts if (n := _match(spans, part)) is not None]
        if len(found) == len(parts):
            counts["found"] += 1
            counts["right"] += all(who[said[n][1]] == speaker for n in found)
            counts["one_entity"] += speaker in largest and all(
                said[n][1] is largest[speaker] for n in found
            )
            counts["baseline"] += all(who[nearest[n]] == speaker for n in found)
    return counts


def measure(encoded: Encoded, corpus: str) -> dict[str, float]:
    """Per cent of the labelled quotations.

    An entity stands for the character whom most of its labelled mentions mean. Under
    ``one_entity``, only the largest of a character's entities does.
    """
    texts = books(encoded) if corpus == "pdnc" else openings(encoded, "dev")
    counts = sum((judged(text, encoded.heads.speakers) for text in texts), Counter[str]())
    names = ("right", "baseline", "one_entity", "found")
    return {"quotations": counts["all"]} | {n: 100 * counts[n] / counts["all"] for n in names}
