"""What a span's grammar says about the spans that it could corefer with."""

from functools import lru_cache

import numpy as np

from coref.document import Span, Syntax
from coref.model.inputs.graph import Indices, local_heads
from coref.model.inputs.span_features import hashes
from coref.text.spelling import plain_spelling

# Trained weights depend on these tables, which is why they do not come from the lexicon.
_FAMILIES = (
    "i me my mine myself",
    "you your yours yourself yourselves thou thee thy",
    "we us our ours ourselves",
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "they them their theirs themselves",
    "this that these those",
)
NAME, SINGULAR, PLURAL, OTHER, KINDS = range(len(_FAMILIES), len(_FAMILIES) + 5)
_PRONOUNS = {word: kind for kind, words in enumerate(_FAMILIES) for word in words.split()}
_NOUNS = {"NNP": NAME, "NN": SINGULAR, "NNS": PLURAL, "NNPS": PLURAL}
BARE, DEFINITE, INDEFINITE, PLAIN, POSSESSIVE, REFLEXIVE, FORMS = range(7)
_OPENINGS = dict.fromkeys(("the", "this", "that", "these", "those"), DEFINITE)
_OPENINGS |= dict.fromkeys(("a", "an", "another", "some"), INDEFINITE)


def span_traits(
    spellings: tuple[str, ...], syntax: Syntax, words: Span, spans: Indices, heads: Indices
) -> Indices:
    """Each span's kind, form, head, head's governor, and hashes of its first word and of its
    initials: [spans, 6]. ``spans`` and ``heads`` count from ``words.start``; the result does not.
    """
    here, (start, end) = slice(*words), spans.T
    table = np.array([_word_traits(word) for word in spellings[here]], dtype=np.int64)
    pronouns, reflexive, openings, lower = table[start, :4].T
    tags, governors = syntax.tags[here], local_heads(syntax.heads, words)

    is_pronoun = (end - start == 1) & (pronouns >= 0)
    first_conjunct = np.full(len(tags), len(tags))
    conjuncts = np.flatnonzero(np.asarray(syntax.labels[here]) == "conj")
    np.minimum.at(first_conjunct, governors[conjuncts], conjuncts)
    kinds = np.array([_NOUNS.get(tag, OTHER) for tag in tags])[heads]
    kinds = np.where((first_conjunct[heads] < end) & (kinds != OTHER), PLURAL, kinds)
    uses = np.array([POSSESSIVE if tag == "PRP$" else PLAIN for tag in tags])[start]
    sums = np.pad(table[:, 4:], ((1, 0), (0, 0))).cumsum(axis=0)
    capitals, initials = (sums[end] - sums[start]).T
    columns = [
        np.where(is_pronoun, pronouns, kinds),
        np.where(is_pronoun, np.where(reflexive, REFLEXIVE, uses), openings),
        heads + words.start,
        governors[heads] + words.start,
        np.where(openings == BARE, lower, -1),
        np.where(capitals > 1, initials, -1),
    ]
    return np.stack(columns, axis=1)


@lru_cache(maxsize=20_000)
def _word_traits(word: str) -> tuple[int, ...]:
    """Its family of pronouns, whether it could be a reflexive, the form of a span that it opens,
    its hash, and the count and summed hashes of its capitals."""
    spelt = plain_spelling(word)
    lower = spelt.lower()
    # An acronym, and the name that it stands for, have the same capitals.
    letters = (spelt if spelt.isupper() else spelt[:1]) if spelt != "The" else ""
    own, *capitals = hashes([lower, *filter(str.isupper, letters)]).tolist()
    family, opening = _PRONOUNS.get(lower, -1), _OPENINGS.get(lower, BARE)
    return family, "sel" in lower, opening, own, len(capitals), sum(capitals)
