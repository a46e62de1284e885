"""The trainable GAP systems and their settings. Reading these needs no torch."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from coref.errors import InputError
from coref.settings.config import Config
from coref.settings.values import assigned, build, within


@dataclass(frozen=True)
class Options:
    """The defaults are the Stanford report's, but for stopping on the validation rows."""

    vectors: str = ""
    neutral_vectors: bool = False
    sentence_positions: bool = True
    gender: Literal["kept", "ze", "swapped"] = "kept"

    seed: int = within(0, 0, 2**32)
    folds: int = within(1, 1)
    num_epochs: int = within(100, 1)
    batch_size: int = within(16, 2)
    learning_rates: tuple[float, ...] = (5e-4,)
    schedule: Literal["constant", "decay", "paper"] = "constant"
    patience: int = 5
    keep: Literal["best", "last"] = "best"
    norm_penalty: float = 0.0


class System(NamedTuple):
    network: str  # its module in coref.gap.published.systems, and its class
    reads: set[str]  # what the extractor must give it
    settings: dict[str, Any]


_ENCODER = {
    "encoder": "google-bert/bert-large-uncased",
    "encoder_revision": "6da4b6a26a1877e173fca3225479512db81a5e5b",
    "encoder_training": "frozen",
    "max_segment_len": 512,
}
_PAPER = {"folds": 5, "norm_penalty": 0.035}
_EXACT = _PAPER | {"batch_size": 4, "learning_rates": [1e-4], "schedule": "paper", "patience": 0}
_QUICK = _PAPER | {
    "batch_size": 64,
    "learning_rates": [2e-3, 5e-3],
    "schedule": "decay",
    "num_epochs": 25,
    "patience": 10,
}

SYSTEMS = {
    "distances": System("features.FeatureNetwork", {"distances"}, {"patience": 20}),
    "features": System("features.FeatureNetwork", {"features"}, {}),
    "vectors": System("word_vectors.VectorNetwork", {"features", "vectors"}, {}),
    "characters": System("char_cnn.CharacterNetwork", {"features", "vectors", "spellings"}, {}),
    "bilstm": System("bilstm.AttentiveLSTM", {"features", "vectors", "spellings"}, {}),
    "bert-features": System(
        "bert_features.BertFeatures", {"features", "states"}, {"batch_size": 64}
    ),
    "bert-fc": System("bert_fc.BertFC", {"states"}, _QUICK),
    "rgcn": System("rgcn.RGCNClassifier", {"states", "edges"}, _QUICK),
    "rgat": System("rgat.RGATClassifier", {"states", "neighbours"}, _QUICK),
    "rgat-exact": System("rgat.RGATClassifier", {"states", "neighbours"}, _EXACT),
}

# The settings that only some systems have, by what those systems read.
_SETTINGS_OF = {
    "features": ("sentence_positions",),
    "vectors": ("vectors", "neutral_vectors"),
    "states": (
        *("encoder", "encoder_revision", "tokenizer", "tokenizer_revision"),
        *("encoder_layers", "max_segment_len", "precision"),
    ),
    "edges": ("rgat_size",),
    # A row keeps only its targets' own neighbours, unlabelled, so there is one layer and no labels.
    "neighbours": (
        *("rgat_size", "rgat_relation_size", "rgat_attention_size", "rgat_samples", "rgat_unit"),
        *("rgat_aggregate", "rgat_combine", "rgat_attention", "rgat_messages", "rgat_symmetric"),
    ),
}


@dataclass(frozen=True)
class Recipe:
    """A system with all its settings. ``config`` holds those of the encoder and the RGAT layer."""

    name: str
    options: Options = Options()
    config: Config = field(default_factory=lambda: Config().updated(_ENCODER, __name__))

    @classmethod
    def of(cls, name: str) -> Recipe:
        return cls(name).updated(SYSTEMS[name].settings, name)

    @property
    def reads(self) -> set[str]:
        return SYSTEMS[self.name].reads

    def flat(self) -> dict[str, Any]:
        """The settings that bear on this system."""
        own = asdict(self.options)
        special = {key for keys in _SETTINGS_OF.values() for key in keys}
        keys = [key for key in own if key not in special]
        keys += [key for what, some in _SETTINGS_OF.items() if what in self.reads for key in some]
        values = self.config.flat() | own
        return {key: values[key] for key in keys}

    def updated(self, values: Mapping[str, Any], origin: str | Path) -> Recipe:
        known, own = self.flat(), asdict(self.options)
        for key in values:
            if key not in known:
                cause = f"{self.name} has no setting {key!r}; it has {', '.join(known)}"
                raise InputError(cause, origin)
        if type(rate := values.get("learning_rates")) in (int, float):
            values = {**values, "learning_rates": [rate]}
        options = build(Options, own | dict(values), origin, "")
        if not options.learning_rates:
            raise InputError("learning_rates must hold at least one rate", origin)
        shared = {key: value for key, value in values.items() if key not in own}
        return replace(self, options=options, config=self.config.updated(shared, origin))

    def anchored(self) -> Recipe:
        """A copy whose files are named so that it works from any folder."""
        named = {key: self.flat().get(key) for key in ("vectors", "encoder", "tokenizer")}
        paths = {k: str(Path(v).resolve()) for k, v in named.items() if v and Path(v).exists()}
        return self.updated(paths, self.name)


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    return assigned(assignments, Config().flat() | asdict(Options()))
