"""The results as Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import Any

from experiments.benchmark.systems import FASTCOREF
from experiments.benchmark.targets import Figure, figures, words_a_second

TITLES = {
    "speed": "Speed",
    "start": "A cold start",
    "release": "Speed against a release",
    "precision": "int8 against float32",
    "book": "Time and memory by length",
    "novel": "A whole novel under a memory cap",
    "million": "One very long document",
}
METHOD = (
    "From raw text to clusters, parsing included, each system in its own process. Words are "
    "counted between white space. Memory is the process's peak resident size, loading included, "
    "in GB of 10⁹ bytes. Only the time to the first result includes loading."
)


def markdown(sections: Mapping[str, Any]) -> str:
    blocks = ["# Benchmark", METHOD]
    for name, title in TITLES.items():
        if section := sections.get(name):
            blocks += [f"## {title}", _conditions(section)]
            describe = {"speed": _speed, "start": _start, "release": _speed, "precision": _speed}
            blocks += describe.get(name, _documents)(section)
            if rows := [_figure_row(figure) for figure in figures(name, section)]:
                blocks.append(
                    _table(["Model", "Measure", "Result", "Range", "Target", "Met"], rows)
                )
            blocks.append("\n".join(_systems(section["settings"]["systems"])))
    return "\n\n".join(blocks) + "\n"


def _conditions(section: Mapping[str, Any]) -> str:
    machine = section["settings"]["machine"]
    return _text(
        f"{machine['processor']}, {machine['cores']} cores, {machine['memory_gb']} GB, "
        f"no GPU used. Threads: {section['settings']['threads']}. Measured on {section['date']}; "
        f"the load average beforehand was {section['load_average']:.2f}."
    )


def _speed(section: Mapping[str, Any]) -> list[str]:
    found = section["measured"]
    workloads = next(iter(found.values()))["rounds"]
    sizes = " and ".join(
        f"{sum(run['texts'] for run in rounds):,} {name} "
        f"({sum(run['words'] for run in rounds):,} words)"
        for name, rounds in workloads.items()
    )
    method = (
        f"{sizes} from OntoGUM dev. Rounds: {section['settings']['rounds']}, each with other "
        "texts, which the systems take in turn."
    )
    if "plain" in section["settings"]:
        method += (
            " The first result is the median of as many new processes, "
            "with the model already on disk. A plain encoder runs through transformers on segments "
            "batched by length, and finds no clusters."
        )
    headings = [f"Words a second, {name}" for name in workloads]
    rows = [
        [
            name,
            system["precision"],
            *(f"{words_a_second(rounds):,.0f}" for rounds in system["rounds"].values()),
            f"{median(system['first_seconds']):.1f}" if system["first_seconds"] else "",
            f"{system['peak_gb']:.2f}",
        ]
        for name, system in found.items()
    ]
    return [method, _table(["System", "Precision", *headings, "First result, s", "Peak GB"], rows)]


def _start(section: Mapping[str, Any]) -> list[str]:
    method = (
        "`coref resolve --text` on two sentences, from the start of its process to the end, with "
        f"the encoder already on disk. Means of {section['settings']['rounds']} runs, taken in "
        "turn. One run before those, with an empty cache, checks the encoder and converts it."
    )
    keys = {"seconds": ".1f", "cpu_seconds": ".1f", "peak_gb": ".2f"}
    rows = [
        [name, *(format(fmean(run[key] for run in runs), spec) for key, spec in keys.items())]
        for name, runs in section["measured"].items()
    ]
    return [method, _table(["Command", "Seconds", "CPU seconds", "Peak GB"], rows)]


def _documents(section: Mapping[str, Any]) -> list[str]:
    settings = section["settings"]
    method = f"One document, from {', '.join(settings['novels'])}."
    if max(run["words"] for run in section["measured"]) > settings["novel_words"]:
        method += f" Past {settings['novel_words']:,} words, the text repeats."
    if "cap_gb" in settings:
        method += f" A system is stopped when it passes {settings['cap_gb']:g} GB."
    formats = {"words": ",", "seconds": ".1f", "loaded_gb": ".2f", "peak_gb": ".2f"}
    rows = [
        [
            run["system"],
            *(format(run[key], spec) if key in run else "" for key, spec in formats.items()),
            "" if "failure" in run else f"{words_a_second([run]):,.0f}",
            f"failed: {run['failure']}" if "failure" in run else "finished",
        ]
        for run in section["measured"]
    ]
    headings = ["System", "Words", "Seconds", "Peak GB once loaded", "Peak GB", "Words a second"]
    return [_text(method), _table([*headings, "Outcome"], rows)]


def _figure_row(figure: Figure) -> list[str]:
    unit, rounds = figure.unit, figure.rounds
    bounds = {"at least": figure.at_least, "at most": figure.at_most}
    return [
        figure.model,
        figure.measure,
        "failed" if figure.value is None else f"{figure.value:.2f}{unit}",
        f"{min(rounds):.2f}–{max(rounds):.2f}" if len(rounds) > 1 else "",
        "".join(f"{side} {bound:g}{unit}" for side, bound in bounds.items() if bound is not None),
        {True: "met", False: "not met", None: ""}[figure.met],
    ]


def _systems(systems: Mapping[str, Any]) -> Iterator[str]:
    for name, about in systems.items():
        packages = ", ".join(f"{package} {number}" for package, number in about["versions"].items())
        usage = " Default batching, blank spaCy tokeniser." if name == FASTCOREF else ""
        yield "- " + _text(f"{name}: {about['weights']}; {packages}.{usage}")


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(_text, line))} |" for line in lines)


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))
