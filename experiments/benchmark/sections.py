"""What each section measures, and the settings by which a finished one is recognised."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from coref.errors import InputError
from experiments.benchmark.measure import (
    Workloads,
    measure_document,
    measure_rounds,
    measure_speed,
    measure_start,
)
from experiments.benchmark.processes import System
from experiments.benchmark.systems import Model, as_command, importing, in_precision
from experiments.benchmark.texts import book, count_words


class Section(NamedTuple):
    settings: dict[str, Any]
    measure: Callable[[], Any]


def speed_section(
    models: Sequence[Model],
    rivals: Sequence[System],
    workloads: Workloads,
    threads: int,
) -> Section:
    plain = {model.plain.load: model.plain for model in models}
    systems = _distinct([*(model.ours for model in models), *rivals, *plain.values()])
    settings = _settings(systems, workloads, threads) | {
        "rounds": len(next(iter(workloads.values()))),
        "plain": {model.ours.name: plain[model.plain.load].name for model in models},
    }
    return Section(settings, lambda: measure_speed(systems, workloads, threads))


def start_section(ours: System, released: System | None, rounds: int, threads: int) -> Section:
    others = [importing(), *([as_command(released)] if released else [])]
    settings = _settings([*others, ours], None, threads) | {"rounds": rounds, "model": ours.name}
    return Section(settings, lambda: measure_start(as_command(ours), others, rounds, threads))


def release_section(ours: System, released: System, workloads: Workloads, threads: int) -> Section:
    return _paired([(ours, released)], workloads, threads)


def precision_section(ours: System, workloads: Workloads, threads: int) -> Section:
    pairs = [
        (in_precision(ours, "int8", capped), in_precision(ours, "float32", capped))
        for capped in (False, True)
    ]
    return _paired(pairs, workloads, threads)


def _paired(pairs: Sequence[tuple[System, System]], workloads: Workloads, threads: int) -> Section:
    """The first system of each pair is held against the second."""
    systems = [system for pair in pairs for system in pair]
    settings = _settings(systems, workloads, threads) | {
        "rounds": len(next(iter(workloads.values()))),
        "against": {system.name: yardstick.name for system, yardstick in pairs},
    }
    return Section(settings, lambda: measure_rounds(systems, workloads, threads))


def document_section(
    systems: Sequence[System],
    novels: Mapping[str, str],
    lengths: Sequence[int],
    threads: int,
    cap_gb: float | None = None,
) -> Section:
    """Each system on a document of each length in turn, always in a fresh process."""
    settings = _settings(_distinct(systems), [novels, lengths], threads) | {
        "novels": list(novels),
        "novel_words": count_words(novels.values()),
        "words": sorted(set(lengths)),
    }
    if cap_gb is not None:
        settings["cap_gb"] = cap_gb

    def measure() -> list[dict[str, Any]]:
        texts = (book(list(novels.values()), words) for words in lengths)
        return [measure_document(one, text, threads, cap_gb) for text in texts for one in systems]

    return Section(settings, measure)


def _distinct(systems: Sequence[System]) -> Sequence[System]:
    names = [system.name for system in systems]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two systems are called {twice[0]!r}; name a model with NAME=DIR")
    return systems


def _settings(systems: Iterable[System], texts: object, threads: int) -> dict[str, Any]:
    return {
        "systems": {system.name: system.about for system in systems},
        "texts": hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:12],
        "threads": threads,
    }
