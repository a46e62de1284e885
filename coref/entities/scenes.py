"""Who might say each quotation, and the evidence for each, as tensors."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from coref.document import Document
from coref.entities.reporting import SPEECH_VERBS, STOPS, Quote
from coref.entities.things import Thing, Use, family, gender, lone_use, type_of
from coref.result.entity import TYPES
from coref.text.english.lexicon import word_set
from coref.text.english.words import relation, spelling, tag

SLOTS = 10  # a quotation's candidates. The first stands for anybody else.
BEHIND, AHEAD = 40, 10  # the mentions in the narration that may name one
EACH_SIDE = 2  # of those, how many count for one candidate
MENTION_FEATURES, THING_FEATURES, GAP_FEATURES = 24, 20, 20
MISGENDERED = 3  # the feature of a candidate whom the tag's "he" or "she" cannot mean
_REPLIES = word_set("replied answered returned retorted rejoined responded interrupted")
_RESUMPTIONS = word_set("continued added went resumed pursued proceeded repeated")
_SINGULAR = ("i", "he", "she")


class Scene(NamedTuple):
    """Consecutive quotations. A clue is one mention of one quotation's candidate."""

    things: Tensor  # [quotes, slots, THING_FEATURES]
    present: Tensor  # [quotes, slots]
    carried: Tensor  # [quotes, slots]: where the previous quotation's candidates are now
    gaps: Tensor  # [quotes, GAP_FEATURES]: what lies between it and the previous one
    clues: Tensor  # [clues, MENTION_FEATURES]
    places: Tensor  # [clues]: quote * slots + slot
    edges: Tensor  # [quotes, 2]: the previous quotation's last word, and this one's first
    beside: Tensor  # [clues]: whether it is a subject in the quotation's own paragraph


class Cast:
    """The mentions of whoever can speak, with a new thing for each subject that is in none."""

    def __init__(
        self, document: Document, things: Sequence[Thing], types: np.ndarray, quotes: list[Quote]
    ) -> None:
        self.document, self.quotes = document, [quote for quote in quotes if quote.speech]
        self.spoken = spoken = bytearray(len(document.words))
        for start, end in (quote.words for quote in self.quotes):
            spoken[start:end] = b"\1" * (end - start)
        # Distances count narration alone, so that no length of talk hides those who talk.
        self.told = [0, *accumulate(1 - flag for flag in spoken)]
        ends = (w in STOPS and not flag for w, flag in zip(document.words, spoken, strict=True))
        self.stops = [0, *accumulate(ends)]
        self.at: dict[int, tuple[Use, Thing]] = {}
        pairs = [(use, thing) for thing in things for use in thing.uses]
        for use, thing in sorted(pairs, key=lambda pair: pair[0].words.start - pair[0].words.end):
            for word in range(*use.name) if use.name else ():
                self.at[word] = use, thing
            self.at[use.head] = use, thing
        self.tags = {quote.subject for quote in quotes if quote.subject is not None}
        people = np.flatnonzero(types[:, TYPES.index("person")] > 0.5).tolist()
        subjects = {w for w in people if not spoken[w] and relation(document, w) == "nsubj"}
        for word in self.tags | {w for w in subjects if tag(document, w) in ("NN", "NNP", "PRP")}:
            if word not in self.at:
                use = lone_use(document, word)
                self.at[word] = use, Thing([use], type_of(document, [use], types))
        self.tagged = Counter(self.at[word][1] for word in self.tags)
        self.heads = sorted(
            word
            for word, (use, thing) in self.at.items()
            if word in self.tags
            or (word == use.head and (thing.type == "person" or thing in self.tagged))
        )
        self.narrated = [word for word in self.heads if not spoken[word]]
        self.plural: set[Thing] = set()
        self.traits = {t: self._traits(t) for t in {self.at[word][1] for word in self.heads}}

    def _traits(self, thing: Thing) -> tuple[str, list[float]] | None:
        """Its gender and features, or None if it is only ever somebody's "I" or "you"."""
        document = self.document
        kinds = Counter((family(document, u), self.spoken[u.head]) for u in thing.uses)
        size = len(thing.uses) - sum(kinds[kind, 1] for kind in ("i", "you", "thou", "we"))
        if not size:
            return None
        plural = sum(
            family(document, use) in ("we", "they") or tag(document, use.head) in ("NNS", "NNPS")
            for use in thing.uses
        )
        if plural > len(thing.uses) / 2:
            self.plural.add(thing)
        return gender(document, thing.uses), [
            any(use.name for use in thing.uses),
            kinds["i", 0] > size / 4,
            thing in self.plural,
            min(math.log(size), 3) / 3,
            not any(not spoken for _, spoken in kinds),
        ]

    def adjoin(self, previous: Quote, quote: Quote) -> bool:
        """Whether no sentence but the first one's tag lies between two quotations."""
        trailing = previous.verb is not None and previous.verb >= previous.words.end
        return self.stops[quote.words.start] - self.stops[previous.words.end] <= trailing

    def roles(self, quote: Quote) -> dict[str, list[Thing]]:
        """Whom a quotation calls "I", calls "you", hails and speaks of."""
        document, roles = self.document, defaultdict(list)
        first, last = (bisect_left(self.heads, edge) for edge in quote.words)
        for word in self.heads[first:last]:
            use, thing = self.at[word]
            if not self.traits[thing]:
                continue
            start = use.words.start
            while spelling(document, start - 1) in ("my", "dear", "oh", "o"):
                start -= 1
            sides = spelling(document, start - 1) + spelling(document, use.words.end)
            kind = family(document, use)
            hailed = not kind and not any(map(str.isalnum, sides)) and use.words.end - start < 6
            hailed &= spelling(document, start) not in ("a", "an", "the", "his", "her", "your")
            roles["hailed" if hailed else kind if kind in ("i", "you") else "other"].append(thing)
        return roles

    def near(self, quote: Quote) -> Iterator[tuple[int, int]]:
        """The narration's mentions around a quotation, and their ranks on their side."""
        middle = bisect_left(self.narrated, quote.words.start)
        behind = self.narrated[max(0, middle - BEHIND) : middle][::-1]
        ranked = [*enumerate(behind), *enumerate(self.narrated[middle : middle + AHEAD])]
        for rank, word in sorted(ranked, key=lambda r: r[0] * (1 + (r[1] > quote.words.start))):
            yield word, rank


def scene_of(cast: Cast, breaks: Sequence[int]) -> tuple[Scene, list[list[Thing | None]]]:
    """The evidence on ``cast.quotes``, of which there must be some, and each one's candidates."""
    document, quotes = cast.document, cast.quotes
    roles = list(map(cast.roles, quotes))
    roles.append(defaultdict(list))  # which is also before the first
    tags = [None if q.subject is None else cast.at[q.subject][1] for q in quotes]
    starts = [quote.words.start for quote in quotes]
    things = np.zeros((len(quotes), SLOTS, THING_FEATURES), np.float32)
    carried = np.zeros((len(quotes), SLOTS), np.int64)
    candidates: list[list[Thing | None]] = []
    clues, places, beside = [], [], []
    for n, quote in enumerate(quotes):
        previous, own, following = roles[n - 1], roles[n], roles[n + 1]
        slots: dict[Thing | None, int] = {None: 0}
        for thing in [tags[n], *own["i"][:1], *previous["hailed"][-1:], *following["hailed"][:1]]:
            slots.setdefault(thing, len(slots))
        seen: Counter[tuple[Thing, bool]] = Counter()
        for word, rank in cast.near(quote):
            thing, after = cast.at[word][1], word > quote.words.start
            if thing not in slots and len(slots) == SLOTS:
                continue
            slot = slots.setdefault(thing, len(slots))
            seen[thing, after] += 1
            if seen[thing, after] <= EACH_SIDE:
                between = abs(bisect_left(starts, word) - n - after)
                clues.append(_mention_features(cast, quote, word, rank, between))
                places.append(n * SLOTS + slot)
                paragraph = bisect_left(breaks, document.word_chars[word].start)
                beside.append(paragraph in quote.paragraphs and relation(document, word) == "nsubj")
        called = "" if quote.subject is None else family(document, cast.at[quote.subject][0])
        recent = tags[max(0, n - 8) : n] + tags[n + 1 : n + 5]
        things[n, 0, 0] = 1
        for thing, slot in slots.items():
            if thing and (traits := cast.traits[thing]):
                things[n, slot, 1:] = [
                    thing is tags[n],
                    thing is tags[n] and called not in ("he", "she"),
                    {called, traits[0]} == {"he", "she"},
                    *(thing in own[role] for role in ("i", "you", "hailed", "other")),
                    thing in previous["hailed"],
                    thing in following["hailed"],
                    thing in previous["you"] or thing in following["you"],
                    thing in previous["other"] or thing in following["other"],
                    thing in recent,
                    math.log1p(seen[thing, False] + seen[thing, True]) / 2,
                    thing in cast.tagged,
                    *traits[1],
                ]
        if candidates:
            carried[n, : len(candidates[-1])] = [slots.get(thing, 0) for thing in candidates[-1]]
        candidates.append(list(slots))
    gaps = [[0.0] * GAP_FEATURES, *(_gap_features(cast, *pair) for pair in pairwise(quotes))]
    scene = Scene(
        torch.from_numpy(things),
        torch.arange(SLOTS) < torch.tensor([len(some) for some in candidates])[:, None],
        torch.from_numpy(carried),
        torch.tensor(gaps),
        torch.from_numpy(np.array(clues, np.float32).reshape(-1, MENTION_FEATURES)),
        torch.tensor(places, dtype=torch.long),
        torch.tensor([(quotes[n - 1].words.end - 1, start) for n, start in enumerate(starts)]),
        torch.tensor(beside, dtype=torch.bool),
    )
    return scene, candidates


def _mention_features(cast: Cast, quote: Quote, word: int, rank: int, between: int) -> list[float]:
    """``between`` counts the quotations that part the mention from this one."""
    document, start = cast.document, quote.words.start
    assert document.syntax
    after, head = word > start, document.syntax.heads[word]
    subject = relation(document, word) == "nsubj" or word in cast.tags
    sentences = abs(cast.stops[word] - cast.stops[start])
    next_to = not between and sentences <= 1 - after
    sided = [
        1,
        math.log1p(abs(cast.told[word] - cast.told[start])) / 3,
        math.log1p(rank) / 2,
        not between,
        not between and not sentences,
        next_to and subject,
        next_to and subject and relation(document, head) == "root",
        not between and subject and spelling(document, head) in SPEECH_VERBS,
        not between and word in cast.tags and word != quote.subject,
    ]
    return [
        *(sided + [0] * len(sided) if after else [0] * len(sided) + sided),
        subject,
        word in cast.tags,
        tag(document, word) == "PRP$" or tag(document, word + 1) == "POS",
        family(document, cast.at[word][0]) in _SINGULAR,
        spelling(document, cast.at[word][0].words.start - 1) in ("to", "at"),
        after and next_to and quote.ending == ",",
    ]


def _gap_features(cast: Cast, previous: Quote, quote: Quote) -> list[float]:
    document, start, end = cast.document, previous.words.end, quote.words.start
    sentences = cast.stops[end] - cast.stops[start]
    trailing = previous.verb is not None and previous.verb >= start
    verb = "" if quote.verb is None else spelling(document, quote.verb)
    return [
        *(end - start > size for size in (0, 6, 20, 60, 200)),
        end > start and not sentences,
        trailing and not sentences,
        trailing and sentences == 1,
        trailing and sentences == 1 and quote.verb is None,
        trailing and sentences == 1 and previous.ending == ",",
        end > start and not trailing,
        previous.ending == "?",
        previous.ending == ",",
        previous.words.end - previous.words.start < 8,
        quote.verb is not None and quote.verb != previous.verb,
        quote.verb is not None and quote.verb == previous.verb,
        spelling(document, end - 1) in (",", ":", ";", "--", "—"),
        spelling(document, end + 1) in ("yes", "no", "oh", "why", "well"),
        verb in _REPLIES and quote.verb != previous.verb,
        verb in _RESUMPTIONS,
    ]
