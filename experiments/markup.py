"""Measure what markup costs: score gold documents as plain text, as Markdown and as HTML.

The marked-up forms have emphasis, links and citation marks in random places, and code between
paragraphs. Offsets are mapped back by this program's own record, not by the package's.
It prints one JSON object, which ``python -m experiments.results`` makes a table of.
"""

from __future__ import annotations

import argparse
import html
import json
import random
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from coref.analysis.comparison import compare
from coref.cli.loading import add_loading_options, load_resolver
from coref.document import Document, Span
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.resolver import Resolver
from coref.result.marked import in_prose
from coref.result.resolution import Resolution
from coref.scoring import Report, ScoreOptions, score_documents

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


def seen(result: Resolution) -> str:
    """What the model was given, but for white space and the gold text's own citation marks."""
    return re.sub(r"\[[\d,–-]+\]", "", "".join(in_prose(result).document.words))


def scored(golds: Sequence[Document], style: str, resolver: Resolver) -> tuple[Report, list[str]]:
    """The scores of one form, which the resolver must recognise for itself, and what it saw."""
    texts = [wrap(gold, STYLES[style]) for gold in golds]
    markup = "plain" if style == "plain" else "auto"
    results = list(resolver.pipe((text.text for text in texts), markup=markup))
    found = list(map(on_gold_text, golds, texts, results))
    return score_documents(golds, found, ScoreOptions(match="characters")), [*map(seen, results)]


def measure(golds: Sequence[Document], resolver: Resolver) -> dict[str, Any]:
    plain, words = scored(golds, "plain", resolver)
    figures: dict[str, Any] = {"documents": len(golds), "plain": round(plain.conll, 3)}
    for style in ("markdown", "html"):
        report, read = scored(golds, style, resolver)
        figures[style] = {
            "f1": round(report.conll, 3),
            "gain": [round(value, 3) for value in compare([plain], [report]).gain],
            "same_words": sum(one == other for one, other in zip(words, read, strict=True)),
        }
    return figures


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.markup", description=__doc__)
    parser.add_argument("gold", nargs="+", help="labelled files with words and sentences")
    add_loading_options(parser)
    args = parser.parse_args(argv)
    print(json.dumps(measure(list(read_documents(args.gold)), load_resolver(args))))


if __name__ == "__main__":
    sys.exit(guarded(main))
