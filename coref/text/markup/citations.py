"""Citation marks, which prose is without, and addresses and formulas, which it keeps unedited."""

import re

from coref.text.markup.prose import Mark, Prose

_NUMBERS = r"[1-9]\d{0,2}(?:(?:, ?|[–-])\d{1,3}){0,20}"
_WORDS = r"[a-r]|(?:note|nb) \d+|(?:citation|clarification) needed|edit"
_NOTE = r"\^[^\s\[\]]{1,40}\]:?"
_ANCHOR = r"¶(?=[^\S\n]*+$)"  # a heading's link to itself
_CITATION = re.compile(rf"[ \xa0]?(\[(?:(?:{_NUMBERS}|{_WORDS})\](?!\w)|{_NOTE})|{_ANCHOR})", re.M)
_FOOTNOTE = re.compile(rf"\s*(?:{_NUMBERS}|[*†‡]+)\s*")
# Prose may cite "as in [3]", but a mark that clings to a word or a full stop was once raised.
_CLINGING = re.compile(rf"""\[(?<=\w[\w.,;:!?)"”’]\[|\W[.)"”’]\[){_NUMBERS}\](?!\w)""")
_VERBATIM = re.compile(
    r"""(?:://|\bwww\.)\S+ | (?<!\S)[^\s@]++@\S+
    | \{\{[^{}\n]{1,200}\}\} | \{%[^{}\n]{1,200}%\}
    | \$\$[^$]{1,2000}\$\$ | \$(?![\s\d])[^$\n]{1,100}(?<!\s)\$""",
    re.VERBOSE,
)


def has_citations(text: str) -> bool:
    return bool(_CLINGING.search(text))


def without_citations(prose: Prose) -> Prose:
    marks = [
        found.span()
        for found in _CITATION.finditer(prose.text)
        if not prose.is_within("locked", int(prose.starts[found.start(1)]))
    ]
    raised = [span for span in prose.covered("raised") if _FOOTNOTE.fullmatch(prose.text, *span)]
    return prose.without(marks + raised)


def with_verbatim_locked(prose: Prose) -> Prose:
    """URLs, e-mail addresses, template fields and TeX are words of their sentences."""
    found = _VERBATIM.finditer(prose.text)
    return prose.with_marks(Mark("locked", *prose.to_source(*one.span())) for one in found)
