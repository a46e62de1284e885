"""Finding each key document's response."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from coref.document import Document, place_of
from coref.errors import CorefWarning, InputError


def pair_documents(
    keys: Iterable[Document], responses: Iterable[Document]
) -> list[tuple[Document, Document]]:
    """Each key with its response, in the keys' order. A missing response has no clusters."""
    keys = list(keys)
    # An empty file reads as an empty text, and is a response without documents.
    responses = [r for r in responses if r.char_clusters is not None or r.text.strip()]
    if not keys:
        raise InputError("the key has no documents, so there is nothing to score")
    for side, documents in (("key", keys), ("response", responses)):
        for document in documents:
            if document.char_clusters is None:
                raise document_error(f"has no clusters, so it cannot be a {side}", document)
    if [key.id for key in keys] == [response.id for response in responses]:
        return list(zip(keys, responses, strict=True))

    missing, extra = _by_id(keys, "key"), _by_id(responses, "response")
    found: dict[str, Document] = {}

    def pair_by(label: Callable[[Document], str]) -> list[str]:
        groups: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, documents in enumerate((missing, extra)):
            for document in documents.values():
                groups[label(document)][side].append(document.id)
        sure = [(ours[0], its[0]) for ours, its in groups.values() if len(ours) == len(its) == 1]
        for key_id, response_id in sure:
            del missing[key_id]
            found[key_id] = extra.pop(response_id)
        return [key_id for key_id, _ in sure]

    pair_by(lambda document: document.id)
    pair_by(lambda document: document.id.removesuffix("_0"))  # only some formats number parts
    renamed = pair_by(lambda document: "".join(document.text.split()))
    warn_about(renamed, "named otherwise in the response, and paired by text")
    warn_about(list(missing), "missing from the response, and scored as empty")
    warn_about(list(extra), "in the response but not in the key, and ignored")
    return [(key, found.get(key.id) or replace(key, char_clusters=())) for key in keys]


def warn_about(ids: Sequence[str], what: str) -> None:
    """One warning for all the documents that share a fault."""
    if ids:
        number = "1 document" if len(ids) == 1 else f"{len(ids):,} documents"
        names = ", ".join(ids[:3]) + (", ..." if len(ids) > 3 else "")
        warnings.warn(f"{number} {what}: {names}", CorefWarning, stacklevel=3)


def document_error(cause: str, document: Document) -> InputError:
    return InputError(f"document {document.id!r} {cause}", *place_of(document.source))


def _by_id(documents: Iterable[Document], side: str) -> dict[str, Document]:
    by_id: dict[str, Document] = {}
    for document in documents:
        if document.id in by_id:
            raise document_error(f"occurs twice in the {side}; rename or remove one", document)
        by_id[document.id] = document
    return by_id
