"""Running a system in a fresh process, on a set number of cores and under a memory cap."""

from __future__ import annotations

import json
import os
import re
import select
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

CHECKOUT = Path(__file__).resolve().parents[2]
FIRST_TEXT = "Ines lost her badge on the train. A guard found it and sent it back to her."
POLL_SECONDS = 0.05
_THREAD_POOLS = ("OMP", "MKL", "OPENBLAS", "RAYON")


@dataclass(frozen=True)
class System:
    name: str
    python: str
    load: tuple[Any, ...]  # a key of worker.LOADERS and its arguments, or a command's arguments
    about: dict[str, Any]  # what the results record of it
    checkout: Path = CHECKOUT  # whose code it runs
    variables: dict[str, str] = field(default_factory=dict)  # for its environment


class Failed(OSError):
    """A system crashed, or lost a text."""


class OverCap(Failed):
    """A system was stopped for using more memory than it was allowed."""


def environment(threads: int) -> dict[str, str]:
    pools = {f"{pool}_NUM_THREADS": str(threads) for pool in _THREAD_POOLS}
    return os.environ | pools | {"CUDA_VISIBLE_DEVICES": ""}


def last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2]


class Worker:
    """A running system. Make one with ``started``."""

    def __init__(
        self, name: str, process: subprocess.Popen[bytes], log: IO[bytes], cap_gb: float | None
    ) -> None:
        self._name, self._process, self._log, self._cap_gb = name, process, log, cap_gb
        self.peak_gb = 0.0  # the most resident memory that it has held, loading included
        self.first_seconds = 0.0  # from the start of the process to its first result
        self.precision = ""

    def run(self, texts: Sequence[str]) -> dict[str, Any]:
        """The system's own timing of these texts, and its other figures."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        used = self._cpu_seconds()
        with suppress(BrokenPipeError):  # it has died, and its log says why
            requests.write(json.dumps(texts).encode() + b"\n")
            requests.flush()
        answered = False
        while not answered:
            answered = bool(select.select([replies], [], [], POLL_SECONDS)[0])
            self._watch_memory()
        if not (line := replies.readline()):
            status = self._process.wait()
            self._log.seek(0)
            cause = f"signal {-status}" if status < 0 else last_line(self._log.read())
            raise Failed(f"{self._name} crashed: {cause}")
        reply = json.loads(line)
        if (results := reply.pop("texts")) != len(texts):
            raise Failed(f"{self._name} gave {results} results for {len(texts)} texts")
        self.precision = reply.pop("precision")
        return reply | {"cpu_seconds": self._cpu_seconds() - used}

    def _cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")  # user and system

    def _watch_memory(self) -> None:
        # The kernel's high-water mark misses no spike. Unlike ru_maxrss, it is not inherited.
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        if found := re.search(r"VmHWM:\s*(\d+) kB", status):
            self.peak_gb = max(self.peak_gb, int(found[1]) * 1024 / 1e9)
        if self._cap_gb is not None and self.peak_gb > self._cap_gb:
            raise OverCap(f"{self._name} passed the cap of {self._cap_gb:g} GB")


@contextmanager
def started(system: System, threads: int, cap_gb: float | None = None) -> Iterator[Worker]:
    """A fresh process that has given its first result. It is killed when the block ends."""
    command = [system.python, "-m", "experiments.benchmark.worker", json.dumps(system.load)]
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=system.checkout,
            env=environment(threads) | system.variables,
        )
        try:
            _confine(process, threads)
            worker = Worker(system.name, process, log, cap_gb)
            worker.run([FIRST_TEXT])
            worker.first_seconds = time.perf_counter() - start
            yield worker
        finally:
            process.kill()
            process.communicate()


def timed(command: System, threads: int) -> dict[str, Any]:
    """What a command costs from the start of its process to the end, and what it prints."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        with subprocess.Popen(
            [command.python, *command.load],
            stdout=output,
            stderr=log,
            cwd=command.checkout,
            env=environment(threads) | command.variables,
        ) as process:
            _confine(process, threads)
            # The peak starts from that of this process, which is far smaller.
            _, status, used = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        output.seek(0)
        log.seek(0)
        if status:
            raise Failed(f"{command.name} failed: {last_line(log.read())}")
        return {
            "seconds": seconds,
            "cpu_seconds": used.ru_utime + used.ru_stime,
            "peak_gb": used.ru_maxrss * 1024 / 1e9,
            "output": output.read().decode(),
        }


def _confine(process: subprocess.Popen[bytes], threads: int) -> None:
    """Threads that no variable governs get no further cores either."""
    os.sched_setaffinity(process.pid, sorted(os.sched_getaffinity(0))[:threads])
