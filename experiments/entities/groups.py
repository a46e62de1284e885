"""Train the head that gives plurals their members, and measure it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, permutations

import torch
from torch import Tensor

from coref.document import Document, Span
from coref.entities.finding import things_in
from coref.entities.groups import GroupHead
from coref.entities.heads import Heads
from coref.entities.members import Case, Cases, subsets
from coref.entities.plurals import plurals
from coref.result.resolution import Resolution
from coref.text.english.phrases import Kind, analyse
from coref.text.english.words import relation
from data_prep.groups import Group, gum_groups, masc_groups, prose_groups
from experiments.entities.encoded import Encoded, Reading
from experiments.entities.fitting import fit

Labelled = list[tuple[Reading, list[Group]]]
Example = tuple[Case, Tensor, list[int]]  # with the vectors, and the right outputs
SPLIT_REPEATS = 5  # the corpora have many plain plurals and lists, and few members named apart


def labelled(encoded: Encoded, name: str, split: str) -> Labelled:
    sources = encoded.corpora.sources
    if name == "gum":
        groups = gum_groups(sources / "gum", split)
        return list(zip(encoded.corpus("gum", split), groups, strict=True))
    if name == "masc":
        texts = list(masc_groups(sources / "masc" / f"{split}.jsonl"))
    else:
        texts = list(prose_groups(sources / "prose", split))
    readings = encoded.texts(f"{name}-groups-{split}", lambda: [text for text, _ in texts])
    return [(reading, groups) for reading, (_, groups) in zip(readings, texts, strict=True)]


def _head(document: Document, chars: Span) -> int:
    phrase = analyse(document, chars)
    return phrase.head if phrase else -1


def from_clusters(document: Document, gold: Document) -> Iterator[Group]:
    """A plural whose antecedent is "A and B" has two members; after a plural noun it has none."""
    assert document.syntax
    heads, asked = document.syntax.heads, {plural.chars for plural in plurals(document)}
    for cluster in gold.char_clusters or ():
        for before, chars in pairwise(cluster):
            phrase = analyse(document, before) if chars in asked else None
            if phrase is None or phrase.kind is Kind.PRONOUN:
                continue
            later = (w for w in range(*phrase.words) if relation(document, w) == "conj")
            conjuncts = [phrase.head, *(word for word in later if heads[word] == phrase.head)]
            if len(conjuncts) > 1 or not phrase.coordinated:
                members = [[document.word_chars[word]] for word in conjuncts]
                yield Group(chars, members if phrase.coordinated else [])


def _examples(reading: Reading, groups: Iterable[Group], heads: Heads) -> Iterator[Example]:
    result, document = reading.result, reading.result.document
    things, types = things_in(document, result.probabilities, reading.vectors, heads)
    cases, gold = Cases(document, things, types), {_head(document, g.plural): g for g in groups}
    for case in cases:
        if (group := gold.get(case.plural.head)) is None:
            continue
        owners = [cases.at[u.head][1].uses if u.head in cases.at else [u] for u in case.options]
        options = [{use.head for use in uses} for uses in owners]
        members = [_words(document, spans) for spans in group.members]
        sets = enumerate(subsets(len(options))[0], 1)
        right = [n for n, some in sets if _match([options[i] for i in some], members)]
        if right or not members:
            yield case, reading.vectors, right or [0]


def _match(found: Sequence[set[int]], gold: Sequence[set[int]]) -> bool:
    """Whether the things are the members, one for one. Each is a set of its mentions' words."""
    if len(found) != len(gold) or len(gold) > 6:
        return False
    return any(all(map(set.intersection, order, gold)) for order in permutations(found))


def train(encoded: Encoded, heads: Heads) -> GroupHead:
    examples: list[Example] = []
    for name in ("prose", "gum"):
        for reading, groups in labelled(encoded, name, "train"):
            for example in _examples(reading, groups, heads):
                examples += [example] * (1 if example[2] == [0] else SPLIT_REPEATS)
    for name in ("gum", "litbank"):
        golds = encoded.corpora.read(name)
        for reading, gold in zip(encoded.corpus(name, "train"), golds, strict=True):
            examples += _examples(reading, from_clusters(reading.result.document, gold), heads)
    torch.manual_seed(0)
    head = GroupHead(examples[0][1].shape[1])

    def loss(example: Example) -> Tensor:
        case, vectors, right = example
        return -torch.logsumexp(head(case, vectors)[right], dim=0)

    fit(head, examples, loss, epochs=3, rate=2e-3, decay=0.3)
    head.none.get_parameter("2.bias").data[0] += math.log(SPLIT_REPEATS)  # which undoes the repeats
    return head


def _members(result: Resolution, plural: Span) -> list[set[int]]:
    document, head = result.document, _head(result.document, plural)
    for entity in result.entities:
        if entity.members and any(_head(document, span) == head for span in entity.mentions):
            return [_words(document, result.entities[m].mentions) for m in entity.members]
    return []


def _words(document: Document, mentions: Iterable[Span]) -> set[int]:
    return {_head(document, span) for span in mentions}


def _nearest_people(result: Resolution, plural: Span) -> list[set[int]]:
    people = [
        (max(span for span in entity.mentions if span < plural), entity)
        for entity in result.entities
        if entity.type == "person" and not entity.members and entity.mentions[0] < plural
    ]
    nearest = sorted(people, key=lambda pair: pair[0])[-2:]
    return [_words(result.document, entity.mentions) for _, entity in nearest]


def measure(encoded: Encoded, name: str) -> dict[str, float]:
    """The share of groups with exactly the right members, and of plain plurals given any."""
    counts: Counter[str] = Counter()
    for reading, groups in labelled(encoded, name, "dev"):
        result, guesses = reading.findings(encoded.heads)
        sure = {guess.mention: guess for guess in guesses if guess.probability >= result.threshold}
        for group in groups:
            found = _members(result, group.plural)
            gold = [_words(result.document, spans) for spans in group.members]
            if group.plural in sure:
                counts.update(edits=1, right_edits=_match(found, gold))
            if gold:
                baseline = _match(_nearest_people(result, group.plural), gold)
                counts.update(groups=1, right=_match(found, gold), baseline=baseline)
            else:
                counts.update(plain=1, false=bool(found))
    figures = {key: 100 * counts[key] / counts["groups"] for key in ("right", "baseline")}
    false = {"false": 100 * counts["false"] / counts["plain"]} if counts["plain"] else {}
    return {key: counts[key] for key in ("groups", "edits", "right_edits")} | figures | false
