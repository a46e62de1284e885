"""Build the English CoNLL-2012 splits of OntoNotes, as parsed jsonl and as CoNLL keys.

Takes assembled *_gold_conll files, or the shared task's *_gold_skel files and the LDC release.
"""

import argparse
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from coref.document import Document
from coref.errors import CorefWarning, InputError
from coref.formats import ReadOptions, input_files, read_documents
from coref.io.exits import guarded
from data_prep.skeleton import PLACEHOLDER, annotations_folder, assemble
from data_prep.splits import add_output_options, write_splits

EXPECTED = {"train": 2802, "development": 343, "test": 348}  # documents, counting each part
_TASK_TEST = "conll-2012-test"  # v12 keeps the shared task's test set beside a larger one
_SPLIT_NAMES = {
    "train": "train",
    "development": "development",
    "dev": "development",
    "test": "test",
    _TASK_TEST: "test",
}
_GOLD = re.compile(r"(.*?)\.?(?:v(\d+))?_?gold_(conll|skel)(?:\.gz)?")
_VERSION = re.compile(r"v(\d+)")
_OTHER_LANGUAGES = {"arabic", "chinese"}
_TASK_VERSION = "4"  # v9 is the test input, without clusters; v12 has documents never labelled


def split_files(source: Path) -> dict[str, list[Path]]:
    """Each split's English gold files: assembled where they exist, else skeletons."""
    found: dict[str, dict[str, dict[Path, Path]]] = {split: {} for split in EXPECTED}
    for path in input_files([source]):
        if not (gold := _GOLD.fullmatch(path.name)):
            continue
        names = [*path.relative_to(source).parent.parts, *gold[1].split(".")]
        splits = [_SPLIT_NAMES[name] for name in names if name in _SPLIT_NAMES]
        if splits and _OTHER_LANGUAGES.isdisjoint(names):
            folders = [version[1] for name in names if (version := _VERSION.fullmatch(name))]
            files = found[splits[-1]].setdefault(gold[2] or [_TASK_VERSION, *folders][-1], {})
            files.setdefault(path.with_name(gold[1]), path)  # sorted, so conll precedes skel
    chosen = {}
    for split, versions in found.items():
        if not versions:
            where = f"under a folder called {split}, or named like {split}.english.v4_gold_conll"
            hint = "; the test key is conll-2012-test-key.tar.gz" if split == "test" else ""
            raise InputError(
                f"has no English *_gold_conll or *_gold_skel files {where}{hint}", source
            )
        paths = list((versions.get(_TASK_VERSION) or versions[min(versions, key=int)]).values())
        # Other projects' scripts leave a whole split in one file, beside the files that it joins.
        joined = [
            path for path in paths if not _SPLIT_NAMES.keys().isdisjoint(path.name.split("."))
        ]
        chosen[split] = joined or paths
    task_test = [path for path in chosen["test"] if _TASK_TEST in path.relative_to(source).parts]
    if task_test:
        cause = "this is v12, which does not say which files were labelled for coreference"
        warnings.warn(
            f"{source}: {cause}, so training and development files without a mention are left "
            "out; give v4 for the shared task's exact split",
            CorefWarning,
            stacklevel=1,
        )
        chosen = {
            split: list(filter(_has_mentions, chosen[split])) for split in ("train", "development")
        }
        chosen["test"] = task_test
    return chosen


def _has_mentions(path: Path) -> bool:
    return any(d.char_clusters for d in read_documents([path], ReadOptions(format="conll")))


def _is_skeleton(path: Path) -> bool:
    return path.name.removesuffix(".gz").endswith("_skel")


def _documents(files: list[Path], annotations: Path | None, seen: set[str]) -> Iterator[Document]:
    for path in files:
        if annotations and _is_skeleton(path):
            documents = assemble(path, annotations)
        else:
            documents = read_documents([path], ReadOptions(format="conll"))
        for document in documents:
            line = document.source.line if document.source else None
            if set(document.words) == {PLACEHOLDER}:
                cause = f"has {PLACEHOLDER} for its words; give the *_gold_skel files and --ldc"
                raise InputError(cause, path, line)
            if document.id in seen:
                raise InputError(f"{document.id} was already read; keep one copy", path, line)
            seen.add(document.id)
            yield replace(document, scheme="ontonotes")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.ontonotes", description=__doc__)
    parser.add_argument(
        "source", type=Path, metavar="CONLL_DIR", help="the folder conll-2012, or one like it"
    )
    parser.add_argument(
        "--ldc", type=Path, metavar="DIR", help="ontonotes-release-5.0, to fill in *_skel files"
    )
    add_output_options(parser, formats=("jsonl", "conll"))
    args = parser.parse_args(argv)
    if args.source.is_file():
        raise InputError("is a file; name the folder that holds all three splits", args.source)
    files = split_files(args.source)
    annotations = annotations_folder(args.ldc) if args.ldc else None
    for path in (path for paths in files.values() for path in paths):
        if annotations is None and _is_skeleton(path):
            raise InputError("is a skeleton, without words; name the LDC release with --ldc", path)
    seen: set[str] = set()
    splits = {split: _documents(paths, annotations, seen) for split, paths in files.items()}
    counts = write_splits(splits, args)
    if counts != EXPECTED:
        have, want = (" / ".join(f"{n:,}" for n in c.values()) for c in (counts, EXPECTED))
        warnings.warn(
            f"train / development / test have {have} documents, not the shared task's {want}, "
            "so scores will not compare with published ones",
            CorefWarning,
            stacklevel=1,
        )


if __name__ == "__main__":
    sys.exit(guarded(main))
