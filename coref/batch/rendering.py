"""Results as the text of an output file: a head, a part for each record, and a tail."""

from dataclasses import dataclass, replace
from html import escape

from coref.document import Document
from coref.errors import InputError
from coref.formats import OUTPUT_FORMATS, format_document
from coref.io.json_records import dump_line
from coref.result.resolution import Resolution
from coref.views import html
from coref.views.listing import format_listing

FORMATS = ("listing", *OUTPUT_FORMATS, "resolved", "html")


@dataclass(frozen=True)
class Rendering:
    """All that decides how a result is written."""

    format: str = "listing"
    min_probability: float | None = None  # None: keep every link, and rewrite the safe ones
    noun_phrases: bool = False
    add_resolved: bool = False
    colour: bool = False
    one_file: bool = False  # the input is a single file

    def head(self) -> str:
        return html.page_head() if self.format == "html" else ""

    def tail(self) -> str:
        return html.page_tail() if self.format == "html" else ""

    def part(self, given: Document, result: Resolution) -> str:
        """The result for a document, which is ``given`` as it was read, with any gold."""
        result = result.above(self.min_probability or 0.0)
        if self.format == "listing":
            return format_listing(result, self.colour) + "\n"
        if self.format == "html":
            # An unannotated CoNLL file has no clusters either, and is no evidence of error.
            return html.page_part(result, given.char_clusters or None)
        if self.format == "resolved":
            text = result.resolved_text(
                min_probability=self.min_probability, noun_phrases=self.noun_phrases
            )
            alone = self.one_file and given.source is not None and given.source.format == "text"
            return text if alone or text.endswith(("\n", "\r")) else text + "\n"
        return format_document(self._document(result), self.format, predicted=True)

    def skipped(self, error: InputError) -> str:
        """What stands in the output for a bad record."""
        if self.format in ("jsonl", "jsonlines"):
            path = None if error.path is None else str(error.path)
            return dump_line({"error": error.cause, "file": path, "line": error.line})
        note = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in f"skipped {error}")
        if self.format == "html":
            return f'<section><p role="note">{escape(note)}</p></section>\n'
        return f"# {note}\n\n" if self.format == "listing" else f"# {note}\n"

    def _document(self, result: Resolution) -> Document:
        document = result.annotated() if self.format == "jsonl" else result.document
        stale = document.extra.keys() >= {"resolved", "edits"}  # the input is an earlier output
        if not (self.add_resolved or stale):
            return document
        rewrite = result.rewrite(
            min_probability=self.min_probability, noun_phrases=self.noun_phrases
        )
        edits = [[edit.start, edit.end, edit.replacement] for edit in rewrite.edits]
        return replace(document, extra={**document.extra, "resolved": rewrite.text, "edits": edits})
