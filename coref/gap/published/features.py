"""The Stanford report's numeric and categorical features of each name."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from coref.gap.published.parsed import PRONOUN, ParsedRow

# A category is a name with "=" in it and the value 1; any other feature is a number.
Features: TypeAlias = dict[str, float]
# Each feature that training saw, with the mean and deviation that standardise it.
Columns: TypeAlias = Mapping[str, Sequence[float]]

# A category seen in fewer names than this would only be memorised.
FEWEST_USES = 5


def distance_features(row: ParsedRow, name: int) -> Features:
    document, span, pronoun = row.document, row.targets[name], row.targets[PRONOUN]
    own, other = document.char_span(span), document.char_span(pronoun)
    offset, between = pronoun.start - span.start, max(other.start - own.end, own.start - other.end)
    return {
        "characters": len(document.text),
        "words": len(document.words),
        "character offset": other.start - own.start,
        "word offset": offset,
        "log word offset": math.copysign(math.log1p(abs(offset)), offset),
        "log character distance": math.log1p(max(0, between)),
        "after the pronoun": offset < 0,
        "log word distance": math.log1p(row.word_distance(name)),
    }


def syntax_features(row: ParsedRow, name: int) -> Features:
    words, syntax = row.document.words, row.syntax
    node, pronoun = row.nodes[name], row.nodes[PRONOUN]
    pronouns = [index for index, tag in enumerate(syntax.tags) if tag in ("PRP", "PRP$")]
    start, end = row.targets[name]
    uses = [i for i in range(len(words)) if words[i : i + end - start] == words[start:end]]
    features: Features = {
        "pronouns": len(pronouns),
        "pronouns between": sum(min(node, pronoun) < i < max(node, pronoun) for i in pronouns),
        "occurrences": math.log(len(uses)),
        "earlier occurrences": math.log1p(uses.index(start)),
        "occurrences of a word": math.log(max(map(words.count, (words[start], words[end - 1])))),
        "name words": end - start,
        "same label": syntax.labels[node] == syntax.labels[pronoun],
        "same governor": row.governors[name] == row.governors[PRONOUN],
        "log tree distance": math.log1p(row.tree_distance(name)),
    }
    for what, target in (("name", name), ("pronoun", PRONOUN)):
        word = row.nodes[target]
        features |= {
            f"{what} place in its sentence": math.log1p(word - row.sentence(target).start),
            f"{what} depth": row.depths[word],
            f"{what} label={syntax.labels[word]}": 1,
            f"{what} tag={syntax.tags[word]}": 1,
            f"{what} governor label={syntax.labels[row.governors[target]]}": 1,
        }
    return features


def sentence_features(row: ParsedRow, name: int) -> Features:
    own, pronoun = row.sentence_number(name), row.sentence_number(PRONOUN)
    return {
        "name sentence": own,
        "pronoun sentence": pronoun,
        "sentence offset": pronoun - own,
        "same sentence": own == pronoun,
    }


def fit_columns(names: Sequence[Features]) -> Columns:
    columns = {}
    for key in sorted({key for features in names for key in features}):
        values = np.array([features.get(key, 0) for features in names], dtype=float)
        if "=" not in key:
            columns[key] = [float(values.mean()), float(values.std()) or 1.0]
        elif values.sum() >= FEWEST_USES:
            columns[key] = [0.0, 1.0]
    return columns


def standardised(names: Sequence[Features], columns: Columns) -> NDArray[np.float32]:
    """[names, columns]"""
    rows = [
        [(features.get(key, 0) - mean) / deviation for key, (mean, deviation) in columns.items()]
        for features in names
    ]
    return np.array(rows, dtype=np.float32)
