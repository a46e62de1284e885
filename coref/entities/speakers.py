"""Who says each quotation.

A conversation is a chain whose state is a speaker and a listener. From one quotation to the next
the speaker goes on, the two change places, a third breaks in, or a new pair begins. A head scores
the candidates and those four moves, and the chain carries a tag to the turns on both sides of it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from coref.document import Document, Span
from coref.entities.reporting import Quote, quotes_in
from coref.entities.scenes import (
    GAP_FEATURES,
    MENTION_FEATURES,
    MISGENDERED,
    SLOTS,
    THING_FEATURES,
    Cast,
    Scene,
    scene_of,
)
from coref.entities.things import Thing, Use, family
from coref.text.english.lexicon import FIRST_PERSON
from coref.text.english.quotations import paragraph_breaks, quotations
from coref.text.english.words import is_pronoun, spelling

STAY, SWAP, THIRD, FRESH = range(4)
NEVER = -30.0
# Log odds that are added by rule, since LitBank has neither paragraphs nor news.
TAGGED = 6.0  # for the subject of a quotation's tag
LINKED = 1.5  # the most by which a tag's "he" or "the doctor" leads: its link may be wrong
OTHER_GENDER = -4.0
SAME_PARAGRAPH, NEW_PARAGRAPH = 4.0, -4.0  # for the speaker's going on
BESIDE = 2.0  # for a subject in the quotation's paragraph
REPORTED = 6.0  # against turn-taking, in a report
KNOWN, SURE = 0.2, 0.8  # the least probability to name a speaker, and to move an "I"
FRAGMENT = 0.7  # the probability given to whoever reports a few words
VECTOR_SCALE = 0.01  # keeps so many weights from fitting so few quotations


class SpeakerHead(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.clues = nn.Linear(MENTION_FEATURES, 1)
        self.things = nn.Linear(THING_FEATURES + 1, 2)
        self.moves = nn.Linear(GAP_FEATURES, 4)
        self.edges = nn.Sequential(
            nn.LayerNorm(width, elementwise_affine=False),
            nn.Dropout(0.5),
            nn.Flatten(),
            nn.Linear(2 * width, 4),
        )

    def forward(self, scene: Scene, vectors: Tensor, beside: float = 0) -> tuple[Tensor, Tensor]:
        """Scores as speaker and listener, [quotes, slots, 2], and of moves, [quotes, 4].

        ``vectors`` are those of ``scene.edges``, [quotes, 2, width].
        """
        weights = (self.clues(scene.clues)[:, 0] + beside * scene.beside).exp()
        near = weights.new_zeros(scene.present.numel()).index_add(0, scene.places, weights)
        near = (near + 0.05).log().view(-1, SLOTS, 1)
        roles = self.things(torch.cat([scene.things, near], dim=2)) + near * torch.tensor([1, 0])
        moves = self.moves(scene.gaps) + VECTOR_SCALE * self.edges(vectors.float())
        return roles.masked_fill(~scene.present[..., None], NEVER), moves


def log_total(roles: Tensor, moves: Tensor, carried: Tensor) -> Tensor:
    """At each quotation, what it adds to the log of the weight of all paths, [chains, quotes].

    The forward algorithm, over [chains, quotes, slots, 2], [chains, quotes, 4] and
    ``Scene.carried`` for each chain.
    """
    apart = 1 - torch.eye(SLOTS)
    apart[0, 0] = 1  # two unknown people may be talking
    speakers, listeners = roles.double().exp().unbind(dim=3)
    pairs = speakers[..., :, None] * listeners[..., None, :] * apart
    carriers = nn.functional.one_hot(carried, SLOTS).double()
    state, totals = torch.zeros_like(pairs[:, 0]), []  # [chains, speaker, listener]
    state[:, 0, 0] = 1
    weights = moves.double().exp()[..., None, None]
    for pair, move, carry in zip(*(t.unbind(1) for t in (pairs, weights, carriers)), strict=True):
        stay, swap, third, fresh = move.unbind(1)
        state = carry.mT @ state @ carry
        others = state.sum(dim=2)[:, None, :] - state.mT
        state = pair * (stay * state + swap * state.mT + third * others + fresh / SLOTS)
        totals.append(state.sum(dim=(1, 2), keepdim=True))
        state = state / totals[-1]
    return torch.cat(totals, dim=1)[..., 0].log()


def attributed(
    document: Document, things: list[Thing], vectors: Tensor, types: np.ndarray, head: SpeakerHead
) -> list[tuple[Span, Thing | None, float]]:
    """Each quotation's characters, its speaker and the probability, which is 0 for no speaker.

    ``vectors`` is [words, width] and ``types`` is [words, types]. A speaker who was in no thing
    joins ``things``, and a sure speaker gains the quotation's "I". That may leave a thing empty.
    """
    breaks = paragraph_breaks(document.text)
    if not (quotes := quotes_in(document, breaks)):
        return []
    cast = Cast(document, things, types, quotes)
    said = {q: (cast.at[q.subject][1], FRAGMENT) for q in quotes if q.subject is not None}
    if cast.quotes:
        scene, candidates = scene_of(cast, breaks)
        chances = _chances(*_scores(cast, scene, vectors, head, breaks), scene.carried)
        best, slots = chances[:, 1:].max(dim=1)
        for quote, some, chance, slot in zip(
            cast.quotes, candidates, best.tolist(), slots.tolist(), strict=True
        ):
            if chance >= KNOWN and (speaker := some[slot + 1]):
                said[quote] = speaker, chance
    known = set(things)
    things += [t for t in dict.fromkeys(t for t, _ in said.values()) if t not in known]
    _move_first_persons(cast, {q: thing for q, (thing, chance) in said.items() if chance >= SURE})
    return [
        (q.chars, said[q][0], said[q][1]) if q in said else (q.chars, None, 0.0) for q in quotes
    ]


@torch.no_grad()
def _scores(
    cast: Cast, scene: Scene, vectors: Tensor, head: SpeakerHead, breaks: Sequence[int]
) -> tuple[Tensor, Tensor]:
    """The head's, with what the rules add."""
    document, quotes = cast.document, cast.quotes
    roles, moves = head(scene, vectors[scene.edges], BESIDE if breaks else 0)
    speakers, report = roles[..., 0], _is_report(document, quotes)
    # A tag's subject is in slot 1.
    tags = [None if quote.subject is None else cast.at[quote.subject][0] for quote in quotes]
    speakers[:, 1] += TAGGED * torch.tensor([use is not None for use in tags])
    speakers += OTHER_GENDER * scene.things[..., MISGENDERED]
    if report:
        moves[:, SWAP] -= REPORTED
    else:
        linked = [use is not None and not use.name and family(document, use) != "i" for use in tags]
        rivals = (scene.present & (scene.things[..., MISGENDERED] == 0))[:, 2:]
        most = speakers[:, 2:].masked_fill(~rivals, NEVER).logsumexp(dim=1) + LINKED
        doubted = torch.tensor(linked) & rivals.any(dim=1)
        speakers[:, 1] = torch.where(doubted, speakers[:, 1].minimum(most), speakers[:, 1])
        speakers[doubted, 0] = speakers[doubted, 0].minimum(most[doubted] - TAGGED)
    for n, (previous, quote) in enumerate(pairwise(quotes), 1):
        if breaks and previous.paragraphs[1] == quote.paragraphs[0]:
            moves[n, STAY] += SAME_PARAGRAPH
        elif report:
            moves[n, STAY] += REPORTED * cast.adjoin(previous, quote)
        elif breaks:
            moves[n, STAY] += NEW_PARAGRAPH
    return roles, moves


def _is_report(document: Document, quotes: Sequence[Quote]) -> bool:
    """Whether these are statements, as in news, where a new paragraph is no new turn."""
    lively = sum(any(m in document.text[slice(*quote.chars)] for m in "?!") for quote in quotes)
    words = sum(quote.words.end - quote.words.start for quote in quotes)
    return 8 * lively < len(quotes) and words > 12 * len(quotes)


def _chances(roles: Tensor, moves: Tensor, carried: Tensor) -> Tensor:
    """Each candidate's of being the speaker, [quotes, slots]: the gradient of the log total."""
    with torch.inference_mode(False), torch.enable_grad():
        roles = roles.clone().requires_grad_()
        total = log_total(roles[None], moves.clone()[None], carried.clone()[None]).sum()
        return torch.autograd.grad(total, roles)[0][..., 0].clamp(0, 1)


def _move_first_persons(cast: Cast, speakers: Mapping[Quote, Thing]) -> None:
    document = cast.document
    moved: dict[Use, Thing] = {}
    losers = set()
    for quote, speaker in speakers.items():
        if speaker.type not in ("person", "animal") or speaker in cast.plural:
            continue
        # The "I" of a quotation inside this one is somebody else's.
        text, offset = document.text[slice(*quote.chars)], quote.chars.start
        inner = quotations(text.replace(text[0], " "))
        for word in range(*quote.words):
            if spelling(document, word) not in FIRST_PERSON or not is_pronoun(document, word):
                continue
            chars = document.word_chars[word]
            if not any(start <= chars.start - offset < end for start, end in inner):
                use, thing = cast.at.get(word) or (Use(chars, Span(word, word + 1), word), None)
                if thing is not speaker and family(document, use) == "i":
                    moved[use] = speaker
                    losers.add(thing)
    for thing in filter(None, losers):
        thing.uses = [use for use in thing.uses if use not in moved]
    for use, speaker in moved.items():
        speaker.uses.append(use)
    for speaker in set(moved.values()):
        speaker.uses.sort(key=lambda use: use.chars)
