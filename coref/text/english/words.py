"""What one word of a document is: its spelling, its tag and its place in a sentence."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import replace

from coref.document import Document, Span
from coref.text.english import lexicon
from coref.text.english.lexicon import folded

BREAKS = {",", ";", ":", "(", "[", "-lrb-", "-lsb-", "--", "—", "–", "!", "?", "...", "…"}
PARTICLES = lexicon.word_set("van von der den de da di du del della la le al el bin ibn ben")
_WORD = re.compile(r"\w+|['’]s\b|\S")


def one_line(text: str) -> str:
    """Text without the line breaks of hard wrapping."""
    return " ".join(re.sub(r"(?<=\w[-\xad])\r?\n\s*", "", text).split())


def with_words(document: Document) -> Document:
    """The document, split roughly into words if it has none. Naming needs words."""
    if document.word_chars:
        return document
    chars = tuple(Span(*match.span()) for match in _WORD.finditer(document.text))
    return replace(document, word_chars=chars, sentences=(Span(0, len(chars)),) if chars else ())


def spelling(document: Document, word: int) -> str:
    """A word as the lexicon spells it, or "" if there is no such word."""
    return folded(document.words[word]) if 0 <= word < len(document.words) else ""


def tag(document: Document, word: int) -> str:
    """A word's Penn tag, or "" if there is no parse or no such word."""
    syntax = document.syntax
    return syntax.tags[word] if syntax and 0 <= word < len(syntax.tags) else ""


def relation(document: Document, word: int) -> str:
    """A word's dependency label without its subtype, or "" if there is no parse."""
    return document.syntax.labels[word].partition(":")[0].lower() if document.syntax else ""


def is_possessor(document: Document, word: int) -> bool:
    """By its dependency label, which is "nmod:poss" or "poss" as the parser has it."""
    return document.syntax is not None and document.syntax.labels[word].endswith("poss")


def opens_sentence(document: Document, word: int) -> bool:
    """Whether a word would have a capital whatever it was."""
    words = document.words
    while word and not any(map(str.isalnum, words[word - 1])):
        word -= 1
        if words[word][-1:] in '.!?:“"‘`…' and not is_title(words[word - 1]):
            return True
    return word == 0 or sentence_of(document, word).start == word


def sentence_of(document: Document, word: int) -> Span:
    """The words of the sentence that holds a word."""
    index = bisect_right(document.sentences, word, key=lambda sentence: sentence[0])
    return document.sentences[index - 1] if index else Span(0, len(document.word_chars))


def is_pronoun(document: Document, word: int) -> bool:
    """Whether a word is a personal pronoun, unlike "US", "IT", "a mine" and "Charles I"."""
    text = document.words[word]
    if folded(text) not in lexicon.PRONOUNS:
        return False
    if text in ("US", "IT", "I") or folded(text) == "mine":
        return tag(document, word).startswith("PRP") if document.syntax else text in ("I", "mine")
    return True


def is_title(word: str) -> bool:
    return folded(word).rstrip(".") in lexicon.TITLES


def is_possessive_mark(document: Document, start: int, word: int) -> bool:
    mark = folded(document.words[word])
    if mark == "'":  # or a closing quotation mark
        opened = any(document.words[i] in ("'", "‘", "`") for i in range(start, word))
        return not opened and folded(document.words[word - 1]).endswith("s")
    # In "McDonald's sells fries" the mark is part of the name.
    return mark == "'s" and tag(document, word + 1) not in ("VBZ", "VBD", "MD")


def is_capitalised(word: str) -> bool:
    return any(map(str.isupper, word[:2]))  # "iPhone" and "d'Arc" count
