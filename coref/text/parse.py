"""Words, sentences and dependency trees from spaCy."""

from __future__ import annotations

import hashlib
import re
import threading
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coref.document import Document, Span, Syntax
from coref.errors import InputError
from coref.settings.config import ASSETS
from coref.text.spelling import plain_spelling

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc
    from spacy.vocab import Vocab
    from thinc.api import Ops

BUNDLED_PARSER = ASSETS / "parser"

# spaCy's memory grows with a Doc, so long texts go through it in blocks of this many words.
BLOCK_WORDS = 2000
BLOCKS_TOGETHER = 64
# The tokeniser's affix rules take quadratic time; a longer unbroken run is one word.
LONGEST_SPLIT_RUN = 200
KEPT_WORDS = 10_000  # whose splits and attributes are remembered
READ_ATTRIBUTES = ("NORM", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE")

_RUN = re.compile(r"[^\s\u200b\ufeff]+")
_CONTRACTION = re.compile(r"\w['’]\w")
BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]|[\f\u2029]")


class Parser:
    """A spaCy pipeline: the bundled one, or any other by package name or folder."""

    def __init__(self, name: str | Path | None = None, ops: Ops | None = None) -> None:
        """``ops`` does the bundled pipeline's arithmetic, in place of spaCy's own."""
        import spacy

        self.name = str(name or BUNDLED_PARSER)
        self._bundled = self.name == str(BUNDLED_PARSER)
        try:
            self._nlp: Language = spacy.load(self.name, exclude=["ner", "lemmatizer", "coref"])
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load this spaCy pipeline: {error}", self.name) from None
        assigned = (self._nlp.get_pipe_meta(pipe).assigns for pipe in self._nlp.pipe_names)
        if not any("token.dep" in attributes for attributes in assigned):
            raise InputError("this spaCy pipeline has no dependency parser", self.name)
        self._lock = threading.Lock()  # a pipeline's vocabulary is not safe to share
        self._edges = lru_cache(KEPT_WORDS)(self._visible_edges)
        if self._bundled:
            self._lighten(ops)

    def _lighten(self, ops: Ops | None) -> None:
        """The bundled pipeline reads few of the attributes that spaCy works out for a new word."""
        from spacy.attrs import IDS

        nlp: Any = self._nlp  # its declared types lack these attributes
        vocab = nlp.vocab
        getters = {IDS[name]: vocab.lex_attr_getters[IDS[name]] for name in READ_ATTRIBUTES}
        # The vocabulary forgets its words after each batch.
        vocab.lex_attr_getters = {key: lru_cache(KEPT_WORDS)(get) for key, get in getters.items()}
        for _, component in nlp.pipeline if ops else ():
            for layer in component.model.walk():
                layer.ops = ops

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
        return document if document.sentences else self._parsed([document])[0]

    def parse(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Add predicted trees, in place of gold ones. Given words and sentences are kept."""
        for document in documents:
            yield from self.parse_together([document])

    def parse_together(self, documents: Sequence[Document]) -> list[Document]:
        """What ``parse`` gives, in less time if the documents are short."""
        done = [d.syntax is not None and d.syntax.parser == self.fingerprint for d in documents]
        fresh = iter(self._parsed([d for d, has in zip(documents, done, strict=True) if not has]))
        return [d if has else next(fresh) for d, has in zip(documents, done, strict=True)]

    def readied(self, document: Document) -> Document:
        """The document with its words, and with all done that could find fault with it.

        Only the bundled pipeline is known to keep every word, and to parse a document among
        others as it does alone. Any other therefore parses it now.
        """
        return self._with_words(document) if self._bundled else self.parse_together([document])[0]

    def _with_words(self, document: Document) -> Document:
        if document.word_chars:
            return document
        return replace(document, word_chars=tuple(self._word_chars(document)))

    def _parsed(self, documents: Sequence[Document]) -> list[Document]:
        parses = [_Progress(self._with_words(document)) for document in documents]
        while waiting := [parse for parse in parses if not parse.finished][:BLOCKS_TOGETHER]:
            # The memory zone frees the blocks' strings, so the vocabulary does not grow.
            with self._lock, self._nlp.memory_zone():
                docs = self._nlp.pipe([parse.next_block(self._nlp.vocab) for parse in waiting])
                for parse, doc in zip(waiting, docs, strict=True):
                    if len(doc) != len(parse.block):
                        raise InputError("this spaCy pipeline merges or splits words", self.name)
                    parse.take(doc)
        return [parse.result(self.fingerprint) for parse in parses]

    def _word_chars(self, document: Document) -> Iterator[Span]:
        """Tokenise, also cutting words where a given mention or a turn starts or ends."""
        cuts = sorted({edge for span in _marked_spans(document) for edge in span})
        runs = (run.span() for run in _RUN.finditer(document.text))
        while block := list(islice(runs, BLOCK_WORDS)):
            yield from self._split_runs(document.text, block, cuts)

    def _split_runs(self, text: str, runs: list[tuple[int, int]], cuts: list[int]) -> list[Span]:
        words = []
        with self._lock, self._nlp.memory_zone():
            for start, end in runs:
                edges = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
                if end - start <= LONGEST_SPLIT_RUN and not self._plain_word(text[start:end]):
                    edges = sorted({*edges, *(start + i for i in self._edges(text[start:end]))})
                for edge in edges:
                    words.append(Span(start, start := edge))
                words.append(Span(start, end))
        return words

    def _visible_edges(self, run: str) -> tuple[int, ...]:
        """The rules know composed letters only, so they see no marks or soft hyphens."""
        if run.isascii():
            return tuple(self._inner_edges(run))
        visible = [i for i, character in enumerate(run) if not _clings(character)]
        run = "".join(run[i] for i in visible).encode(errors="replace").decode()
        return tuple(visible[index] for index in self._inner_edges(run))

    def _plain_word(self, run: str) -> bool:
        """The bundled tokeniser splits bare letters only by its exceptions, such as "cannot"."""
        return self._bundled and run.isascii() and run.isalpha() and run not in self._exceptions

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


@cache
def bundled_parser() -> Parser:
    """For stored results, which may lack a parse."""
    return Parser()


class _Progress:
    """One document's parse, as far as its blocks have come."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._starts = _sentence_hints(document)
        self._heads: list[int] = []
        self._labels: list[str] = []
        self._tags: list[str] = []

    @property
    def finished(self) -> bool:
        return not self.block

    @property
    def block(self) -> range:
        return range(len(self._heads), len(self._starts))[:BLOCK_WORDS]

    def next_block(self, vocab: Vocab) -> Doc:
        from spacy.tokens import Doc

        here = slice(self.block.start, self.block.stop)
        spelt = [plain_spelling(w)[:LONGEST_SPLIT_RUN] or "_" for w in self._document.words[here]]
        return Doc(vocab, words=spelt, sent_starts=[True, *self._starts[here][1:]])

    def take(self, doc: Doc) -> None:
        first, kept = self.block.start, len(doc)
        if self.block.stop < len(self._starts):  # its last sentence may go on in the next block
            last_start = doc[-1].sent.start
            kept = last_start if last_start > kept // 2 else kept
        table = doc.to_array(["HEAD", "SENT_START", "DEP", "TAG"])[:kept]
        offsets, starts = table[:, :2].astype("int64").T.tolist()
        labels, tags = table[:, 2:].T.tolist()
        names = {key: doc.vocab.strings[key] for key in {*labels, *tags}}
        self._heads += [word + offset for word, offset in enumerate(offsets, first)]
        arcs = zip(offsets, labels, strict=True)
        self._labels += [names[label] if offset else "root" for offset, label in arcs]
        self._tags += [names[tag] for tag in tags]
        self._starts[first : first + kept] = [start == 1 for start in starts]

    def result(self, parser: str) -> Document:
        edges = [index for index, start in enumerate(self._starts) if start] + [len(self._starts)]
        sentences = self._document.sentences or tuple(Span(*pair) for pair in pairwise(edges))
        syntax = Syntax(tuple(self._heads), tuple(self._labels), tuple(self._tags), parser)
        return replace(self._document, sentences=sentences, syntax=syntax)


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
        if not new_speaker and not BLANK_LINE.search(document.text, before.end, word.start):
            hints[index] = None
    return hints
