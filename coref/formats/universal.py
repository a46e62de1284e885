"""A sentence's tags and tree as Universal Dependencies requires them, whatever parser made them."""

from collections.abc import Iterator
from typing import NamedTuple

from coref.document import Span, Syntax

_TAGS = {
    "ADJ": "AFX JJ JJR JJS",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "EX PRP PRP$ WDT WP WP$",
    "PROPN": "NNP NNPS",
    "PUNCT": "'' , -LRB- -RRB- . : HYPH NFP ``",
    "SYM": "# $ SYM",
    "VERB": "VB VBD VBG VBN VBP VBZ",
}
_UPOS = {penn: upos for upos, tags in _TAGS.items() for penn in tags.split()}
# Where the Penn tag leaves the choice to the word's relation.
_BY_RELATION = {
    ("VERB", "aux"): "AUX",
    ("VERB", "cop"): "AUX",
    ("ADP", "mark"): "SCONJ",
    ("PRON", "det"): "DET",
    ("DET", "nsubj"): "PRON",
    ("DET", "obj"): "PRON",
    ("DET", "obl"): "PRON",
}
_RELATIONS = """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det
discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan
parataxis punct reparandum vocative xcomp"""
_KNOWN = frozenset(_RELATIONS.split())


class Node(NamedTuple):
    upos: str
    xpos: str
    head: int  # from 1 within the sentence; 0 for its one root
    deprel: str
    own_label: str | None = None  # what ``deprel`` stands in for


def nodes(syntax: Syntax | None, sentence: Span) -> Iterator[Node]:
    """Without a parse, every word hangs from the first, since a tree is required."""
    words = range(*sentence)
    if syntax is None:
        yield Node("X", "_", 0, "root")
        yield from (Node("X", "_", 1, "dep") for _ in words[1:])
        return
    heads = syntax.heads
    tops = [word for word in words if heads[word] == word or heads[word] not in words]
    for word in words:
        tag, label = syntax.tags[word], syntax.labels[word]
        relation = label.partition(":")[0]
        upos = _UPOS.get(tag, "X")
        upos = _BY_RELATION.get((upos, relation), upos)
        if word in tops[:1]:
            yield Node(upos, tag, 0, "root")
        elif word in tops:  # sentences were joined
            yield Node(upos, tag, tops[0] - words.start + 1, "parataxis", "root")
        elif relation in _KNOWN:
            yield Node(upos, tag, heads[word] - words.start + 1, label)
        else:
            yield Node(upos, tag, heads[word] - words.start + 1, "dep", label)
