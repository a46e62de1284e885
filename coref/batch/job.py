"""What a run does to each record: the model, the rendering, and what tells one run from another."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from coref.batch.digests import model_digest
from coref.batch.rendering import Rendering
from coref.document import Document
from coref.formats.detection import MARKUP_ENDINGS, ending_of
from coref.settings.locating import portable


@dataclass(frozen=True)
class Job:
    loading: Mapping[str, Any]  # the arguments of coref.load
    rendering: Rendering
    skip_errors: bool = False
    markup: str = "auto"

    def marked(self, document: Document) -> Document:
        """With the markup that its file's ending names, unless the user has named one."""
        source = document.source
        if self.markup != "auto" or source is None or source.format != "text":
            return document
        return replace(document, markup=MARKUP_ENDINGS.get(ending_of(source.path)))

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that must stay the same for a run to be resumed, named as its user knows it."""
        rendering = self.rendering
        return {
            "model": model_digest(self.loading),
            **{f"--{name}": self.loading.get(name) for name in _MODEL_OPTIONS},
            "--to": rendering.format,
            "--min-probability": rendering.min_probability,
            "--noun-phrases": rendering.noun_phrases,
            "--add-resolved": rendering.add_resolved,
            "list of files": rendering.format == "resolved" and rendering.one_file,
            # The first release's journals lack what follows, which is None unless it is used.
            "--markup": None if self.markup == "auto" else self.markup,
            "--chunk-words": rendering.chunk_words if rendering.format == "chunks" else None,
            "--full-names": rendering.full_names or None,
            "--add-entities": rendering.add_entities or None,
            "--quoted-speakers": rendering.quoted_speakers or None,
            "set of columns": list(rendering.columns) or None,
            "--on-error": rendering.error_column or None,
        }


_MODEL_OPTIONS = ("precision", "scheme", "singletons")


def with_absolute_paths(loading: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of ``coref.load`` for a process with another working directory."""
    model, parser = portable(loading.get("model")), loading.get("parser")
    if parser is not None and Path(parser).is_dir():
        parser = str(Path(parser).absolute())
    return {**loading, "model": model, "parser": parser}
