"""What a result's clusters say about each of their mentions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from coref.document import Document, Span
from coref.result.entity import Entity
from coref.result.resolution import Cluster
from coref.text.english.forms import can_name
from coref.text.english.naming import pronoun_families
from coref.text.english.pasting import as_name
from coref.text.english.phrases import Kind, Phrase, analyse
from coref.text.english.words import one_line


class Entities:
    """What a document's clusters say of the mention at a span. ``cut`` applies ``as_name``."""

    def __init__(
        self, document: Document, clusters: Sequence[Cluster], cut: bool, found: Iterable[Entity]
    ) -> None:
        self._document, self._cut = document, cut
        self._aliases = {span: entity.aliases for entity in found for span in entity.mentions}
        self._spans = [[Span(m.start, m.end) for m in cluster] for cluster in clusters]
        self._families = [pronoun_families(document, spans) for spans in self._spans]
        self._places = {
            span: (number, place)
            for number, spans in enumerate(self._spans)
            for place, span in enumerate(spans)
        }
        self._uses: dict[int, Counter[str]] = {}

    def mentions(self) -> Iterable[Span]:
        return self._places.keys()

    def number(self, span: Span) -> int | None:
        return self._places[span][0] if span in self._places else None

    def is_linked(self, span: Span) -> bool:
        return span in self._places and len(self._spans[self._places[span][0]]) > 1

    def following(self, span: Span) -> list[Span]:
        """The cluster's next mention, if there is one."""
        number, place = self._places.get(span, (None, 0))
        return [] if number is None else self._spans[number][place + 1 : place + 2]

    def preceding(self, span: Span, most: int = 1) -> list[Span]:
        number, place = self._places.get(span, (None, 0))
        return [] if number is None else self._spans[number][max(0, place - most) : place]

    def families(self, span: Span) -> set[str]:
        number = self.number(span)
        return set() if number is None else self._families[number]

    def is_person(self, span: Span) -> bool:
        return bool(self.families(span) & {"he", "she"})

    def phrase(self, span: Span) -> Phrase | None:
        person = self.is_person(span)
        phrase = analyse(self._document, span, person)
        return as_name(self._document, phrase, person) if phrase and self._cut else phrase

    def aliases(self, span: Span) -> tuple[str, ...]:
        """The names of the mention's entity, which other clusters may hold."""
        return self._aliases.get(span, ())

    def proper_names(self, span: Span) -> Counter[str]:
        """How often the cluster uses each of its proper names."""
        document, number = self._document, self.number(span)
        if number is not None and number not in self._uses:
            self._uses[number] = Counter(
                one_line(document.text[slice(*document.char_span(phrase.core))])
                for phrase in map(self.phrase, self._spans[number])
                if phrase and phrase.kind is Kind.NAME and not phrase.coordinated
                if can_name(document, phrase)
            )
        return Counter() if number is None else self._uses[number]
