"""Validated settings. docs/settings.md describes each key."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from coref.errors import InputError
from coref.settings.values import assigned, build, line_of, within

ASSETS = Path(__file__).parent.parent / "assets"

Precision = Literal["auto", "float32", "int8", "float16"]


@dataclass(frozen=True)
class ModelConfig:
    """What a network is. The defaults are Joshi et al.'s BERT-large, without RGAT."""

    encoder: str = "google-bert/bert-large-cased"
    encoder_revision: str = "main"
    tokenizer: str = ""
    tokenizer_revision: str = "main"
    encoder_layers: tuple[int, ...] = ()
    encoder_units: tuple[str, ...] = ()
    encoder_training: Literal["full", "frozen", "lora"] = "full"
    lora_rank: int = within(8, 1)
    lora_alpha: float = 16.0
    lora_top_layers: int = 0

    max_segment_len: int = within(384, 8)
    max_training_sentences: int = within(3, 1)
    segmentation: Literal["independent", "overlap"] = "independent"
    natural_spacing: bool = False

    rgat: bool = False
    rgat_size: int = within(256, 1)
    rgat_relation_size: int = within(10, 1)
    rgat_attention_size: int = within(20, 1)
    rgat_samples: int = 4
    rgat_aggregate: Literal["sum", "mean", "max"] = "sum"
    rgat_combine: Literal["concat", "sum", "mean"] = "concat"
    rgat_attention: Literal["mixture", "own"] = "mixture"
    rgat_messages: Literal["base", "input"] = "base"
    rgat_symmetric: bool = False
    rgat_unit: bool = True
    rgat_gain: float = 1.0
    rgat_labels: bool = False
    rgat_layers: int = within(1, 1)

    span_unit: Literal["piece", "word"] = "piece"
    token_size: int = 0
    span_size: int = 0
    span_deviation: float = 0.0
    max_span_width: int = within(30, 1)
    whole_phrases: bool = False
    top_span_ratio: float = 0.4
    extra_top_spans: int = 0
    max_top_spans: int = within(3900, 1)
    max_top_antecedents: int = within(50, 1)
    ffnn_size: int = within(3000, 1)
    feature_size: int = within(20, 1)
    feature_deviation: float = within(0.02, 1e-6)
    coref_depth: int = within(2, 1)
    dropout_rate: float = within(0.3, 0, 0.99)
    standardise: bool = False
    encoder_dropout_rate: float = within(0.0, 0, 0.99)
    max_num_speakers: int = within(20, 1)
    genres: tuple[str, ...] = ("bc", "bn", "mz", "nw", "pt", "tc", "wb")
    schemes: tuple[str, ...] = ()
    match_features: bool = False
    word_distances: bool = False
    syntax_features: bool = False
    pair_features: bool = False
    link_scores: bool = False

    @property
    def needs_syntax(self) -> bool:
        return self.rgat or self.reads_span_syntax

    @property
    def reads_span_syntax(self) -> bool:
        return self.syntax_features or self.pair_features or self.whole_phrases


@dataclass(frozen=True)
class TrainConfig:
    """How a network is fitted."""

    seed: int = 0
    num_epochs: int = within(20, 1)
    max_steps: int = 0
    documents_per_step: int = 0
    words_per_step: int = 0
    corpus_weights: tuple[float, ...] = ()
    crop_segments: int = 0
    bert_learning_rate: float = 1e-5
    task_learning_rate: float = 2e-4
    adam_weight_decay: float = 0.01
    adam_eps: float = 1e-6
    warmup_ratio: float = within(0.1, 0, 1)
    max_grad_norm: float = 1.0
    mention_loss_coef: float = 0.0
    partial_loss_coef: float = 1.0
    given_share: float = within(0.0, 0, 1)
    gap_all_spans: bool = False
    norm_penalty: float = 0.0
    average_decay: float = within(0.0, 0, 0.99999)
    mixed_precision: Literal["off", "auto", "bfloat16", "float16"] = "off"
    gradient_checkpointing: bool = False
    cache_lower_layers: bool = False
    packed_layers: bool = False
    layer_dropout_rate: float = within(0.0, 0, 0.99)
    eval_frequency: int = 0
    checkpoint_frequency: int = within(1000, 1)


@dataclass(frozen=True)
class PredictConfig:
    """How a trained network is applied. These can change without retraining."""

    precision: Precision = "float32"
    int8_ranker: bool = False
    bfloat16_attention: bool = False
    fixed_scales: bool = False
    singletons: bool = False
    link_bias: float = within(0.0, -100, 100)
    scheme_link_biases: tuple[float, ...] = within((), -100, 100)
    singleton_cut: float = within(0.0, -100, 100)
    mention_cut: float = within(-100.0, -100, 100)
    pair_cut: float = within(-100.0, -100, 100)
    short_text_cut: float = within(-100.0, -100, 100)
    window_words: int = within(6000, 1)
    carried_spans: int = 200
    carried_mentions: int = 300
    name_rule_words: int = 0
    speaker_rules: bool = False
    grammar_rules: bool = False
    rewrite_threshold: float = within(0.5, 0, 1)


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
                raise InputError(f"unknown setting {key!r}{hint}", origin, line_of(key, text))
        # A revision belongs to its repository, so another name does not keep it.
        moved = [
            key for key in ("encoder", "tokenizer") if values.get(key, known[key]) != known[key]
        ]
        merged = known | {f"{key}_revision": "main" for key in moved} | dict(values)
        return Config(
            build(ModelConfig, merged, origin, text),
            build(TrainConfig, merged, origin, text),
            build(PredictConfig, merged, origin, text),
        )

    def overridden(self, assignments: Iterable[str]) -> Config:
        """A copy with ``KEY=VALUE`` settings."""
        return self.updated(assigned(assignments, self.flat()), "--set")
