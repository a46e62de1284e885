"""The ratios that a section's figures give, and the targets that the bundled models are held to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from experiments.benchmark.systems import FASTCOREF, IMPORTS

LARGE = ("bert-large", "accurate")
MILLION = 1_000_000
CLOCKS = {"seconds": "by the clock", "cpu_seconds": "in CPU time"}
FAST_OVER_RELEASE = {"articles": 1.3, "two-sentence texts": 1.6}
Rounds = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Figure:
    model: str
    measure: str
    value: float | None  # None: a run that it needs failed
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    rounds: tuple[float, ...] = ()  # the same figure from each round alone

    @property
    def met(self) -> bool | None:
        """None if there is no target."""
        if self.at_least is not None:
            return self.value is not None and self.value >= self.at_least
        if self.at_most is not None:
            return self.value is not None and self.value <= self.at_most
        return None


def words_a_second(rounds: Rounds) -> float:
    return sum(run["words"] for run in rounds) / sum(run["seconds"] for run in rounds)


def figures(name: str, section: Mapping[str, Any]) -> list[Figure]:
    """All from the one section, so that both sides of a ratio come from the same run."""
    derive = {"speed": _speed, "book": _book, "novel": _novel, "million": _million}
    derive |= {"start": _start, "release": _paired, "precision": _paired}
    return list(derive[name](section))


def _speed(section: Mapping[str, Any]) -> Iterator[Figure]:
    found = section["measured"]

    def seconds(system: str, workload: str) -> list[float]:
        return [run["seconds"] for run in found[system]["rounds"][workload]]

    for model, plain in section["settings"]["plain"].items():
        fast, large = model == "fast", model in LARGE
        for workload, rounds in found[model]["rounds"].items():
            ours, bare = seconds(model, workload), seconds(plain, workload)
            if FASTCOREF in found:
                value, each = _ratio(seconds(FASTCOREF, workload), ours)
                measure = f"speed against fastcoref, {workload}"
                yield Figure(model, measure, value, "×", at_least=2 if fast else None, rounds=each)
            value, each = _ratio(bare, ours)
            measure = f"speed against its plain encoder, {workload}"
            yield Figure(model, measure, value, "×", at_least=2.5 if large else None, rounds=each)
            outside = [100 * (run["seconds"] - run["encoder_seconds"]) for run in rounds]
            value, each = _ratio(outside, bare)
            measure = f"time outside the encoder, against the plain encoder's, {workload}"
            yield Figure(model, measure, value, "%", at_most=12 if large else None, rounds=each)
        if fast:
            starts = tuple(found[model]["first_seconds"])
            yield Figure(model, "first result", median(starts), " s", at_most=8, rounds=starts)
            yield Figure(model, "peak memory", found[model]["peak_gb"], " GB", at_most=1.5)


def _start(section: Mapping[str, Any]) -> Iterator[Figure]:
    found, model = section["measured"], section["settings"]["model"]
    for name, runs in found.items():
        for key, clock in CLOCKS.items() if name != IMPORTS else ():
            imports = fmean(run[key] for run in found[IMPORTS])
            each = tuple(run[key] / imports for run in runs)
            most = 1.4 if name == model == "accurate" else None
            measure = f"cold start against the imports, {clock}"
            yield Figure(name, measure, fmean(each), "×", at_most=most, rounds=each)


def _paired(section: Mapping[str, Any]) -> Iterator[Figure]:
    found = section["measured"]
    for name, yardstick in section["settings"]["against"].items():
        for workload, rounds in found[name]["rounds"].items():
            least = FAST_OVER_RELEASE[workload] if name == "fast" else None
            for key, clock in CLOCKS.items():
                theirs = [run[key] for run in found[yardstick]["rounds"][workload]]
                value, each = _ratio(theirs, [run[key] for run in rounds])
                measure = f"speed against {yardstick}, {workload}, {clock}"
                yield Figure(name, measure, value, "×", at_least=least, rounds=each)


def _ratio(above: Sequence[float], below: Sequence[float]) -> tuple[float, tuple[float, ...]]:
    return sum(above) / sum(below), tuple(a / b for a, b in zip(above, below, strict=True))


def _book(section: Mapping[str, Any]) -> Iterator[Figure]:
    runs = section["measured"]
    few, many = section["settings"]["words"]
    for key, what, most in (("seconds", "time", 12), ("peak_gb", "peak memory", 1.5)):
        value = None
        if not any("failure" in run for run in runs):
            small, large = (fmean(r[key] for r in runs if r["words"] == n) for n in (few, many))
            value = large / small
        measure = f"{what}, {many:,} words against {few:,}"
        target = most if (few, many) == (10_000, 100_000) else None
        yield Figure(runs[0]["system"], measure, value, "×", at_most=target)


def _novel(section: Mapping[str, Any]) -> Iterator[Figure]:
    """Nothing to derive: the result is who finishes."""
    yield from ()


def _million(section: Mapping[str, Any]) -> Iterator[Figure]:
    (run,) = section["measured"]
    value = None if "failure" in run else run["peak_gb"]
    target = 4 if run["system"] == "fast" and run["words"] >= MILLION else None
    yield Figure(
        run["system"], f"peak memory, {run['words']:,} words", value, " GB", at_most=target
    )
