"""Measure what markup costs: score gold documents as plain text, as Markdown and as HTML.

The marked-up forms have emphasis, links and citation marks in random places, and code between
paragraphs. Offsets are mapped back by this program's own record, not by the package's.
"""

from __future__ import annotations

import argparse
import html
import random
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from coref.cli.loading import add_loading_options, load_resolver
from coref.document import Document, Span
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.result.marked import in_prose
from coref.result.resolution import Resolution
from coref.scoring import ScoreOptions, score_documents

PARAGRAPH_SENTENCES = 4
WRAPPED, CITED, CODE = 0.08, 0.25, 0.1  # shares of words, of sentences and of paragraphs
URL = "https://example.org/it?her=1"


class Style(NamedTuple):
    escape: Callable[[str], str]
    page: tuple[str, str]
    paragraph: tuple[str, str]
    wrappers: Sequence[tuple[str, str]]
    citation: str
    code: str


def _backslashed(character: str) -> str:
    return "\\" + character if character in "\\`*_[]<>&#|~+-.)" else character


STYLES = {
    "plain": Style(str, ("", ""), ("", "\n\n"), [("", "")], "", ""),
    "markdown": Style(
        _backslashed,
        ("", ""),
        ("", "\n\n"),
        [("*", "*"), ("**", "**"), ("[", f"]({URL})")],
        "[{}]",
        "```python\nfor it in items:\n    print(it)\n```\n\n",
    ),
    "html": Style(
        html.escape,
        ("<!DOCTYPE html><html><head><script>let it = 1</script></head><body>\n", "</body></html>"),
        ("<p>", "</p>\n"),
        [("<em>", "</em>"), ("<b>", "</b>"), (f'<a href="{URL}">', "</a>")],
        '<sup><a href="#note">[{}]</a></sup>',
        "<pre>for it in items:\n    print(it)</pre>\n",
    ),
}


@dataclass
class Wrapped:
    text: str = ""
    origins: list[int] = field(default_factory=list)  # each character's place in the gold text

    def add(self, text: str, origin: int) -> None:
        self.text += text
        self.origins += [origin] * len(text)


def wrap(gold: Document, style: Style) -> Wrapped:
    rng, wrapped = random.Random(gold.id), Wrapped()
    wrapped.add(style.page[0], 0)
    for number, sentence in enumerate(gold.sentences):
        start, end = gold.char_span(sentence)
        opens = number % PARAGRAPH_SENTENCES == 0
        wrapped.add(style.paragraph[0] if opens else " ", start)
        _add_sentence(wrapped, gold.text, Span(start, end), style, rng)
        if rng.random() < CITED:
            wrapped.add(style.citation.format(number + 1), end)
        if (number + 1) % PARAGRAPH_SENTENCES == 0 or sentence == gold.sentences[-1]:
            wrapped.add(style.paragraph[1] + (style.code if rng.random() < CODE else ""), end)
    wrapped.add(style.page[1], len(gold.text))
    return wrapped


def _add_sentence(
    wrapped: Wrapped, text: str, span: Span, style: Style, rng: random.Random
) -> None:
    """Wraps runs of up to three words, wherever they fall among the mentions."""
    before: dict[int, str] = {}
    done = 0
    for word in re.compile(r"(?<!\S)[A-Za-z]").finditer(text, *span):
        run = re.compile(r"[A-Za-z]+(?: [A-Za-z]+){0,2}\b").match(text, word.start(), span.end)
        if rng.random() < WRAPPED and run and run.start() > done:
            before[run.start()], before[run.end()] = style.wrappers[
                int(rng.random() * len(style.wrappers))
            ]
            done = run.end()
    for place in range(*span):
        wrapped.add(before.get(place, ""), place)
        opens_block = re.fullmatch(r"\d*", text[span.start : place])
        literal = text[place] in "-.)" and not opens_block
        wrapped.add(text[place] if literal else style.escape(text[place]), place)
    wrapped.add(before.get(span.end, ""), span.end)


def on_gold_text(gold: Document, wrapped: Wrapped, result: Resolution) -> Document:
    origins = wrapped.origins
    clusters = tuple(
        tuple(Span(origins[m.start], origins[m.end - 1] + 1) for m in cluster)
        for cluster in result.clusters
    )
    return replace(gold, char_clusters=clusters, char_heads={})


def seen(result: Resolution) -> list[tuple[str, ...]]:
    """The sentences that the model was given."""
    document = in_prose(result).document
    return [document.words[start:end] for start, end in document.sentences]


def but_for_citations(sentences: list[tuple[str, ...]]) -> str:
    text = "".join(word for sentence in sentences for word in sentence)
    return re.sub(r"\[[\d,–-]+\]", "", text)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.markup", description=__doc__)
    parser.add_argument("gold", nargs="+", help="labelled files with words and sentences")
    add_loading_options(parser)
    args = parser.parse_args(argv)
    golds, resolver = list(read_documents(args.gold)), load_resolver(args)
    print("| Text | Read as | CoNLL F1 | Same sentences | Same but for the text's own citations |")
    print("|---|---|--:|--:|--:|")
    plain: list[list[tuple[str, ...]]] = []
    for name, style in STYLES.items():
        texts = [wrap(gold, style) for gold in golds]
        markup = "plain" if name == "plain" else "auto"
        results = list(resolver.pipe((text.text for text in texts), markup=markup))
        found = list(map(on_gold_text, golds, texts, results))
        f1 = score_documents(golds, found, ScoreOptions(match="characters")).conll
        plain = plain or list(map(seen, results))
        pairs = list(zip(plain, map(seen, results), strict=True))
        same = sum(one == other for one, other in pairs)
        near = sum(but_for_citations(one) == but_for_citations(other) for one, other in pairs)
        read_as = ", ".join(sorted({result.document.markup or "plain" for result in results}))
        print(f"| {name} | {read_as} | {f1:.2f} | {same} | {near} |", flush=True)


if __name__ == "__main__":
    sys.exit(guarded(main))
