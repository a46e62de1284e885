"""What the corpus builders share: their options, and writing splits with cached parses."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from coref.document import Document, Span
from coref.errors import InputError
from coref.formats import OUTPUT_FORMATS, WORD_FORMATS, format_document
from coref.io.writing import open_output
from coref.text.parse import Parser

PARSED_TOGETHER = 16


def add_output_options(
    parser: argparse.ArgumentParser,
    *,
    formats: Sequence[str] = ("jsonl",),
    allowed: Sequence[str] = OUTPUT_FORMATS,
    gold: bool = False,
) -> None:
    """``gold`` says that the corpus has dependency trees of its own."""
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_argument(
        "--to",
        nargs="+",
        choices=allowed,
        default=formats,
        help=f"the formats to write (default: {' '.join(formats)})",
    )
    parser.add_argument(
        "--trees",
        choices=("predicted", "gold", "none") if gold else ("predicted", "none"),
        default="predicted",
        help="the dependency trees to store in jsonl and conllu (default: predicted)",
    )
    parser.add_argument("--parser", help="a spaCy pipeline to use in place of the bundled one")


def add_partial_options(parser: argparse.ArgumentParser) -> None:
    """Only jsonl can say that labels are partial."""
    add_output_options(parser, allowed=("jsonl",))


def partly_labelled(id: str, text: str, clusters: Iterable[Iterable[Span]]) -> Document:
    """A document whose clusters say which of their own spans corefer, and nothing of others."""
    ordered = tuple(sorted(tuple(sorted(cluster)) for cluster in clusters))
    return Document(id, text, scheme="ontonotes", char_clusters=ordered, partial=True)


def parsed(documents: Iterable[Document], parser: Parser) -> Iterator[Document]:
    remaining = iter(documents)
    while batch := list(islice(remaining, PARSED_TOGETHER)):
        yield from parser.parse_together(batch)


def write_splits(
    splits: Mapping[str, Iterable[Document]], args: argparse.Namespace
) -> dict[str, int]:
    """Write ``OUT/SPLIT.FORMAT`` files, all or none, and return each split's document count."""
    if args.out.exists() and not args.out.is_dir():
        raise InputError("is a file; name a folder to write", args.out)
    args.out.mkdir(parents=True, exist_ok=True)
    formats = list(dict.fromkeys(args.to))
    parser = cache(lambda: Parser(args.parser))

    def prepared(documents: Iterable[Document]) -> Iterator[Document]:
        if args.trees == "predicted" and {"jsonl", "conllu"} & set(formats):
            yield from parsed(documents, parser())
            return
        for document in documents:
            if not document.word_chars and set(WORD_FORMATS) & set(formats):
                document = parser().tokenise(document)
            yield replace(document, syntax=None) if args.trees == "none" else document

    totals: dict[str, Counter[str]] = {split: Counter() for split in splits}
    with ExitStack() as stack:
        for split, documents in splits.items():
            paths = {format: args.out / f"{split}.{format}" for format in formats}
            streams = {name: stack.enter_context(open_output(path)) for name, path in paths.items()}
            for document in tqdm(prepared(documents), split, unit=" documents", disable=None):
                source = document.source
                if source and Path(source.path).resolve() in map(Path.resolve, paths.values()):
                    raise InputError("is both input and output; choose another --out", source.path)
                for format, stream in streams.items():
                    # Written back as read, CoNLL-U would keep its gold trees whatever was asked.
                    fresh = format == "conllu" and args.trees != "gold"
                    written = replace(document, source=None) if fresh else document
                    stream.write(format_document(written, format))
                clusters = document.char_clusters or ()
                totals[split].update(
                    documents=1, mentions=sum(map(len, clusters)), clusters=len(clusters)
                )
    for split, counts in totals.items():
        summary = ", ".join(
            f"{counts[what]:,} {what}" for what in ("documents", "mentions", "clusters")
        )
        print(f"{split}: {summary}", file=sys.stderr)
    return {split: counts["documents"] for split, counts in totals.items()}
