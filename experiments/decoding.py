"""Choosing a model's link biases and its cut for singletons on dev."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from coref.document import Document
from coref.model.checkpoint import load_network
from coref.model.encoder.states import FeatureCache
from coref.settings.model_folder import ModelSettings
from coref.training.processes import join_processes
from coref.training.validation import validate
from experiments.corpora import Corpora

# The grids are coarse, since a finer one would fit the few dev documents.
BIASES = (0.0, 1.0, 2.0, 3.0)
CUTS = (-1.0, 0.0, 1.0)


def tune_decoding(folder: Path, corpora: Corpora) -> None:
    """Write the settings under which OntoGUM dev, and then LitBank dev, score best."""
    settings = ModelSettings.read(folder)
    config, schemes = settings.config, settings.config.model.schemes
    with join_processes(None) as processes:
        network = load_network(folder, settings).to(processes.device)
        network.encoder.fix(config.predict.precision)
        encode = FeatureCache(network.encoder)

        def best(documents: list[Document], trials: Iterable[Mapping[str, Any]]) -> Any:
            scored = []
            for trial in trials:
                tried = config.updated(trial, folder)
                scored.append((validate(network, documents, tried, encode, processes).mean, tried))
                print(f"{trial}: {scored[-1][0]:.2f}", flush=True)
            return max(scored, key=lambda pair: pair[0])[1]

        config = best(corpora.read("gum", "dev"), ({"link_bias": bias} for bias in BIASES))
        if "litbank" in schemes:
            novels, shared = corpora.read("litbank", "dev"), config.predict.link_bias
            rows = ([(bias - shared) * (s == "litbank") for s in schemes] for bias in BIASES)
            config = best(novels, ({"scheme_link_biases": row} for row in rows))
            config = best(novels, ({"singleton_cut": cut} for cut in CUTS))
    replace(settings, config=config).write(folder)
