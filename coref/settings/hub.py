"""Model folders on Hugging Face, named ``hf://owner/name[@revision]``."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from coref.errors import InputError
from coref.io.hub import downloading
from coref.settings.model_folder import ENTITIES_FILE, SETTINGS_FILE, WEIGHTS_FILE, ModelSettings

PREFIX = "hf://"
_PART = r"\w[\w.-]*"
_DOWNWARD = rf"{_PART}(?:/{_PART})*"  # a repository, a revision, or a path that leads only down
_REFERENCE = re.compile(rf"{PREFIX}({_PART}/{_PART})/?(?:@({_DOWNWARD}))?", re.ASCII)
# Of an encoder that the folder holds. Code and pickles are never downloaded.
_ENCODER_FILES = ("*.json", "*.txt", "*.model", "model*.safetensors")


def is_remote(model: object) -> bool:
    return isinstance(model, str) and model.startswith(PREFIX)


def split_reference(reference: str) -> tuple[str, str]:
    """The repository and the revision."""
    if not (found := _REFERENCE.fullmatch(reference)):
        raise InputError(f"should be {PREFIX}OWNER/NAME or {PREFIX}OWNER/NAME@REVISION", reference)
    return found[1], found[2] or "main"


def at_commit(reference: str) -> str:
    """The reference, with the commit that it means now."""
    return f"{PREFIX}{split_reference(reference)[0]}@{_settings_folder(reference).name}"


def download(reference: str) -> Path:
    """The model's folder in the Hugging Face cache. Its settings are checked before all else."""
    from huggingface_hub import snapshot_download

    folder = _settings_folder(reference)
    config = ModelSettings.as_stored(folder).config.model
    wanted = [SETTINGS_FILE, WEIGHTS_FILE, ENTITIES_FILE]
    for key in ("encoder", "tokenizer"):
        name, revision = getattr(config, key), getattr(config, f"{key}_revision")
        if key == "tokenizer" and not name:
            continue
        if not re.fullmatch(_DOWNWARD, name, re.ASCII):
            allowed = "a shared model may name only a repository, or a folder inside its own"
            raise InputError(f"its {key} is {name!r}, but {allowed}", reference)
        if not re.fullmatch(_DOWNWARD, revision, re.ASCII):
            raise InputError(f"its {key}_revision, {revision!r}, is not a revision", reference)
        wanted += [f"{name}/{pattern}" for pattern in _ENCODER_FILES]
    repository = split_reference(reference)[0]
    fetch = partial(snapshot_download, repository, revision=folder.name, allow_patterns=wanted)
    if (folder / WEIGHTS_FILE).exists():
        with suppress(OSError):  # of a download that was stopped
            return Path(fetch(local_files_only=True))
    with downloading(f"the model {reference}"):
        return Path(fetch())


def read_settings(reference: str) -> ModelSettings:
    """The settings as they are stored, without downloading any weights."""
    return ModelSettings.as_stored(_settings_folder(reference))


def _settings_folder(reference: str) -> Path:
    """The cache's folder for the revision, which is named after its commit.

    A branch is looked up each time; without a connection, it means what it last did.
    """
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    repository, revision = split_reference(reference)
    with downloading(f"the model {reference}"):
        try:
            return Path(hf_hub_download(repository, SETTINGS_FILE, revision=revision)).parent
        except RemoteEntryNotFoundError:
            pass
    raise InputError(f"has no {SETTINGS_FILE}, so it is not a model folder", reference)
