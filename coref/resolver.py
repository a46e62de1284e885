"""The public entry point: load a model, and resolve texts with it."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import torch

import coref
from coref.document import Document
from coref.entities.finder import EntityFinder
from coref.entities.heads import read_heads
from coref.errors import InputError
from coref.io.writing import replacing
from coref.linking.decoding import Decoded, decode
from coref.linking.windows import link_documents
from coref.model.antecedents import AntecedentScores
from coref.model.checkpoint import load_fixed_network
from coref.model.devices import choose_device
from coref.model.encoder.encoder import Encode, Encoder
from coref.model.encoder.linear import packing_supported
from coref.model.given import rank_given
from coref.model.parser_products import PackedOps
from coref.result.marked import MarkedResolution
from coref.result.resolution import Resolution, checked_probability
from coref.settings.config import Precision
from coref.settings.locating import is_bundled, model_folder
from coref.settings.model_folder import (
    ENTITIES_FILE,
    SETTINGS_FILE,
    WEIGHTS_FILE,
    ModelSettings,
    has_entities,
)
from coref.text.given import Text, as_document, as_documents, checked_markup
from coref.text.markup.anchoring import Anchored
from coref.text.parse import Parser

BATCH_WORDS = 4000
BATCH_DOCUMENTS = 256
_IMPORTING_PROCESS = os.getpid()


class Resolver:
    """A loaded model; make one with ``coref.load``. Several threads may call it at once.

    Calling it, ``pipe``, ``save``, ``device``, ``precision`` and ``finds_entities`` are public.
    A pickle holds how it was loaded, not its weights.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        device: str | None = None,
        parser: str | Path | None = None,
        precision: Precision | None = None,
        scheme: str | None = None,
        singletons: bool | None = None,
    ) -> None:
        self._folder = model_folder(model).resolve()
        self._settings = settings = ModelSettings.read(self._folder)
        changes = {"precision": precision, "singletons": singletons}
        changes = {key: value for key, value in changes.items() if value is not None}
        self._config = settings.config.updated(changes, "coref.load").predict
        schemes = settings.config.model.schemes
        if scheme is not None and scheme not in schemes:
            known = f"it knows {', '.join(schemes)}" if schemes else "it was trained on just one"
            raise InputError(f"this model cannot follow the scheme {scheme!r}; {known}")
        self._scheme = scheme
        target = choose_device(device)
        packs = target.type == "cpu" and packing_supported()
        self._parser = Parser(parser, PackedOps() if packs else None)
        settings.check_parser(self._parser.scheme)
        self._network = load_fixed_network(self._folder, settings, target, self._config.precision)
        self._encode: Encode = self._network.encoder
        self._heads = read_heads(self._folder) if has_entities(self._folder) else None
        # A name holds on any machine, and a whole path in any working directory.
        named = model is None or is_bundled(model) or not Path(model).is_dir()
        self._loading = {
            "model": model if named else self._folder,
            "device": device,
            "parser": Path(parser).resolve() if parser and Path(parser).is_dir() else parser,
            "precision": precision,
            "scheme": scheme,
            "singletons": singletons,
        }

    @property
    def device(self) -> str:
        """Where the model runs."""
        return str(self._network.encoder.device)

    @property
    def precision(self) -> str:
        """The arithmetic that the encoder is using."""
        return self._network.encoder.precision

    @property
    def finds_entities(self) -> bool:
        """Whether the model has the heads that find entities."""
        return self._heads is not None

    def __call__(
        self,
        text: Text,
        *,
        speakers: Sequence[tuple[int, int, str]] | Sequence[str | None] | None = None,
        mentions: Sequence[tuple[int, int]] | None = None,
        markup: str = "auto",
        min_probability: float = 0.0,
    ) -> Resolution:
        """Resolve a string, tokenised sentences, a spaCy ``Doc`` or a dict like a jsonl line.

        ``speakers`` are ``(start, end, name)`` turns or, for given sentences, one name each.
        ``mentions`` are ``(start, end)`` characters: exactly these are clustered.
        ``markup`` is "auto", "plain", "markdown", "html" or "transcript"; a dict's own
        ``markup`` comes first. Links less likely than ``min_probability`` are dropped.
        """
        document = as_document(text, "1", speakers, mentions)
        return next(self.pipe([document], markup=markup, min_probability=min_probability))

    def pipe(
        self,
        texts: Iterable[Text],
        *,
        markup: str = "auto",
        batch_words: int = BATCH_WORDS,
        min_probability: float = 0.0,
    ) -> Iterator[Resolution]:
        """Resolve texts lazily and in order. Each gets the result that it would get alone.

        About ``batch_words`` words are read ahead and encoded together.
        """
        documents = as_documents(texts)
        checked_markup(markup)
        checked_probability(min_probability, "min_probability")
        results = self._results(documents, markup, batch_words)
        return (result.above(min_probability) for result in results)

    def decoded(
        self, texts: Iterable[Text], batch_words: int = BATCH_WORDS, keep_vectors: bool = False
    ) -> Iterator[Decoded]:
        """Each text's clusters and their evidence, before calibration. All text is plain here."""
        for batch in self._batches(texts, batch_words):
            shown = [replace(document, scheme=self._scheme) for document in batch]
            found = link_documents(self._network, shown, self._config, self._encode, keep_vectors)
            for document, links in zip(batch, found, strict=True):
                yield decode(document, links, self._config)

    def rank_mentions(
        self, documents: Iterable[Document]
    ) -> Iterator[tuple[Document, AntecedentScores]]:
        """Each document, parsed, with the antecedent scores of its few given mentions."""
        for batch in self._batches(documents, BATCH_WORDS):
            shown = [replace(d, scheme=self._scheme or d.scheme) for d in batch]
            yield from zip(batch, rank_given(self._network, shown, self._encode), strict=True)

    def encode_through(self, wrap: Callable[[Encoder], Encode]) -> None:
        """Put something, such as a cache, in front of the encoder."""
        self._encode = wrap(self._network.encoder)

    def save(self, folder: str | Path) -> None:
        """Write the model as a folder that ``coref.load`` opens."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        if not self.finds_entities:
            (folder / ENTITIES_FILE).unlink(missing_ok=True)  # another model's
        for name in self._tensor_files:
            with replacing(folder / name) as scratch:
                shutil.copyfile(self._folder / name, scratch)
        config = replace(self._settings.config, predict=self._config)
        settings = replace(self._settings, config=config)
        settings.packed_into(folder, only_from=self._folder).write(folder)

    def __repr__(self) -> str:
        name = self._folder.name
        return f"Resolver({name!r}, device={self.device!r}, precision={self.precision!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        # One string, since pickle's bytes depend on which equal strings are the same object.
        loading = json.dumps(self._loading, default=str)
        return _unpickled, (loading, self._digest, coref.__version__)

    @property
    def _tensor_files(self) -> list[str]:
        return [WEIGHTS_FILE, ENTITIES_FILE] if self.finds_entities else [WEIGHTS_FILE]

    @cached_property
    def _digest(self) -> str:
        """Changes with the model, so that a cache keyed by the pickle does too."""
        digest = hashlib.sha256(self._parser.fingerprint.encode())
        for name in (SETTINGS_FILE, *self._tensor_files):
            with open(self._folder / name, "rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:16]

    def _results(
        self, documents: Iterable[Document], markup: str, batch_words: int
    ) -> Iterator[Resolution]:
        """The model is shown the prose of each document."""
        waiting: deque[Anchored | None] = deque()

        def shown() -> Iterator[Document]:
            for document in documents:
                waiting.append(anchored := Anchored.read(document.unlabelled(), markup))
                if anchored:
                    anchored.warn_of_unread()
                yield anchored.shown() if anchored else document

        for decoded in self.decoded(shown(), batch_words, self.finds_entities):
            result = decoded.resolution(self._settings.calibration, self._config.rewrite_threshold)
            result.finder = EntityFinder(self._folder, self._heads, result, decoded.vectors)
            anchored = waiting.popleft()
            yield MarkedResolution(result, anchored) if anchored else result

    def _batches(self, texts: Iterable[Text], most_words: int) -> Iterator[list[Document]]:
        """Parsed documents, with no gold clusters or trees."""
        batch: list[Document] = []
        words = 0
        try:
            for number, text in enumerate(texts, 1):
                batch.append(self._parser.readied(as_document(text, str(number)).unlabelled()))
                words += len(batch[-1].words)
                if words >= most_words or len(batch) == BATCH_DOCUMENTS:
                    yield self._parser.parse_together(batch)
                    batch, words = [], 0
        except InputError:  # the texts before a bad one still get their results
            yield self._parser.parse_together(batch)
            raise
        yield self._parser.parse_together(batch)


def _unpickled(loading: str, digest: str, version: str) -> Resolver:
    """``version`` is there only for caches to tell releases apart."""
    if os.getpid() != _IMPORTING_PROCESS:
        after_fork()
    return _loaded_once(loading, digest)


@lru_cache(maxsize=1)
def _loaded_once(loading: str, digest: str) -> Resolver:
    """A worker may be sent the same resolver with every task."""
    resolver = Resolver(**json.loads(loading))
    if resolver._digest != digest:
        cause = "is not the model that was pickled; load it again with coref.load"
        raise InputError(cause, resolver._folder)
    return resolver


def after_fork() -> None:
    """A forked worker inherits OpenMP's pool without its threads, and would wait for them for
    ever. torch's own data-loading workers do the same."""
    torch.set_num_threads(1)


def load(
    model: str | Path | None = None,
    *,
    device: str | None = None,
    parser: str | Path | None = None,
    precision: Precision | None = None,
    scheme: str | None = None,
    singletons: bool | None = None,
) -> Resolver:
    """Load a bundled model by name, a model folder, or hf://owner/name[@revision].

    Its encoder downloads on first use.

    ``device``: "cpu", "cuda" and so on; by default a GPU if there is one.
    ``parser``: a spaCy pipeline's name or folder, in place of the bundled one.
    ``precision``: the encoder's arithmetic: "auto", "float32", "int8" or "float16".
    ``scheme``: the annotation scheme to follow, for a model trained on several.
    ``singletons``: whether to keep mentions that corefer with nothing.

    What is left out is as the model's settings say.
    """
    return Resolver(
        model,
        device=device,
        parser=parser,
        precision=precision,
        scheme=scheme,
        singletons=singletons,
    )
