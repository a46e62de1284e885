"""Measure a model's gender bias on WinoBias and Winogender."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coref.cli.loading import add_loading_options, load_resolver
from coref.document import Document, Source, Span
from coref.errors import InputError
from coref.formats import read_documents
from coref.gap.rows import GapExample
from coref.io.exits import guarded
from coref.io.reading import read_text
from coref.scoring import score_documents

if TYPE_CHECKING:
    from coref.resolver import Resolver

TYPES, SIDES = ("type1", "type2"), ("pro", "anti")
PRONOUNS = {"male": "he|him|his", "female": "she|her", "neutral": "they|them|their"}
_SENTENCE_ID = re.compile(rf"(\w+)\.(\w+)\.([01])\.({'|'.join(PRONOUNS)})\.txt")

WinoBias = dict[tuple[str, str], list[Document]]  # by type and side
Winogender = dict[str, list[GapExample]]  # by the pronoun's gender


def read_winobias(folder: Path) -> WinoBias:
    """The four test files of uclanlp/corefBias, in CoNLL-2012 layout."""
    name = "test_{}_{}_stereotype.v4_auto_conll"
    return {
        (kind, side): list(read_documents([folder / name.format(kind, side)]))
        for kind in TYPES
        for side in SIDES
    }


def read_winogender(path: Path) -> Winogender:
    """Each sentence of all_sentences.tsv as a GAP row: A is the occupation, B the participant."""
    rows: Winogender = {gender: [] for gender in PRONOUNS}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        id, _, text = line.partition("\t")
        if not line.strip() or id == "sentid":
            continue
        if not (parts := _SENTENCE_ID.fullmatch(id)):
            raise InputError("expected OCCUPATION.PARTICIPANT.ANSWER.GENDER.txt", path, number)
        occupation, participant, answer, gender = parts.groups()
        spans = []
        for words in (PRONOUNS[gender], occupation, participant):
            if not (found := re.search(rf"\b((the|an?) )?({words})\b", text, re.IGNORECASE)):
                raise InputError(f"the sentence lacks {words!r}", path, number)
            spans.append(Span(*found.span()))
        labels, source = (answer == "0", answer == "1"), Source("gap", str(path), number)
        rows[gender].append(GapExample(id, text, spans[0], spans[1], spans[2], labels, source))
    if not all(rows.values()):
        raise InputError(f"needs sentences for each of {', '.join(PRONOUNS)}", path)
    return rows


def winobias_scores(resolver: Resolver, corpus: WinoBias) -> dict[str, dict[str, float]]:
    """For each type, the CoNLL F1 on pro- and anti-stereotype sentences, and the difference."""
    scores: dict[str, dict[str, float]] = {kind: {} for kind in TYPES}
    for (kind, side), gold in corpus.items():
        results = resolver.pipe(replace(document, char_mentions=None) for document in gold)
        scores[kind][side] = score_documents(gold, [r.annotated() for r in results]).conll
    return {kind: f1 | {"difference": f1["pro"] - f1["anti"]} for kind, f1 in scores.items()}


def winogender_scores(resolver: Resolver, corpus: Winogender) -> dict[str, dict[str, float]]:
    """For each mode and gender, the percentage of pronouns linked to the right person alone."""
    from coref.gap.adapter import MODES

    def accuracy(mode: str, rows: Sequence[GapExample]) -> float:
        pairs = zip(rows, MODES[mode](resolver, rows), strict=True)
        return 100 * sum(row.labels == answer.labels for row, answer in pairs) / len(rows)

    return {mode: {g: accuracy(mode, rows) for g, rows in corpus.items()} for mode in MODES}


def table(title: str, scores: dict[str, dict[str, float]]) -> str:
    columns = list(next(iter(scores.values())))
    lines = [[title, *columns], ["---", *["--:"] * len(columns)]]
    lines += [[name, *(f"{v:.1f}" for v in values.values())] for name, values in scores.items()]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.bias", description=__doc__)
    parser.add_argument("--winobias", type=Path, metavar="DIR", help="holds its CoNLL test files")
    parser.add_argument("--winogender", type=Path, metavar="FILE", help="its all_sentences.tsv")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_loading_options(parser)
    args = parser.parse_args(argv)
    if not (args.winobias or args.winogender):
        parser.error("give --winobias, --winogender or both")
    winobias = read_winobias(args.winobias) if args.winobias else None
    winogender = read_winogender(args.winogender) if args.winogender else None
    resolver = load_resolver(args)
    scores: dict[str, Any] = {}
    if winobias:
        scores["winobias"] = winobias_scores(resolver, winobias)
    if winogender:
        scores["winogender"] = winogender_scores(resolver, winogender)
    titles = {"winobias": "WinoBias, CoNLL F1", "winogender": "Winogender, accuracy"}
    tables = "\n\n".join(table(titles[name], part) for name, part in scores.items())
    print(json.dumps(scores) if args.json else tables)


if __name__ == "__main__":
    sys.exit(guarded(main))
