"""Build short, partly labelled texts that show the constructions which corpora seldom have."""

import argparse
import random
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from coref.document import Clusters, Document, Span
from coref.errors import InputError
from coref.io.exits import guarded
from data_prep.frames import ASSETS, fill, sections
from data_prep.prose import paragraphs, read_prose
from data_prep.splits import add_partial_options, partly_labelled, write_splits

DEV_ONE_IN = 12  # frames
DEV_PAIRS = 4
IN_PROSE = 0.2  # the share of texts that stand beside real prose
CURLY = 0.25  # the share with typographic quotes
PROSE_WORDS = range(12, 41)
# Prose before these could hold the pronoun's antecedent.
PROSE_ONLY_AFTER = ("pronoun-first",)

_UNFIT_PROSE = re.compile(r"\b(I|[Mm]y|me|[Ww]e|[Oo]ur|us|[Yy]our?)\b|[\"“”\[\]\n_]|[^.]$")


class Frame(NamedTuple):
    id: str
    construction: str
    text: str
    split: str


def read_frames() -> Iterator[Frame]:
    """A frame marked ``+`` varies the one before it, and so stays in that one's split."""
    for construction, lines in sections(ASSETS / "frames.txt").items():
        for number, line in enumerate(lines, start=1):
            if not line.startswith("+ "):
                split = "train" if zlib.crc32(line.encode()) % DEV_ONE_IN else "dev"
            yield Frame(f"{construction}-{number}", construction, line.removeprefix("+ "), split)


def openings(prose: Path) -> list[str]:
    """Paragraphs' first sentences that are short, and in which nobody speaks."""
    found = [
        text
        for document in read_prose(prose)
        for first, *_ in paragraphs(document.text[:2000])
        if len((text := document.text[first.start : first.end]).split()) in PROSE_WORDS
        and not _UNFIT_PROSE.search(text)
    ]
    if not found:
        raise InputError("has no paragraph that opens with a short sentence of narration", prose)
    return found


def texts(frame: Frame, pairs: int, prose: Sequence[str], seed: int) -> Iterator[Document]:
    """Pairs of texts that differ in gender alone, or in all their slots if they show no gender."""
    seen: set[object] = set()
    for pair in range(pairs):
        key = f"{seed}-{frame.id}-{pair}"
        twins = [fill(frame.text, key, feminine) for feminine in (False, True)]
        if twins[0] == twins[1]:
            twins[1] = fill(frame.text, f"{key}-again", True)
        if twins[0] == twins[1] or seen & set(twins):
            continue
        seen.update(twins)
        for letter, (text, clusters) in zip("ab", twins, strict=True):
            dressed = _dressed(text, clusters, frame, prose, random.Random(f"{key}-dress"))
            yield partly_labelled(f"{frame.id}-{pair}{letter}", *dressed)


def _dressed(
    text: str, clusters: Clusters, frame: Frame, prose: Sequence[str], chance: random.Random
) -> tuple[str, Clusters]:
    if chance.random() < CURLY:
        text = re.sub(r'(?<![^\s(])"', "“", text).replace('"', "”").replace("'", "’")
    if chance.random() >= IN_PROSE:
        return text, clusters
    other = chance.choice(prose)
    if frame.construction in PROSE_ONLY_AFTER or chance.random() < 0.3:
        return f"{text}\n\n{other}", clusters
    before = other + chance.choice([" ", "\n\n"])
    shift = len(before)
    moved = (tuple(Span(start + shift, end + shift) for start, end in spans) for spans in clusters)
    return before + text, tuple(moved)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.constructions", description=__doc__)
    parser.add_argument("prose", type=Path, metavar="PROSE", help="unlabelled text to mix in")
    parser.add_argument(
        "--pairs", type=int, default=8, help="pairs of training texts from a frame (default: 8)"
    )
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    add_partial_options(parser)
    args = parser.parse_args(argv)
    prose = openings(args.prose)
    splits: dict[str, list[Document]] = {"train": [], "dev": []}
    for frame in read_frames():
        pairs = args.pairs if frame.split == "train" else min(args.pairs, DEV_PAIRS)
        splits[frame.split] += texts(frame, pairs, prose, args.seed)
    random.Random(args.seed).shuffle(splits["train"])
    write_splits(splits, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
