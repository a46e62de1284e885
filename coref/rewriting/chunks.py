"""Passages that stand alone: in each, the first reference to an entity gives its full name."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile
from numbers import Integral

from coref.document import Document, Span
from coref.errors import InputError
from coref.result.chunk import Chunk
from coref.result.edits import Edit
from coref.result.marked import MarkedResolution, in_prose
from coref.result.resolution import Cluster, Mention, Resolution
from coref.rewriting.passage_texts import PassageTexts
from coref.rewriting.passages import passages
from coref.text.english.lexicon import word_set
from coref.text.english.naming import is_person
from coref.text.english.phrases import Kind, Phrase, analyse, short_name
from coref.text.english.titles import RANKS
from coref.text.english.words import one_line, tag
from coref.text.markup.prose import Prose
from coref.text.parse import bundled_parser

# "South Sudan" is not the full name of "Sudan", whatever a model makes of the two.
_ELSEWHERE = word_set(
    "north south east west northern southern eastern western central new upper lower greater"
)


@dataclass(frozen=True)
class Reference:
    """A mention in the prose, and the edits that give it a name."""

    span: Span
    entity: str
    short: Sequence[Edit] = ()
    full: Sequence[Edit] | None = None  # None if it cannot give the full name; () if it does


def chunks(result: Resolution, words: int, min_probability: float | None) -> list[Chunk]:
    if isinstance(words, bool) or not isinstance(words, Integral) or words < 1:
        raise InputError(f"a chunk's words must be a whole number from 1 up, not {words!r}")
    marked = result if isinstance(result, MarkedResolution) else None
    prose = marked.anchored.prose if marked else Prose.whole(result.text)
    document = in_prose(result)._parsed
    if not document.sentences:  # a stored result with nothing to resolve has no parse
        document = next(bundled_parser().parse([document]))
    references = _References(result, document, prose, min_probability).in_order()
    starts = [reference.span.start for reference in references]
    texts, found = PassageTexts(result, prose), []
    for index, span in enumerate(passages(result.text, document, prose, words)):
        first, stop = prose.from_source(*span)
        here = references[bisect_left(starts, first) : bisect_left(starts, stop)]
        edits = [edit for edit in _edits(here) if first <= edit.start and edit.end <= stop]
        entities = list(dict.fromkeys(reference.entity for reference in here))
        found.append(Chunk(result.id, index, *span, texts.of(span, edits), entities))
    return found


def _edits(references: Sequence[Reference]) -> list[Edit]:
    """One passage's edits. What lies in a mention that is replaced is no longer there."""
    edits: list[Edit] = []
    introduced, replaced_to = set(), 0
    for reference in references:
        if reference.span.start < replaced_to:
            continue
        chosen = reference.short
        if reference.entity not in introduced and reference.full is not None:
            introduced.add(reference.entity)
            chosen = reference.full
        edits += chosen
        replaced_to = max([replaced_to, *(edit.end for edit in chosen if edit.kind == "mention")])
    return edits


class _References:
    def __init__(
        self, result: Resolution, document: Document, prose: Prose, least: float | None
    ) -> None:
        self.document, self.prose = document, prose
        self.least = result.threshold if least is None else least
        rewrite = result.rewrite_prose if isinstance(result, MarkedResolution) else result.rewrite
        self.short = _by_mention(rewrite(min_probability=least).edits)
        # A pronoun in a replaced phrase has an edit only where phrases stay.
        self.full = _by_mention(rewrite(min_probability=least, full_names=True).edits)
        phrases = rewrite(min_probability=least, full_names=True, noun_phrases=True)
        self.full = _by_mention(phrases.edits) | self.full
        self.speakers = {turn.speaker for turn in document.turns}
        self.clusters = [
            cluster
            for cluster in in_prose(result).above(least or 0.0).clusters
            if cluster.name in self.speakers or self._is_named(cluster)
        ]
        self.names = {Span(m.start, m.end): c.name for c in self.clusters for m in c}
        self.sharing = Counter(
            word for name in {c.name for c in self.clusters} for word in set(name.split())
        )

    def in_order(self) -> list[Reference]:
        found = {
            span: Reference(span, self._pasted(edits), self.short.get(span, ()), edits)
            for span, edits in self.full.items()
        }
        for cluster in self.clusters:
            person = is_person(self.document, [Span(m.start, m.end) for m in cluster])
            for mention in cluster:
                span = Span(mention.start, mention.end)
                phrase = analyse(self.document, span, person)
                if span in found or phrase is None or phrase.kind not in (Kind.NAME, Kind.NOUN):
                    continue
                if cluster.name.casefold() in one_line(mention.text).casefold():
                    found[span] = Reference(span, cluster.name, full=())
                elif edit := self._lengthened(mention, phrase, cluster, person):
                    edits = [edit] if edit.replacement != edit.original else []
                    found[span] = Reference(span, cluster.name, full=edits)
                elif mention.probability >= self.least:
                    found[span] = Reference(span, cluster.name)
        return sorted(found.values(), key=lambda found: (found.span.start, -found.span.end))

    def _is_named(self, cluster: Cluster) -> bool:
        namer = cluster.mentions[cluster.naming]
        phrase = analyse(self.document, Span(namer.start, namer.end))
        return phrase is not None and phrase.kind in (Kind.NAME, Kind.NOUN)

    def _pasted(self, edits: Sequence[Edit]) -> str:
        """The entity whose name a mention's edits paste. In a question, its verb's comes first."""
        edit = next((edit for edit in edits if edit.kind == "mention"), edits[0])
        if edit.naming_mention in self.names and edit.naming_mention != edit.mention:
            return self.names[edit.naming_mention]
        pasted = edit.replacement.casefold()
        speakers = [name for name in self.speakers if pasted.startswith(name.casefold())]
        return max(speakers, key=len, default="") or short_name(self.document, edit.naming_mention)

    def _lengthened(
        self, mention: Mention, phrase: Phrase, cluster: Cluster, person: bool
    ) -> Edit | None:
        """The edit that makes "Calder" into "Marie Calder", also after a title."""
        document, (first, stop) = self.document, phrase.core
        name, namer = cluster.name, cluster.mentions[cluster.naming]
        full = name.split()
        while person and first + 1 < stop and _is_title(document.words[first]):
            first, full = first + 1, list(dropwhile(_is_title, full))
        if [document.words[first].lower(), full[0].lower()] == ["the", "the"]:
            first, full = first + 1, full[1:]
        if phrase.kind is not Kind.NAME or first == stop or not full or not full[0][0].isupper():
            return None
        start, end = document.char_span((first, stop))
        said = document.text[start:end].split()
        part_of_name = said in (full[: len(said)], full[-len(said) :])
        if not part_of_name or {"and", "or", "The"} & set(full) or "'s" in name or "’s" in name:
            return None
        if full[0] != said[0] and full[0].lower() in _ELSEWHERE:
            return None
        if "NNP" in (tag(document, phrase.core.start - 1), tag(document, stop)):
            return None
        # Part of a thing's name, or a word that two names share, needs the model to be sure.
        shared = any(self.sharing[word] > 1 for word in said)
        if mention.probability < self.least and (shared or not person):
            return None
        locked = self.prose.is_within("locked", self.prose.to_source(start, end).start)
        if locked or not self.prose.is_unbroken(start, end):
            return None
        spans = Span(mention.start, mention.end), Span(namer.start, namer.end)
        original = document.text[start:end]
        return Edit(start, end, original, " ".join(full), "mention", *spans, mention.probability)


def _is_title(word: str) -> bool:
    return word.lower().rstrip(".") in RANKS


def _by_mention(edits: Sequence[Edit]) -> dict[Span, list[Edit]]:
    grouped = defaultdict(list)
    for edit in edits:
        grouped[edit.mention].append(edit)
    return dict(grouped)
