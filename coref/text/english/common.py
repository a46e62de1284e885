"""The words that prose writes in lower case, and so are seldom names."""

from functools import cache

from coref.settings.config import ASSETS
from coref.text.english.lexicon import word_set

COMMON_WORDS = ASSETS / "common_words.txt"


@cache
def common_words() -> frozenset[str]:
    return word_set(COMMON_WORDS.read_text("utf-8"))
