"""Results as the text of an output file: a head, a part for each record, and a tail."""

from dataclasses import asdict, dataclass, replace
from html import escape
from typing import Any

from coref.batch import tables
from coref.document import Document
from coref.errors import InputError
from coref.formats import OUTPUT_FORMATS, format_document
from coref.io.exits import printable
from coref.io.json_records import dump_line
from coref.result.chunk import CHUNK_WORDS
from coref.result.edits import Rewrite
from coref.result.marked import in_prose
from coref.result.resolution import Resolution
from coref.views import html
from coref.views.listing import format_listing

TABLE_FORMATS = ("csv", "parquet")
FORMATS = ("listing", *OUTPUT_FORMATS, *TABLE_FORMATS, "resolved", "chunks", "html")


@dataclass(frozen=True)
class Rendering:
    """All that decides how a result is written."""

    format: str = "listing"
    min_probability: float | None = None  # None: keep every link, and rewrite the safe ones
    noun_phrases: bool = False
    add_resolved: bool = False
    colour: bool = False
    one_file: bool = False  # the input is a single file
    full_names: bool = False
    chunk_words: int = CHUNK_WORDS
    columns: tuple[str, ...] = ()  # the input's, for CSV
    error_column: bool = False  # in a table, for skipped records
    add_entities: bool = False
    quoted_speakers: bool = False

    def head(self) -> str:
        if self.format == "csv":
            return tables.csv_header(self.columns, self.error_column)
        return html.page_head() if self.format == "html" else ""

    def tail(self) -> str:
        return html.page_tail() if self.format == "html" else ""

    def part(self, given: Document, result: Resolution) -> str:
        """The result for a document, which is ``given`` as it was read, with any gold."""
        result = result.above(self.min_probability or 0.0)
        if self.add_entities:
            result = result.with_entities(result.entities, result.quotations)
        if self.format == "listing":
            return format_listing(result, self.colour) + "\n"
        if self.format == "html":
            # An unannotated CoNLL file has no clusters either, and is no evidence of error.
            return html.page_part(result, given.char_clusters or None)
        if self.format == "resolved":
            text = self.rewrite(result).text
            alone = self.one_file and given.source is not None and given.source.format == "text"
            return text if alone or text.endswith(("\n", "\r")) else text + "\n"
        if self.format == "chunks":
            chunks = result.chunks(words=self.chunk_words, min_probability=self.min_probability)
            return "".join(dump_line(asdict(chunk)) for chunk in chunks)
        if self.format in TABLE_FORMATS:
            return self._row(given, self._results(result))
        return format_document(self._document(result), self.format, predicted=True)

    def skipped(self, error: InputError) -> str:
        """What stands in the output for a bad record."""
        if self.format in ("jsonl", "jsonlines", "chunks"):
            path = None if error.path is None else str(error.path)
            return dump_line({"error": error.cause, "file": path, "line": error.line})
        if self.format in TABLE_FORMATS:
            return self._row(None, {"error": printable(error)})
        note = printable(f"skipped {error}")
        if self.format == "html":
            return f'<section><p role="note">{escape(note)}</p></section>\n'
        return f"# {note}\n\n" if self.format == "listing" else f"# {note}\n"

    def rewrite(self, result: Resolution) -> Rewrite:
        return result.rewrite(
            min_probability=self.min_probability,
            noun_phrases=self.noun_phrases,
            full_names=self.full_names,
            quoted_speakers=self.quoted_speakers,
        )

    def _row(self, given: Document | None, results: dict[str, Any]) -> str:
        if self.format == "csv":
            return tables.csv_row(self.columns, self.error_column, given, results)
        return tables.pending_row(given, results)

    def _results(self, result: Resolution) -> dict[str, Any]:
        """As in jsonl. Parquet has no list of mixed types, so there an edit is an object."""
        rewrite, document = self.rewrite(result), result.annotated()
        edits: list[Any] = _edits(rewrite)
        if self.format == "parquet":
            edits = [dict(zip(("start", "end", "replacement"), e, strict=True)) for e in edits]
        known = {key: document.extra[key] for key in ("names", "probabilities")}
        return {
            "resolved": rewrite.text,
            "clusters": document.char_clusters,
            "edits": edits,
            **known,
        }

    def _document(self, result: Resolution) -> Document:
        document = result.annotated() if self.format == "jsonl" else in_prose(result).document
        if self.add_entities and self.format == "conllu":
            entities = in_prose(result).entities
            return replace(
                document,
                char_clusters=tuple(entity.mentions for entity in entities),
                cluster_types=tuple(entity.type for entity in entities),
                cluster_members=tuple(entity.members for entity in entities),
            )
        stale = document.extra.keys() >= {"resolved", "edits"}  # the input is an earlier output
        if not (self.add_resolved or stale):
            return document
        rewrite = self.rewrite(result)
        left = [(p.start, p.end, p.reason, p.guess, round(p.probability, 4)) for p in rewrite.left]
        added = {"resolved": rewrite.text, "edits": _edits(rewrite), "left": left}
        return replace(document, extra={**document.extra, **added})


def _edits(rewrite: Rewrite) -> list[tuple[int, int, str]]:
    return [(edit.start, edit.end, edit.replacement) for edit in rewrite.edits]
