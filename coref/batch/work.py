"""Cutting a stream of records into batches, and resolving one batch."""

from __future__ import annotations

import hashlib
import time
import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, Field, dataclass, field, fields
from typing import TYPE_CHECKING, Any

from coref.batch.job import Job
from coref.document import Document
from coref.errors import CorefWarning, InputError
from coref.text.language import warn_unless_english

if TYPE_CHECKING:
    from coref.resolver import Resolver

Record = Document | InputError
Batch = list[Document] | InputError  # a record that could not be read stands alone

# A batch is what one worker takes at a time, and what a kill can lose: about 4,000 words.
BATCH_CHARACTERS = 22_000
BATCH_DOCUMENTS = 64

# The first release's digests have these fields of a document. Others count only where they are set.
_ALWAYS_DIGESTED = """id text word_chars sentences turns genre scheme syntax char_clusters
char_mentions char_heads extra""".split()  # noqa: SIM905


@dataclass
class Outcome:
    """What became of a batch or, if ``stop`` is set, of its records before that bad one."""

    parts: list[str] = field(default_factory=list)  # the output, one part a record
    digest: str = ""  # of those records as they were read
    words: int = 0
    skipped: int = 0
    seconds: float = 0.0
    arithmetic: str = ""  # the precision and the kind of device, which change results a little
    warnings: list[str] = field(default_factory=list)
    stop: InputError | None = None


def batches(records: Iterable[Record], skip_errors: bool) -> Iterator[Batch]:
    """Cut by content alone, so that every run and every cluster makes the same batches."""
    batch: list[Document] = []
    size = 0
    for record in records:
        if isinstance(record, InputError):
            if batch:
                yield batch
            yield record
            if not skip_errors:
                return
            batch, size = [], 0
            continue
        batch.append(record)
        size += len(record.text)
        if size >= BATCH_CHARACTERS or len(batch) == BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def digest_of(records: Iterable[Record]) -> str:
    """Covers all of a record that can reach the output, and so not where a good one lies."""
    digest = hashlib.blake2b(digest_size=16)
    for record in records:
        if isinstance(record, InputError):
            digest.update(ascii(str(record)).encode())
        else:
            digest.update(_described(record).encode())
    return digest.hexdigest()


def _described(document: Document) -> str:
    def counts(part: Field[Any]) -> bool:
        default = part.default if part.default_factory is MISSING else part.default_factory()
        return part.name in _ALWAYS_DIGESTED or getattr(document, part.name) != default

    names = [part.name for part in fields(document) if part.repr and counts(part)]
    values = ", ".join(f"{name}={getattr(document, name)!a}" for name in names)
    return f"(Document({values}), {document.source and document.source.record!a})"


def in_process(job: Job, work: Iterable[Batch]) -> Generator[Outcome, None, None]:
    """Resolve here. The model loads only once there is a document for it."""
    resolver = None
    for batch in work:
        if isinstance(batch, InputError):
            yield unreadable(job, batch)
            continue
        if resolver is None:
            from coref.resolver import load

            resolver = load(**job.loading)
        yield resolve_batch(job, resolver, batch)


def unreadable(job: Job, error: InputError) -> Outcome:
    return _outcome(job, [error], [error])


def resolve_batch(job: Job, resolver: Resolver, documents: Sequence[Document]) -> Outcome:
    started = time.monotonic()
    with collected_warnings() as messages:
        for document in documents:
            warn_unless_english(document)
        outcome = _outcome(job, documents, _resolved(job, resolver, documents))
    outcome.warnings[:0] = messages
    outcome.seconds = time.monotonic() - started
    outcome.arithmetic = f"{resolver.precision} on {resolver.device.partition(':')[0]}"
    return outcome


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """A list that holds the block's warnings once it ends, to be shown in another process."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", CorefWarning)
        yield messages
    messages += [str(warning.message) for warning in caught]


def _resolved(
    job: Job, resolver: Resolver, documents: Sequence[Document]
) -> list[tuple[str, int] | InputError]:
    """Each document's output and number of words, or what is wrong with it."""
    try:
        results = resolver.pipe(map(job.marked, documents), markup=job.markup)
        return [
            (job.rendering.part(document, result), len(result.document.word_chars))
            for document, result in zip(documents, results, strict=True)
        ]
    except InputError as error:
        if len(documents) > 1:  # find which one it was
            return [found for one in documents for found in _resolved(job, resolver, [one])]
        source = documents[0].source
        if source and error.path is None:
            return [InputError(error.cause, source.path, source.line)]
        return [error]


def _outcome(
    job: Job, records: Sequence[Record], results: Sequence[tuple[str, int] | InputError]
) -> Outcome:
    outcome = Outcome()
    for result in results:
        if not isinstance(result, InputError):
            outcome.parts.append(result[0])
            outcome.words += result[1]
        elif job.skip_errors:
            outcome.parts.append(job.rendering.skipped(result))
            outcome.skipped += 1
            outcome.warnings.append(f"skipped {result}")
        else:
            outcome.stop = result
            break
    outcome.digest = digest_of(records[: len(outcome.parts)])
    return outcome
