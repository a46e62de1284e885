"""Label a model's doubtful cases: pick them, show them, store the answers, measure agreement.

An answer is a line such as "12: 0=4=7 2=5 3": a sheet's number, then its phrases in groups that
corefer. Phrases in different groups do not. A question that is left out is not labelled.
For a plural, the answer is one group: the plural, with a phrase for each member if it has any.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import islice, zip_longest
from pathlib import Path

import coref
from coref.document import Document, Span
from coref.errors import InputError
from coref.formats import input_files
from coref.io.exits import guarded
from coref.io.json_records import dump_line
from coref.io.reading import read_text
from coref.text.parse import Parser
from data_prep import plurals, questions
from data_prep.labels import Label, digest, labelled_passages
from data_prep.prose import read_prose
from data_prep.questions import Sheet
from data_prep.records import read_records

BLIND_QUESTIONS = 4  # a passage


def _pick(args: argparse.Namespace) -> None:
    files = (
        questions.sampled(read_prose(path), args.seed, 2) for path in input_files([args.texts])
    )
    parser, resolver = Parser(), coref.load(args.model) if args.model else None
    for source, (start, end) in islice(_in_turn(files), args.passages):
        [document] = parser.parse([Document(source.id, source.text[start:end])])
        if resolver:
            sheet = questions.doubts(source.id, start, document, resolver(document.text))
        else:
            sheet = questions.blind(source.id, start, document, BLIND_QUESTIONS, args.seed)
        if sheet.asked:
            print(dump_line(asdict(sheet)), end="", flush=True)


def _pick_plurals(args: argparse.Namespace) -> None:
    files = (plurals.sampled(read_prose(path), args.seed) for path in input_files([args.texts]))
    parser = Parser()
    sheets = (
        plurals.sheet(
            source.id, start, *parser.parse([Document(source.id, source.text[start:end])])
        )
        for source, (start, end) in _in_turn(files)
    )
    for sheet in islice(filter(None, sheets), args.passages):
        print(dump_line(asdict(sheet)), end="", flush=True)


def _in_turn(files: Iterable[list[tuple[Document, Span]]]) -> Iterator[tuple[Document, Span]]:
    return (found for row in zip_longest(*files) for found in row if found)


def _read_sheets(path: Path) -> Iterator[Sheet]:
    for line, record in read_records(path):
        try:
            record["phrases"] = [Span(*span) for span in record["phrases"]]
            yield Sheet(**record)
        except (KeyError, TypeError):
            raise InputError("not a sheet, as 'pick' writes them", path, line) from None


def _show(args: argparse.Namespace) -> None:
    for number, sheet in enumerate(_read_sheets(args.sheets)):
        print(f"{number}: {sheet.shown()}")


def answered(sheet: Sheet, answer: str) -> Label:
    groups = [[int(number) for number in group.split("=")] for group in answer.split()]
    numbers = [number for group in groups for number in group]
    if len(set(numbers)) < len(numbers) or not set(numbers) <= set(range(len(sheet.phrases))):
        raise ValueError("a phrase's number is repeated, or is not on the sheet")
    clusters = sorted(tuple(sorted(sheet.phrases[number] for number in group)) for group in groups)
    asked = tuple(sheet.phrases[number] for number in sheet.asked if number in numbers)
    passage = Span(sheet.start, sheet.start + len(sheet.text))
    return Label(sheet.source, passage, digest(sheet.text), tuple(clusters), asked)


def _store(args: argparse.Namespace) -> None:
    sheets = {str(number): sheet for number, sheet in enumerate(_read_sheets(args.sheets))}
    labels = []
    for line, text in enumerate(read_text(args.answers).splitlines(), start=1):
        number, _, answer = text.strip().partition(":")
        if not number:
            continue
        if number not in sheets:
            raise InputError(f"sheet {number!r} is unknown or answered twice", args.answers, line)
        try:
            labels.append(answered(sheets.pop(number), answer))
        except ValueError as error:
            raise InputError(str(error), args.answers, line) from None
    print("".join(label.line() for label in labels if label.asked), end="")


def agreement(labelled: Iterable[tuple[Label, Document, str]]) -> Counter[tuple[str, bool]]:
    """How many pronouns and descriptions have the source's own antecedent, or none like it.

    Mentions are matched by their heads, and only antecedents inside the passage count.
    """
    counts: Counter[tuple[str, bool]] = Counter()
    for label, source, text in labelled:
        if source.syntax is None or source.char_clusters is None:
            raise InputError(f"{source.id} needs clusters and a parse to be compared with")
        offset = label.passage.start
        for asked in label.asked:
            [own] = (cluster for cluster in label.clusters if asked in cluster)
            *earlier, here = (Span(a + offset, b + offset) for a, b in own if (a, b) <= asked)
            gold = [
                span
                for cluster in source.char_clusters
                if any(questions.same_mention(source, here, span) for span in cluster)
                for span in cluster
                if offset <= span.start < here.start
            ]
            right = not gold
            if earlier:
                right = any(questions.same_mention(source, earlier[-1], span) for span in gold)
            kind = "descriptions" if " " in text[asked.start : asked.end] else "pronouns"
            counts[kind, right] += 1
    return counts


def _agree(args: argparse.Namespace) -> None:
    counts = agreement(labelled_passages(args.labels, read_prose(args.gold)))
    for kind in ("pronouns", "descriptions"):
        print(f"{kind}: {counts[kind, True]} of {counts[kind, True] + counts[kind, False]} agree")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.labelling", description=__doc__)
    steps = parser.add_subparsers(required=True)
    for name, run, summary in (
        ("plurals", _pick_plurals, "print sheets that each ask for one plural's members"),
        ("pick", _pick, "print sheets of questions, as JSON lines"),
    ):
        pick = steps.add_parser(name, help=summary)
        pick.add_argument("texts", type=Path, metavar="TEXTS", help="a file, or a folder's in turn")
        pick.add_argument("--passages", type=int, default=1000, help="(default: 1000)")
        pick.add_argument("--seed", type=int, default=0, help="(default: 0)")
        pick.set_defaults(run=run)
    pick.add_argument("--model", help="ask what it doubts; without one, ask at random")
    for name, run, paths, summary in (
        ("show", _show, ("sheets",), "print the sheets for reading"),
        ("store", _store, ("sheets", "answers"), "print the answers as labels, without the text"),
        ("agree", _agree, ("labels", "gold"), "compare labels with their texts' own clusters"),
    ):
        step = steps.add_parser(name, help=summary)
        for path in paths:
            step.add_argument(path, type=Path, metavar=path.upper())
        step.set_defaults(run=run)
    args = parser.parse_args(argv)
    args.run(args)


if __name__ == "__main__":
    sys.exit(guarded(main))
