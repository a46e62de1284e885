"""What each section measures, and the settings by which a finished one is recognised."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from coref.errors import InputError
from experiments.benchmark.measure import measure_document, measure_speed
from experiments.benchmark.processes import System
from experiments.benchmark.systems import Model
from experiments.benchmark.texts import book, count_words


class Section(NamedTuple):
    settings: dict[str, Any]
    measure: Callable[[], Any]


def speed_section(
    models: Sequence[Model],
    rivals: Sequence[System],
    workloads: Mapping[str, Sequence[Sequence[str]]],
    threads: int,
) -> Section:
    plain = {model.plain.load: model.plain for model in models}
    systems = _distinct([*(model.ours for model in models), *rivals, *plain.values()])
    settings = _settings(systems, workloads, threads) | {
        "rounds": len(next(iter(workloads.values()))),
        "plain": {model.ours.name: plain[model.plain.load].name for model in models},
    }
    return Section(settings, lambda: measure_speed(systems, workloads, threads))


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
