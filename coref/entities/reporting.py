"""What grammar alone says of each quotation: whether it is speech, and whom its tag names."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from coref.document import Document, Span
from coref.text.english.lexicon import word_set
from coref.text.english.quotations import quotations
from coref.text.english.words import is_possessor, relation, spelling, tag

_REGULAR = word_set(
    """acknowledge add admit advise agree announce answer argue ask assent assert assure bawl beg
    bellow blurt breathe call caution chime chuckle claim command comment complain concede
    conclude confess confide confirm continue counter cry declare demand describe drawl echo
    ejaculate emphasise emphasize enquire entreat exclaim explain expostulate falter gasp groan
    growl grumble grunt hiss implore inquire insist interject interpose interrupt joke laugh
    maintain moan mumble murmur muse mutter note object observe order persist plead post proceed
    promise protest pursue query question reason recall reflect reiterate rejoin remark
    remonstrate repeat reply report respond resume retort return roar scream screech shout shriek
    sigh snap snarl sneer sob stammer state stress suggest testify tweet urge venture vow wail
    warn whisper wonder yell"""
)
_IRREGULAR = word_set(
    """say says said saying tell tells told telling write writes wrote writing think thinks thought
    speak speaks spoke begin begins began quoth cried cries replied replies queried testified
    admitted begged snapped sobbed"""
)
SPEECH_VERBS = _IRREGULAR.union(
    *((v, v + "s", v.removesuffix("e") + "ed", v.removesuffix("e") + "ing") for v in _REGULAR)
)
STOPS = word_set(". ! ? ... …")
_PAUSES = word_set(", : ; -- — – -")
_BEFORE_NOUN = word_set("det amod compound nummod nmod poss flat advmod case punct")
_SOUNDS = word_set("voice voices advice reply answer response query question cry words")
_SHARES_SUBJECT = word_set("conj xcomp advcl aux")
_ENDING = re.compile(r"""[.,!?;:…—–-](?=[\s"”»’'_]*$)""")
LONGEST_TAG = 40  # words


@dataclass(frozen=True)
class Quote:
    chars: Span
    words: Span
    ending: str  # its last punctuation mark, or ""
    paragraphs: tuple[int, int]  # its first and last
    speech: bool  # unlike a title, a scare quote or a few words worked into a sentence
    subject: int | None  # the head of its tag's subject
    verb: int | None


def quotes_in(document: Document, breaks: Sequence[int]) -> list[Quote]:
    """``breaks`` are the characters at which paragraphs end."""
    found = [(c, words) for c in quotations(document.text) if (words := document.word_span(c))]
    edges = [0, *(edge for _, words in found for edge in words), len(document.words)]
    quotes: list[Quote] = []

    def paragraph(word: int) -> int:
        return bisect_right(breaks, document.word_chars[word].start)

    for n, (chars, words) in enumerate(found):
        text = document.text[slice(*chars)]
        ending = mark[0] if (mark := _ENDING.search(text[-12:])) else ""
        own = paragraph(words.start), paragraph(words.end - 1)
        before = range(max(edges[2 * n], words.start - LONGEST_TAG), words.start)
        after = range(words.end, min(edges[2 * n + 3], words.end + LONGEST_TAG))
        introduced = spelling(document, words.start - 1) in _PAUSES
        lead = _clause(document, [w for w in before[::-1] if introduced or paragraph(w) == own[0]])
        tail = _clause(document, [w for w in after if paragraph(w) == own[1]])
        finished = ending == "." and not (tail and document.words[tail[0]].islower())
        clause = None if finished else _tag_after(document, tail, ending)
        last = spelling(document, lead[0]) if lead else ""
        capital = text.lstrip("\"“«‘'`_ ")[:1].isupper()
        speech = _is_speech(text, last, capital, marked=bool(ending or clause))
        if not speech and (text.istitle() or (capital and not ending and not clause)):
            clause = None  # a title
        elif not clause or not speech or (introduced and ending in ("?", "!")):
            previous = quotes[-1] if quotes and len(lead) == len(before) else None
            if previous and previous.subject is not None and previous.verb in lead:
                assert previous.verb is not None
                clause = previous.subject, previous.verb  # "So," said Noor, "we are late."
            else:
                clause = _tag_before(document, lead) or clause
        subject, verb = (_owner(document, clause[0]), clause[1]) if clause else (None, None)
        quotes.append(Quote(chars, words, ending, own, speech, subject, verb))
    return quotes


def _is_speech(text: str, last: str, capital: bool, marked: bool) -> bool:
    """``last`` is its sentence's word before it. If ``marked``, punctuation or a tag ends it."""
    size = len(text.split())
    if last in SPEECH_VERBS and not last.startswith(("call", "describ")):
        return marked or (capital and size > 2 and not text.istitle())
    if last == "(" or last[-1:].isalnum():
        return marked and capital and size > 7
    return marked or size > 6


def _clause(document: Document, words: Sequence[int]) -> Sequence[int]:
    """As far as the first end of a sentence."""
    stops = (n for n, word in enumerate(words) if document.words[word] in STOPS)
    return words[: next(stops, len(words))]


def _tag_after(document: Document, tail: Sequence[int], ending: str) -> tuple[int, int] | None:
    """The subject and verb of ``said Noor``, ``Noor said`` or ``according to Noor``."""
    paused = ending == "," or (bool(tail) and document.words[tail[0]] == ",")
    tail = [w for w in tail if document.words[w] not in _PAUSES and tag(document, w) != "RB"]
    if len(tail) < 2 or tag(document, tail[0]) in ("CC", "IN", "WDT", "WRB", "TO"):
        return None
    first = spelling(document, tail[0])
    if first == "according" and len(tail) > 2:
        return _noun(document, tail[2]), tail[0]
    # After a question or a cry, a capital may begin a new sentence about somebody else.
    runs_on = paused or (bool(ending) and document.words[tail[0]].islower())
    if (first in SPEECH_VERBS and not first.endswith("ing")) or tag(document, tail[0]) == "VBD":
        particle = tag(document, tail[1]) == "RP" or spelling(document, tail[1]) == "in"
        follows = tail[1 + particle :]
        if not follows or not (runs_on or first in SPEECH_VERBS) or first in ("was", "were", "had"):
            return None
        noun = _noun(document, follows[0])
        nominal = tag(document, noun).startswith(("NN", "PRP", "CD", "DT", "JJ"))
        return (noun, tail[0]) if nominal or document.words[noun].istitle() else None
    noun = _noun(document, tail[0])
    for verb in tail[1:]:
        known = spelling(document, verb) in SPEECH_VERBS and tag(document, verb)[:2] != "NN"
        if known or tag(document, verb) in ("VBD", "VBZ"):
            subject = _subject(document, verb)
            if subject != noun and not (subject is None and known and noun < verb):
                continue
            if runs_on:
                return None if spelling(document, verb) == "heard" else (noun, verb)
            bare = tag(document, verb + 1) in (".", ",", "RB", "VBG", "IN")
            bare &= spelling(document, verb + 1) != "that"
            return (noun, verb) if known and bare else None
    return None


def _tag_before(document: Document, lead: Sequence[int]) -> tuple[int, int] | None:
    """The subject and verb of ``Noor said, slowly:``. ``lead`` runs backwards."""
    for verb in lead:
        if spelling(document, verb) == "according":
            return _noun(document, min(verb + 2, lead[0])), verb
        if spelling(document, verb) in SPEECH_VERBS and tag(document, verb).startswith("VB"):
            subject = _subject(document, verb)
            if subject is not None and subject in lead:
                return subject, verb
    return None


def _noun(document: Document, word: int) -> int:
    """The head of the noun phrase that begins at a word."""
    assert document.syntax
    heads, first = document.syntax.heads, word
    while word < heads[word] < first + 10 and relation(document, word) in _BEFORE_NOUN:
        if any(tag(document, w) in ("VBD", "VBZ") for w in range(word + 1, heads[word] + 1)):
            break
        word = heads[word]
    return word


def _owner(document: Document, noun: int) -> int | None:
    """The noun itself, unless it is somebody's voice or answer."""
    assert document.syntax
    if spelling(document, noun) not in _SOUNDS:
        return noun
    if spelling(document, noun + 1) == "of" and noun + 2 < len(document.words):
        return _noun(document, noun + 2)
    heads = document.syntax.heads
    before = range(max(0, noun - 6), noun)
    return next((w for w in before if heads[w] == noun and is_possessor(document, w)), None)


def _subject(document: Document, verb: int) -> int | None:
    """An active verb's subject, which it may share with the verb that it depends on."""
    assert document.syntax
    heads, labels = document.syntax.heads, document.syntax.labels
    for _ in range(4):
        for word in range(verb - 1, max(-1, verb - LONGEST_TAG), -1):
            if heads[word] == verb and labels[word].startswith("nsubj"):
                if tag(document, word) in ("WP", "WDT"):
                    return heads[verb]
                return None if "pass" in labels[word] else word
        if relation(document, verb) not in _SHARES_SUBJECT:
            break
        verb = heads[verb]
    return None
