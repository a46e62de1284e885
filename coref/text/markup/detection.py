"""Telling markup from plain prose with a stray *, #, _ or <. Doubt means plain."""

import re

from coref.text.markup.html import ELEMENTS, HtmlReader
from coref.text.markup.markdown import MOST_BRACKETS, Construct, Markdown
from coref.text.markup.prose import Builder

_PAGE = re.compile(r"\ufeff?\s*+(?:<\?xml[^<>]*>\s*+)?<(?:!doctype\s+html|html|head|body)\b", re.I)
# Without one of these, a text is not worth parsing.
_MAY_BE_MARKDOWN = re.compile(r"[`#|]|\*\*|__|~~~|\]\(|\]:|^ *[-*+>] ", re.MULTILINE)
_MAY_BE_HTML = re.compile(r"\A\W{0,20}<|</[A-Za-z]|<(?:br|hr|img|p|li)\b", re.IGNORECASE)
_NUMBER_SIGN = re.compile(r"of\b|\d+\b(?!\.)|[=:]")  # "# of guests", "# 1 fan"
_MOSTLY_INDENTED = 0.4  # of the characters
_SIGNS_NEEDED = 2
_SURE, _WEAK = _SIGNS_NEEDED, 1
_WEAK_BLOCKS = ("bullet_list_open", "blockquote_open", "heading_open")


def is_page(text: str) -> bool:
    return bool(_PAGE.match(text))


def is_html(text: str) -> bool:
    """Whether an element of HTML is opened and closed, or the text breaks its lines with tags."""
    if not _MAY_BE_HTML.search(text):
        return False
    reader = HtmlReader(Builder(text))
    reader.read(0, len(text))
    tags = reader.tags
    paired = any(tags[name] and tags[f"/{name}"] for name in ELEMENTS)
    opens = text.lstrip("\ufeff \t\r\n").startswith("<") and not ELEMENTS.isdisjoint(tags)
    return paired or opens or bool(re.search(r"[^\w\s]\s?<br\s?/?>", text, re.IGNORECASE))


def as_markdown(text: str) -> Markdown | None:
    """The parsed text, if it has one sure sign of Markdown or weak ones of two kinds."""
    if not _MAY_BE_MARKDOWN.search(text):
        return None
    markdown = Markdown(text)
    indented = [token.content for token in markdown.tokens if token.type == "code_block"]
    if sum(len(block) for block in indented if _is_prose(block)) > _MOSTLY_INDENTED * len(text):
        markdown = Markdown(text, indented_code=False)
    signs: dict[str, int] = {}
    for index, token in enumerate(markdown.tokens):
        if token.type in _WEAK_BLOCKS:
            signs[token.type] = _WEAK
        if token.type == "table_open" or (token.type == "fence" and _is_fence(markdown, index)):
            return markdown
        if token.type == "heading_open" and token.markup[0] == "#":
            if _is_heading(markdown, index):
                return markdown
            del signs[token.type]
        if token.type == "inline" and token.content.count("[") <= MOST_BRACKETS:
            for construct in markdown.constructs(token.content):
                weight = _weight(construct, token.content)
                signs[construct.rule] = max(weight, signs.get(construct.rule, 0))
        if sum(signs.values()) >= _SIGNS_NEEDED:
            return markdown
    return None


def _is_prose(block: str) -> bool:
    """Whether what Markdown takes for code is paragraphs that their writer indented."""
    words = block.split()
    lettered = sum(word.strip("\"'“”‘’().,;:!?*_").isalpha() for word in words)
    return len(words) > 2 and lettered >= 0.75 * len(words) and not re.search(r"[={}]|\w\(", block)


def _is_fence(markdown: Markdown, index: int) -> bool:
    """Unlike a row of tildes that parts a story's scenes, or opening quotation marks."""
    token = markdown.tokens[index]
    named = bool(re.fullmatch(r"[\w+#.{}-]+", token.info.strip()))
    return named or (token.markup[0] == "`" and not token.info.strip())


def _is_heading(markdown: Markdown, index: int) -> bool:
    """Unlike a number sign, or a comment in a few lines of a script."""
    token, title = markdown.tokens[index], markdown.tokens[index + 1].content
    if not any(map(str.isalpha, title)):
        return False
    if token.markup != "#":
        return True
    assert token.map is not None
    before = markdown.tokens[index - 2] if index > 1 else None
    wrapped = before and before.type == "inline" and before.map and before.map[1] == token.map[0]
    return not wrapped and not _NUMBER_SIGN.match(title)


def _weight(construct: Construct, content: str) -> int:
    rule, start, end, tokens, label_end = construct
    in_word = content[start - 1 : start].isalnum()  # "f**k", "don`t", "2*3"
    if rule in ("link", "image"):
        target = content[label_end + 1 : end]
        return _SURE if rule == "image" or re.search(r"[/#]|\w\.\w|^\[", target) else 0
    if rule == "backticks" and tokens and tokens[-1].type == "code_inline":
        quoted = re.search(r"'(?!\w)|\n", content[start:end])  # `like this,' in older texts
        apart = content[start - 1 : start] in " \n([*_/" and not content[end : end + 1].isalnum()
        return _SURE if apart and not quoted else 0
    if rule == "emphasis" and content[start] == "*" and not in_word:
        opened = {token.type for token in tokens}
        return _SURE if "strong_open" in opened else _WEAK if "em_open" in opened else 0
    return 0
