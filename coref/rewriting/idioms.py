"""Places where even the right name would read as nonsense."""

import re

from coref.document import Document, Span
from coref.rewriting.entities import Entities
from coref.rewriting.verbs import Verbs
from coref.rewriting.wording import Name
from coref.text.english.lexicon import PRONOUNS, folded, word_set
from coref.text.english.words import one_line, relation, sentence_of, spelling, tag

_DO = word_set("do does did done doing")
_SEEM = word_set("seem seems seemed appear appears appeared")
_THAT = word_set("that like as")
_BESIDE = word_set("with about around behind before beside near")
_SPOUSES = word_set("husband wife")
_BEFORE_OWN = word_set("on into hold holds held holding")
_NEXT_WORDS = re.compile(r"[_*]*,?\s+(?:the\s+)?(.{0,80})", re.IGNORECASE | re.DOTALL)
_MOST_STEPS = 3  # from a word up to the verb whose subject it shares


def needs_a_pronoun(
    document: Document, word: int, entities: Entities, verbs: Verbs, revised: bool
) -> bool:
    # "The table near Tom" reads well, but "took the map with him" may be parsed the same way.
    modifies = relation(document, word) == "nmod" and spelling(document, word - 1) != "with"
    return (
        _is_empty_it(document, word, verbs)
        or _is_on_their_own(document, word)
        or _resumes(document, word, entities)
        or (not (revised and modifies) and _is_beside_its_subject(document, word, entities, verbs))
    )


def misfits(document: Document, word: int, name: Name) -> bool:
    """Whether this name would be absurd here, though another might do."""
    pronoun = PRONOUNS[spelling(document, word)]
    if pronoun.family == "it" and name.coordinated and not name.proper:
        return True
    if tag(document, word) != "PRP$":
        return False
    if folded(name.text).startswith("one of "):
        return True  # "one of the men's hat"
    circular = {folded(name.text.split()[-1]), spelling(document, word + 1)} == _SPOUSES
    return circular or name.text[-1] in '"”)]'  # "the wife's husband", and 'the "guide"'s'


def stutters(document: Document, end: int, name: Name) -> bool:
    """Whether the name would come twice running, if pasted up to this character."""
    text, following = name.text.removeprefix("the "), _NEXT_WORDS.match(document.text, end)
    return bool(following and re.match(rf"{re.escape(text)}\b", one_line(following[1])))


def _is_empty_it(document: Document, word: int, verbs: Verbs) -> bool:
    """As in "Tom did it" and "it seems that"."""
    if spelling(document, word) != "it":
        return False
    head = verbs.heads[word]
    if head == word - 1 and spelling(document, head) in _DO and relation(document, word) != "nsubj":
        return True
    return spelling(document, head) in _SEEM and spelling(document, head + 1) in _THAT


def _is_on_their_own(document: Document, word: int) -> bool:
    """Or "held her own", or "in its entirety". Unlike "on his own land"."""
    before, after = spelling(document, word - 1), spelling(document, word + 1)
    alone = (before in _BEFORE_OWN and after == "own") or (before, after) == ("in", "entirety")
    return alone and tag(document, word + 2)[:2] not in ("NN", "JJ")


def _resumes(document: Document, word: int, entities: Entities) -> bool:
    """As in "Tom, he left", which must not become "Tom, Tom left"."""
    last = word - 1 - (spelling(document, word - 1) == ",")
    subject = tag(document, word) == "PRP" and relation(document, word) == "nsubj"
    if not subject or last < sentence_of(document, word).start:  # such as under a heading
        return False
    for span in entities.preceding(document.word_chars[word]):
        if span.end == document.word_chars[last].end and (words := document.word_span(span)):
            # In "If you see Tom, he will help", the name belongs to a clause of its own.
            governed = tag(document, words.start - 1)[:2] in ("IN", "TO", "VB")
            return last == word - 1 or not governed
    return False


def _is_beside_its_subject(document: Document, word: int, entities: Entities, verbs: Verbs) -> bool:
    """In "Tom took it with him", the pronoun does a reflexive's work."""
    if tag(document, word - 1) != "IN" or tag(document, word) != "PRP":
        return False
    verb = verbs.heads[word]
    for _ in range(_MOST_STEPS if spelling(document, word - 1) in _BESIDE else 1):
        if subjects := verbs.dependents(verb, {"nsubj"}):
            subject = document.word_chars[subjects[0]]
            earlier = entities.preceding(document.word_chars[word], _MOST_STEPS)
            return any(_ends_with(span, subject) for span in earlier)
        verb = verbs.heads[verb]
    return False


def _ends_with(span: Span, word: Span) -> bool:
    return span.start <= word.start and span.end == word.end
