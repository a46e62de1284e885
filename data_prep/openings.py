"""Build partly labelled passages from the openings of Wikipedia articles.

An article opens by defining its topic, and its next sentences mostly have that topic as their
subject. The labelled corpora have few such openings about things, whose names may be any words.
"""

import argparse
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path

from coref.document import Document, Span
from coref.io.exits import guarded
from coref.text.english.words import spelling, tag
from coref.text.parse import Parser
from data_prep.noun_phrases import dependents, noun_phrase, relation
from data_prep.prose import paragraphs, read_prose
from data_prep.splits import add_partial_options, parsed, partly_labelled, write_splits

MOST_SENTENCES, MOST_CHARACTERS = 4, 520
WIDEST = 20  # words in a labelled phrase, which is the bundled models' max_span_width
DEV_ONE_IN = 30
PEOPLE_ONE_IN = 4  # the corpora have biographies already

_DEFINITION = re.compile(r"(?!(?:In|On|At|As|For|This)\b)([^\n]{3,160}?),? (?:is|was) (?:an?|the) ")
_BORN = re.compile(r"\bborn\b|\bnée\b|\d{4}.{0,60}\d{4}\)")
_ENDS_IN_A_NAME = re.compile(r"\b[A-Z]\w+ $")
_PERSON = re.compile(r"\. (He|She) ")


def opening(source: Document) -> Document | None:
    """An article's first sentences, with where its topic ends and what pronoun that takes."""
    text, title = source.text, str(source.extra.get("title", ""))
    sentences = (sentence for group in paragraphs(text) for sentence in group)
    first = list(takewhile(lambda s: s.end <= MOST_CHARACTERS, islice(sentences, MOST_SENTENCES)))
    defined, title = _DEFINITION.match(text), re.split(r" \(|, ", title)[0]
    if len(first) < 2 or not title or not defined or defined.end() > first[0].end:
        return None
    topic = defined[1]
    if title.split()[-1].lower() not in topic.lower() or topic.count("(") != topic.count(")"):
        return None
    called = {pronoun.lower() for pronoun in _PERSON.findall(text)}
    if len(called) != bool(_BORN.search(topic)):
        return None
    extra = {"title": title, "topic": len(topic), "pronoun": called.pop() if called else "it"}
    return Document(source.id, text[: first[-1].end], extra=extra)


def labelled(document: Document) -> Document | None:
    """The topic's cluster, and as its rivals the definition and the other names in it."""
    assert document.syntax
    topic = Span(0, document.extra["topic"])
    words = document.word_span(topic)
    if not words or words.end > WIDEST or document.char_span(words) != topic:
        return None
    if tag(document, words.end - 1) == "IN":  # words in another script have been lost
        return None
    verb = words.end + (document.words[words.end] == ",")
    kind = document.syntax.heads[verb]
    if relation(document, verb) != "cop" or tag(document, kind) != "NN" or kind < verb:
        return None
    if not (later := list(_later_subjects(document, kind))):
        return None
    rivals = [[span] for span in _rivals(document, words, kind) if span.start > topic.end]
    clusters = partly_labelled(document.id, document.text, [[topic, *later], *rivals]).char_clusters
    return replace(document, scheme="ontonotes", char_clusters=clusters, partial=True, extra={})


def _later_subjects(document: Document, kind: int) -> Iterator[Span]:
    """Those that are the topic. A pronoun is, if the sentence before was about the topic too."""
    assert document.syntax
    title, pronoun = document.extra["title"], document.extra["pronoun"]
    names = {title.lower(), f"the {title.lower()}", f"the {spelling(document, kind)}"}
    if pronoun != "it":
        names.add(title.split()[-1].lower())
    follows = True
    for sentence in (s for s in document.sentences if s.start > kind):
        roots = [word for word in range(*sentence) if document.syntax.heads[word] == word]
        beside = dependents(document, roots[0])
        subjects = [word for word in beside if relation(document, word).startswith("nsubj")]
        phrase = noun_phrase(document, subjects[0]) if subjects else Span(0, 0)
        said = document.text[slice(*phrase)].lower()
        # Unlike "it is thought that".
        has_clause = any(relation(document, word) in ("ccomp", "csubj") for word in beside)
        whole = not _ENDS_IN_A_NAME.search(document.text[: phrase.start])
        if follows := (said in names and whole) or (follows and said == pronoun and not has_clause):
            yield phrase


def _rivals(document: Document, topic: Span, kind: int) -> Iterator[Span]:
    end = next(sentence.end for sentence in document.sentences if sentence.end > kind)
    used = set(document.words[slice(*topic)])  # another use of a name may be the same thing
    for word in range(kind, end):
        heads_a_name = tag(document, word) == "NNP" and relation(document, word) in ("obl", "nmod")
        listed = any(relation(document, other) == "conj" for other in dependents(document, word))
        if not listed and (word == kind or (heads_a_name and document.words[word] not in used)):
            used.add(document.words[word])
            words = document.word_span(phrase := noun_phrase(document, word))
            if words and words.end - words.start <= WIDEST and tag(document, words.start) != "IN":
                yield phrase


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.openings", description=__doc__)
    parser.add_argument("prose", type=Path, metavar="PROSE", help='articles, each with a "title"')
    add_partial_options(parser)
    args = parser.parse_args(argv)
    found: dict[str, list[Document]] = {"train": [], "dev": []}
    for document in filter(None, map(opening, read_prose(args.prose))):
        lot, split = divmod(zlib.crc32(document.id.encode()), DEV_ONE_IN)
        if document.extra["pronoun"] == "it" or lot % PEOPLE_ONE_IN == 0:
            found["train" if split else "dev"].append(document)
    trees = Parser(args.parser)
    splits = {name: filter(None, map(labelled, parsed(own, trees))) for name, own in found.items()}
    write_splits(splits, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
