"""How input is read, and the limits on it."""

from dataclasses import dataclass
from os import PathLike

from coref.errors import InputError

INPUT_FORMATS = ("text", "jsonl", "jsonlines", "conll", "conllu", "csv", "parquet")
OUTPUT_FORMATS = ("jsonl", "jsonlines", "conll", "conllu")

# What each limit bounds, and its unit.
LIMITS = {
    "max_document_size": ("a document", "characters"),
    "max_line_length": ("a line", "characters"),
    "max_json_depth": ("JSON nesting", "levels"),
    "max_decompressed_size": ("the decompressed file", "bytes"),
}


@dataclass(frozen=True)
class ReadOptions:
    """A format or encoding of None is told from the content."""

    format: str | None = None
    encoding: str | None = None
    response: bool = False  # prefer jsonlines' predicted_clusters to its clusters
    max_document_size: int = 100_000_000  # as written in its file, with all annotation
    max_line_length: int = 100_000_000
    max_json_depth: int = 100
    max_decompressed_size: int = 100_000_000_000
    text_column: str | None = None  # in a table or jsonl; by default, "text"
    id_column: str | None = None  # by default, "id" if there is one

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in INPUT_FORMATS:
            raise InputError(f"cannot read {self.format!r}; choose {', '.join(INPUT_FORMATS)}")
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except (LookupError, ValueError):
                cause = f"unknown encoding {self.encoding!r}; try utf-8, utf-16 or windows-1252"
                raise InputError(cause) from None
        for column in ("text_column", "id_column"):
            if getattr(self, column) == "":
                raise InputError(f"{flag(column)} is empty; give a column's name")
        for limit in LIMITS:
            if getattr(self, limit) < 1:
                raise InputError(f"{flag(limit)} must be at least 1")

    def exceeded(
        self, limit: str, path: str | PathLike[str], line: int | None = None
    ) -> InputError:
        """The error for input that is past one of the limits."""
        what, unit = LIMITS[limit]
        cause = f"{what} is over the limit of {getattr(self, limit):,} {unit}"
        return InputError(f"{cause}; raise it with {flag(limit)}", path, line)


def flag(limit: str) -> str:
    return "--" + limit.replace("_", "-")


DEFAULTS = ReadOptions()
