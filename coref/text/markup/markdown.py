"""The prose of Markdown: CommonMark with tables and strikethrough, by markdown-it-py.

That parser gives the lines of blocks, and no offsets within them. So the blocks' contents are
found in their lines, and its inline rules are wrapped to record what each one consumes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from coref.errors import InputError
from coref.text.markup.html import HtmlReader
from coref.text.markup.prose import BREAK, Builder, Prose

DEEPEST = 100  # a quotation is one level, and a list with its item is two
MOST_BRACKETS = 10_000  # in one paragraph; each costs the parser a look ahead

_LINE_END = re.compile(r"\r\n?|\n")
_PIECE = re.compile(r"[^\s|](?:[^\n|]*[^\s|])?|\|")  # a cell's pipes have lost their backslashes
_FRONT_MATTER = re.compile(
    r"\ufeff?(?:(---|\+\+\+)[\r\n]+[\w-]+ ?[:=].*?[\r\n]\1(?![^\r\n]))?", re.S
)
_CHECKBOX_OR_ALERT = re.compile(r"\[(?:[ xX]|![A-Z]+)\](?:\s+|\Z)")


class Construct(NamedTuple):
    """What one inline rule consumed."""

    rule: str
    start: int
    end: int
    tokens: list[Token]
    label_end: int  # of a link


class Markdown:
    """A parsed source. Without ``indented_code``, indentation means nothing."""

    def __init__(self, source: str, indented_code: bool = True) -> None:
        front = _FRONT_MATTER.match(source)
        assert front is not None
        self.indented_code = indented_code
        self._front = front.end()
        blanked = re.sub(r"[^\r\n]", "", front[0])
        self._source = source.replace("\0", "\ufffd")
        self._lines = [self._front, *(end.end() for end in _LINE_END.finditer(source)), len(source)]
        self._env: dict[str, Any] = {}
        self.tokens = _blocks(indented_code).parse(blanked + source[self._front :], self._env)

    def constructs(self, content: str) -> list[Construct]:
        """The markup in a block's content, outer before inner."""
        if content.count("[") > MOST_BRACKETS:
            cause = f"a paragraph of Markdown has more than {MOST_BRACKETS:,} brackets"
            raise InputError(f"{cause}; read it with the markup 'plain'")
        found: list[Construct] = []
        parser = _inlines()
        parser.inline.parse(content, parser, {**self._env, "found": found, "content": content}, [])
        return sorted(found, key=lambda construct: construct.start)

    def prose(self) -> Prose:
        if any(token.nesting == 1 and token.level >= DEEPEST for token in self.tokens):
            cause = f"Markdown is nested more than {DEEPEST} levels deep"
            raise InputError(f"{cause}; read it with the markup 'plain'")
        contents, blocks = self._contents()
        reader, start = HtmlReader(Builder(contents.text)), 0
        for token in blocks:
            reader.builder.keep(start, start + len(BREAK))
            start += len(BREAK)
            end = start + len(token.content)
            if token.type == "html_block":
                reader.tags["div"] += 1  # its line breaks are mere spaces
                reader.read(start, end)
            else:
                self._read_inline(reader, token.content, start)
                reader.end_elements(start, end)
                reader.builder.mark("markdown", start, end)
            start = end
        return reader.finish().through(contents)

    def _contents(self) -> tuple[Prose, list[Token]]:
        """The blocks' contents, each after a break, and those blocks."""
        builder, blocks, done = Builder(self._source), [], 0
        builder.mark("unseen", 0, self._front)
        for token in self.tokens:
            if token.map is None:
                continue
            start, end = self._lines[token.map[0]], self._lines[token.map[1]]
            if token.type in ("fence", "code_block"):
                builder.mark("code", start, end)
            elif token.type == "heading_open":
                builder.mark("heading", start, start)
            elif token.type in ("inline", "html_block") and token.content:
                if done > start:
                    builder.mark("cell", done, done)
                builder.add_break(max(start, done))
                done = self._find(builder, token.content, max(start, done), end)
                blocks.append(token)
        return builder.prose(), blocks

    def _find(self, builder: Builder, content: str, done: int, end: int) -> int:
        """Add a block's content, which is its lines less the marks of what holds them."""
        taken = 0
        for piece in _PIECE.finditer(content):
            start = self._source.index(piece[0], done, end)
            if gap := content[taken : piece.start()]:
                line_end = _LINE_END.search(self._source, done, start)
                builder.put(done, line_end.end() if line_end else min(start, done + len(gap)), gap)
            done, taken = start + len(piece[0]), piece.end()
            builder.keep(start, done)
        builder.put(done, done, content[taken:])
        return done

    def _read_inline(self, reader: HtmlReader, content: str, offset: int) -> None:
        markup = [part for c in self.constructs(content) for part in _markup(c, content)]
        opening = _CHECKBOX_OR_ALERT.match(content)
        done = offset + (opening.end() if opening else 0)
        for start, end, role, decoded in sorted(markup):
            start, end = start + offset, end + offset
            if role == "locked":
                reader.builder.mark("locked", start, end)
            elif role == "raised":
                reader.builder.mark("raised", start, end)
            elif start >= done:
                reader.text(done, start)
                if role == "html":
                    reader.read(start, end)
                elif decoded:
                    reader.text(start, end, decoded)
                done = end
        reader.text(done, offset + len(content))


def _markup(construct: Construct, content: str) -> Iterator[tuple[int, int, str, str]]:
    """A construct's stretches, each with what to do about it and any text that it stands for."""
    rule, start, end, tokens, label_end = construct
    if rule in ("emphasis", "strikethrough"):
        # A token for each delimiter, which keeps its text unless the parser found it a partner.
        width = 1 if rule == "emphasis" else 2
        for place, token in zip(range(end, start + width - 1, -width), tokens[::-1], strict=False):
            if not token.content:
                yield place - width, place, "drop", ""
    elif rule in ("escape", "entity"):
        yield start, end, "drop", tokens[-1].content or "\n"
    elif rule == "html_inline":
        yield start, end, "html", ""
    elif rule == "image":
        yield start, end, "drop", ""
    elif rule == "link":
        yield start, start + 1, "drop", ""
        yield label_end, end, "drop", ""
        target = content[label_end + 1 : end]
        if target in ("", "[]"):  # the text is also the target's name
            yield start, end, "locked", ""
        if not target.startswith("(") or content[start - 1 : start].strip():
            yield start, end, "raised", ""
    elif rule == "autolink" or (tokens and tokens[-1].type == "code_inline"):
        width = 1 if rule == "autolink" else len(tokens[-1].markup)
        yield start, start + width, "drop", ""
        yield end - width, end, "drop", ""
        yield start, end, "locked", ""


@cache
def _blocks(indented_code: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST + 1}).enable("table")
    return parser.disable(["inline", "text_join", *([] if indented_code else ["code"])])


@cache
def _inlines() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("strikethrough").disable("fragments_join")
    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name not in ("text", "newline"):
            ruler.at(name, _recording(name, rule))
    return parser


def _recording(
    name: str, rule: Callable[[StateInline, bool], bool]
) -> Callable[[StateInline, bool], bool]:
    def recorded(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
        if matched and not silent and state.src is state.env["content"]:  # not an image's text
            label_end = state.md.helpers.parseLinkLabel(state, start) if name == "link" else 0
            found = Construct(name, start, state.pos, state.tokens[count:], label_end)
            state.env["found"].append(found)
        return matched

    return recorded
