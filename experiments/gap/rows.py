"""The rows of the GAP tables: what each one runs, and what was published for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

DEVELOPMENT, VALIDATION, TEST = "gap-development.tsv", "gap-validation.tsv", "gap-test.tsv"


class Protocol(NamedTuple):
    title: str
    description: str
    train: tuple[str, ...]
    dev: tuple[str, ...]
    scored: str


PAPER = Protocol(
    "The RGAT paper's protocol",
    f"Trained on {TEST} and {VALIDATION} in five folds; scored on **{DEVELOPMENT}**. "
    "The paper publishes micro-F1.",
    (TEST, VALIDATION),
    (),
    DEVELOPMENT,
)
STANFORD = Protocol(
    "The Stanford report's protocol",
    f"Trained on {DEVELOPMENT}, with the epoch chosen on {VALIDATION}; scored on **{TEST}**. "
    "The report publishes the official F1.",
    (DEVELOPMENT,),
    (VALIDATION,),
    TEST,
)
MODELS_ON_VALIDATION, MODELS_ON_TEST = (
    Protocol(
        f"Document models on {scored.removesuffix('.tsv')}",
        f"Each model as it is, through the adapter; scored on **{scored}**.",
        (),
        (),
        scored,
    )
    for scored in (VALIDATION, TEST)
)


@dataclass(frozen=True)
class Row:
    name: str  # for --only, and of its folder
    title: str
    protocol: Protocol
    system: str  # a trainable system, a rule, or a document model's name or folder
    settings: Mapping[str, Any] = field(default_factory=dict)
    mode: str = ""  # for a document model
    published: Mapping[str, float] = field(default_factory=dict)


def _paper(name: str, title: str, system: str, micro_f1: float, **settings: Any) -> Row:
    return Row(name, title, PAPER, system, settings, published={"micro_f1": micro_f1})


def _reported(*figures: float) -> dict[str, float]:
    return dict(zip(("masculine", "feminine", "bias", "f1", "log_loss"), figures, strict=False))


def _stanford(name: str, title: str, system: str, *figures: float, **settings: Any) -> Row:
    return Row(name, title, STANFORD, system, settings, published=_reported(*figures))


_TABLE_I = {  # (m, n): summed, concatenated
    (5, 10): (81.5, 82.3),
    (10, 20): (81.7, 82.5),
    (30, 60): (80.9, 81.1),
}
_NEUTRAL = {"neutral_vectors": True}

_SYSTEM_ROWS = [
    Row("nearest", "The nearer name", STANFORD, "nearest"),
    Row("parallelism", "Parallelism", STANFORD, "parallelism", published={"f1": 66.9}),
    _stanford("distances", "Distances", "distances", 57.2, 58.3, 1.02, 57.7, 0.9423),
    _stanford("features", "Features", "features", 69.1, 67.9, 0.98, 68.5, 0.7856),
    _stanford("vectors", "+ word vectors", "vectors", 71.1, 70.0, 0.99, 70.5, 0.7686),
    _stanford(
        "neutral", "+ neutral vectors", "vectors", 71.0, 70.7, 0.99, 70.8, 0.7270, **_NEUTRAL
    ),
    Row(
        "no-positions",
        "+ neutral vectors, no sentence positions",
        STANFORD,
        "vectors",
        _NEUTRAL | {"sentence_positions": False},
        published={"log_loss": 0.7555},
    ),
    _stanford("ze", "+ neutral vectors, *ze*", "vectors", gender="ze", **_NEUTRAL),
    _stanford(
        "swapped", "+ neutral vectors, gender swaps", "vectors", gender="swapped", **_NEUTRAL
    ),
    _stanford(
        "characters", "+ characters", "characters", 71.7, 70.6, 0.98, 71.2, 0.7489, **_NEUTRAL
    ),
    _stanford("bilstm", "BiLSTM", "bilstm", 69.2, 70.6, 1.02, 69.9, 0.7626, **_NEUTRAL),
    _stanford("bert-features", "BERT + features", "bert-features", 74.0, 71.7, 0.97, 72.8, 0.7124),
    _paper("bert-fc", "BERT+fc", "bert-fc", 78.5),
    _paper("rgcn", "Gated R-GCN", "rgcn", 80.3),
    *(
        _paper(
            f"rgat-{m}-{n}-{combine}",
            f"RGAT, m = {m}, n = {n}, {combine}",
            "rgat",
            micro_f1,
            rgat_relation_size=m,
            rgat_attention_size=n,
            rgat_combine=combine,
        )
        for (m, n), figures in _TABLE_I.items()
        for combine, micro_f1 in zip(("sum", "concat"), figures, strict=True)
    ),
    Row(
        "rgat-exact",
        "RGAT, the exact recipe",
        PAPER,
        "rgat-exact",
        published={"micro_f1": 82.5, "log_loss": 0.491},
    ),
]
# The Stanford report's first row is NeuralCoref, a resolver that is not shown the names.
_OFF_THE_SHELF = _reported(54.6, 49.9, 0.92, 52.3)


def all_rows(models: Sequence[str]) -> list[Row]:
    """``models`` are bundled names or folders."""
    rows = list(_SYSTEM_ROWS)
    for protocol, split in ((MODELS_ON_VALIDATION, "validation"), (MODELS_ON_TEST, "test")):
        for mode in ("pairs", "clusters"):
            published = _OFF_THE_SHELF if (split, mode) == ("test", "clusters") else {}
            for model in models:
                name = Path(model).resolve().name
                title = f"{name}, {mode}"
                rows.append(
                    Row(f"{name}-{mode}-{split}", title, protocol, model, {}, mode, published)
                )
    return rows
