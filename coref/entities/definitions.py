"""Where a text says that one name is another's: defined terms, acronyms and "known as"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from coref.document import Document, Span
from coref.text.english.words import is_capitalised, relation, sentence_of, tag

OPENERS, CLOSERS = ('"', "“", "``", "'", "‘"), ('"', "”", "''", "'", "’")
LONGEST_TERM = 6
DESCRIBING_WORDS = 12  # between a party's name and its defined term
LONGEST_CUE = 50  # characters of _RENAMES
_MARKS = r"""[\s"“”'‘’`]*"""
_BRACKETS = r"(?:\([^()]*\)\s*)"
_THE = rf"{_MARKS}(?:[Tt]he {_MARKS})?"
_CALLED = (
    r"(?:(?:known|referred to|abbreviated|styli[sz]ed|written|shortened)(?: \w+ly| in \w+)?"
    r"(?: as| to)?"
    r"|called|spel(?:led|t)|nicknamed|formerly|officially|originally|alias|aka|n[ée]e|born"
    r"|or simply|short for|renamed|(?:translat(?:ed|es)|meaning)(?: as| to)?)"
)
_HOW = r"(?:(?:also|often|now|then|later|sometimes|better|best|more|which is|which|\w+ly) ){0,3}"
# What stands between a name and its alias. The last kind is as in "(Spanish: ...)".
_INTRODUCES = re.compile(
    rf"{_MARKS}(?:{_BRACKETS}[,(;]?|[,(;])\s*(?:[^(),]*;\s*)?{_HOW}{_CALLED}{_THE}"
    rf"|{_MARKS}\(\s*(?:or|now|also){_THE}"
    rf"|{_MARKS}\(\s*(?:[A-Z][a-z]+(?:ish|an|ese|ch|ic|ew)|Latin|Greek|Hindi)\s*:{_MARKS}"
)
_ANOTHER = re.compile(rf"{_MARKS}{_BRACKETS}?(?:,|,?\s*or){_THE}")
# As an encyclopaedia opens: "The Loopline Bridge or Liffey Viaduct is a ...".
_BESIDE = re.compile(rf"{_MARKS}(?:{_BRACKETS}?,?\s*or|\([\s,;]*){_THE}")
_DEFINES = re.compile(rf"{_MARKS}(?:{_BRACKETS}|\))?[\s,]*(?:is|was) (?:an?|the) ")
# What gives a clause's subject another name.
_RENAMES = re.compile(
    r"\b(?:(?:is|was|been) (?:(?:\w+ly|later|then) )?renamed(?: as| to)?"
    r"|(?:is|was|been) (?:also known as|(?:originally|formerly|previously|later|better|best) "
    r"(?:named|called|known as))"
    r"|under (?:the|his|her) (?:(?:pen|stage|ring) name|pseudonym|alias)s?)"
    rf"{_THE}$"
)


def defined_term(document: Document, word: int) -> Span | None:
    """The term that a bracket at this word defines, as in ``(the "Customer")`` or ``(WHO)``."""
    words = document.words[word : word + 2 * LONGEST_TERM]
    if words[:1] != ("(",) or ")" not in words:
        return None
    end = words.index(")")
    if end == 2 and words[1].isupper() and len(words[1]) > 1:
        return Span(word + 1, word + 2)
    opening = next((i for i in range(end - 2) if words[i] in OPENERS), None)
    if opening and words[end - 1] in CLOSERS and is_capitalised(words[end - 2]):
        return Span(word + opening + 1, word + end - 1)
    return None


def stated_aliases(document: Document, names: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    """Pairs of ``names``, which are in order, that the text gives to one thing."""
    known, aliased = set(names), None
    defined: dict[tuple[str, ...], list[tuple[Span, Span]]] = defaultdict(list)
    for name in names:
        if (term := term_after(document, name)) and term in known:
            defined[document.words[slice(*term)]].append((name, term))
    for pairs in defined.values():  # a term that several have, such as "Party", is a role
        if len({document.words[slice(*name)] for name, _ in pairs}) == 1:
            yield pairs[0]
    terms = {term for pairs in defined.values() for _, term in pairs}
    for name, following in pairwise(name for name in names if name not in terms):
        if following.start >= sentence_of(document, name.start).end:
            continue
        gap = document.char_span(name).end, document.char_span(following).start
        listed = aliased == name and _ANOTHER.fullmatch(document.text, *gap)
        defining = _opens(document, name) and _BESIDE.fullmatch(document.text, *gap)
        defining = defining and _DEFINES.match(document.text, document.char_span(following).end)
        if listed or defining or _INTRODUCES.fullmatch(document.text, *gap):
            yield name, (aliased := following)


def _opens(document: Document, name: Span) -> bool:
    return document.words[sentence_of(document, name.start).start : name.start] in ((), ("The",))


def renamed_subject(document: Document, name: Span) -> int | None:
    """The subject that a clause gives this name, as in "She wrote under the name Ada Quill"."""
    sentence, start = sentence_of(document, name.start), document.char_span(name).start
    earliest = max(document.char_span(sentence).start, start - LONGEST_CUE)
    if not (document.syntax and _RENAMES.search(document.text, earliest, start)):
        return None
    heads, word = document.syntax.heads, name.start
    subjects = {
        heads[w]: w for w in range(sentence.start, word) if relation(document, w) == "nsubj"
    }
    for _ in range(*sentence):
        if (word := heads[word]) in subjects:  # "which" stands for the noun that has its clause
            return heads[word] if tag(document, subjects[word]).startswith("W") else subjects[word]
    return None


def term_after(document: Document, name: Span) -> Span | None:
    """Perhaps after "Ltd." or a description, as in ``Norvik, a bank (the "Lender")``."""
    words = document.words
    for word in range(name.end, min(len(words), name.end + DESCRIBING_WORDS)):
        if term := defined_term(document, word):
            adjacent = word - name.end < 2
            if words[term.start - 1] == "(":  # its letters are the name's, unlike "Ann Lee (USA)"
                letters = Counter(filter(str.isalpha, words[term.start]))
                spelt = Counter("".join(words[slice(*name)]).upper())
                initial = any(word[0] in letters for word in words[slice(*name)])
                return term if adjacent and initial and letters <= spelt else None
            return term if adjacent or words[name.end] == "," else None
    return None
