"""Whether "her" is an object or an owner, which the tagger often mistakes."""

import re

from coref.document import Document
from coref.rewriting.verbs import Verbs
from coref.text.english.lexicon import (
    ARTICLES,
    FEMALE_NOUNS,
    MALE_NOUNS,
    POSSESSIVE_MARKS,
    word_set,
)
from coref.text.english.words import is_possessor, spelling, tag

# After "her", these show that it is an object, whatever its tag.
_NEVER_POSSESSED = ARTICLES | word_set(
    """. , ; : ! ? ) ” -- — and or but that this these those if because when what how to of at
    for from with into as by his her their my your its our him them it me"""
)
_GIVE = word_set("give gives gave given giving cause causes caused causing cost costs")
_MAKE = word_set("make makes made making")
_TWO_OBJECTS = (_GIVE | _MAKE) | word_set(
    """send sends sent sending offer offers offered offering wish wishes wished teach teaches
    taught owe owes owed tell tells told telling show shows showed shown showing lend lends
    lent promise promises promised deny denies denied grant grants granted elect elects elected
    appoint appoints appointed name names named"""
)
# "Made her captain" has two objects, but nobody is made one of these.
_MADE = word_set(
    """appearance appearances bed career case choice comeback debut decision entrance escape fortune
    home living mark move name point reputation return start way"""
)
# What another may give that is hers, and whoever of hers may be given something.
_HERS = (MALE_NOUNS | FEMALE_NOUNS) | word_set(
    "address age baby child children family friend friends name number parents"
)
_NOT_HER = word_set("he it they this that which")
_CONVEY = word_set(
    """accompanied accompany bring bringing brings brought carried carry drive drives driving drove
    escort escorted follow followed send sending sends sent take taken takes taking took walk
    walked walks"""
)
_TIMES = word_set(
    "today tonight tomorrow yesterday home monday tuesday wednesday thursday friday saturday sunday"
)
_HAVING = word_set("be been is was 's not had has have having as for with")
_PERIODS = word_set("day days evening month morning night summer time times week winter year years")
_BEFORE_A_CLAUSE = word_set("with without")
_AFTER_AN_ADVERB = word_set(". ; : ! ? -- — as at for in on to with")
_NOUNS_IN_LY = word_set("family reply belly ally supply folly assembly")
_SURELY_AN_ADVERB = re.compile(r".+(?:[cdeghkmnstx]|ef|ful)ly")  # unlike "lily" and "butterfly"


def her_owns(document: Document, word: int, verbs: Verbs, revised: bool) -> bool | None:
    """Unless the words around it show which it is, tag and tree must agree. None if they do not."""
    before, following = spelling(document, word - 1), spelling(document, word + 1)
    paired = revised and (following, spelling(document, word + 2)) == ("and", "her")
    if paired and "POS" in (tag(document, word + 4), tag(document, word + 5)):
        return None  # "her and her son's lives"
    if following in _NEVER_POSSESSED or not following:
        return False
    if following == "own" or (document.words[word] == "Her" and following.isalpha()):
        return True
    adverb = following.endswith("ly") and following not in _NOUNS_IN_LY
    if revised and adverb and spelling(document, word + 2) in _AFTER_AN_ADVERB:
        sure = tag(document, word + 1) == "RB" or _SURELY_AN_ADVERB.fullmatch(following)
        return False if sure else None
    if revised and before in _CONVEY and following == "home":
        return None if tag(document, word + 2)[:2] == "NN" else False  # "took her home address"
    if revised and following == "first" and spelling(document, word + 2) in (".", "!", "?"):
        return None if before in _HAVING else False  # "asked her first", but "was her first"
    by_tag = tag(document, word) == "PRP$"
    if revised and by_tag and _opens_a_noun_phrase(document, word):
        return True
    if by_tag != is_possessor(document, word):
        return None
    if not by_tag:
        if revised and _may_be_owned(document, word + 1):
            return None
        # Few verbs, and no preposition, have a noun just after their object: "finished her B.A."
        takes_two = before in _TWO_OBJECTS or before.startswith("call")
        timed = following in _TIMES and tag(document, word - 1) != "IN"
        bare = tag(document, word + 1)[:2] == "NN" and not timed
        return None if bare and not takes_two else False
    owned = verbs.heads[word]
    if owned < word or tag(document, owned)[:2] not in ("NN", "CD"):
        return None
    if owned == word + 1 and adverb:
        return None
    # "Gave her flowers" reads both ways, unlike "gave her flowers to Tom".
    rest = spelling(document, owned + 1)
    settled = rest == "to" or rest in ARTICLES or rest in POSSESSIVE_MARKS
    if revised and before in _MAKE:
        settled = settled or spelling(document, owned) in _MADE
    if revised and not settled and _receives(document, word, owned, verbs):
        return False
    return None if before in _TWO_OBJECTS and not settled else True


def _opens_a_noun_phrase(document: Document, word: int) -> bool:
    """As in "at her dark, young limbs". After a verb or "with", she may be an object still."""
    if tag(document, word - 1)[:2] == "VB" or spelling(document, word - 1) in _BEFORE_A_CLAUSE:
        return False
    noun = word + 1
    while tag(document, noun) in (",", "HYPH", "JJ"):
        noun += 1
    timed = spelling(document, noun) in _TIMES | _PERIODS  # "heard from her last week"
    return tag(document, word + 1) == "JJ" and tag(document, noun) in ("NN", "NNS") and not timed


def _may_be_owned(document: Document, word: int) -> bool:
    """As in "hampered by her looks," and ", her winning smile", where the tagger sees a verb."""
    kind, after = tag(document, word), tag(document, word + 1)
    ends = after in (".", ",", ":") or (kind == "VBG" and after in ("NN", "NNS"))
    return kind[:2] in ("VB", "JJ") and ends and tag(document, word - 2)[:2] != "VB"


def _receives(document: Document, word: int, last: int, verbs: Verbs) -> bool:
    """As in "it gave her solace". In "she gave her answer", nobody need receive it."""
    after = tag(document, last + 1)
    if spelling(document, word - 1) not in _GIVE or after[:2] in ("RP", "RB", "NN", "JJ", "CD"):
        return False  # "gave her books away", and "gave her staff full liberty"
    if any(spelling(document, between) in _HERS for between in range(word + 1, last + 1)):
        return False
    subjects = verbs.dependents(word - 1, {"nsubj"})
    return bool(subjects) and spelling(document, subjects[0]) in _NOT_HER
