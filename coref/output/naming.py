"""What kind of phrase a mention is, which mention names a cluster, and its short name.

The parse is a guide that is sometimes wrong, so spelling and punctuation can overrule it. A
document without a parse is judged on those alone.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from coref.document import Document, Span
from coref.output import lexicon
from coref.output.lexicon import folded

# A description keeps its prepositional phrases up to this length: "the mayor of Hull".
SHORT_WORDS = 6
# How much more support a later use of a name needs, to stand for the cluster.
FIRMER = 1.1

_CLAUSES = {"acl", "relcl", "advcl", "ccomp", "xcomp", "parataxis", "appos", "dep", "list"}
_BREAKS = {",", ";", ":", "(", "[", "-lrb-", "-lsb-", "--", "—", "–", "!", "?", "...", "…"}
_PARTICLES = lexicon.word_set("van von der den de da di du del della la le al el bin ibn ben")
_NOUN_ENDINGS = ("tion", "sion", "ment", "ness", "ity", "ing", "ism", "ogy", "ance", "ence")
_WORD = re.compile(r"\w+|['’]s\b|\S")


class Kind(StrEnum):
    PRONOUN = "pronoun"
    NAME = "name"
    NOUN = "noun"
    VERB = "verb"
    OTHER = "other"


@dataclass(frozen=True)
class Phrase:
    """A mention's grammar. Positions are word indices."""

    kind: Kind
    words: Span  # without a final possessive mark
    head: int
    core: Span  # the words of its short name
    coordinated: bool = False


def mention_kind(document: Document, span: Span) -> Kind:
    """What kind of phrase the mention at these characters is."""
    phrase = analyse(document, span)
    return phrase.kind if phrase else Kind.OTHER


def naming_mention(document: Document, cluster: Sequence[Span]) -> int:
    """The index of the best proper name, else of the best noun phrase, else 0."""
    person = is_person(document, cluster)
    analysed = enumerate(analyse(document, span, person) for span in cluster)
    phrases = [(i, phrase) for i, phrase in analysed if phrase]
    if names := [(i, phrase) for i, phrase in phrases if phrase.kind is Kind.NAME]:
        return _best_name(document, names)
    nouns = [(i, phrase) for i, phrase in phrases if phrase.kind is Kind.NOUN]
    return min(nouns, key=lambda noun: _vagueness(document, noun[1]))[0] if nouns else 0


def firmest_use(document: Document, cluster: Sequence[Span], support: Sequence[float]) -> int:
    """The index of the use of the cluster's name that has the most ``support``.

    A cluster's first mention is often its least certain, and every other mention's probability
    is that of coreferring with this one. In a cluster of pronouns, any of them will do.
    """
    best, person = naming_mention(document, cluster), is_person(document, cluster)

    def name(index: int) -> str:
        pronoun = mention_kind(document, cluster[index]) is Kind.PRONOUN
        return "" if pronoun else short_name(document, cluster[index], person)

    wanted = name(best)
    rivals = (i for i in range(len(cluster)) if support[i] > FIRMER * support[best])
    by_support = sorted(rivals, key=lambda index: -support[index])
    return next((index for index in by_support if name(index) == wanted), best)


def is_person(document: Document, cluster: Sequence[Span]) -> bool:
    """Whether a cluster holds a "he" or a "she", in any case."""
    return bool(pronoun_families(document, cluster) & {"he", "she"})


def pronoun_families(document: Document, cluster: Sequence[Span]) -> set[str]:
    """The subject forms of a cluster's pronouns."""
    texts = (document.text[start:end].lower() for start, end in cluster)
    return {lexicon.PRONOUNS[text].family for text in texts if text in lexicon.PRONOUNS}


def short_name(document: Document, span: Span, person: bool = False) -> str:
    """A mention on one line, without its asides, clauses and possessive mark."""
    phrase = analyse(document, span, person)
    start, end = document.char_span(phrase.core) if phrase else span
    return one_line(document.text[max(start, span[0]) : min(end, span[1])])


def one_line(text: str) -> str:
    """Text without the line breaks of hard wrapping."""
    return " ".join(re.sub(r"(?<=\w[-\xad])\r?\n\s*", "", text).split())


def cluster_name(document: Document, cluster: Sequence[Span], naming: int) -> str:
    """The short name of the naming mention or, if that is a pronoun, of who says "I"."""
    if mention_kind(document, cluster[naming]) is Kind.PRONOUN:
        return speaker_of(document, cluster) or short_name(document, cluster[naming])
    return short_name(document, cluster[naming], is_person(document, cluster))


def speaker_of(document: Document, cluster: Sequence[Span]) -> str | None:
    """The known speaker who says every "I", "me" and "my" of a cluster."""
    speakers = set()
    for start, end in cluster if document.turns else ():
        pronoun = lexicon.PRONOUNS.get(folded(document.text[start:end]))
        if pronoun and pronoun.family == "i" and (words := document.word_span((start, end))):
            speakers.add(document.speakers[words.start])
    speaker = speakers.pop() if len(speakers) == 1 else None
    return " ".join(speaker.split()) if speaker and any(map(str.isalnum, speaker)) else None


def with_words(document: Document) -> Document:
    """The document, split roughly into words if it has none. Naming needs words."""
    if document.word_chars:
        return document
    chars = tuple(Span(*match.span()) for match in _WORD.finditer(document.text))
    return replace(document, word_chars=chars, sentences=(Span(0, len(chars)),) if chars else ())


def analyse(document: Document, span: Span, person: bool = False) -> Phrase | None:
    """The grammar of the mention at these characters; None if it holds no word.

    ``person`` says that it is called "he" or "she". A capital then makes it a name, whatever
    the tagger made of an unfamiliar word at the start of a sentence.
    """
    found = document.word_span(span)
    if found is None:
        return None
    start, end = found
    if end - start > 1 and _is_possessive_mark(document, start, end - 1):
        end -= 1
    words = Span(start, end)
    head = _head(document, words)
    kind = _kind(document, words, head, person)
    if kind not in (Kind.NAME, Kind.NOUN):
        return Phrase(kind, words, head, words)
    if (last := _last_conjunct(document, words, head)) is not None:
        core = Span(start, _core_end(document, Span(start, end), last))
        return Phrase(kind, words, head, _trimmed(document, core, head), coordinated=True)
    if kind is Kind.NOUN and (name := _name_in_apposition(document, words, head)) is not None:
        kind, head, start = Kind.NAME, name.end - 1, name.start
    if kind is Kind.NAME:
        start = _name_start(document, start, head)
    core = Span(start, _core_end(document, Span(start, end), head))
    return Phrase(kind, words, head, _trimmed(document, core, head))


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


def opens_sentence(document: Document, word: int) -> bool:
    """Whether a word would have a capital whatever it was."""
    words = document.words
    while word and not any(map(str.isalnum, words[word - 1])):
        word -= 1
        if words[word][-1:] in '.!?:“"‘`…' and not _is_title(words[word - 1]):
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


def _is_title(word: str) -> bool:
    return folded(word).rstrip(".") in lexicon.TITLES


def _is_possessive_mark(document: Document, start: int, word: int) -> bool:
    mark = folded(document.words[word])
    if mark == "'":  # or a closing quotation mark
        opened = any(document.words[i] in ("'", "‘", "`") for i in range(start, word))
        return not opened and folded(document.words[word - 1]).endswith("s")
    # In "McDonald's sells fries" the mark is part of the name.
    return mark == "'s" and tag(document, word + 1) not in ("VBZ", "VBD", "MD")


def _is_capitalised(word: str) -> bool:
    return any(map(str.isupper, word[:2]))  # "iPhone" and "d'Arc" count


def _head(document: Document, words: Span) -> int:
    text = document.words
    content = [i for i in range(*words) if any(map(str.isalnum, text[i]))] or [words.start]
    if document.syntax is None:
        stops = _BREAKS | lexicon.PREPOSITIONS | lexicon.RELATIVES | {"that", "and"}
        stop = next((i for i in range(content[0] + 1, words.end) if folded(text[i]) in stops), None)
        return max(i for i in content if stop is None or i < stop)
    heads = document.syntax.heads
    tops = [i for i in content if heads[i] == i or not words.start <= heads[i] < words.end]
    nouns = [i for i in tops if tag(document, i).startswith("NN")]
    if not nouns:
        return (tops or content)[-1]
    # The head ends its run of nouns, even where the parse breaks the run.
    head = nouns[0]
    while (following := _next_in_compound(document, words, head)) is not None:
        head = following
    return head


def _next_in_compound(document: Document, words: Span, noun: int) -> int | None:
    text, word = document.words, noun + 1
    if word < words.end and text[word] == "(" and ")" in text[word : words.end]:
        word = text.index(")", word) + 1  # "the Student Government (SG) website"
    if word >= words.end or not tag(document, word).startswith("NN"):
        return None
    # Not so a name in apposition, or one that opens a clause: "the man Tom met".
    if _is_capitalised(text[word]) and not _is_capitalised(text[noun]):
        return None
    return None if relation(document, word) == "nsubj" and word + 1 < words.end else word


def _kind(document: Document, words: Span, head: int, person: bool) -> Kind:
    text, head_tag = document.words[head], tag(document, head)
    alone = words.end - words.start == 1
    first = folded(document.words[words.start])
    if is_pronoun(document, head) or (alone and first in lexicon.PRO_FORMS):
        return Kind.PRONOUN
    if not any(map(str.isalpha, text)) or folded(text) in lexicon.DETERMINERS | lexicon.PRO_FORMS:
        return Kind.NOUN if head_tag == "CD" and not alone else Kind.OTHER
    if folded(text) in lexicon.QUANTIFIERS:
        return Kind.OTHER
    capitalised = _is_capitalised(text)
    if person and capitalised:
        return Kind.NAME
    if head_tag.startswith("NNP") or (text in _PARTICLES and _is_between_capitals(document, head)):
        return Kind.NAME if capitalised or alone or text in _PARTICLES else Kind.NOUN
    if capitalised and not opens_sentence(document, head) and head_tag[:2] in ("", "NN"):
        return Kind.NAME
    if not head_tag:
        # A lone word in lower case may be a verb.
        return Kind.NOUN if not alone else Kind.NAME if capitalised else Kind.OTHER
    determined = head > words.start and (
        first in lexicon.ARTICLES or tag(document, words.start) == "PRP$"
    )
    if alone and capitalised and head_tag == "NN" and not text.endswith(_NOUN_ENDINGS):
        return Kind.NAME  # with no article, an unknown singular is more often a name than not
    if head_tag.startswith("NN"):
        # A bare singular that acts as a predicate is a verb with the wrong tag.
        if alone and not capitalised and _has_subject_or_object(document, head):
            return Kind.VERB
        return Kind.NOUN
    if head_tag.startswith("VB") or head_tag == "MD":
        return Kind.NOUN if determined and head == words.start + 1 == words.end - 1 else Kind.VERB
    return Kind.NOUN if determined else Kind.OTHER


def _is_between_capitals(document: Document, word: int) -> bool:
    around = document.words[max(0, word - 1) : word + 2 : 2]
    return len(around) == 2 and all(map(_is_capitalised, around))


def _has_subject_or_object(document: Document, word: int) -> bool:
    assert document.syntax
    heads = document.syntax.heads
    near = range(max(0, word - 8), min(len(heads), word + 8))
    relations = {relation(document, i) for i in near if heads[i] == word}
    return bool(relations & {"nsubj", "obj", "dobj", "aux"}) and "cop" not in relations


def _last_conjunct(document: Document, words: Span, head: int) -> int | None:
    """The head of the last of several things joined by "and", if the mention is such a list."""
    text = document.words
    clauses = (i for i in range(head + 1, words.end) if folded(text[i]) in ("that", "who", "which"))
    words = Span(words.start, next((i for i in clauses if text[i - 1] != "and"), words.end))
    joins = [i for i in range(head + 1, words.end - 1) if folded(text[i]) in lexicon.CONJUNCTIONS]
    if not joins:
        return None
    if document.syntax is None:
        return _head(document, Span(joins[0] + 1, words.end))
    heads, conjuncts = document.syntax.heads, [head]
    for i in range(head + 1, words.end):
        if relation(document, i) == "conj" and heads[i] in conjuncts:
            conjuncts.append(i)
    if conjuncts[-1] > joins[0] and tag(document, conjuncts[-1])[:2] in ("NN", "PR", "CD"):
        return conjuncts[-1]
    # The parser often misses a list of names: "Noor, Felix and Ana".
    between = range(head + 1, joins[0])
    listed = all(_is_capitalised(text[i]) or text[i] == "," for i in between)
    resumed = text[joins[0] - 1] == "," and folded(text[joins[0] + 1]) == "the"
    clause = any(tag(document, i)[:1] in ("V", "W") for i in between)
    if listed or (resumed and not clause):
        return _head(document, Span(joins[0] + 1, words.end))
    return None


def _name_in_apposition(document: Document, words: Span, head: int) -> Span | None:
    """The name in "the painter Ada Quill" or "my friend, Ada Quill"."""
    text = document.words
    if head + 1 >= words.end or tag(document, head) != "NN" or text[head] in _PARTICLES:
        return None
    start = end = head + 1 + (text[head + 1] == ",")
    while end < words.end and _is_capitalised(text[end]) and tag(document, end) == "NNP":
        end += 1
    closed = end == words.end or folded(text[end]) in _BREAKS | lexicon.RELATIVES
    return Span(start, end) if end > start and closed else None


def _name_start(document: Document, start: int, head: int) -> int:
    """Where a name starts, after "poor old" or "film director"; "the" and "my" hold theirs."""
    text = document.words
    if folded(text[start]) in lexicon.DETERMINERS or is_pronoun(document, start):
        return start
    for i in range(head, start, -1):
        before = text[i - 1]
        describes = before.islower() and tag(document, i - 1) in ("JJ", "NN", "VBN", "UH")
        apart = document.word_chars[i - 1].end < document.word_chars[i].start
        if describes and apart and before not in _PARTICLES and _is_capitalised(text[i]):
            return i
    return start


def _core_end(document: Document, words: Span, head: int) -> int:
    """Where the short name ends: before any aside or clause, and any long modifier."""
    text, end = document.words, words.end
    for i in range(head + 1, words.end):
        word = folded(text[i])
        spaced_dash = word == "-" and document.word_chars[i - 1].end < document.word_chars[i].start
        if word in (":", "–") and text[i - 1].isdigit() and spelling(document, i + 1).isdigit():
            continue
        if (
            word in _BREAKS
            or word in lexicon.RELATIVES
            or word == "that"
            or (spaced_dash and not _is_tokenised(document, words))
        ):
            end = i
            break
    if document.syntax:
        heads = document.syntax.heads
        first = {i: i for i in range(head + 1, words.end)}  # of each word's subtree
        for i in range(head + 1, words.end):
            if heads[i] in first:
                first[heads[i]] = min(first[heads[i]], first[i])
        for i in range(head + 1, words.end):
            clause = relation(document, i) in _CLAUSES or tag(document, i).startswith("VB")
            if clause and not _is_capitalised(text[i]) and _may_end_before(document, first[i]):
                end = min(end, first[i])
    modifiers = [i for i in range(head + 1, end) if folded(text[i]) in lexicon.PREPOSITIONS]
    for i in reversed(modifiers):
        rest = range(i + 1, end)
        proper = _is_capitalised(text[i - 1]) and _is_capitalised(text[end - 1])
        needed = i == modifiers[0] and folded(text[i]) == "of"  # "a group of ..." says little
        too_long = end - words.start > SHORT_WORDS * (2 if proper or needed else 1)
        if folded(text[i]) == "of" and rest and not needed:
            continue  # "at the end of the street" goes whole or not at all
        if not rest or too_long or (not needed and any(is_pronoun(document, j) for j in rest)):
            end = i
    return end


def _may_end_before(document: Document, word: int) -> bool:
    """Whether the words before this one could be a whole noun phrase."""
    if folded(document.words[word]) in _BREAKS:
        return True
    if tag(document, word - 1) == "CD" and tag(document, word + 1).startswith("NN"):
        return False  # "two trained nurses"
    spaced = document.word_chars[word - 1].end < document.word_chars[word].start
    return spaced and tag(document, word - 1) not in ("DT", "PRP$", "POS", "IN", "CC", "JJ", "HYPH")


def _is_tokenised(document: Document, words: Span) -> bool:
    """Whether there is a space around every word here, as in text rebuilt from a corpus."""
    chars = document.word_chars[max(0, words.start - 30) : words.end + 30]
    return all(left.end < right.start for left, right in pairwise(chars))


def _trimmed(document: Document, core: Span, head: int) -> Span:
    """Without punctuation at either end, unless it pairs with a mark inside."""
    start, end = core
    text = document.words

    def loose(word: int) -> bool:
        if text[word] in "\"“”'‘’_*" or text[word] in ("``", "''"):
            inside = [i for i in range(start + 1, end - 1) if text[i] in "\"“”‘’_*'"]
            return len(inside) % 2 == 0
        return folded(text[word]) in _BREAKS | lexicon.CONJUNCTIONS or text[word] in (".", "-")

    while end - 1 > head and loose(end - 1):
        end -= 1
    while start < head and loose(start):
        start += 1
    return Span(start, end)


def _best_name(document: Document, names: list[tuple[int, Phrase]]) -> int:
    """The commonest full form of the name that the cluster uses most."""
    parts = {
        i: [
            folded(word)
            for word in document.words[slice(*phrase.core)]
            if _is_capitalised(word) and not _is_title(word) and folded(word) != "the"
        ]
        for i, phrase in names
    }
    uses = Counter(part for name in parts.values() for part in set(name))
    forms = Counter(document.words[slice(*phrase.core)] for _, phrase in names)

    def fault(name: tuple[int, Phrase]) -> tuple[int, ...]:
        i, phrase = name
        words = document.words[slice(*phrase.core)]
        return (
            *_vagueness(document, phrase)[:2],
            -max((uses[part] for part in parts[i]), default=0),
            len(words) > SHORT_WORDS,
            all(word.isupper() for word in words),
            len(parts[i]) < 2 or len(parts[i]) < len(words) - 2,
            -forms[words],
        )

    return min(names, key=fault)[0]


def _vagueness(document: Document, phrase: Phrase) -> tuple[bool, bool, bool]:
    """What keeps a phrase from standing alone, worst first."""
    first = folded(document.words[phrase.core.start])
    return (
        any(is_pronoun(document, word) for word in range(*phrase.core)),
        first in lexicon.QUANTIFIERS or first == "all",
        phrase.core.end - phrase.core.start > 2 * SHORT_WORDS,
    )
