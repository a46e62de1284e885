"""The measurements. Each returns the raw figures of one section, ready for JSON."""

import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from experiments.benchmark.processes import Failed, OverCap, System, started
from experiments.benchmark.texts import count_words


def measure_speed(
    systems: Sequence[System], workloads: Mapping[str, Sequence[Sequence[str]]], threads: int
) -> dict[str, Any]:
    """Cold starts, then each workload's rounds of texts.

    A machine's speed drifts, so the systems take turns, in an order that reverses each time.
    Only one is ever busy. The last cold start is the process that stays for the rounds.
    """
    found: dict[str, Any] = {
        system.name: {"first_seconds": [], "rounds": {name: [] for name in workloads}}
        for system in systems
    }
    rounds = len(next(iter(workloads.values())))
    for _ in range(rounds - 1):
        for system in systems:
            if system.load[0] != "plain":  # which gives no clusters, and so no first result
                say(f"cold start: {system.name}")
                with started(system, threads) as worker:
                    found[system.name]["first_seconds"].append(worker.first_seconds)
    with ExitStack() as stack:
        turns = []
        for system in systems:
            say(f"cold start: {system.name}")
            worker = stack.enter_context(started(system, threads))
            if system.load[0] != "plain":
                found[system.name]["first_seconds"].append(worker.first_seconds)
            turns.append((system.name, worker))
        for workload, dealt in workloads.items():
            for number, texts in enumerate(dealt, 1):
                say(f"{workload}: round {number} of {rounds}")
                size = {"texts": len(texts), "words": count_words(texts)}
                for name, worker in turns:
                    found[name]["rounds"][workload].append(size | worker.run(texts))
                turns.reverse()
        for name, worker in turns:
            found[name] |= {"peak_gb": worker.peak_gb, "precision": worker.precision}
    return found


def measure_document(
    system: System, text: str, threads: int, cap_gb: float | None = None
) -> dict[str, Any]:
    """One document in a fresh process. The time leaves out loading, and the peak includes it.

    Failing on the document is a result. A system that cannot even start is an error.
    """
    words = count_words([text])
    say(f"{words:,} words: {system.name}")
    found = {"system": system.name, "words": words}
    try:
        with started(system, threads, cap_gb) as worker:
            found |= {"loaded_gb": worker.peak_gb, "precision": worker.precision}
            start = time.perf_counter()
            try:
                found |= worker.run([text])
            except Failed as failure:
                found |= {"failure": str(failure), "seconds": time.perf_counter() - start}
            return found | {"peak_gb": worker.peak_gb}
    except OverCap as failure:
        return found | {"failure": f"{failure} while loading"}


def say(message: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {message}", file=sys.stderr)
