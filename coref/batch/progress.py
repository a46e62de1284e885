"""A run's progress bar, warnings and closing summary, on standard error."""

import gzip
import sys
import time
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from tqdm import tqdm

from coref.batch.work import Outcome
from coref.errors import CorefWarning

LOG_SECONDS = 60  # between reports, where there is no terminal to draw a bar on
_SAMPLE_BYTES = 1 << 22


class Progress:
    def __init__(self, files: Sequence[Path], quiet: bool) -> None:
        self._quiet = quiet
        self._documents = self._words = 0
        self._started = self._reported = time.monotonic()
        self._start_up: float | None = None
        self._bar: tqdm | None = None
        self._position = _Position(files)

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
            tqdm.write(f"coref: {message}", sys.stderr)

    def advance(self, outcome: Outcome) -> None:
        now = time.monotonic()
        self._documents += len(outcome.parts) - outcome.skipped
        self._words += outcome.words
        if self._quiet or not outcome.seconds:
            return
        if self._start_up is None:
            self._start_up = max(0.0, now - outcome.seconds - self._started)
        if sys.stderr.isatty():
            self._draw(outcome)
        elif now - self._reported >= LOG_SECONDS:
            self._reported = now
            share = self._position.share(outcome)
            self.say(f"so far {self._totals()}" + (f"; about {share:.0%}" if share else ""))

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

    def _draw(self, outcome: Outcome) -> None:
        share = self._position.share(outcome)
        if self._bar is None:
            known = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
            self._bar = tqdm(
                desc=self._amount(),
                total=None if share is None else 1.0,
                initial=share or 0.0,
                bar_format="{desc} [{elapsed}]" if share is None else known,
                file=sys.stderr,
                leave=False,
                dynamic_ncols=True,
            )
        self._bar.n = share or 0.0
        self._bar.set_description_str(self._amount())


class _Position:
    """Estimates how much of the input lies before a line, without reading it all."""

    def __init__(self, files: Sequence[Path]) -> None:
        sizes = [path.stat().st_size if path.is_file() else 0 for path in files]
        ends = list(accumulate(sizes))
        self._extents = dict(zip(map(str, files), zip(sizes, ends, strict=True), strict=True))
        self._total = sum(sizes)
        self._sampled, self._line_bytes = "", 0.0

    def share(self, outcome: Outcome) -> float | None:
        path, line = outcome.reached or ("", None)
        if not self._total:
            return None
        size, end = self._extents.get(path, (0, 0))
        if line is None or not size:
            return end / self._total
        if path != self._sampled:
            self._sampled, self._line_bytes = path, _bytes_a_line(path)
        return min(end, end - size + line * self._line_bytes) / self._total


def _bytes_a_line(path: str) -> float:
    try:
        with open(path, "rb") as file:
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            sample = (gzip.GzipFile(fileobj=file) if packed else file).read(_SAMPLE_BYTES)
            return file.tell() / max(1, sample.count(b"\n"))
    except (OSError, EOFError, zlib.error):
        return 0.0  # the reader will say what is wrong, when it gets there


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
