"""Choosing a model's link biases, and its cuts for singletons, weak spans and pairs, on dev."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from coref.document import LINKED_SCHEME, Document
from coref.model.checkpoint import load_fixed_network
from coref.model.encoder.states import FeatureCache
from coref.settings.model_folder import ModelSettings
from coref.training.corpus import with_gold_mentions
from coref.training.processes import join_processes
from coref.training.validation import validate
from experiments.corpora import Corpora

# The grids are coarse, since a finer one would fit the few dev documents.
BIASES = (0.0, 1.0, 2.0, 3.0)
CUTS = (-1.0, 0.0, 1.0)
# Each saves more time than the last. The highest is taken that costs no more than this much F1.
SAVINGS = {"mention_cut": (-100.0, -5.0, -4.0, -3.0), "pair_cut": (-100.0, -2.0, -1.0, 0.0)}
NEGLIGIBLE = 0.1


def tune_decoding(folder: Path, corpora: Corpora) -> None:
    """Write the settings under which OntoGUM dev and LitBank dev score best."""
    settings = ModelSettings.read(folder)
    config, schemes = settings.config, settings.config.model.schemes
    with join_processes(None) as processes:
        network = load_fixed_network(folder, settings, processes.device, config.predict.precision)
        encode = FeatureCache(network.encoder)

        def best(
            documents: list[Document], trials: Iterable[Mapping[str, Any]], within: float = 0.0
        ) -> Any:
            """The best trial or, with ``within``, the last that scores so near to it."""
            scored = []
            for trial in trials:
                tried = config.updated(trial, folder)
                scored.append((validate(network, documents, tried, encode, processes).mean, tried))
                print(f"{trial}: {scored[-1][0]:.2f}", flush=True)
            least = max(mean for mean, _ in scored) - within
            return [tried for mean, tried in scored if mean >= least][-1 if within else 0]

        def biases(scheme: str) -> Iterator[dict[str, list[float]]]:
            """Each of BIASES for one scheme, with the others' as they are."""
            predict = config.predict
            now = dict(zip(schemes, predict.scheme_link_biases, strict=False))
            for bias in BIASES:
                tried = now | {scheme: bias - predict.link_bias}
                yield {"scheme_link_biases": [tried.get(name, 0.0) for name in schemes]}

        articles = corpora.read("gum", "dev")
        config = best(articles, ({"link_bias": bias} for bias in BIASES))
        novels = corpora.read("litbank", "dev") if "litbank" in schemes else []
        if novels:
            config = best(novels, biases("litbank"))
            config = best(novels, ({"singleton_cut": cut} for cut in CUTS))
        if LINKED_SCHEME in schemes:
            given = [replace(with_gold_mentions(d), scheme=LINKED_SCHEME) for d in articles]
            config = best(given, biases(LINKED_SCHEME))
        for name, cuts in SAVINGS.items():
            config = best([*articles, *novels], ({name: cut} for cut in cuts), NEGLIGIBLE)
    replace(settings, config=config).write(folder)
