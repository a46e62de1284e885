"""Labels on passages of other people's text, stored as offsets and a hash without the text."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from coref.document import Clusters, Document, Span
from coref.errors import InputError
from coref.io.json_records import dump_line
from data_prep.records import read_records

VERSION = 1


@dataclass(frozen=True)
class Label:
    """A question's antecedent is the span before it in its cluster; other clusters are rivals."""

    source: str
    passage: Span  # characters of the source; the other spans count from its start
    sha256: str
    clusters: Clusters
    asked: tuple[Span, ...]

    def line(self) -> str:
        return dump_line({"version": VERSION, **asdict(self)}).replace(", ", ",")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def labelled_passages(
    path: Path, sources: Iterable[Document]
) -> Iterator[tuple[Label, Document, str]]:
    """Each label, with its source and its passage's text."""
    by_id = {source.id: source for source in sources}
    for line, record in read_records(path):
        if record.get("version") != VERSION:
            raise InputError(f"not a label of version {VERSION}", path, line)
        try:
            label = Label(
                record["source"],
                Span(*record["passage"]),
                record["sha256"],
                tuple(tuple(Span(*span) for span in cluster) for cluster in record["clusters"]),
                tuple(Span(*span) for span in record["asked"]),
            )
        except (KeyError, TypeError) as error:
            raise InputError(f"a field is missing or malformed: {error}", path, line) from None
        if (source := by_id.get(label.source)) is None:
            raise InputError(f"labels {label.source}, which is not among the texts", path, line)
        text = source.text[label.passage.start : label.passage.end]
        if digest(text) != label.sha256:
            raise InputError(f"{label.source} is not the text that was labelled", path, line)
        yield label, source, text
