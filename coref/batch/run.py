"""One run: records in, results out in the same order, to a stream or a resumable file."""

import gzip
import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from coref.batch.job import Job
from coref.batch.journal import UNIFORM, JournalledFile
from coref.batch.progress import Progress, counted
from coref.batch.tables import write_parquet
from coref.batch.work import Batch, Outcome, Record, batches
from coref.errors import CorefWarning, InputError

Engine = Callable[
    [Job, Iterable[Batch]], Generator[Outcome, None, None]
]  # yields in the order given


def run_to_stream(
    job: Job, engine: Engine, records: Iterator[Record], stream: TextIO, progress: Progress
) -> None:
    head, skipped = job.rendering.head(), 0
    with progress.showing(), closing(_outcomes(job, engine, records, progress)) as outcomes:
        for outcome in outcomes:
            with tqdm.external_write_mode(sys.stderr):
                stream.write(head + "".join(outcome.parts))
                stream.flush()
            head, skipped = "", skipped + outcome.skipped
        stream.write(head + job.rendering.tail())
        stream.flush()
    progress.summarise(0, skipped)


def run_to_file(
    job: Job,
    engine: Engine,
    records: Iterator[Record],
    output: Path,
    resume: bool,
    progress: Progress,
) -> None:
    parquet = job.rendering.format == "parquet"
    convert = partial(write_parquet, job.skip_errors) if parquet else None

    def encoded(text: str) -> bytes:
        data = (("" if file.records else job.rendering.head()) + text).encode()
        # Each stretch is a whole gzip member, so the file can be cut and continued after any.
        return (
            gzip.compress(data, 6, mtime=0) if parquet or output.suffix.lower() == ".gz" else data
        )

    with progress.showing(), JournalledFile(output, job, convert) as file:
        if resume:
            file.pass_over_done(records)
        else:
            file.warn_of_unfinished_work()
        if earlier := file.records - file.skipped:
            progress.say(f"resuming after {counted(earlier, 'document')}")
        try:
            with closing(_outcomes(job, engine, records, progress, file.arithmetic)) as outcomes:
                for outcome in outcomes:
                    file.write(encoded("".join(outcome.parts)), outcome)
            tail = job.rendering.tail()
            file.finish(encoded(tail) if tail or not file.records else b"", keep_journal=resume)
        except BaseException as error:
            if not (file.records and file.partial.exists()):
                raise
            kept = f"{file.partial} keeps the first {counted(file.records, 'record')}"
            kept += "; to go on, run again with --resume"
            if isinstance(error, InputError):
                raise InputError(f"{error.cause}. {kept}", error.path, error.line) from None
            if isinstance(error, OSError):
                cause = f"{error.strerror or error}. {kept}"
                raise OSError(error.errno, cause, error.filename) from None
            progress.say(kept)
            raise
    progress.summarise(earlier, file.skipped)


def _outcomes(
    job: Job,
    engine: Engine,
    records: Iterator[Record],
    progress: Progress,
    earlier: Sequence[str] = (),
) -> Generator[Outcome, None, None]:
    """The outcomes that have something to write. A bad record raises, after those before it.

    ``earlier`` is the arithmetic of the results that these will follow.
    """
    kinds = list(earlier)
    with closing(engine(job, batches(progress.following(records), job.skip_errors))) as outcomes:
        for outcome in outcomes:
            if outcome.arithmetic and outcome.arithmetic not in kinds:
                if kinds:
                    outcome.warnings.append(_mixed(kinds, outcome.arithmetic, bool(earlier)))
                kinds.append(outcome.arithmetic)
            for message in outcome.warnings:
                warnings.warn(message, CorefWarning, stacklevel=1)
            if outcome.parts:
                yield outcome
                progress.advance(outcome)
            if outcome.stop is not None:
                raise outcome.stop


def _mixed(before: Sequence[str], now: str, resumed: bool) -> str:
    remedy = UNIFORM if resumed else "name one --device and --precision for all workers"
    cause = f"earlier results were computed in {' and '.join(before)}, and these in {now}"
    return f"{cause}, which can change clusters; {remedy}"
