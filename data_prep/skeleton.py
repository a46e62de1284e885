"""Filling the shared task's ``*_skel`` files with the words of the LDC's ``.parse`` files.

A skeleton has ``[WORD]`` for each word, and one sentence for each tree of its parse file.
As in the task's own script, traces and disfluencies (``EDITED``) give no words.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from coref.document import Document
from coref.errors import InputError
from coref.formats import ReadOptions, conll2012, read_documents
from coref.io.reading import read_text

PLACEHOLDER = "[WORD]"
_EMPTY_TREE = "nullp"  # the task's word for a sentence that was all disfluency


def annotations_folder(release: Path) -> Path:
    """The English annotations of an OntoNotes release, given any folder on the way there."""
    steps = ("ontonotes-release-5.0", "data", "files", "data", "english", "annotations")
    for start in range(len(steps)):
        if (folder := release.joinpath(*steps[start:])).is_dir():
            return folder
    if release.name == steps[-1] and release.is_dir():
        return release
    raise InputError(f"is not the LDC's release: it has no {'/'.join(steps[1:])}", release)


def tree_words(path: Path) -> list[list[str]]:
    """The words of each tree in a Penn Treebank file."""
    trees: list[list[str]] = []
    labels: list[str | None] = []  # of the open brackets
    opened = 0
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        if line.startswith((";", "<", "*")):  # comments and SGML
            continue
        for token in re.findall(r"[()]|[^() \t]+", line):
            if token == "(":
                if not labels:
                    trees.append([])
                    opened = number
                labels.append(None)
            elif not labels:
                raise InputError(f"{token[:40]!r} is outside any tree", path, number)
            elif token == ")":
                labels.pop()
            elif labels[-1] is None:
                labels[-1] = token
            elif labels[-1] != "-NONE-" and "EDITED" not in labels:
                trees[-1].append(token)
    if labels:
        raise InputError("this tree is never closed", path, opened)
    return [words or [_EMPTY_TREE] for words in trees]


def assemble(skeleton: Path, annotations: Path) -> Iterator[Document]:
    """A skeleton's documents, with their words."""
    parse = None
    trees: Iterator[list[str]] = iter(())
    for document in read_documents([skeleton], ReadOptions(format="conll")):
        assert document.source is not None and document.source.line is not None
        record, first = document.source.record, document.source.line
        if parse != (wanted := annotations / f"{document.id.rpartition('_')[0]}.parse"):
            parse, trees = wanted, iter(tree_words(wanted))  # its parts share the trees
        lines = list(record.lines)
        for start, end in document.sentences:
            words = next(trees, [])
            if len(words) != end - start:
                raise InputError(
                    f"this sentence has {end - start} words, but its tree in {parse} has "
                    f"{len(words)}; the skeletons need OntoNotes release 5.0 (LDC2013T19)",
                    skeleton,
                    first + 1 + record.rows[start],
                )
            for row, word in zip(record.rows[start:end], words, strict=True):
                lines[row] = lines[row].replace(PLACEHOLDER, word, 1)
        yield conll2012.parse(document.id, record.header, lines, str(skeleton), first)
