"""What a span's grammar says about the spans that it could corefer with."""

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
    spelt = [plain_spelling(word) for word in spellings[here]]
    lower, tags = [word.lower() for word in spelt], syntax.tags[here]
    governors = local_heads(syntax.heads, words)

    pronouns = np.array([_PRONOUNS.get(word, -1) for word in lower])[start]
    is_pronoun = (end - start == 1) & (pronouns >= 0)
    first_conjunct = np.full(len(spelt), len(spelt))
    conjuncts = np.flatnonzero(np.asarray(syntax.labels[here]) == "conj")
    np.minimum.at(first_conjunct, governors[conjuncts], conjuncts)
    kinds = np.array([_NOUNS.get(tag, OTHER) for tag in tags])[heads]
    kinds = np.where((first_conjunct[heads] < end) & (kinds != OTHER), PLURAL, kinds)
    uses = [
        REFLEXIVE if "sel" in word else POSSESSIVE if tag == "PRP$" else PLAIN
        for word, tag in zip(lower, tags, strict=True)
    ]
    openings = np.array([_OPENINGS.get(word, BARE) for word in lower])

    # An acronym, and the name that it stands for, have the same capitals.
    capitals = [(word if word.isupper() else word[:1]) if word != "The" else "" for word in spelt]
    counts = np.cumsum([0, *(sum(map(str.isupper, word)) for word in capitals)])
    totals = np.cumsum([0, *(hashes(filter(str.isupper, word)).sum() for word in capitals)])
    columns = [
        np.where(is_pronoun, pronouns, kinds),
        np.where(is_pronoun, np.array(uses)[start], openings[start]),
        heads + words.start,
        governors[heads] + words.start,
        np.where(openings[start] == BARE, hashes(lower)[start], -1),
        np.where(counts[end] - counts[start] > 1, totals[end] - totals[start], -1),
    ]
    return np.stack(columns, axis=1)
