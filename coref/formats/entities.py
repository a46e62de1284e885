"""The value of CorefUD's ``Entity`` attribute: ``(e1-person-2``, ``e1)``, ``(e5[1/2]-…``."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field

from coref.document import Clusters, Document, Span
from coref.errors import InputError
from coref.formats.brackets import Bracket, brackets_by_word
from coref.scoring.heads import head_word

DEFAULT_ENTITY_FIELDS = "eid-etype-head-other"

_BRACKET = re.compile(r"(\(?)([^()]+)(\)?)")
_PIECE = re.compile(r"(.+)\[([0-9]{1,4})/([0-9]{1,4})\]")


@dataclass
class _Mention:
    line: int
    head: int | None  # a 1-based position among its nodes
    pieces: int
    nodes: list[range] = field(default_factory=list)  # one range for each piece closed so far


class EntityReader:
    """Collects a document's mentions, one node (a word or an empty node) at a time."""

    def __init__(self, fields: str, path: str) -> None:
        self.fields = fields
        self._names = fields.split("-")
        self._path = path
        self._words: list[int | None] = []  # each node's word
        self._clusters: dict[str, list[_Mention]] = {}
        self._open: dict[str, list[tuple[_Mention, int]]] = {}
        self._zeros = self._discontinuous = 0

    def add(self, value: str | None, word: int | None, line: int) -> None:
        self._words.append(word)
        position = 0
        while value and position < len(value):
            found = _BRACKET.match(value, position)
            if not found or not (found[1] or found[3]):
                cause = f"Entity should be like (e1), (e1 or e1), not {value[:60]!r}"
                raise InputError(cause, self._path, line)
            position = found.end()
            values = found[2].split("-")
            fields = dict(zip(self._names, values, strict=False))
            label = fields.get("eid") or fields.get("GRP") or values[0]
            if found[1]:
                mention = self._mention(label, fields.get("head"), line)
                self._open.setdefault(label, []).append((mention, len(self._words) - 1))
            if found[3]:
                if not self._open.get(label):
                    cause = f"'{label})' closes a mention that no '({label}' opened"
                    raise InputError(cause, self._path, line)
                mention, start = self._open[label].pop()
                mention.nodes.append(range(start, len(self._words)))

    def _mention(self, label: str, head: str | None, line: int) -> _Mention:
        """The mention that an opening bracket starts or continues."""
        piece = _PIECE.fullmatch(label)
        entity, index, pieces = (piece[1], int(piece[2]), int(piece[3])) if piece else (label, 1, 1)
        cluster = self._clusters.setdefault(entity, [])
        if index == 1 <= pieces:
            if head and not re.fullmatch(r"[1-9][0-9]{0,8}", head):
                cause = f"the head of '({label}' should be a position, not {head[:20]!r}"
                raise InputError(f"{cause}; check '# global.Entity'", self._path, line)
            cluster.append(_Mention(line, int(head) if head else None, pieces))
            return cluster[-1]
        for mention in reversed(cluster):
            if index <= pieces == mention.pieces and len(mention.nodes) == index - 1:
                return mention
        raise InputError(f"'({label}' does not follow the piece before it", self._path, line)

    def finish(self) -> tuple[Clusters, dict[Span, int]]:
        """The clusters in words, and the head word of each mention that states one."""
        clusters, heads = [], {}
        for entity, mentions in self._clusters.items():
            spans = []
            for mention in mentions:
                if len(mention.nodes) != mention.pieces:
                    cause = f"'({entity}' is never closed; add '{entity})' on its last word"
                    if mention.pieces > 1:
                        cause = f"this mention of {entity} lacks one of its {mention.pieces} pieces"
                    raise InputError(cause, self._path, mention.line)
                nodes = [self._words[node] for piece in mention.nodes for node in piece]
                words = [word for word in nodes if word is not None]
                if mention.head and mention.head > len(nodes):
                    cause = f"the head of '({entity}' is word {mention.head} of only {len(nodes)}"
                    raise InputError(cause, self._path, mention.line)
                if not words:
                    self._zeros += 1
                    continue
                self._discontinuous += mention.pieces > 1
                spans.append(Span(min(words), max(words) + 1))
                if mention.head and (head := nodes[mention.head - 1]) is not None:
                    heads[spans[-1]] = head
            if spans:
                clusters.append(tuple(sorted(spans)))
        return tuple(clusters), heads

    def losses(self) -> list[str]:
        """What spans of words could not hold."""
        counts = {
            "zero mentions left out, since they have no words": self._zeros,
            "discontinuous mentions read from their first word to their last": self._discontinuous,
        }
        return [f"{what}: {count}" for what, count in counts.items() if count]


def entity_attributes(
    document: Document, prefix: str, empty: Sequence[int]
) -> dict[int, list[str]]:
    """Each word's ``Entity``, in the default fields, and ``SplitAnte``.

    Ids are ``prefix`` and a number. ``empty`` holds, in order, the word that each of the file's
    empty nodes follows.
    """
    types, clusters = dict(enumerate(document.cluster_types)), document.clusters or ()

    def written(bracket: Bracket) -> str:
        cluster, mention, opens, closes = bracket
        if not opens:
            return f"{prefix}{cluster + 1})"
        fields = f"{prefix}{cluster + 1}-{types.get(cluster, '')}-{_head(document, mention, empty)}"
        return f"({fields.rstrip('-')}{')' * closes}"

    attributes = {
        word: [f"Entity={''.join(map(written, brackets))}"]
        for word, brackets in brackets_by_word(document).items()
    }
    for group, members in enumerate(document.cluster_members):
        if members:  # a word has room for one group's
            ties = ",".join(f"{prefix}{member + 1}<{prefix}{group + 1}" for member in members)
            attributes[clusters[group][0].start][1:] = [f"SplitAnte={ties}"]
    return attributes


def _head(document: Document, mention: Span, empty: Sequence[int]) -> str:
    """The head's position: as stated, else from the tree, else nothing."""
    head = head_word(document, document.char_span(mention))
    words = document.word_span(head) if head else None
    if words and mention.start <= words.start < mention.end:
        nodes_between = bisect_left(empty, words.start) - bisect_left(empty, mention.start)
        return str(words.start - mention.start + nodes_between + 1)
    return ""
