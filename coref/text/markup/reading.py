"""From a text and the name of its markup to its prose."""

import re

from coref.errors import InputError
from coref.text.markup.citations import has_citations, with_verbatim_locked, without_citations
from coref.text.markup.detection import as_markdown, is_html, is_page
from coref.text.markup.html import html_prose
from coref.text.markup.labels import find_labels, is_conversation, with_speakers
from coref.text.markup.mail import is_mail, mail_prose
from coref.text.markup.markdown import Markdown
from coref.text.markup.prose import Prose
from coref.text.markup.subtitles import is_subtitles, subtitle_prose

LONGEST = 10_000_000  # characters of markup
_SAMPLE = 100_000


def read_prose(text: str, markup: str, find_speakers: bool = True) -> tuple[str, Prose] | None:
    """The markup under which the text reads this way again, and its prose; None for plain text.

    "auto" stays "auto" where no other name says it all: for plain text with citation marks, and
    for Markdown whose paragraphs are indented.
    """
    if markup == "plain":
        return None
    if len(text) > LONGEST:
        if markup == "auto" and read_prose(text[:_SAMPLE], markup, find_speakers) is None:
            return None
        cause = f"markup is read up to {LONGEST:,} characters, and this text has {len(text):,}"
        raise InputError(f"{cause}; split it, or read it with the markup 'plain'")
    found = _read(re.sub(r"\r(?!\n)", "\n", text), markup, find_speakers)
    return found and (found[0], with_verbatim_locked(found[1]))


def _read(text: str, markup: str, find_speakers: bool) -> tuple[str, Prose] | None:
    if markup in ("auto", "transcript"):
        if is_subtitles(text):
            return "transcript", subtitle_prose(text)
        if is_mail(text):
            return "transcript", mail_prose(text)
    name, prose = _written(text, markup)
    if prose:
        prose = without_citations(prose)
    seen = prose.text if prose else text
    labels = find_labels(seen, any_case=markup == "transcript")
    if markup == "transcript" or (find_speakers and is_conversation(seen, labels)):
        name = "transcript" if markup == "transcript" or not prose else name
        return name, with_speakers(prose or Prose.whole(text), labels)
    return (name, prose) if prose else None


def _written(text: str, markup: str) -> tuple[str, Prose | None]:
    """A transcript may be written in Markdown or HTML too."""
    if markup == "markdown":
        return markup, Markdown(text).prose()
    if markup == "html" or is_page(text):
        return "html", html_prose(text)
    if markdown := as_markdown(text):
        return "markdown" if markdown.indented_code else "auto", markdown.prose()
    if is_html(text):
        return "html", html_prose(text)
    return "auto", Prose.whole(text) if has_citations(text) else None
