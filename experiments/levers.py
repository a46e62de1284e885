"""What is each accuracy lever worth? Train a small model with one change at a time.

python -m experiments.levers --corpora corpora --work runs/levers

Run it again to go on where it stopped.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

import coref
from coref.document import Document
from coref.io.exits import guarded
from coref.model.checkpoint import load_network
from coref.model.encoder.units import masked_units
from coref.settings.locating import model_folder
from coref.settings.model_folder import ModelSettings
from coref.settings.presets import read_config
from coref.text.parse import Parser
from coref.training.corpus import with_gold_mentions
from data_prep import tne
from experiments.corpora import Corpora
from experiments.stages import CONFIGS
from experiments.swaps import swapped
from experiments.variants import kept_report, run_once, table

CONFIG = CONFIGS / "levers.toml"
# An epoch reads OntoGUM twice. Added documents make its steps larger, not more.
ADDED_DOCUMENTS = 256


class Mixtures(Corpora):
    """The levers' training sets."""

    @cached_property
    def gum(self) -> list[Document]:
        return self.read("gum")

    def without_singletons(self) -> list[Document]:
        return [d.with_clusters(c for c in d.clusters or () if len(c) > 1) for d in self.gum] * 2

    def with_litbank_and_gap(self) -> list[Document]:
        novels = self.read("litbank")
        return self.gum * 2 + novels + self.read("gap")[: ADDED_DOCUMENTS - len(novels)]

    def with_tne(self) -> list[Document]:
        """What TNE leaves unmarked is unknown, so its own phrases are the only candidates."""
        return self.gum * 2 + [with_gold_mentions(document) for document in self._news]

    @cached_property
    def distilled(self) -> list[Document]:
        """With the same articles, model-labelled by ``accurate``."""
        results = coref.load("accurate", singletons=True).pipe(self._news)
        return self.gum * 2 + [replace(r.document, scheme="ontonotes") for r in results]

    @cached_property
    def _news(self) -> list[Document]:
        articles = list(tne.read_split(tne.split_file(self.sources / "tne", "train")))
        return Parser().parse_together(Random(0).sample(articles, ADDED_DOCUMENTS))


@dataclass(frozen=True)
class Lever:
    title: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    documents: Callable[[Mixtures], list[Document]] = lambda corpora: corpora.gum * 2


_LORA = {
    "encoder_training": "lora",
    "lora_top_layers": 2,
    "lora_rank": 16,
    "lora_alpha": 32.0,
    "cache_lower_layers": True,
    "bert_learning_rate": 4e-4,
}
_DEEPER = {"rgat_labels": True, "rgat_layers": 2}
LEVERS = {
    "baseline": Lever("OntoGUM alone"),
    "lora": Lever("LoRA in the top two layers", _LORA),
    "mixture": Lever("LitBank and GAP", documents=Mixtures.with_litbank_and_gap),
    "tne": Lever("TNE", documents=Mixtures.with_tne),
    "no-singletons": Lever("No singletons", documents=Mixtures.without_singletons),
    "no-syntax": Lever("No span features from the parse", {"syntax_features": False}),
    "one-layer": Lever("The top layer, not a mix", {"encoder_layers": [5]}),
    "overlap": Lever("Overlapping segments", {"segmentation": "overlap"}),
    "no-matches": Lever("No match features", {"match_features": False}),
    "no-rgat": Lever("No RGAT", {"rgat": False}),
    "rgat-labels": Lever("RGAT with dependency labels", {"rgat_labels": True}),
    "rgat-deeper": Lever("Two layers of that", _DEEPER),
    "rgat-alone": Lever(
        "Those in place of the span features", _DEEPER | {"syntax_features": False}
    ),
    "spacing": Lever("The text's own spacing", {"natural_spacing": True}),
    "pairs": Lever("Pair features", {"pair_features": True}),
    "link-scores": Lever("Link scores apart from detection", {"link_scores": True}),
    "swaps": Lever("Gender and name swaps", documents=lambda c: c.gum + swapped(c.gum)),
    "averaged": Lever("Weight averaging", {"average_decay": 0.99}),
    "distilled": Lever("Distillation from `accurate`", documents=lambda c: c.distilled),
}


def adapted_encoder(model: str, out: Path) -> dict[str, Any]:
    """The settings that freeze a model's encoder, with its adapters merged into it."""
    settings = ModelSettings.read(folder := model_folder(model))
    config = settings.config.model
    if not out.exists():
        merged = load_network(folder, settings).encoder.transformer.merge_and_unload()
        if config.encoder_units:
            merged.config.intermediate_size = len(masked_units(config.encoder_units[0]))
        merged.save_pretrained(out)
    return {
        "encoder": str(out.resolve()),
        "tokenizer": config.encoder,
        "tokenizer_revision": config.encoder_revision,
        "encoder_layers": config.encoder_layers,
        "natural_spacing": config.natural_spacing,
        "mixed_precision": "auto",
    }


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("corpora"))
    parser.add_argument("--work", type=Path, default=Path("runs/levers"))
    parser.add_argument("--only", nargs="*", choices=LEVERS, default=LEVERS, metavar="LEVER")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--encoder-of", metavar="MODEL", help="use a model's adapted encoder")
    args = parser.parse_args(argv)

    corpora, config = Mixtures(args.corpora, args.work), read_config(CONFIG)
    if args.encoder_of:
        config = config.updated(adapted_encoder(args.encoder_of, args.work / "encoder"), CONFIG)
    for seed in args.seeds:
        for name in dict.fromkeys(["baseline", *args.only]):
            if kept_report(folder := args.work / f"{name}-{seed}") is None:
                documents = LEVERS[name].documents(corpora)
                size = round(len(documents) / (2 * len(corpora.gum)))
                changes = {**LEVERS[name].settings, "seed": seed, "documents_per_step": size}
                splits = documents, corpora.read("gum", "dev")
                run_once(config.updated(changes, name), splits, folder)

    ended = {
        lever.title: list(filter(None, map(kept_report, sorted(args.work.glob(f"{name}-[0-9]*")))))
        for name, lever in LEVERS.items()
    }
    print(table({title: runs for title, runs in ended.items() if runs}))


if __name__ == "__main__":
    raise SystemExit(guarded(main))
