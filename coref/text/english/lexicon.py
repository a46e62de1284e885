"""The closed classes of English words that naming and rewriting rely on."""

from typing import Literal, NamedTuple


class Pronoun(NamedTuple):
    person: int
    family: str  # the subject form: the same for "he", "him" and "his"
    # "possessive" is a determiner ("their") and "independent" stands alone ("theirs").
    form: Literal["subject", "object", "plain", "possessive", "independent", "reflexive"]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PRONOUNS = {
    "i": Pronoun(1, "i", "subject"),
    "me": Pronoun(1, "i", "object"),
    "my": Pronoun(1, "i", "possessive"),
    "mine": Pronoun(1, "i", "independent"),
    "myself": Pronoun(1, "i", "reflexive"),
    "we": Pronoun(1, "we", "subject"),
    "us": Pronoun(1, "we", "object"),
    "our": Pronoun(1, "we", "possessive"),
    "ours": Pronoun(1, "we", "independent"),
    "ourselves": Pronoun(1, "we", "reflexive"),
    "you": Pronoun(2, "you", "plain"),
    "your": Pronoun(2, "you", "possessive"),
    "yours": Pronoun(2, "you", "independent"),
    "yourself": Pronoun(2, "you", "reflexive"),
    "yourselves": Pronoun(2, "you", "reflexive"),
    "thou": Pronoun(2, "thou", "subject"),
    "thee": Pronoun(2, "thou", "object"),
    "thy": Pronoun(2, "thou", "possessive"),
    "thine": Pronoun(2, "thou", "independent"),
    "thyself": Pronoun(2, "thou", "reflexive"),
    "ye": Pronoun(2, "thou", "plain"),
    "he": Pronoun(3, "he", "subject"),
    "him": Pronoun(3, "he", "object"),
    "his": Pronoun(3, "he", "possessive"),
    "himself": Pronoun(3, "he", "reflexive"),
    "she": Pronoun(3, "she", "subject"),
    "her": Pronoun(3, "she", "object"),  # or possessive: only its sentence can tell
    "hers": Pronoun(3, "she", "independent"),
    "herself": Pronoun(3, "she", "reflexive"),
    "it": Pronoun(3, "it", "plain"),
    "its": Pronoun(3, "it", "possessive"),
    "itself": Pronoun(3, "it", "reflexive"),
    "they": Pronoun(3, "they", "subject"),
    "them": Pronoun(3, "they", "object"),
    "their": Pronoun(3, "they", "possessive"),
    "theirs": Pronoun(3, "they", "independent"),
    "themselves": Pronoun(3, "they", "reflexive"),
    "themself": Pronoun(3, "they", "reflexive"),
}

DEMONSTRATIVES = word_set("this that these those")
RELATIVES = word_set("who whom whose which where when")
# Words that point at something without describing it.
PRO_FORMS = DEMONSTRATIVES | RELATIVES | word_set("here there then one 's 'em em ya y'all")
# A phrase that opens with one of these picks out nobody in particular.
QUANTIFIERS = word_set(
    """every each any no none neither either whoever whatever what which whichever
    someone somebody something anyone anybody anything everyone everybody everything
    nobody nothing many most few several some such more less other others"""
)
ARTICLES = word_set("a an the")
DETERMINERS = ARTICLES | DEMONSTRATIVES | word_set("another both all some every each any no")
PREPOSITIONS = word_set(
    """of in on at to for from with by about as into onto over under through between among
    against without within after before during near like behind beside across around upon
    toward towards until since"""
)
CONJUNCTIONS = word_set("and or nor &")
TITLES = word_set(
    "mr mrs ms miss dr sir lady lord madame monsieur mme professor prof st aunt uncle"
)
POSSESSIVE_MARKS = word_set("'s '")


def folded(word: str) -> str:
    """A word as these tables spell it."""
    return word.lower().replace("’", "'")


FIRST_PERSON = {"i", "me", "my", "mine", "myself"}
SECOND_PERSON = {"you", "your", "yours", "yourself"}
MALE_NOUNS = word_set(
    """boy boyfriend brother dad father gentleman grandfather grandson husband king lad man nephew
    papa prince son uncle widower"""
)
FEMALE_NOUNS = word_set(
    """aunt daughter girl girlfriend granddaughter grandmother lady mamma mom mother mum niece
    princess queen sister widow wife woman"""
)
MONTHS = word_set(
    "january february march april may june july august september october november december"
)
COUNTS = word_set("tens dozens scores hundreds thousands millions billions")
# These say little without the "of" that follows them.
AMOUNTS = COUNTS | word_set(
    """amount bunch couple handful kind lot majority most number one pair part percent rest sort
    type variety"""
)
