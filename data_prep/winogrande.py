"""Build partly labelled sentences from WinoGrande, with a pronoun put in each blank."""

import argparse
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from coref.document import Document, Span
from coref.errors import InputError
from coref.io.exits import guarded
from coref.text.parse import Parser
from data_prep.noun_phrases import dependents, noun_phrase, relation
from data_prep.records import read_records
from data_prep.splits import add_partial_options, parsed, partly_labelled, write_splits

FILES = {"train": "train_l.jsonl", "dev": "dev.jsonl"}
DEV_TWINS = 150
# A name's gender is taken as known once its sentences hold this many such pronouns more.
GENDER_MARGIN = 3

_GENDERED = {
    "he": re.compile(r"\b(he|him|his|himself)\b", re.IGNORECASE),
    "she": re.compile(r"\b(she|her|hers|herself)\b", re.IGNORECASE),
}
# Many rows call one named person "they", which would clash with "he" or "she".
_THEY = re.compile(r"\b(they|them|their|theirs|themsel\w+)\b", re.IGNORECASE)
_CLAUSE_START = (
    r"(?P<opening>[.!?] )|[,;] |\b(?i:because|so|since|as|but|and|although|though|that|when"
    r"|therefore|after|before|then|while|until|if|why|however|thus) "
)
_BLANK = re.compile(rf"(?:{_CLAUSE_START})(?P<blank>(?P<article>[Tt]he )?_) (?P<next>[a-z][\w']*)")
_NUMBER_OF_VERB = dict.fromkeys(("is", "was", "has", "does"), "it") | dict.fromkeys(
    ("are", "were", "have", "do"), "they"
)
_IRREGULAR_PLURALS = ("people", "children", "men", "women", "feet", "teeth", "mice", "geese")
_PEOPLE = re.compile(r"(man|boy|girl|lady|child|friend|teacher|doctor|[a-z]ist|ian|ther|ster)$")


class Row(NamedTuple):
    id: str
    sentence: str
    answer: str
    rival: str


def read_twins(path: Path) -> list[list[Row]]:
    """The rows, grouped with those that differ from them by a word or two."""
    twins = defaultdict(list)
    for line, record in read_records(path):
        try:
            options = [record["option1"], record["option2"]]
            answer = options.pop(("1", "2").index(record["answer"]))
            row = Row(record["qID"], " ".join(record["sentence"].split()), answer, *options)
            twins[row.id.rpartition("-")[0]].append(row)
        except (KeyError, ValueError, AttributeError):
            cause = "needs qID, sentence, option1, option2 and an answer of '1' or '2'"
            raise InputError(f"not a WinoGrande row: it {cause}", path, line) from None
    return list(twins.values())


def name_genders(rows: Sequence[Row]) -> dict[str, str]:
    """Each name's pronoun, from those of the sentences in which it is an option."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if row.answer.istitle() and row.rival.istitle() and "the _" not in row.sentence.lower():
            shown = [word for word, forms in _GENDERED.items() if forms.search(row.sentence)]
            for name in (row.answer, row.rival):
                votes[name].update(shown)
    return {
        name: counts.most_common(1)[0][0]
        for name, counts in votes.items()
        if abs(counts["he"] - counts["she"]) >= GENDER_MARGIN
    }


def _pronoun(row: Row, blank: re.Match[str], genders: Mapping[str, str]) -> str | None:
    """The one pronoun that fits both options, so that agreement does not give the answer."""
    options = (row.answer, row.rival)
    if not blank["article"]:
        fitting = {genders.get(name) for name in options}
        fitting |= {word for word, forms in _GENDERED.items() if forms.search(row.sentence)}
        return fitting.pop() if len(fitting) == 1 and not _THEY.search(row.sentence) else None
    if any(_PEOPLE.search(option) for option in options):
        return None
    fitting = {
        "they" if re.search(r"[^sui]s$", option) or option in _IRREGULAR_PLURALS else "it"
        for option in options
    }
    if by_verb := _NUMBER_OF_VERB.get(blank["next"].removesuffix("n't")):
        fitting.add(by_verb)
    elif not re.fullmatch(r"had|did|[cw]ould|can|will|made|took|got|felt|\w{3,}ed", blank["next"]):
        return None  # it may be a noun, as in "the _ seeds"
    return fitting.pop() if len(fitting) == 1 else None


def with_pronoun(row: Row, genders: Mapping[str, str]) -> Document | None:
    """The sentence with its pronoun as the only mention, if the blank is a clause's subject."""
    blank = _BLANK.search(row.sentence)
    if not blank or blank["next"] in ("being", "to") or not (word := _pronoun(row, blank, genders)):
        return None
    start, end = blank.span("blank")
    text = row.sentence[:start] + (word.title() if blank["opening"] else word) + row.sentence[end:]
    return partly_labelled(row.id, text, [[Span(start, start + len(word))]])


def with_options(document: Document, row: Row) -> Document | None:
    """Add both options' noun phrases to a parsed sentence, if the parse leaves no doubt."""
    assert document.char_clusters
    [[pronoun]] = document.char_clusters
    named = document.text[pronoun.start : pronoun.end].lower() in _GENDERED
    clusters = []
    for option in (row.answer, row.rival):
        places = list(re.finditer(rf"(?i)(?<![\w-]){re.escape(option)}(?![\w-])", document.text))
        if not places or places[0].end() > pronoun.start or (len(places) > 1 and not named):
            return None
        draw = _name if named else _thing
        spans = [span for place in places if (span := draw(document, Span(*place.span())))]
        if not spans or (not named and spans[0].end > pronoun.start):
            return None
        clusters.append(spans)
    if any(a.start < b.end and b.start < a.end for a, b in product(*clusters)):
        return None  # more often a wrong attachment than a phrase inside a phrase
    clusters[0].append(pronoun)
    ordered = partly_labelled(row.id, document.text, clusters).char_clusters
    return replace(document, char_clusters=ordered)


def _name(document: Document, chars: Span) -> Span:
    return Span(chars.start, chars.end + 2 * document.text.startswith(("'s", "’s"), chars.end))


def _thing(document: Document, chars: Span) -> Span | None:
    words = document.word_span(chars)
    assert words and document.syntax
    head = words.end - 1
    if not document.syntax.tags[head].startswith("NN") or relation(document, head) == "compound":
        return None
    if any(relation(document, word) in ("cop", "appos") for word in dependents(document, head)):
        return None
    phrase = noun_phrase(document, head)
    return phrase if phrase.start <= chars.start else None


def documents(
    twins: Sequence[Sequence[Row]], genders: Mapping[str, str], parser: Parser
) -> Iterator[list[Document]]:
    """Each set of twins in which every row can take a pronoun."""
    filled = (([with_pronoun(row, genders) for row in rows], rows) for rows in twins)
    whole = [(list(filter(None, made)), rows) for made, rows in filled if all(made)]
    trees = parsed((document for made, _ in whole for document in made), parser)
    for _, rows in whole:
        labelled = [with_options(next(trees), row) for row in rows]
        if len(rows) > 1 and all(labelled):
            yield list(filter(None, labelled))


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.winogrande", description=__doc__)
    parser.add_argument(
        "winogrande", type=Path, metavar="DIR", help=f"holds {' and '.join(FILES.values())}"
    )
    add_partial_options(parser)
    args = parser.parse_args(argv)
    twins = {split: read_twins(args.winogrande / name) for split, name in FILES.items()}
    genders = name_genders([row for rows in twins["train"] for row in rows])
    trees = Parser(args.parser)
    kept = {split: documents(twins[split], genders, trees) for split in FILES}
    kept["dev"] = islice(kept["dev"], DEV_TWINS)
    write_splits({split: (each for twin in kept[split] for each in twin) for split in FILES}, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
