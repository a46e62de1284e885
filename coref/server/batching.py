"""Resolving concurrent requests together, in threads that leave the server free to answer."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from coref.batch.work import BATCH_CHARACTERS
from coref.document import Document

if TYPE_CHECKING:
    from coref.resolver import Resolver
    from coref.result.resolution import Resolution

# Clients that were answered together come back together. Without a short wait for them, the
# first would be resolved alone, at several times the cost a word.
GAP_SECONDS, GATHER_SECONDS = 0.01, 0.05


@dataclass(frozen=True)
class _Request:
    document: Document
    render: Callable[[Resolution], str]
    answer: Future[str] = field(default_factory=Future)


class Batcher:
    """Texts longer than a batch have their own thread, so that none holds up the short ones."""

    def __init__(self, resolver: Resolver) -> None:
        self._short, self._long = _Lane(resolver), _Lane(resolver)

    def submit(self, document: Document, render: Callable[[Resolution], str]) -> Future[str]:
        """The rendered result. A future that is cancelled before its turn costs nothing."""
        request = _Request(document, render)
        (self._long if len(document.text) > BATCH_CHARACTERS else self._short).queue.put(request)
        return request.answer

    def close(self) -> None:
        """Finish all that was submitted."""
        for lane in (self._short, self._long):
            lane.queue.put(None)
            lane.thread.join()


class _Lane:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self.queue: SimpleQueue[_Request | None] = SimpleQueue()
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    def _run(self) -> None:
        while first := self.queue.get():
            batch = self._gathered(first)
            self._answer([r for r in batch if r.answer.set_running_or_notify_cancel()])

    def _gathered(self, first: _Request) -> list[_Request]:
        batch, size = [first], len(first.document.text)
        deadline = time.monotonic() + GATHER_SECONDS
        with suppress(Empty):
            while size < BATCH_CHARACTERS:
                request = self.queue.get(time.monotonic() < deadline, GAP_SECONDS)
                if request is None:
                    self.queue.put(None)
                    break
                batch.append(request)
                size += len(request.document.text)
        return batch

    def _answer(self, batch: Sequence[_Request]) -> None:
        try:
            results = self._resolver.pipe([request.document for request in batch])
            texts = [r.render(result) for r, result in zip(batch, results, strict=True)]
        except Exception as error:
            if len(batch) == 1:
                batch[0].answer.set_exception(error)
            else:  # only the request at fault may fail
                for request in batch:
                    self._answer([request])
        else:
            for request, text in zip(batch, texts, strict=True):
                request.answer.set_result(text)
