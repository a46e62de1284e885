"""The small networks that read a model's word vectors, and their file in its folder."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from coref.entities.groups import GroupHead
from coref.entities.speakers import SpeakerHead
from coref.errors import InputError
from coref.io.tensors import read_tensors, tensors_digest, write_tensors
from coref.io.versions import check_version
from coref.model.checkpoint import assign
from coref.result.entity import TYPES
from coref.settings.model_folder import ENTITIES_FILE, WEIGHTS_FILE

FORMAT_VERSION = 1
OUTSIDE, BEGINS, INSIDE = range(3)  # a word's place in a name
SHAPES = 8
HIDDEN = 192


class WordHead(nn.Module):
    """Where names lie, and the type of the thing that each word stands for."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.inputs = nn.Sequential(nn.LayerNorm(width), nn.Dropout(0.2))
        self.shapes = nn.Embedding(SHAPES, 16)
        self.context = nn.Conv1d(width + 16, HIDDEN, 3, padding=1)
        self.output = nn.Sequential(nn.GELU(), nn.Dropout(0.2), nn.Linear(HIDDEN, 3 + len(TYPES)))

    def forward(self, vectors: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        """From [words, width] and [words], logits of places, [words, 3], and of types."""
        inputs = torch.cat([self.inputs(vectors.float()), self.shapes(shapes)], dim=1)
        logits = self.output(self.context(inputs.T).T)
        return logits[:, :3], logits[:, 3:]


class Heads(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.words = WordHead(width)
        self.speakers = SpeakerHead(width)
        self.groups = GroupHead(width)


def write_heads(folder: Path, weights: Mapping[str, Tensor]) -> None:
    """Store them with a digest of the model whose vectors they read."""
    about = {"format_version": str(FORMAT_VERSION), "model": tensors_digest(folder / WEIGHTS_FILE)}
    write_tensors(folder / ENTITIES_FILE, {name: w.half() for name, w in weights.items()}, about)


def read_heads(folder: Path) -> Heads:
    stored, about = read_tensors(path := folder / ENTITIES_FILE)
    version = about.get("format_version", "")
    check_version(int(version) if version.isdecimal() else None, FORMAT_VERSION, path)
    if about.get("model") != tensors_digest(folder / WEIGHTS_FILE):
        raise InputError(f"was trained for other weights than {WEIGHTS_FILE}; delete it", path)
    with torch.random.fork_rng(devices=[]):  # building draws initial weights
        heads = Heads(len(stored.get("words.inputs.0.weight", ())))
    assign(heads.state_dict(), stored, path)
    return heads.eval().requires_grad_(False)
