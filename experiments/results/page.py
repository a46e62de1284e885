"""The stored figures as Markdown tables, and their places on the page."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from coref.errors import InputError
from coref.gap.scorecard import shown
from coref.scoring.counts import CONLL_METRICS, METRICS
from experiments.results.entity_rows import ENTITIES
from experiments.results.store import Models

ACCURACY = {
    "gum-dev": "OntoGUM dev, 30 documents",
    "gum-dev-given": "With its gold mentions given",
    "gum-test": "**OntoGUM test**, 30 documents",
    "gum-test-unseen": "Its 10 documents in genres that OntoGUM train lacks",
    "gum-test-raw": "OntoGUM test from raw text, without speakers",
    "litbank-dev": "LitBank fold 0 dev, singletons counted",
    "litbank-test": "**LitBank fold 0 test**, singletons counted",
}
_SHARES = "{0[precision]:.1f}, {0[coverage]:.1f}"
CONFIDENCE = (
    ("Calibration error, OntoGUM dev", "calibration-dev", "{0[error]:.3f}"),
    ("AUROC, OntoGUM dev", "calibration-dev", "{0[auroc]:.3f}"),
    ("Resolved text's precision and coverage, OntoGUM dev", "pronouns-dev", _SHARES),
    ("**Likewise, OntoGUM test**", "pronouns-test", _SHARES),
    ('LitBank fold 0 dev, "he" and "she"', "pronouns-dev-litbank", _SHARES),
    ("MASC dev, whose labels are noisy", "pronouns-dev-masc", _SHARES),
    ("Right edits of `noun_phrases`, OntoGUM dev", "nouns-dev", "{0[right]} of {0[made]}"),
)
GAP_COLUMNS = {
    "masculine": "Masculine",
    "feminine": "Feminine",
    "bias": "Bias",
    "micro_f1": "Micro-F1",
    "log_loss": "Log loss",
}
MARKS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖ"


class Table:
    """Cells of the models' figures, and under them the hardware that gave each."""

    def __init__(self, models: Models) -> None:
        self.models = models
        self._hardware: list[str] = []

    def figures(self, measure: str) -> Iterator[tuple[str, Any]]:
        """Each measured model's name, marked with its hardware, and its figures."""
        for name, model in self.models.items():
            if found := model["measures"].get(measure):
                yield f"`{name}`{self._mark(found)}", found

    def across(self, measure: str, cell: Callable[[Any], str]) -> list[str]:
        found = (model["measures"].get(measure) for model in self.models.values())
        return [cell(figures) + self._mark(figures) if figures else "" for figures in found]

    def markdown(self, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
        text = _grid(headings, rows)
        if len(self._hardware) == 1:
            return f"{text.replace(' ' + MARKS[0], '')}\n\nHardware: {self._hardware[0]}."
        key = "; ".join(f"{MARKS[index]} {name}" for index, name in enumerate(self._hardware))
        return f"{text}\n\nHardware: {key}." if key else "Not measured."

    def _mark(self, figures: Mapping[str, Any]) -> str:
        if figures["hardware"] not in self._hardware:
            self._hardware.append(figures["hardware"])
        return " " + MARKS[self._hardware.index(figures["hardware"])]


def _grid(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---", *["--:"] * (len(headings) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _f1(figures: Mapping[str, Any]) -> str:
    return "{:.1f} ({:.1f}–{:.1f})".format(figures["f1"], *figures["interval"])


def _accuracy(table: Table) -> str:
    rows = [[title, *table.across(measure, _f1)] for measure, title in ACCURACY.items()]
    return table.markdown(["", *(f"`{name}`" for name in table.models)], rows)


def _metrics(table: Table) -> str:
    headings = [f"{METRICS[name]} {part}" for name in CONLL_METRICS for part in ("P", "R", "F1")]
    rows = [[name, *(f"{x:.1f}" for x in f["metrics"])] for name, f in table.figures("gum-test")]
    return table.markdown(["OntoGUM test", *headings], rows)


def _int8(table: Table) -> str:
    row = table.across("gum-dev-int8", lambda figures: f"{figures['gain']:+.1f}")
    headings = ["OntoGUM dev", *(f"`{name}`" for name in table.models)]
    return table.markdown(headings, [["CoNLL F1 in int8, less that in float32", *row]])


def _gap(table: Table) -> str:
    rows = [
        [name, title, f"`{mode}`", _f1(found), *(shown(key, found[key]) for key in GAP_COLUMNS)]
        for split, title in (("dev", "gap-validation"), ("test", "gap-test"))
        for mode in ("pairs", "clusters")
        for name, found in table.figures(f"gap-{split}-{mode}")
    ]
    return table.markdown(["Model", "Rows", "Mode", "F1", *GAP_COLUMNS.values()], rows)


def _bias(table: Table) -> str:
    rows = []
    for name, found in table.figures("bias-test"):
        groups = [
            [scores[key] for key in keys]
            for scores in found["winobias"].values()
            for keys in (("pro", "anti"), ("difference",))
        ]
        groups += [list(found["winogender"][mode].values()) for mode in ("pairs", "clusters")]
        rows.append([name, *(", ".join(f"{x:.1f}" for x in group) for group in groups)])
    headings = ["Model", "Type 1: pro, anti", "Difference", "Type 2: pro, anti", "Difference"]
    return table.markdown(
        [*headings, "Winogender `pairs`: male, female, neutral", "`clusters`"], rows
    )


def _confidence(table: Table) -> str:
    rows = [[title, *table.across(measure, cell.format)] for title, measure, cell in CONFIDENCE]
    return table.markdown(["", *(f"`{name}`" for name in table.models)], rows)


def _gain(figures: Mapping[str, Any]) -> str:
    return "{:+z.1f} ({:+z.1f} to {:+z.1f})".format(*figures["gain"])


def _markup(table: Table) -> str:
    rows = []
    for name, found in table.figures("markup-dev"):
        forms = found["markdown"], found["html"]
        cells = [cell for form in forms for cell in (f"{form['f1']:.1f}", _gain(form))]
        same = f"{min(form['same_words'] for form in forms)} of {found['documents']}"
        rows.append([name, f"{found['plain']:.1f}", *cells, same])
    headings = ["OntoGUM dev", "Plain", "Markdown", "Change", "HTML", "Change", "Same words"]
    return table.markdown(headings, rows)


def _retrieval(table: Table) -> str:
    def cells(found: Mapping[str, Any]) -> list[str]:
        return [f"{found['written']:.1f} → {found['resolved']:.1f}", _gain(found)]

    measured = list(table.figures("retrieval-test"))
    rows = [
        [name, row["search"], str(row["words"]), *cells(row["pronoun"]), *cells(row["name"])]
        for name, found in measured
        for row in found["rows"]
    ]
    headings = ["Model", "Search", "Words a passage"]
    for _, found in measured[:1]:  # every model is asked the same questions
        for kind in ("pronoun", "name"):
            headings += [f"By {kind}, {found['rows'][0][kind]['questions']} questions", "Gain"]
    return table.markdown(headings, rows)


def _entities(table: Table) -> str:
    rows = [
        [title, floor, *table.across(f"entities-dev-{name}", cell.format)]
        for title, floor, name, cell in ENTITIES
    ]
    return table.markdown(["Dev sets", "Target", *(f"`{name}`" for name in table.models)], rows)


def server_table(reports: Sequence[Mapping[str, Any]], hardware: str) -> str:
    """From the reports of ``experiments.server_speed``, one a model."""
    rows = [
        [
            f"`{report['model']}`",
            *(f"{report[f'{name}_words_a_second']:,}" for name in ("pipe", "server")),
            f"{report['ratio']:.0%} ({min(ratios):.0%}–{max(ratios):.0%})",
            f"{report['requests']:,}",
            "{:,} → {:,}".format(*report["peak_megabytes"]),
            "Met" if report["met"] else "**Missed**",
        ]
        for report in reports
        for ratios in [report["ratio_by_round"]]
    ]
    headings = ["Model", "Words a second: `pipe`", "The server", "Share", "Requests", "Peak MB"]
    return f"{_grid([*headings, 'Targets'], rows)}\n\nHardware: {hardware}."


TABLES = {
    "accuracy": _accuracy,
    "metrics": _metrics,
    "int8": _int8,
    "gap": _gap,
    "bias": _bias,
    "confidence": _confidence,
    "entities": _entities,
    "markup": _markup,
    "retrieval": _retrieval,
}


def headline(models: Models) -> str:
    """The README's table: two of the page's test scores, so that the two cannot disagree."""
    table = Table(models)
    titles = {"gum-test": "OntoGUM test, CoNLL F1", "gap-test-pairs": "GAP test F1, names given"}
    rows = [[title, *table.across(name, "{0[f1]:.1f}".format)] for name, title in titles.items()]
    return table.markdown(["", *(f"`{name}`" for name in models)], rows)


def with_tables(page: str, models: Models) -> str:
    for name, table in TABLES.items():
        page = with_part(page, name, table(Table(models)))
    return page


def with_part(page: str, name: str, text: str) -> str:
    start, end = f"<!-- results: {name} -->", "<!-- end -->"
    if not (place := re.search(f"{start}(.*?){end}", page, re.DOTALL)):
        raise InputError(f"the page has no place for a table; add the lines {start} and {end}")
    return f"{page[: place.start(1)]}\n\n{text}\n\n{page[place.end(1) :]}"
