"""Validated settings. docs/training.md describes each key."""

from __future__ import annotations

import difflib
import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from coref.errors import InputError

ASSETS = Path(__file__).parent / "assets"

Precision = Literal["auto", "float32", "int8", "float16"]
Settings = TypeVar("Settings")


def _within(default: float, least: float, most: float = math.inf) -> Any:
    """A numeric setting with bounds. Every other number must just not be negative."""
    return field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True)
class ModelConfig:
    """What a network is. The defaults are Joshi et al.'s BERT-large, without RGAT."""

    encoder: str = "google-bert/bert-large-cased"
    encoder_revision: str = "main"
    tokenizer: str = ""
    encoder_layers: tuple[int, ...] = ()
    encoder_training: Literal["full", "frozen", "lora"] = "full"
    lora_rank: int = _within(8, 1)
    lora_alpha: float = 16.0
    lora_top_layers: int = 0

    max_segment_len: int = _within(384, 8)
    max_training_sentences: int = _within(3, 1)
    segmentation: Literal["independent", "overlap"] = "independent"

    rgat: bool = False
    rgat_size: int = _within(256, 1)
    rgat_relation_size: int = _within(10, 1)
    rgat_attention_size: int = _within(20, 1)
    rgat_samples: int = 4
    rgat_aggregate: Literal["sum", "mean", "max"] = "sum"
    rgat_combine: Literal["concat", "sum", "mean"] = "concat"
    rgat_attention: Literal["mixture", "own"] = "mixture"
    rgat_messages: Literal["base", "input"] = "base"
    rgat_symmetric: bool = False
    rgat_unit: bool = True
    rgat_gain: float = 1.0

    span_unit: Literal["piece", "word"] = "piece"
    token_size: int = 0
    span_size: int = 0
    span_deviation: float = 0.0
    max_span_width: int = _within(30, 1)
    top_span_ratio: float = 0.4
    extra_top_spans: int = 0
    max_top_spans: int = _within(3900, 1)
    max_top_antecedents: int = _within(50, 1)
    ffnn_size: int = _within(3000, 1)
    feature_size: int = _within(20, 1)
    feature_deviation: float = _within(0.02, 1e-6)
    coref_depth: int = _within(2, 1)
    dropout_rate: float = _within(0.3, 0, 0.99)
    standardise: bool = False
    encoder_dropout_rate: float = _within(0.0, 0, 0.99)
    max_num_speakers: int = _within(20, 1)
    genres: tuple[str, ...] = ("bc", "bn", "mz", "nw", "pt", "tc", "wb")
    schemes: tuple[str, ...] = ()
    match_features: bool = False
    word_distances: bool = False
    syntax_features: bool = False

    @property
    def needs_syntax(self) -> bool:
        return self.rgat or self.syntax_features


@dataclass(frozen=True)
class TrainConfig:
    """How a network is fitted."""

    seed: int = 0
    num_epochs: int = _within(20, 1)
    max_steps: int = 0
    documents_per_step: int = 0
    bert_learning_rate: float = 1e-5
    task_learning_rate: float = 2e-4
    adam_weight_decay: float = 0.01
    adam_eps: float = 1e-6
    warmup_ratio: float = _within(0.1, 0, 1)
    max_grad_norm: float = 1.0
    mention_loss_coef: float = 0.0
    norm_penalty: float = 0.0
    average_decay: float = _within(0.0, 0, 0.99999)
    mixed_precision: Literal["off", "bfloat16", "float16"] = "off"
    gradient_checkpointing: bool = False
    eval_frequency: int = 0
    checkpoint_frequency: int = _within(1000, 1)


@dataclass(frozen=True)
class PredictConfig:
    """How a trained network is applied. These can change without retraining."""

    precision: Precision = "float32"
    singletons: bool = False
    window_words: int = _within(6000, 1)
    carried_spans: int = 200
    carried_mentions: int = 300
    speaker_rules: bool = False
    rewrite_threshold: float = _within(0.5, 0, 1)


@dataclass(frozen=True)
class Config:
    """All settings. In a file they are flat, since no key belongs to two groups."""

    model: ModelConfig = ModelConfig()
    train: TrainConfig = TrainConfig()
    predict: PredictConfig = PredictConfig()

    def flat(self) -> dict[str, Any]:
        return asdict(self.model) | asdict(self.train) | asdict(self.predict)

    def updated(self, values: Mapping[str, Any], origin: str | Path, text: str = "") -> Config:
        """A copy with these settings. ``origin`` and its ``text`` locate a fault."""
        known = self.flat()
        for key in values:
            if key not in known:
                close = difflib.get_close_matches(key, list(known), n=1)
                hint = f"; did you mean {close[0]!r}?" if close else ""
                raise InputError(f"unknown setting {key!r}{hint}", origin, _line_of(key, text))
        merged = known | dict(values)
        return Config(
            _build(ModelConfig, merged, origin, text),
            _build(TrainConfig, merged, origin, text),
            _build(PredictConfig, merged, origin, text),
        )

    def overridden(self, assignments: Iterable[str]) -> Config:
        """A copy with ``KEY=VALUE`` settings. A value is TOML, or else a bare string."""
        values, known = {}, self.flat()
        for assignment in assignments:
            key, equals, value = assignment.partition("=")
            if not equals:
                raise InputError(f"expected KEY=VALUE, not {assignment!r}", "--set")
            try:
                values[key] = tomllib.loads(f"value = {value}")["value"]
            except tomllib.TOMLDecodeError:
                values[key] = value
            if isinstance(known.get(key), str) and not isinstance(values[key], str):
                values[key] = value
        return self.updated(values, "--set")


def _build(
    group: type[Settings], values: Mapping[str, Any], origin: str | Path, text: str
) -> Settings:
    kinds, checked = get_type_hints(group), {}
    for setting in fields(group):  # type: ignore[arg-type]
        key = setting.name
        try:
            bounds = setting.metadata.get("range", (0, math.inf))
            checked[key] = _checked(values[key], kinds[key], bounds)
        except ValueError as expected:
            cause = f"{key} must be {expected}, not {values[key]!r}"
            raise InputError(cause, origin, _line_of(key, text)) from None
    return group(**checked)


_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}


def _checked(value: Any, kind: Any, bounds: tuple[float, float]) -> Any:
    """``value`` as a ``kind``, or a ValueError that says what was expected."""
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise ValueError(f"one of {', '.join(get_args(kind))}")
        return value
    if get_origin(kind) is tuple:
        if not isinstance(value, list | tuple):
            raise ValueError("a list")
        return tuple(_checked(item, get_args(kind)[0], bounds) for item in value)
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind:
        raise ValueError(_KIND_NAMES[kind])
    least, most = bounds
    if kind in (int, float) and not (least <= value <= most and math.isfinite(value)):
        raise ValueError(f"at least {least}" if most == math.inf else f"from {least} to {most}")
    return value


def _line_of(key: str, text: str) -> int | None:
    found = re.search(rf'^[ \t]*["\[]?{re.escape(key)}["\]]?[ \t]*([=:]|$)', text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else None
