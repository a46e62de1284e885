"""Loading a Hugging Face encoder and its tokenizer from a folder."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import nn

from coref.errors import InputError
from coref.io.exits import out_of_memory
from coref.model.encoder.files import WEIGHT_SUFFIXES, damaged, source_files, unreadable

_LOADING = threading.RLock()


def load_tokenizer(folder: Path) -> Any:
    from transformers import AutoTokenizer

    with _loading(folder):
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def load_transformer(folder: Path, depth: int | None) -> Any:
    """The encoder's lowest ``depth`` layers, or all of them. The rest are never built."""
    from transformers import AutoConfig, AutoModel

    with _loading(folder):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        _keep_plain(config, folder)
        if depth is not None:
            if not 1 <= depth <= config.num_hidden_layers:
                raise ValueError(f"it has layers 1 to {config.num_hidden_layers}, not {depth}")
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:depth]
            config.num_hidden_layers = depth
        config.use_cache = False
        model, report = AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            trust_remote_code=False,
            use_kernels=False,  # or on a GPU it would download code, and fail without a network
            output_loading_info=True,
        )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise InputError(f"the encoder lacks {len(missing)} tensors, such as {missing[0]}", folder)
    if getattr(model, "pooler", None) is not None and not hasattr(model, "pooler_activation"):
        model.pooler = None
    _refuse_zeros(model, folder)
    return model


def _keep_plain(config: Any, folder: Path) -> None:
    """A folder may be a stranger's, so it gets no say in which code runs or what else is read."""
    if config._attn_implementation != "eager":
        config._attn_implementation = None
    config._experts_implementation = None
    for key in ("quantization_config", "transformers_weights", "fusion_config"):
        if getattr(config, key, None):
            raise ValueError(f"its config.json sets {key}; save it as a plain model")
    if (folder / "adapter_config.json").exists():
        raise ValueError("it has an adapter_config.json; merge the adapter, and save a plain model")


def _refuse_zeros(model: nn.Module, folder: Path) -> None:
    """A copy that stopped may leave zeros in a file of the right size, which no parser minds."""
    for name, layer in model.named_modules():
        if isinstance(layer, nn.Linear) and not (layer.weight[0].any() or layer.weight.any()):
            files = [path for path in source_files(folder) if path.suffix in WEIGHT_SUFFIXES]
            raise damaged(next(filter(_ends_in_zeros, files), files[0]), f"{name} is all zeros")


def _ends_in_zeros(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 4096))
        return not any(file.read())


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    """Hush transformers' report on the unused heads, and turn its failures into ours."""
    from transformers.utils import logging

    logger = logging.get_logger("transformers")
    with _LOADING:
        level = logger.level
        logger.setLevel(logging.ERROR)
        hook = logging.set_tqdm_hook(lambda bar, args, kw: bar(*args, **kw | {"disable": True}))
        try:
            yield
        except Exception as error:  # each file format fails with its own library's error
            if out_of_memory(error):
                raise
            cause = str(error).strip().partition("\n")[0]
            vague = InputError(f"cannot load the encoder: {cause}", folder)
            raise unreadable(folder) or vague from error
        finally:
            logging.set_tqdm_hook(hook)
            logger.setLevel(level)
