"""A frozen encoder's states, computed once and kept on disk."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from coref.errors import InputError
from coref.io.tensors import read_tensors, write_tensors
from coref.model.encoder.cache import cache_folder, text_digest, writing_cache
from coref.model.encoder.encoder import Encoder, halved
from coref.model.inputs.segments import Pieces

# Raise this when the same encoder, layers and precision would give other states.
STATES_VERSION = 2
FILL_BATCH = 16


class FeatureCache:
    """Stands in for a frozen encoder.

    Each passage has one float16 file, named after its pieces, in a folder named after the
    encoder's weights, layers and precision. Runs share whatever they have in common.
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        with writing_cache():
            self._folder = cache_folder() / text_digest(f"{STATES_VERSION} {encoder.fingerprint()}")
            self._folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, passages: Sequence[Pieces]) -> list[Tensor]:
        """Each passage's states, [pieces, layers, width]."""
        if len(passages) > FILL_BATCH:
            self.fill(passages, quiet=True)
        return [self._states(passage) for passage in passages]

    def fill(self, passages: Iterable[Pieces], quiet: bool = False) -> None:
        """Encode whatever is missing, with a progress bar."""
        missing = sorted({p for p in passages if not self._path(p).exists()}, key=len)
        total = sum(map(len, missing))
        with tqdm(total=total, desc="encoding", unit="piece", disable=quiet or not total) as bar:
            for start in range(0, len(missing), FILL_BATCH):
                self._store(batch := missing[start : start + FILL_BATCH])
                bar.update(sum(map(len, batch)))

    def _states(self, passage: Pieces) -> Tensor:
        try:
            return read_tensors(self._path(passage))[0]["states"]
        except InputError:  # absent or damaged
            return self._store([passage])[0]

    @torch.no_grad()
    def _store(self, passages: Sequence[Pieces]) -> list[Tensor]:
        with torch.autocast(self._encoder.device.type, enabled=False):
            states = [halved(state).cpu() for state in self._encoder(passages)]
        with writing_cache():
            for passage, state in zip(passages, states, strict=True):
                write_tensors(self._path(passage), {"states": state})
        return states

    def _path(self, passage: Pieces) -> Path:
        return self._folder / f"{text_digest(repr(passage))}.safetensors"
