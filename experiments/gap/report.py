"""The tables and the confusion plot, from whichever rows have been measured."""

import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from coref.errors import InputError
from coref.gap.rows import CLASSES
from coref.gap.scorecard import shown
from coref.io.writing import replacing, write_text
from experiments.gap.measure import Result
from experiments.gap.rows import PAPER, Row

Measured = Sequence[tuple[Row, Result | None]]

COLUMNS = {
    "f1": "F1",
    "masculine": "Masculine",
    "feminine": "Feminine",
    "bias": "Bias",
    "micro_f1": "Micro-F1",
    "log_loss": "Log loss",
}
PLOT = "gap-confusion.png"
START, END = "<!-- python -m experiments.gap -->", "<!-- end -->"


def tables(measured: Measured) -> str:
    """One Markdown table for each protocol. Published figures are in brackets."""
    sections = []
    for protocol in dict.fromkeys(row.protocol for row, _ in measured):
        last = "Micro-F1 of single folds" if protocol is PAPER else "F1, 95% interval"
        lines = [["System", "Row", *COLUMNS.values(), last], ["---"] * 2 + ["--:"] * 7]
        lines += [_cells(row, result) for row, result in measured if row.protocol is protocol]
        table = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        sections.append(f"### {protocol.title}\n\n{protocol.description}\n\n{table}\n")
    return "\n".join(sections)


def _cells(row: Row, result: Result | None) -> list[str]:
    cells = [_title(row, result), "`{}`".format(re.sub(r"[`|\s]", " ", row.name))]
    for name in COLUMNS:
        ours = shown(name, result["scores"].get(name)) if result else ""
        published = f"({shown(name, row.published[name])})" if name in row.published else ""
        cells.append(f"{ours} {published}".strip())
    if result is None:
        return [*cells, "not run"]
    if row.protocol is PAPER:
        folds = [fold["micro_f1"] for fold in result["folds"]]
        spread = statistics.stdev(folds) if len(folds) > 1 else 0
        return [*cells, f"{statistics.mean(folds):.1f} ± {spread:.1f}"]
    return [*cells, "–".join(shown("f1", end) for end in result["scores"]["intervals"]["f1"])]


def _title(row: Row, result: Result | None) -> str:
    """With whatever makes this measurement differ from the recipe, or unfit to compare."""
    changes = result["changes"] if result else {}
    notes = [f"{key}={Path(v).name if isinstance(v, str) else v}" for key, v in changes.items()]
    if result and result.get("trained_rows"):
        notes.append(f"trained on {result['trained_rows']} of these rows")
    title = _escaped(row.title) if row.mode else row.title
    return f"{title} ({_escaped(', '.join(notes))})" if notes else title


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def plot_confusion(measured: Measured, path: Path) -> bool:
    """Plot each protocol's system of lowest log loss. False if none has probabilities."""
    best: dict[str, tuple[Row, Result]] = {}
    found = [
        (row, result) for row, result in measured if result and "confusion" in result["scores"]
    ]
    for row, result in sorted(found, key=lambda pair: pair[1]["scores"]["log_loss"]):
        best.setdefault(row.protocol.title, (row, result))
    if not best:
        return False
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4 * len(best), 3.8), layout="constrained")
    for axes, (row, result) in zip(
        figure.subplots(1, len(best), squeeze=False)[0], best.values(), strict=True
    ):
        counts = result["scores"]["confusion"]
        shares = [[count / max(1, sum(gold)) for count in gold] for gold in counts]
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for y, x in ((y, x) for y in range(len(CLASSES)) for x in range(len(CLASSES))):
            colour = "white" if shares[y][x] > 0.55 else "black"
            text = f"{counts[y][x]}\n{shares[y][x]:.0%}"
            axes.text(x, y, text, ha="center", va="center", color=colour)
        axes.set_xticks(range(len(CLASSES)), CLASSES)
        axes.set_yticks(range(len(CLASSES)), CLASSES)
        axes.set(xlabel="predicted", ylabel="gold")
        axes.set_title(f"{row.name}\non {row.protocol.scored}", fontsize=10, parse_math=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=100)
    return True


def update_page(page: Path, measured: Measured) -> None:
    """Put the tables between the page's two markers, and the plot in ``images`` beside it."""
    before, start, rest = page.read_text("utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise InputError(f"has no place for the tables; add the lines {START} and {END}", page)
    text = tables(measured)
    if plot_confusion(measured, page.parent / "images" / PLOT):
        text += f"\n![Confusion matrices of the best system in each table](images/{PLOT})\n"
    write_text(page, f"{before}{start}\n\n{text}\n{end}{after}")
