"""Resolving batches on Dask workers. Dask schedules them, and redoes a lost worker's."""

from __future__ import annotations

import logging
import os
import threading
import uuid
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from coref import __version__
from coref.batch.digests import model_digest
from coref.batch.job import Job, with_absolute_paths
from coref.batch.work import Batch, Outcome, collected_warnings, resolve_batch, unreadable
from coref.document import Document
from coref.errors import CorefWarning, InputError

if TYPE_CHECKING:
    from distributed import Client, Future

    from coref.resolver import Resolver

# Results are written in order, so this is how far the others can run ahead of a slow batch.
BATCHES_A_WORKER = 4
POLL_SECONDS = 2
_LOOPBACK = "127.0.0.1"
_ONE_BATCH = threading.Lock()


@dataclass(frozen=True)
class Cluster:
    """An engine: ``workers`` processes started here, or those of the ``scheduler`` there."""

    workers: int | None = None
    scheduler: str | None = None

    def __call__(self, job: Job, work: Iterable[Batch]) -> Generator[Outcome, None, None]:
        work = iter(work)
        for batch in work:  # no cluster is needed until there is a document
            if isinstance(batch, InputError):
                yield unreadable(job, batch)
            else:
                with self._client() as client:
                    yield from _outcomes(client, job, chain([batch], work))

    @contextmanager
    def _client(self) -> Iterator[Client]:
        from distributed import Client

        with ExitStack() as stack:
            stack.enter_context(_hushed())
            stack.enter_context(_environment_restored())
            address = self.scheduler or stack.enter_context(self._local_cluster())
            try:
                client = Client(address, set_as_default=False)
            except ValueError as error:
                cause = f"--scheduler takes an address such as tcp://HOST:8786 ({error})"
                raise InputError(cause) from None
            except OSError:
                raise ConnectionError(f"no Dask scheduler answers at {address}") from None
            yield stack.enter_context(client)

    def _local_cluster(self) -> Any:
        from dask.system import CPU_COUNT
        from distributed import LocalCluster

        return LocalCluster(
            n_workers=self.workers,
            threads_per_worker=max(1, CPU_COUNT // (self.workers or 1)),
            host=_LOOPBACK,
            dashboard_address=f"{_LOOPBACK}:0",  # Dask serves its health checks here regardless
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,  # Dask cannot spill a model, and would pause its worker for good
            silence_logs=logging.CRITICAL,
        )


@contextmanager
def _environment_restored() -> Iterator[None]:
    """Dask sets its workers' thread counts here, where any later child would inherit them."""
    before = dict(os.environ)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _hushed() -> Iterator[None]:
    """Dask logs tracebacks for failures that it recovers from or that become our message."""
    loggers = [logging.getLogger(name) for name in ("distributed", "tornado", "asyncio")]
    levels = [logger.level for logger in loggers]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # a book
        try:
            for logger in loggers:
                logger.setLevel(logging.CRITICAL + 1)
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)


def _outcomes(client: Client, job: Job, work: Iterator[Batch]) -> Iterator[Outcome]:
    from distributed import KilledWorker

    digest = job.identity["model"]
    job = replace(job, loading=with_absolute_paths(job.loading))
    pending: deque[tuple[Batch, Future | None]] = deque()
    run, lost = f"resolve-{uuid.uuid4().hex}", deque[str]()
    with _connected():
        client.subscribe_topic("all", partial(_note_loss, run, lost))
    while True:
        with _connected():
            workers = len(client.nthreads())
        room = max(0, BATCHES_A_WORKER * max(1, workers) - len(pending))
        for batch in islice(work, room):
            future = None
            if not isinstance(batch, InputError):
                task = partial(_resolve_on_worker, job, __version__, digest, batch)
                with _connected():
                    future = client.submit(task, key=f"{run}-{uuid.uuid4().hex}")
            pending.append((batch, future))
        if not pending:
            return
        batch, future = pending[0]
        if isinstance(batch, InputError):
            outcome = unreadable(job, batch)
        else:
            try:
                found = _awaited(future)
            except KilledWorker:
                raise ChildProcessError(_fatal(batch)) from None
            while lost:
                warnings.warn(lost.popleft(), CorefWarning, stacklevel=1)
            if found is None:
                if not workers:
                    cause = "the cluster has no workers; waiting for one to join"
                    warnings.warn(cause, CorefWarning, stacklevel=1)
                continue
            outcome = found
        pending.popleft()
        yield outcome


def _note_loss(run: str, lost: deque[str], event: tuple[float, Any]) -> None:
    """Called in Dask's own thread with each of the scheduler's events."""
    about = event[1]
    if isinstance(about, dict) and about.get("action") == "remove-worker":
        keys = [*about["processing-tasks"], *about["lost-computed-tasks"]]
        if any(str(key).startswith(run) for key in keys):
            lost.append(f"worker {about['worker']} was lost; its unfinished work is being redone")


def _awaited(future: Any) -> Outcome | None:
    """The result, unless it takes a while, in which workers may come and go."""
    with _connected():
        try:
            error = future.exception(timeout=POLL_SECONDS)
        except TimeoutError:
            return None
        if error is None:
            return future.result()
    raise error


@contextmanager
def _connected() -> Iterator[None]:
    from distributed.client import ClosedClientError

    try:
        yield
    except (OSError, CancelledError, ClosedClientError):
        raise ConnectionError("lost the connection to the Dask scheduler") from None


def _fatal(documents: list[Document]) -> str:
    return (
        f"workers keep dying on the batch that starts with document {documents[0].id!r}, "
        "perhaps for lack of memory; use fewer of them, or a smaller model"
    )


def _resolve_on_worker(job: Job, version: str, digest: str, documents: list[Document]) -> Outcome:
    """A worker gives all its threads to one batch: catching warnings is not thread-safe."""
    import torch
    from distributed import get_worker

    with _ONE_BATCH:
        torch.set_num_threads(get_worker().state.nthreads)
        resolver, messages = _loaded(tuple(job.loading.items()), version, digest)
        outcome = resolve_batch(job, resolver, documents)
    outcome.warnings[:0] = messages
    return outcome


@lru_cache(maxsize=1)
def _loaded(
    loading: tuple[tuple[str, Any], ...], version: str, digest: str
) -> tuple[Resolver, list[str]]:
    """The worker's model, kept between batches and runs, and the warnings of loading it."""
    from distributed import get_worker

    from coref.resolver import load

    # tqdm's own lock is a semaphore, which Python reports as leaked if this process is killed.
    tqdm.set_lock(threading.RLock())
    try:
        if version != __version__:
            raise InputError(f"has rgat-coref {__version__}, not {version}; install the same")
        if model_digest(dict(loading)) != digest:
            raise InputError("its model's files differ from those here; copy them over")
        with collected_warnings() as messages:
            resolver = load(**dict(loading))
    except InputError as error:
        raise InputError(f"worker {get_worker().address}: {error}") from None
    return resolver, messages
