"""MUC, B³, CEAF, BLANC and LEA for one document, from the overlaps between its clusters.

The published definitions assume that no mention occurs twice. Real keys break that rule, so
repeats are counted exactly as the reference scorer v8.01 counts them.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import comb

from coref.scoring.assignment import Pair, best_pairs
from coref.scoring.counts import Counts, Scores

Partition = Sequence[Sequence[Hashable]]
Homes = tuple[int, ...]  # the clusters that hold a mention, once for each occurrence


def score_clusters(key: Partition, response: Partition) -> Scores:
    """Score non-empty clusters of mentions, which match when they are equal."""
    key_homes = _homes(key)
    response = without_repeats(response, key_homes)
    response_homes = _homes(response)
    key_sizes = [len(cluster) for cluster in key]
    response_sizes = [len(cluster) for cluster in response]

    # Three sizes for the overlap of key cluster k and response cluster r, which differ only
    # where the key repeats a mention.
    occurrences: Counter[Pair] = Counter()  # each time that k lists it
    shared: Counter[Pair] = Counter()  # once in each k that lists it
    owned: Counter[Pair] = Counter()  # once, in the last k that lists it
    kinds = Counter(
        (key_homes.get(mention, ()), response_homes.get(mention, ()))
        for mention in key_homes | response_homes
    )
    for (in_key, in_response), number in kinds.items():
        if in_key and in_response:
            (r,) = in_response
            owned[in_key[-1], r] += number
            for k in set(in_key):
                shared[k, r] += number
                occurrences[k, r] += number * in_key.count(k)

    found, key_total, response_total = owned.total(), sum(key_sizes), sum(response_sizes)
    links = found - len(owned)
    bcub_recall = sum(n * shared[k, r] / key_sizes[k] for (k, r), n in owned.items())
    bcub_precision = sum(n * shared[k, r] / response_sizes[r] for (k, r), n in owned.items())
    phi4 = {(k, r): 2 * n / (key_sizes[k] + response_sizes[r]) for (k, r), n in occurrences.items()}
    ceafm = sum(occurrences[pair] for pair in best_pairs(occurrences))
    ceafe = sum(phi4[pair] for pair in best_pairs(phi4))
    overlaps = [(key_sizes[k], response_sizes[r], n) for (k, r), n in owned.items()]
    lea_recall = sum(_lea(n, size, other) for size, other, n in overlaps)
    lea_precision = sum(_lea(n, size, other) for other, size, n in overlaps)
    coreference_links, non_coreference_links = _blanc(kinds)
    return Scores(
        mentions=Counts(found, len(key_homes), found, len(response_homes)),
        muc=Counts(links, key_total - len(key), links, response_total - len(response)),
        bcub=Counts(bcub_recall, key_total, bcub_precision, response_total),
        ceafm=Counts(ceafm, key_total, ceafm, response_total),
        ceafe=Counts(ceafe, len(key), ceafe, len(response)),
        coreference_links=coreference_links,
        non_coreference_links=non_coreference_links,
        lea=Counts(lea_recall, key_total, lea_precision, response_total),
    )


def count_repeats(clusters: Partition) -> int:
    """How many mentions occur earlier in the same clusters too."""
    return sum(map(len, clusters)) - len({mention for cluster in clusters for mention in cluster})


def without_repeats(response: Partition, key_mentions: Iterable[Hashable]) -> Partition:
    """The response with each key mention left only where it first occurs."""
    seen = dict.fromkeys(key_mentions, False)
    clusters = []
    for cluster in response:
        kept = []
        for mention in cluster:
            if not seen.get(mention):
                kept.append(mention)
                if mention in seen:
                    seen[mention] = True
        if kept:
            clusters.append(kept)
    return clusters


def _homes(clusters: Partition) -> dict[Hashable, Homes]:
    homes: dict[Hashable, Homes] = {}
    for index, cluster in enumerate(clusters):
        for mention in cluster:
            homes[mention] = (*homes.get(mention, ()), index)
    return homes


def _lea(overlap: int, size: int, other_size: int) -> float:
    """An entity's size times the share of its links in one overlap (Moosavi and Strube, 2016).

    A singleton has one link, to itself, which only another singleton shares.
    """
    if size == 1:
        return int(other_size == 1)
    return size * comb(overlap, 2) / comb(size, 2)


def _blanc(kinds: Counter[tuple[Homes, Homes]]) -> tuple[Counts, Counts]:
    """Coreference and non-coreference links, counted without listing the pairs of mentions."""
    plain = {kind: n for kind, n in kinds.items() if len(kind[0]) < 2 and len(kind[1]) < 2}
    in_key = [(homes, n) for (homes, _), n in plain.items() if homes]
    in_response = [(homes, n) for (_, homes), n in plain.items() if homes]
    in_both = [(kind, n) for kind, n in plain.items() if all(kind)]
    key_links, response_links = _pairs_within(in_key), _pairs_within(in_response)
    both_links = _pairs_within(in_both)
    # Each list holds the pairs in the key, in the response, and in both.
    together = [key_links, response_links, both_links]
    apart = [
        comb(sum(n for _, n in in_key), 2) - key_links,
        comb(sum(n for _, n in in_response), 2) - response_links,
        comb(sum(n for _, n in in_both), 2)
        - _pairs_within((kind[0], n) for kind, n in in_both)
        - _pairs_within((kind[1], n) for kind, n in in_both)
        + both_links,
    ]

    def add(pairs: int, key: tuple[bool, bool], response: tuple[bool, bool]) -> None:
        for tally, by_key, by_response in zip((together, apart), key, response, strict=True):
            tally[0] += pairs * by_key
            tally[1] += pairs * by_response
            tally[2] += pairs * (by_key and by_response)

    # A repeated mention can be both with and apart from another, and even from itself.
    counted = dict(plain)
    for (key, response), n in kinds.items():
        if (key, response) not in plain:
            add(n, _own_links(key), _own_links(response))
            add(comb(n, 2), _links(key, key), _links(response, response))
            for (other_key, other_response), others in counted.items():
                add(n * others, _links(key, other_key), _links(response, other_response))
            counted[key, response] = n
    return (
        Counts(together[2], together[0], together[2], together[1]),
        Counts(apart[2], apart[0], apart[2], apart[1]),
    )


def _pairs_within(groups: Iterable[tuple[Hashable, int]]) -> int:
    sizes: Counter[Hashable] = Counter()
    for group, number in groups:
        sizes[group] += number
    return sum(comb(size, 2) for size in sizes.values())


def _links(first: Homes, second: Homes) -> tuple[bool, bool]:
    """Whether two mentions have a coreference link, and whether a non-coreference link."""
    if not first or not second:
        return False, False
    return not set(first).isdisjoint(second), len({*first, *second}) > 1


def _own_links(homes: Homes) -> tuple[bool, bool]:
    """The same, for a mention and its own repeats."""
    return len(set(homes)) < len(homes), len(set(homes)) > 1
