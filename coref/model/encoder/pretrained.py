"""Finding, downloading and loading a Hugging Face encoder."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from coref.errors import InputError

_DESCRIPTIONS = ["config.json", "tokenizer*", "special_tokens*", "vocab*", "merges.txt", "*.model"]
_SAFETENSORS = "model*.safetensors*"
# Some encoders, SpanBERT among them, were published only in this form. transformers reads it
# with torch's weights-only loader, which runs no code.
_TORCH_ARCHIVE = "pytorch_model.bin"
_LOADING = threading.RLock()


def locate(name: str, revision: str = "main", *, weights: bool = True) -> Path:
    """The folder that holds an encoder. The network is used only if it is not yet on disk."""
    from huggingface_hub import snapshot_download

    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute():
        raise InputError("the encoder's folder does not exist", name)

    def fetch(patterns: list[str], **options: Any) -> Path:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, **options))

    def has(folder: Path, *patterns: str) -> bool:
        return any(any(folder.glob(pattern)) for pattern in patterns)

    def complete(folder: Path) -> bool:
        described = has(folder, "config.json") and has(
            folder, "tokenizer.json", "vocab*", "*.model"
        )
        return described and (not weights or has(folder, _SAFETENSORS, _TORCH_ARCHIVE))

    try:
        if complete(folder := fetch(_DESCRIPTIONS, local_files_only=True)):
            return folder
    except (OSError, ValueError):
        pass  # not downloaded yet
    try:
        folder = fetch(_DESCRIPTIONS + [_SAFETENSORS] * weights)
        if complete(folder) or complete(folder := fetch([_TORCH_ARCHIVE])):
            return folder
        reason = "its files are incomplete"
    except Exception as error:  # the hub's client raises its HTTP library's own errors too
        reason = type(error).__name__
    raise InputError(
        f"cannot download the encoder {name} from huggingface.co ({reason}). Check its name and "
        "the connection. To work offline, run once where there is a connection and copy "
        "that machine's Hugging Face cache (HF_HOME) here."
    )


def load_tokenizer(folder: Path) -> Any:
    from transformers import AutoTokenizer

    with _loading(folder):
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def load_transformer(folder: Path, depth: int | None) -> Any:
    """The encoder's lowest ``depth`` layers, or all of them. The rest are never built."""
    from transformers import AutoConfig, AutoModel

    with _loading(folder):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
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
            output_loading_info=True,
        )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise InputError(f"the encoder lacks {len(missing)} tensors, such as {missing[0]}", folder)
    if getattr(model, "pooler", None) is not None and not hasattr(model, "pooler_activation"):
        model.pooler = None
    return model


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
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"cannot load the encoder: {cause}", folder) from error
        finally:
            logging.set_tqdm_hook(hook)
            logger.setLevel(level)
