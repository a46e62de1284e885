"""Have a model label plain text for a student, keeping its doubts as well as its clusters.

Run it again to go on where it stopped, or with more --words to add to what it has labelled.
"""

import argparse
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

import coref
from coref.document import Document
from coref.formats import format_document
from coref.io.exits import guarded
from coref.io.tensors import tensors_digest
from coref.io.writing import open_output, write_text
from coref.settings.locating import DEFAULT_MODEL, model_folder
from coref.settings.model_folder import WEIGHTS_FILE
from coref.training.corpus import TEACHER_KEY, content_hash
from coref.training.teaching import teacher_record
from data_prep.people import HE_OR_SHE
from data_prep.prose import read_prose

SHARD_WORDS = 20_000  # which is all that a stopped run loses


def shards(prose: Path, words: int, skip: int = 0, he_she: float = 0.0) -> Iterator[list[Document]]:
    """Documents from each file in turn, until they hold this many words.

    They are those that follow what ``shards(prose, skip)`` gives, and in which at least the share
    ``he_she`` of the words are forms of those pronouns.
    """
    files = sorted(prose.glob("*.jsonl")) if prose.is_dir() else [prose]
    streams = {read_prose(file): 0.0 for file in files}  # how much of each has been read
    sizes = dict(zip(streams, (file.stat().st_size for file in files), strict=True))
    shard, held = [], 0
    while streams and words > 0:
        behind = min(streams, key=streams.__getitem__)
        if (document := next(behind, None)) is None:
            del streams[behind]
            continue
        streams[behind] += len(document.text) / sizes[behind]
        length = len(document.text.split())
        if skip > 0:
            skip -= length
            continue
        if len(HE_OR_SHE.findall(document.text)) < he_she * length:
            continue
        shard.append(document)
        held, words = held + length, words - length
        if held >= SHARD_WORDS:
            yield shard
            shard, held = [], 0
    if shard:
        yield shard


def taught(
    teacher: coref.Resolver, documents: Iterable[Document], scheme: str | None
) -> Iterator[Document]:
    for decoded in teacher.decoded(documents):
        record = teacher_record(decoded.mention_scores, decoded.linked.choices)
        yield replace(decoded.document, scheme=scheme or "ontonotes", extra={TEACHER_KEY: record})


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.taught", description=__doc__)
    parser.add_argument("prose", type=Path, metavar="PROSE", help="a jsonl file, or their folder")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_argument("--teacher", default=DEFAULT_MODEL, metavar="NAME|DIR")
    parser.add_argument("--words", type=int, default=3_000_000, help="default: %(default)s")
    parser.add_argument(
        "--skip", type=int, default=0, metavar="WORDS", help="pass over those already taught"
    )
    parser.add_argument(
        "--he-she", type=float, default=0.0, metavar="SHARE", help="of a text's words, at least"
    )
    parser.add_argument("--scheme", help="which of its annotation schemes the teacher follows")
    args = parser.parse_args(argv)
    teacher = coref.load(args.teacher, scheme=args.scheme)
    digest = tensors_digest(model_folder(args.teacher) / WEIGHTS_FILE)[:16]
    folder = args.out / (f"{digest}-{args.scheme}" if args.scheme else digest)
    folder.mkdir(parents=True, exist_ok=True)
    with open_output(args.out / "train.jsonl") as whole:
        chosen = shards(args.prose, args.words, args.skip, args.he_she)
        for shard in tqdm(chosen, unit=" shards", disable=None):
            if not (path := folder / f"{content_hash(shard)[:16]}.jsonl").exists():
                labelled = taught(teacher, shard, args.scheme)
                write_text(path, "".join(format_document(d, "jsonl") for d in labelled))
            with path.open(encoding="utf-8") as part:
                shutil.copyfileobj(part, whole)


if __name__ == "__main__":
    sys.exit(guarded(main))
