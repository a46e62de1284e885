"""A run's progress bar, warnings and closing summary, on standard error."""

import sys
import time
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from tqdm import tqdm

from coref.batch.work import Outcome, Record
from coref.errors import CorefWarning
from coref.io.exits import say

LOG_SECONDS = 60  # between reports, where there is no terminal to draw a bar on


class Progress:
    def __init__(self, files: Sequence[Path], quiet: bool) -> None:
        self._quiet = quiet
        self._documents = self._words = 0
        self._started = self._reported = time.monotonic()
        self._start_up: float | None = None
        self._bar: tqdm | None = None
        sizes = [path.stat().st_size if path.is_file() else 0 for path in files]
        self._starts = dict(zip(files, accumulate(sizes, initial=0), strict=False))
        self._total, self._read = sum(sizes), 0  # in bytes; a pipe has no total
        self._ends: deque[int] = deque()  # of the records that are read but not yet answered

    def note_read(self, path: Path, size: int) -> None:
        self._read = min(self._total, self._starts.get(path, 0) + size)

    def following(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records to be answered. Reading runs ahead of results, far so on a cluster."""
        for record in records:
            self._ends.append(self._read)
            yield record

    @contextmanager
    def showing(self) -> Iterator[None]:
        """Warnings go above the bar. Python would remember each one shown, without bound."""
        show = warnings.showwarning

        @lru_cache(maxsize=256)
        def show_once(message: str) -> None:
            with tqdm.external_write_mode(sys.stderr):
                show(message, CorefWarning, "", 0)

        with warnings.catch_warnings():
            warnings.simplefilter("always", CorefWarning)
            warnings.showwarning = lambda message, *_, **__: show_once(str(message))
            try:
                yield
            finally:
                if self._bar is not None:
                    self._bar.close()

    def say(self, message: str) -> None:
        if not self._quiet:
            with tqdm.external_write_mode(sys.stderr):
                say(message)

    def advance(self, outcome: Outcome) -> None:
        now = time.monotonic()
        done = max(self._ends.popleft() for _ in outcome.parts)
        self._documents += len(outcome.parts) - outcome.skipped
        self._words += outcome.words
        if self._quiet or not outcome.seconds:
            return
        if self._start_up is None:
            self._start_up = max(0.0, now - outcome.seconds - self._started)
        if sys.stderr.isatty():
            self._draw(done)
        elif now - self._reported >= LOG_SECONDS:
            self._reported = now
            share = f"; about {done / self._total:.0%}" if self._total else ""
            self.say(f"so far {self._totals()}{share}")

    def summarise(self, earlier: int, skipped: int) -> None:
        """``earlier`` documents were resolved by other runs; ``skipped`` counts those runs' too."""
        notes = [f"resolved {self._totals()}"]
        if self._start_up is not None:
            notes[0] += f", after {self._start_up:,.1f} s of start-up"
        if earlier:
            notes.append(f"{earlier:,} done earlier")
        if skipped:
            notes.append(f"skipped {counted(skipped, 'bad record')}")
        self.say("; ".join(notes))

    def _totals(self) -> str:
        seconds = time.monotonic() - self._started - (self._start_up or 0.0)
        rate = self._words / max(seconds, 1e-9)
        return f"{self._amount()} in {seconds:,.1f} s ({rate:,.0f} words a second)"

    def _amount(self) -> str:
        return f"{counted(self._documents, 'document')}, {counted(self._words, 'word')}"

    def _draw(self, done: int) -> None:
        if self._bar is None:
            known = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
            self._bar = tqdm(
                total=self._total or None,
                initial=done,
                bar_format=known if self._total else "{desc} [{elapsed}]",
                smoothing=0,  # files are read in blocks, so only the mean rate is steady
                file=sys.stderr,
                leave=False,
                dynamic_ncols=True,
            )
        self._bar.n = done
        self._bar.set_description_str(self._amount())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
