"""What happens to the verbs of a pronoun that gives way to a name.

Each function answers None where it cannot be sure, and the pronoun then stays.
"""

from __future__ import annotations

from functools import cached_property

from coref.document import Document
from coref.text.english.lexicon import CONJUNCTIONS, word_set
from coref.text.english.words import relation, spelling, tag

_SUBJECTS = word_set("nsubj nsubjpass csubj csubjpass expl")
_AUXILIARIES = word_set("aux auxpass cop")
_IRREGULAR = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does"}
_UNCHANGING = word_set("was had did can could may might must shall should will would ca wo sha ai")
_NO_SINGULAR = word_set("got wan gon better gotta wanna gonna dunno")
_CONTRACTED = {"'ll": "will", "'ve": "have", "'re": "are", "'m": "am"}
# One spelling serves for the present and the past, or for the infinitive and the participle.
_SAME_IN_PAST = word_set(
    "beat bet bid broadcast burst cast cost cut fit hit hurt let put quit read set shed shut split"
    " spread thrust upset"
)
_SAME_AS_PARTICIPLE = _SAME_IN_PAST | word_set("come become overcome run")


class Verbs:
    """The verbs of one parsed document."""

    def __init__(self, document: Document) -> None:
        assert document.syntax is not None
        self.document = document
        self.heads = document.syntax.heads

    @cached_property
    def children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        for word, head in enumerate(self.heads):
            if word != head:
                children.setdefault(head, []).append(word)
        return children

    def dependents(self, word: int, relations: frozenset[str] | set[str]) -> list[int]:
        return [i for i in self.children.get(word, ()) if relation(self.document, i) in relations]

    def spelled_out(self, clitic: int) -> str | None:
        """The word that a contraction stands for, such as "is" or "has" for "'s"."""
        form = self._word(clitic)
        if form in _CONTRACTED:
            return _CONTRACTED[form]
        following = self._after_adverbs(clitic)
        word, word_tag = self._word(following), tag(self.document, following)
        participle = word_tag in ("VBN", "VBD")
        if form == "'d":
            between = {self._word(i) for i in range(clitic + 1, following + 1)}
            if between & {"better", "best"} or word in ("been", "had"):
                return "had"
            if word in _SAME_AS_PARTICIPLE:
                return None
            if participle or (word.endswith("ed") and not word.endswith("eed")):
                return "had"
            return "would" if word_tag in ("VB", "VBP") else None
        if form != "'s":
            return None
        if word in ("been", "got", "had", "become"):
            return "has"
        if participle:
            if self._word(following + 1) == "by" or word in ("called", "named", "supposed"):
                return "is"
            return "has" if self.dependents(following, {"obj", "dobj"}) else None
        if word_tag in ("VB", "VBP") or word in _SAME_AS_PARTICIPLE:
            return None
        if self._word(clitic + 1) == "no":  # "he's no fool", but "he's no idea"
            return None
        return "is"

    def made_singular(self, pronoun: int, is_subject: bool) -> dict[int, str] | None:
        """New spellings for the verbs of "they", "I" or "you", to agree with a singular name.

        ``is_subject`` says that the pronoun's form shows it to be one.
        """
        document = self.document
        if self._word(pronoun + 1) in CONJUNCTIONS and self.dependents(pronoun, {"conj"}):
            return {}
        if relation(document, pronoun) == "conj" and self._word(pronoun - 1) in CONJUNCTIONS:
            return {} if not tag(document, self.heads[pronoun]).startswith("VB") else None
        if relation(document, pronoun) not in _SUBJECTS:
            verb_follows = tag(document, self._after_adverbs(pronoun)) == "VBP"
            return None if is_subject or verb_follows else {}
        predicate = self.heads[pronoun]
        first = self._finite(predicate)
        # The parse must agree with the word order: a verb comes next or, in questions, before.
        inverted = first == pronoun - 1 or (first == pronoun - 2 and self._is_not(pronoun - 1))
        if not inverted and first != self._after_adverbs(pronoun):
            return None
        verbs = [first]
        may_share = first != predicate and relation(document, first) != "cop"
        conjuncts = self.dependents(predicate, {"conj"})
        for conjunct in conjuncts:  # grows, since some parsers chain conjuncts
            if self.dependents(conjunct, _SUBJECTS):
                continue
            conjuncts += self.dependents(conjunct, {"conj"})
            verb = self._finite(conjunct)
            word, verb_tag = self._word(verb), tag(document, verb)
            if self._word(verb - 1) in ("so", "neither", "nor") and word in _IRREGULAR:
                continue  # "and so do the others" has its own subject, whatever the parse says
            bare = verb == conjunct and word not in ("am", "are", "were")
            # "They can sing and dance" needs no change; "they are paid and have time" does.
            after_be = _CONTRACTED.get(self._word(first), self._word(first)) in (
                "am",
                "are",
                "were",
            )
            if bare and may_share and not (after_be and word in _IRREGULAR):
                if verb_tag == "VBP" or (after_be and verb_tag == "VB"):
                    return None
            elif word in _IRREGULAR or verb_tag == "VBP":
                verbs.append(verb)
            elif verb_tag == "VB":
                if tag(document, first) == "VBD":
                    return None
                verbs.append(verb)
        changes = {}
        for verb in verbs:
            singular = self._singular(verb)
            if singular is None:
                return None
            if singular != self._word(verb):
                changes[verb] = singular
        return changes

    def _singular(self, verb: int) -> str | None:
        word, verb_tag = self._word(verb), tag(self.document, verb)
        if word in ("'d", "'ll"):
            return word
        word = _CONTRACTED.get(word, word)
        if word in _IRREGULAR:
            return _IRREGULAR[word]
        if word in _SAME_IN_PAST or word == "be" or not word.isalpha():
            return None
        if word in _UNCHANGING or verb_tag in ("MD", "VBD"):
            return word
        if verb_tag not in ("VBP", "VB") or word in _NO_SINGULAR:
            return None
        if word.endswith("ed") and not word.endswith("eed"):
            return word
        if word.endswith(("s", "x", "z", "ch", "sh")) or (word[-1] == "o" and word[-2:] != "oo"):
            return word + "es"
        return word[:-1] + "ies" if word[-1] == "y" and word[-2:-1] not in "aeiou" else word + "s"

    def _finite(self, predicate: int) -> int:
        return min(self.dependents(predicate, _AUXILIARIES), default=predicate)

    def _after_adverbs(self, word: int) -> int:
        word += 1
        while tag(self.document, word).startswith("RB") or self._is_not(word):
            word += 1
        return word

    def _is_not(self, word: int) -> bool:
        return self._word(word) in ("not", "n't")

    def _word(self, word: int) -> str:
        return spelling(self.document, word)
