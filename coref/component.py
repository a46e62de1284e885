"""The spaCy component: ``nlp.add_pipe("coref")``.

spaCy imports this module in every program, through an entry point, so importing it loads no
model code and claims no extension names.
"""

import os
import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

import coref
from coref.result.entity import Found

if TYPE_CHECKING:
    from coref.resolver import Resolver
    from coref.result.resolution import Cluster, Resolution

VERSION = 1  # of a span group's attributes
# The first holds the edits to mentions that are in no cluster, and is there only if there are any.
_EDITS, _ENTITIES = "coref_edits", "coref_entities"
_KEY = re.compile(rf"coref_clusters_\d+|{_EDITS}|{_ENTITIES}")


@Language.factory(
    "coref",
    default_config={
        "model": None,
        "device": None,
        "parser": None,
        "precision": None,
        "scheme": None,
        "singletons": None,
        "min_probability": 0.0,
        "noun_phrases": False,
        "full_names": False,
        "entities": False,
    },
    assigns=["doc.spans", "doc._.coref_clusters", "doc._.resolved_text"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    device: str | None,
    parser: str | None,
    precision: str | None,
    scheme: str | None,
    singletons: bool | None,
    min_probability: float,
    noun_phrases: bool,
    full_names: bool = False,
    entities: bool = False,
) -> "Component":
    options = {
        "device": device,
        "parser": parser,
        "precision": precision,
        "scheme": scheme,
        "singletons": singletons,
    }
    return Component(model, options, min_probability, noun_phrases, full_names, entities)


class Component:
    """Adds a span group for each cluster. All else is read from those, so it goes where they go."""

    def __init__(
        self,
        model: str | None,
        options: dict[str, Any],
        min_probability: float,
        noun_phrases: bool,
        full_names: bool = False,
        entities: bool = False,
    ) -> None:
        from coref.result.resolution import checked_probability

        self.model = model
        self.options = options
        self.min_probability = checked_probability(min_probability, "min_probability")
        self.noun_phrases = noun_phrases
        self.full_names = full_names
        self.entities = entities
        self._resolver: Resolver | None = None
        self._lock = threading.Lock()
        self._process = os.getpid()
        add_extensions()

    @property
    def resolver(self) -> "Resolver":
        """Loaded on first use: ``spacy.load`` names the saved model only after building this."""
        if self._process != os.getpid():
            from coref.resolver import after_fork

            after_fork()
            self._lock, self._process = threading.Lock(), os.getpid()
        with self._lock:
            if self._resolver is None:
                self._resolver = coref.load(self.model, **self.options)
            return self._resolver

    def __call__(self, doc: Doc) -> Doc:
        return self._annotated(doc, self.resolver(doc, min_probability=self.min_probability))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """The resolver makes its own batches, by words, so ``batch_size`` is not used."""
        waiting: deque[Doc] = deque()

        def remembered() -> Iterator[Doc]:
            for doc in docs:
                waiting.append(doc)
                yield doc

        for result in self.resolver.pipe(remembered(), min_probability=self.min_probability):
            yield self._annotated(waiting.popleft(), result)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.resolver.save(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        self.model, self._resolver = str(Path(path).resolve()), None
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        rewriting = self.min_probability, self.noun_phrases, self.full_names
        return Component, (self.model, self.options, *rewriting, self.entities)

    def _annotated(self, doc: Doc, result: "Resolution") -> Doc:
        for key in [key for key in doc.spans if _KEY.fullmatch(key)]:
            del doc.spans[key]
        edits: dict[tuple[int, int], list[tuple[int, int, str]]] = {}
        rewrite = result.rewrite(noun_phrases=self.noun_phrases, full_names=self.full_names)
        for edit in rewrite.edits:
            edits.setdefault(edit.mention, []).append((edit.start, edit.end, edit.replacement))
        for number, cluster in enumerate(result.clusters, 1):
            key = f"coref_clusters_{number}"
            spans = [doc.char_span(m.start, m.end, alignment_mode="expand") for m in cluster]
            attrs = {
                "version": VERSION,
                "name": cluster.name,
                "naming": cluster.naming,
                "offsets": [(mention.start, mention.end) for mention in cluster],
                "probabilities": [mention.probability for mention in cluster],
                "edits": [edit for m in cluster for edit in edits.pop((m.start, m.end), ())],
            }
            doc.spans[key] = _Mentions(doc, name=key, attrs=attrs, spans=list(filter(None, spans)))
        if edits:
            attrs = {
                "version": VERSION,
                "edits": [edit for some in edits.values() for edit in some],
            }
            doc.spans[_EDITS] = SpanGroup(doc, name=_EDITS, attrs=attrs)
        if self.entities:
            doc.spans[_ENTITIES] = _entity_spans(doc, Found(result.entities, result.quotations))
        return doc


def _entity_spans(doc: Doc, found: Found) -> SpanGroup:
    """Every mention, labelled with its entity's type, and with its entity's number as its id."""
    spans = [
        doc.char_span(*mention, entity.type, alignment_mode="expand", span_id=str(number))
        for number, entity in enumerate(found.entities)
        for mention in entity.mentions
    ]
    attrs = {"version": VERSION, **found.record()}
    return _Mentions(doc, name=_ENTITIES, attrs=attrs, spans=list(filter(None, spans)))


class _Mentions(SpanGroup):
    """A group that follows its characters when a later component merges or splits tokens.

    spaCy itself leaves a group's token indices as they were.
    """

    def __getitem__(self, index: int) -> Span:
        span = super().__getitem__(index)
        chars = span.start_char, span.end_char
        moved = span.doc.char_span(
            *chars, span.label, span.kb_id, alignment_mode="expand", span_id=span.id
        )
        return span if moved is None else moved

    def __iter__(self) -> Iterator[Span]:
        return (self[index] for index in range(len(self)))

    def copy(self, doc: Doc | None = None) -> SpanGroup:
        return self._current().copy(doc)

    def to_bytes(self) -> bytes:
        return self._current().to_bytes()

    def _current(self) -> SpanGroup:
        return SpanGroup(self.doc, name=self.name, attrs=self.attrs, spans=list(self))


def add_extensions() -> None:
    """Define ``doc._.coref_clusters`` and the other extensions, as adding the component does.

    A program that only reads stored documents calls this instead.
    """
    Doc.set_extension("coref_clusters", getter=_clusters, force=True)
    Doc.set_extension("resolved_text", getter=_resolved_text, force=True)
    Doc.set_extension("coref_entities", getter=_entities, force=True)
    Doc.set_extension("coref_quotations", getter=_quotations, force=True)


def _groups(doc: Doc) -> Iterator[SpanGroup]:
    number = 1
    while (group := doc.spans.get(f"coref_clusters_{number}")) is not None:
        if group.attrs.get("version") != VERSION:
            cause = f"doc.spans[{group.name!r}] is from another tool or version, or lost its attrs"
            raise coref.InputError(f"{cause}; run the coref component on this Doc again")
        yield group
        number += 1


def _clusters(doc: Doc) -> "tuple[Cluster, ...]":
    from coref.result.resolution import Cluster, Mention

    text, clusters = doc.text, []
    for group in _groups(doc):
        # Version 0.1.0 stored no offsets, but a span keeps its characters as tokens change.
        offsets = group.attrs.get("offsets") or [(s.start_char, s.end_char) for s in group]
        mentions = tuple(
            Mention(text[start:end], start, end, probability)
            for (start, end), probability in zip(offsets, group.attrs["probabilities"], strict=True)
        )
        clusters.append(Cluster(group.attrs["name"], mentions, group.attrs["naming"]))
    return tuple(clusters)


def _found(doc: Doc) -> Found:
    if _ENTITIES not in doc.spans:
        remedy = 'add the component with config={"entities": True}'
        raise coref.InputError(f"this Doc has no entities; {remedy}")
    return Found.from_record(doc.spans[_ENTITIES].attrs, len(doc.text))


def _entities(doc: Doc) -> "tuple[coref.Entity, ...]":
    return _found(doc).entities


def _quotations(doc: Doc) -> "tuple[coref.Quotation, ...]":
    return _found(doc).quotations


def _resolved_text(doc: Doc) -> str:
    text, parts, done = doc.text, [], 0
    groups = [*_groups(doc), *(doc.spans[key] for key in doc.spans if key == _EDITS)]
    for start, end, replacement in sorted(
        tuple(e) for group in groups for e in group.attrs["edits"]
    ):
        parts += [text[done:start], replacement]
        done = end
    return "".join([*parts, text[done:]])
