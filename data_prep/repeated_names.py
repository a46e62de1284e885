"""Build partly labelled passages from prose, by turning a repeated name into a pronoun.

The method is WikiCREM's (Kocijan et al. 2019). Candidates are found by spelling alone, and only
those that are chosen are parsed.
"""

import argparse
import random
import re
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from coref.document import Document, Span
from coref.io.exits import guarded
from coref.text.parse import Parser
from data_prep.noun_phrases import dependents, noun_phrase, relation
from data_prep.people import Person, common_words, find_people
from data_prep.prose import paragraphs, read_prose
from data_prep.splits import add_partial_options, parsed, partly_labelled, write_splits

SENTENCES = range(2, 6)
MOST_WORDS = 110
MOST_FROM_ONE_TEXT = 15
DEV_ONE_IN = 30  # sources

_OPENS_CLAUSE = re.compile(
    r"(?:^|[.!?,;][\"”]?\s|\b(?:that|and|but|when|while|because|after|before|as|although|though"
    r"|until|since|if|where|which|whom|then|later|so|\d{4})\s)$",
    re.IGNORECASE,
)
_GOES_ON_AS_SUBJECT = re.compile(
    r" (?!(?:and|or|of|in|the|to|as|at|on|with|for|himself|herself)\b)[a-z]"
)
# Markup, or a second name that would be taken for a rival's.
_UNFIT = re.compile(r"[\[\]_=|]|\b(?:known (?:\w+ )?as|née|alias|(?:stage|pen) name|pseudonym)")
_POSSESSIVE = re.compile(r"['’]s(?= [a-z])")
_AFTER_OBJECT = re.compile(r"[.;]| (?:to|that|in|at|on|for|with|about|as|an?|the|from|into|by)\b")


class Mention(NamedTuple):
    chars: Span
    person: Person


def candidates(source: Document, common: frozenset[str]) -> Iterator[Document]:
    """Passages that barely overlap, each with one name replaced and its people's names listed."""
    text = source.text
    mentions = sorted(
        (Mention(chars, person) for person in find_people(text, common) for chars in person.places),
        key=lambda mention: mention.chars,
    )
    if len({mention.person for mention in mentions}) < 2:
        return
    sentences, free = [sentence for group in paragraphs(text) for sentence in group], 0
    for last, sentence in enumerate(sentences):
        for target in _within(mentions, sentence):
            passage = _passage(text, mentions, target, sentences, free, last)
            if passage and (word := _pronoun(text, target, passage)):
                yield _replaced(source, passage, _within(mentions, passage), target, word)
                free = last
                break


def _within(mentions: Iterable[Mention], chars: tuple[int, int]) -> list[Mention]:
    return [mention for mention in mentions if chars[0] <= mention.chars.start < chars[1]]


def _passage(
    text: str,
    mentions: Sequence[Mention],
    target: Mention,
    sentences: Sequence[Span],
    free: int,
    last: int,
) -> Span | None:
    """The fewest sentences that name the person, and a rival, before the target."""
    if not target.person.pronoun:
        return None
    for first in range(last, max(free, last + 1 - SENTENCES[-1]) - 1, -1):
        before = _within(mentions, (sentences[first].start, target.chars.start))
        people = {mention.person for mention in before}
        if target.person in people and len(people) > 1:
            break
    else:
        return None
    if first == last:  # one sentence is too few
        first, last = (
            (first - 1, last) if first > free else (first, min(last + 1, len(sentences) - 1))
        )
    passage = Span(sentences[first].start, sentences[last].end)
    words = text[passage.start : passage.end]
    if first == last or len(words.split()) > MOST_WORDS or _UNFIT.search(words):
        return None
    return passage if _is_fair(text, target, before, sentences[first : last + 1]) else None


def _is_fair(
    text: str, target: Mention, before: Sequence[Mention], sentences: Sequence[Span]
) -> bool:
    """A writer often repeats a name just because a pronoun would mislead: leave those out.

    So the person was named lately, and no rival who could be called by the same pronoun has
    since opened a clause, unless it is the clause of which the person is an object.
    """
    own = [mention.chars for mention in before if mention.person == target.person]
    if sum(own[-1].start < sentence.start <= target.chars.start for sentence in sentences) > 2:
        return False
    if len(re.findall(r"[\"“”]", text[own[-1].end : target.chars.start])) % 2:
        return False  # one is in speech and the other is not
    assert target.person.pronoun
    others = [mention for mention in before if mention.person != target.person]
    if _is_object(text, target.chars):
        subject = others[-1]
        if subject != before[-1] or not _is_subject(text, subject.chars):
            return False
        if not re.fullmatch(r"[a-z ]{3,40}", text[subject.chars.end : target.chars.start]):
            return False
        others = [mention for mention in others if mention.person != subject.person]
    rivals = [mention.chars for mention in others if mention.person.may_be(target.person.pronoun)]
    if any(chars > own[-1] and _is_subject(text, chars) for chars in rivals):
        return False
    return all(chars < own[-1] for chars in rivals) or any(_is_subject(text, c) for c in own)


def _is_object(text: str, chars: Span) -> bool:
    before = text[max(0, chars.start - 12) : chars.start]
    if _OPENS_CLAUSE.search(before) or not _AFTER_OBJECT.match(text, chars.end):
        return False
    return bool(re.search(r"[a-z] $", before))


def _is_subject(text: str, chars: Span) -> bool:
    before = text[max(0, chars.start - 12) : chars.start].replace("\n\n", ". ").replace("\n", " ")
    return bool(_OPENS_CLAUSE.search(before) and _GOES_ON_AS_SUBJECT.match(text, chars.end))


def _pronoun(text: str, target: Mention, passage: Span) -> str | None:
    word = target.person.pronoun
    assert word
    before = text[passage.start : target.chars.start]
    if _POSSESSIVE.match(text, target.chars.end):
        if re.search(r"\b(?:[A-Z]\w+|and|the|a|both)\s$", before):
            return None
        word = {"he": "his", "she": "her"}[word]
    elif _is_object(text, target.chars):
        word = {"he": "him", "she": "her"}[word]
    elif not _is_subject(text, target.chars) or re.search(r"\b[A-Z]\w+ and\s$", before):
        return None
    return word.title() if re.search(r"[.!?][\"”’)]?\s+$", before) else word


def _replaced(
    source: Document, passage: Span, mentions: Sequence[Mention], target: Mention, word: str
) -> Document:
    text = source.text
    start, end = target.chars
    end += 2 * bool(_POSSESSIVE.match(text, end))
    clusters = defaultdict(list)
    for chars, person in mentions:
        shift = (len(word) - (end - start)) * (chars.start > start) - passage.start
        last = start + len(word) if chars == target.chars else chars.end
        clusters[person].append(Span(chars.start + shift, last + shift))
    changed = text[passage.start : start] + word + text[end : passage.end]
    document = partly_labelled(f"{source.id}-{start}", changed, clusters.values())
    return replace(document, extra={"pronoun": start - passage.start})


def with_phrases(document: Document) -> Document | None:
    """Grow each name to its noun phrase; None if the parse doubts the pronoun or its antecedent."""
    assert document.char_clusters
    clusters, linked = [], False
    for cluster in document.char_clusters:
        spans: list[Span] = []
        for chars in cluster:
            words = document.word_span(chars)
            assert words
            if chars.start == document.extra["pronoun"]:
                linked = bool(spans) and _stands_alone(document, words.start)
                spans.append(chars)
            elif phrase := _phrase(document, words):
                spans.append(phrase)
        clusters.append(spans)
    clusters = [spans for spans in clusters if spans]
    spans = [span for cluster in clusters for span in cluster]
    if not linked or len(clusters) < 2 or len(set(spans)) < len(spans):
        return None
    ordered = partly_labelled(document.id, document.text, clusters).char_clusters
    return replace(document, char_clusters=ordered)


def _stands_alone(document: Document, pronoun: int) -> bool:
    roles = ("nsubj", "nmod:poss", "obj", "iobj", "obl")
    return relation(document, pronoun).startswith(roles) and all(
        relation(document, word) == "case" for word in dependents(document, pronoun)
    )


def _phrase(document: Document, name: Span) -> Span | None:
    assert document.syntax
    heads = document.syntax.heads
    tops = [word for word in range(*name) if not name.start <= heads[word] < name.end]
    if len(tops) != 1 or relation(document, head := tops[0]) in ("compound", "amod"):
        return None
    while relation(document, head) in ("flat", "appos"):
        head = heads[head]
    return noun_phrase(document, head)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.repeated_names", description=__doc__)
    parser.add_argument("prose", type=Path, metavar="PROSE", help="a file or folder of plain prose")
    parser.add_argument(
        "--passages", type=int, default=6000, help="the most to train on (default: 6000)"
    )
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    add_partial_options(parser)
    args = parser.parse_args(argv)
    sources = list(read_prose(args.prose))
    common = common_words(source.text for source in sources)
    found: dict[str, list[Document]] = {"train": [], "dev": []}
    for source in sources:
        work = re.sub(r"(?<!^wiki)-\d+$", "", source.id)  # a book's passages stay in one split
        split = "train" if zlib.crc32(work.encode()) % DEV_ONE_IN else "dev"
        found[split] += islice(candidates(source, common), MOST_FROM_ONE_TEXT)
    trees, splits = Parser(args.parser), {}
    for split, most in (("train", args.passages), ("dev", args.passages // DEV_ONE_IN)):
        random.Random(args.seed).shuffle(found[split])
        splits[split] = islice(filter(None, map(with_phrases, parsed(found[split], trees))), most)
    write_splits(splits, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
