"""Measure whether one thing's names end in one entity, in articles and in whole novels."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

from coref.document import Span
from coref.io.exits import say
from coref.result.resolution import Resolution
from coref.text.english.phrases import analyse
from coref.text.english.words import tag
from data_prep.pdnc import Novel, novels
from data_prep.typed import re_docred
from experiments.entities.encoded import Encoded, Reading

WHOLE = 90  # per cent


def holders(result: Resolution, names: Iterable[Span]) -> list[int | None]:
    """For each name's characters, the entity with the shortest mention whose head lies in it."""
    return _holders(result, [e.mentions if e.aliases else () for e in result.entities], names)


def _clusters(result: Resolution, names: Iterable[Span]) -> list[int | None]:
    return _holders(result, result.document.char_clusters or (), names)


def _holders(
    result: Resolution, groups: Iterable[Iterable[Span]], names: Iterable[Span]
) -> list[int | None]:
    document, at = result.document, defaultdict(list)
    for number, mentions in enumerate(groups):
        for mention in mentions:
            if phrase := analyse(
                document, mention
            ):  # "the painter Ada Quill" is headed by her name
                at[phrase.head].append((mention, number))
    found = []
    for name in names:
        inside = [pair for word in range(*document.word_span(name) or (0,)) for pair in at[word]]
        inside.sort(key=lambda pair: abs(pair[0].start - name.start) + abs(pair[0].end - name.end))
        found.append(inside[0][1] if inside else None)
    return found


def _pairs(truth: Sequence[Hashable], guess: Sequence[Hashable]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for (a, x), (b, y) in combinations(zip(truth, guess, strict=True), 2):
        same = x is not None and x == y
        counts.update(right=same and a == b, claimed=same + (a == b))
    return counts


def articles(encoded: Encoded) -> dict[str, float]:
    """F1 on Re-DocRED's pairs of names. Adjectives, such as "German", are counted apart."""
    golds = list(re_docred(encoded.corpora.sources / "re-docred/dev_revised.json"))
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    readings = encoded.texts("re-docred", lambda: [document for document, _ in golds])
    for reading, (document, everything) in zip(readings, golds, strict=True):
        result = reading.with_entities(encoded.heads)
        nouns = [m for m in everything if tag(result.document, m.words.end - 1) != "JJ"]
        for label, mentions in (("nouns", nouns), ("all", everything)):
            truth = [mention.entity for mention in mentions]
            names = [document.char_span(mention.words) for mention in mentions]
            totals[label].update(_pairs(truth, holders(result, names)))
            totals[f"{label}_clusters"].update(_pairs(truth, _clusters(result, names)))
    return {name: 200 * counts["right"] / counts["claimed"] for name, counts in totals.items()}


def novel_readings(encoded: Encoded) -> list[tuple[Novel, Reading]]:
    books = list(novels(encoded.corpora.sources / "pdnc"))
    readings = encoded.texts("pdnc", lambda: [book.document for book in books])
    return list(zip(books, readings, strict=True))


def name_uses(novel: Novel) -> dict[str, list[Span]]:
    """Where each character's listed names are written, the longest name first."""
    owners = {alias: c.name for c in novel.characters for alias in c.aliases | {c.name}}
    longest = sorted(owners, key=len, reverse=True)
    pattern = "|".join(r"\s+".join(map(re.escape, alias.split())) for alias in longest)
    uses = defaultdict(list)
    for found in re.finditer(rf"\b(?:{pattern})\b", novel.document.text):
        uses[owners[" ".join(found[0].split())]].append(Span(*found.span()))
    return uses


def characters(encoded: Encoded) -> dict[str, float]:
    """How many of PDNC's major characters have nine in ten of their names in one entity."""
    shares, shared, whole_clusters = [], 0, 0
    for novel, reading in novel_readings(encoded):
        result, uses = reading.with_entities(encoded.heads), name_uses(novel)
        largest = []
        for character in (c for c in novel.characters if c.category == "major"):
            names = uses[character.name]
            counts = Counter(n for n in holders(result, names) if n is not None)
            [(number, count)] = counts.most_common(1)
            largest.append(number)
            shares.append(100 * count / len(names))
            clustered = Counter(n for n in _clusters(result, names) if n is not None)
            whole_clusters += max(clustered.values(), default=0) >= WHOLE / 100 * len(names)
            say(f"{character.name}: {shares[-1]:.0f}% in {result.entities[number].name!r}")
        shared += len(largest) - len(set(largest))
    return {
        "characters": len(shares),
        "whole": sum(share >= WHOLE for share in shares),
        "whole_clusters": whole_clusters,
        "least": min(shares),
        "shared": shared,
    }
