"""The measurements. Each returns the raw figures of one section, ready for JSON."""

import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from experiments.benchmark.processes import Failed, OverCap, System, started, timed
from experiments.benchmark.texts import count_words

Workloads = Mapping[str, Sequence[Sequence[str]]]


def measure_speed(systems: Sequence[System], workloads: Workloads, threads: int) -> dict[str, Any]:
    """Cold starts, then the rounds. The last cold start is the process that stays for those."""
    resolving = [system for system in systems if system.load[0] != "plain"]
    starts: dict[str, list[float]] = {system.name: [] for system in resolving}
    for _ in range(len(next(iter(workloads.values()))) - 1):
        for system in resolving:
            say(f"cold start: {system.name}")
            with started(system, threads) as worker:
                starts[system.name].append(worker.first_seconds)
    found = measure_rounds(systems, workloads, threads)
    for name, one in found.items():
        # A plain encoder gives no clusters, and so no first result.
        one["first_seconds"] = starts[name] + one["first_seconds"] if name in starts else []
    return found


def measure_rounds(systems: Sequence[System], workloads: Workloads, threads: int) -> dict[str, Any]:
    """Each workload's rounds of texts.

    A machine's speed drifts, so the systems take turns, in an order that reverses each time.
    Only one is ever busy.
    """
    found: dict[str, Any] = {}
    with ExitStack() as stack:
        turns = []
        for system in systems:
            say(f"cold start: {system.name}")
            worker = stack.enter_context(started(system, threads))
            rounds: dict[str, list[Any]] = {name: [] for name in workloads}
            found[system.name] = {"first_seconds": [worker.first_seconds], "rounds": rounds}
            turns.append((system.name, worker))
        for workload, dealt in workloads.items():
            for number, texts in enumerate(dealt, 1):
                say(f"{workload}: round {number} of {len(dealt)}")
                size = {"texts": len(texts), "words": count_words(texts)}
                for name, worker in turns:
                    found[name]["rounds"][workload].append(size | worker.run(texts))
                turns.reverse()
        for name, worker in turns:
            found[name] |= {"peak_gb": worker.peak_gb, "precision": worker.precision}
    return found


def measure_start(
    ours: System, others: Sequence[System], rounds: int, threads: int
) -> dict[str, list[dict[str, Any]]]:
    """Whole commands in turn. Ours runs once beforehand, to fill a new cache."""
    with tempfile.TemporaryDirectory() as cache:
        ours = replace(ours, variables={"COREF_CACHE": cache})
        say(f"{ours.name}: filling the cache")
        first = timed(ours, threads)
        turns = [*others, ours]
        found: dict[str, list[dict[str, Any]]] = {command.name: [] for command in turns}
        for number in range(1, rounds + 1):
            say(f"cold starts: round {number} of {rounds}")
            for command in turns:
                found[command.name].append(timed(command, threads))
            turns.reverse()
    if any(run["output"] != first["output"] for run in found[ours.name]):
        raise Failed(f"{ours.name} gave another result from the cache")
    return found | {f"{ours.name}, empty cache": [first]}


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
