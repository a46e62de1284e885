"""Words, sentences and dependency trees from spaCy."""

from __future__ import annotations

import hashlib
import re
import threading
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from coref.config import ASSETS
from coref.document import Document, Span, Syntax
from coref.errors import InputError
from coref.text.spelling import plain_spelling

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

BUNDLED_PARSER = ASSETS / "parser"

# spaCy's memory grows with a Doc, so long texts go through it in blocks of this many words.
BLOCK_WORDS = 2000
# The tokeniser's affix rules take quadratic time; a longer unbroken run is one word.
LONGEST_SPLIT_RUN = 200

_RUN = re.compile(r"[^\s\u200b\ufeff]+")
_CONTRACTION = re.compile(r"\w['’]\w")
_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]|[\f\u2029]")


class Parser:
    """A spaCy pipeline: the bundled one, or any other by package name or folder."""

    def __init__(self, name: str | Path | None = None) -> None:
        import spacy

        self.name = str(name or BUNDLED_PARSER)
        try:
            self._nlp: Language = spacy.load(self.name, exclude=["ner", "lemmatizer", "coref"])
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load this spaCy pipeline: {error}", self.name) from None
        assigned = (self._nlp.get_pipe_meta(pipe).assigns for pipe in self._nlp.pipe_names)
        if not any("token.dep" in attributes for attributes in assigned):
            raise InputError("this spaCy pipeline has no dependency parser", self.name)
        self._lock = threading.Lock()  # a pipeline's vocabulary is not safe to share

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the pipeline, so that stored parses are reused only if it made them."""
        meta = self._nlp.meta
        described = f"{meta.get('labels')}{meta.get('performance')}".encode()
        digest = hashlib.sha256(described).hexdigest()[:8]
        return f"{meta['lang']}_{meta['name']}-{meta['version']}-{digest}"

    @cached_property
    def scheme(self) -> str:
        """The annotation scheme of its trees, told from how they attach prepositions."""
        labels = {label for labels in self._nlp.pipe_labels.values() for label in labels}
        if "pobj" in labels:
            return "ClearNLP"
        return "Universal Dependencies" if "case" in labels else "unknown"

    def tokenise(self, document: Document) -> Document:
        """The document with words and sentences, which takes a parse if it has none."""
        return document if document.sentences else self._parsed(document)

    def parse(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Add predicted trees, in place of gold ones. Given words and sentences are kept."""
        for document in documents:
            done = document.syntax is not None and document.syntax.parser == self.fingerprint
            yield document if done else self._parsed(document)

    def _parsed(self, document: Document) -> Document:
        if not document.word_chars:
            document = replace(document, word_chars=tuple(self._word_chars(document)))
        given = bool(document.sentences)
        starts = _sentence_hints(document)
        heads: list[int] = []
        labels: list[str] = []
        tags: list[str] = []
        while len(heads) < len(starts):
            first = len(heads)
            block = slice(first, min(first + BLOCK_WORDS, len(starts)))
            # The memory zone frees each block's strings, so the vocabulary does not grow.
            with self._lock, self._nlp.memory_zone():
                doc = self._run(document.words[block], starts[block])
                kept = len(doc)
                if block.stop < len(starts):  # its last sentence may go on in the next block
                    last_start = doc[-1].sent.start
                    kept = last_start if last_start > kept // 2 else kept
                for token in doc[:kept]:
                    heads.append(first + token.head.i)
                    labels.append("root" if token.head.i == token.i else token.dep_)
                    tags.append(token.tag_)
                    starts[first + token.i] = bool(token.is_sent_start)
        edges = [index for index, start in enumerate(starts) if start] + [len(starts)]
        sentences = document.sentences if given else tuple(Span(*pair) for pair in pairwise(edges))
        syntax = Syntax(tuple(heads), tuple(labels), tuple(tags), self.fingerprint)
        return replace(document, sentences=sentences, syntax=syntax)

    def _run(self, words: Sequence[str], starts: Sequence[bool | None]) -> Doc:
        from spacy.tokens import Doc

        spelt = [plain_spelling(word)[:LONGEST_SPLIT_RUN] or "_" for word in words]
        doc = self._nlp(Doc(self._nlp.vocab, words=spelt, sent_starts=[True, *starts[1:]]))
        if len(doc) != len(words):
            raise InputError("this spaCy pipeline merges or splits words", self.name)
        return doc

    def _word_chars(self, document: Document) -> Iterator[Span]:
        """Tokenise, also cutting words where a given mention or a turn starts or ends."""
        cuts = sorted({edge for span in _marked_spans(document) for edge in span})
        runs = (Span(*run.span()) for run in _RUN.finditer(document.text))
        block: list[Span] = []
        for run in runs:
            block.append(run)
            if len(block) == BLOCK_WORDS:
                yield from self._split_runs(document.text, block, cuts)
                block = []
        yield from self._split_runs(document.text, block, cuts)

    def _split_runs(self, text: str, runs: Sequence[Span], cuts: Sequence[int]) -> list[Span]:
        words = []
        with self._lock, self._nlp.memory_zone():
            for start, end in runs:
                edges = {start, end, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]}
                if end - start <= LONGEST_SPLIT_RUN and not self._plain_word(text[start:end]):
                    # The rules know composed letters only, so they see no marks or soft hyphens.
                    visible = [i for i in range(start, end) if not _clings(text[i])]
                    run = "".join(text[i] for i in visible).encode(errors="replace").decode()
                    edges.update(visible[index] for index in self._inner_edges(run))
                words += [Span(*pair) for pair in pairwise(sorted(edges))]
        return words

    def _plain_word(self, run: str) -> bool:
        """The bundled tokeniser splits bare letters only by its exceptions, such as "cannot"."""
        bundled = self.name == str(BUNDLED_PARSER)
        return bundled and run.isascii() and run.isalpha() and run not in self._exceptions

    @cached_property
    def _exceptions(self) -> frozenset[str]:
        return frozenset(getattr(self._nlp.tokenizer, "rules", ()))

    def _inner_edges(self, run: str) -> Iterator[int]:
        """spaCy does not look again at what an infix leaves, such as "I'll" in "Wait--I'll"."""
        for token in self._nlp.tokenizer(run):
            if token.i:
                yield token.idx
            if "--" in run and _CONTRACTION.search(token.text):
                yield from (token.idx + part.idx for part in self._nlp.tokenizer(token.text)[1:])


def _clings(character: str) -> bool:
    return not character.isascii() and unicodedata.category(character) in ("Mn", "Me", "Cf")


def _marked_spans(document: Document) -> Iterator[tuple[int, int]]:
    yield from (turn[:2] for turn in document.turns)
    yield from document.char_mentions or ()
    for cluster in document.char_clusters or ():
        yield from cluster


def _sentence_hints(document: Document) -> list[bool | None]:
    """Whether each word starts a sentence; None leaves it to the parser.

    A blank line or a new speaker always starts one. A single line break means nothing, so
    hard-wrapped prose parses as it would unwrapped.
    """
    if document.sentences:
        starts = {sentence.start for sentence in document.sentences}
        return [index in starts for index in range(len(document.word_chars))]
    hints: list[bool | None] = [True] * len(document.word_chars)
    for index, (before, word) in enumerate(pairwise(document.word_chars), start=1):
        new_speaker = document.speakers[index] != document.speakers[index - 1]
        if not new_speaker and not _BLANK_LINE.search(document.text, before.end, word.start):
            hints[index] = None
    return hints
