"""The systems to measure: our models, their plain encoders and fastcoref.

All downloading happens here, so that no cold start includes any.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from coref import __version__
from coref.errors import InputError
from coref.settings.locating import model_folder
from coref.settings.model_folder import SETTINGS_FILE, WEIGHTS_FILE, ModelSettings
from experiments.benchmark.processes import CHECKOUT, System, environment, last_line
from experiments.benchmark.worker import versions

FASTCOREF = "fastcoref"
FASTCOREF_INSTALL = "pip install fastcoref==2.1.6 'transformers<5' torch==2.13.0"


class Model(NamedTuple):
    ours: System
    plain: System  # models that share an encoder and a segment length have equal ones


def find_model(argument: str) -> Model:
    """A bundled name, a folder, or NAME=DIR to hold a folder to that name's targets."""
    name, _, place = ("", "", argument) if Path(argument).is_dir() else argument.partition("=")
    folder = model_folder(place or argument).resolve()
    config = ModelSettings.read(folder).config.model
    from coref.model.encoder.pretrained import (
        locate,  # imports torch, so only once the folder is good
    )

    encoder = locate(config.encoder, config.encoder_revision).resolve()
    vocabulary = locate(config.tokenizer, weights=False).resolve() if config.tokenizer else encoder
    digest = hashlib.sha256()
    for file in (SETTINGS_FILE, WEIGHTS_FILE):
        digest.update((folder / file).read_bytes())
    short, length = Path(config.encoder).name, config.max_segment_len
    plain = System(
        f"plain {short} ({length} pieces)",
        sys.executable,
        ("plain", str(encoder), str(vocabulary), length),
        {"weights": f"all of {short}", "versions": versions()},
    )
    depth = f"{max(config.encoder_layers)} layers" if config.encoder_layers else "all"
    about = {
        "weights": f"{digest.hexdigest()[:12]}, on {depth} of {short}",
        "versions": {"rgat-coref": __version__} | versions(),
    }
    ours = System(name or folder.name, sys.executable, ("ours", str(folder)), about)
    return Model(ours, plain)


def find_fastcoref(python: str, scratch: Path, threads: int) -> System:
    """fastcoref in the environment of ``python``. Its model may be built in ``scratch``."""
    remedy = f"name the python of an environment made with `{FASTCOREF_INSTALL}`"
    if (found := shutil.which(python)) is None:
        raise InputError(f"is not a program; {remedy}", python)
    found = os.path.abspath(found)  # resolving the link would leave the environment
    command = [found, "-m", "experiments.benchmark.fastcoref_weights", str(scratch)]
    done = subprocess.run(command, capture_output=True, cwd=CHECKOUT, env=environment(threads))
    if done.returncode or not done.stdout:
        raise InputError(f"cannot run fastcoref ({last_line(done.stderr)}); {remedy}", python)
    about = json.loads(last_line(done.stdout))
    return System(FASTCOREF, found, ("fastcoref", about.pop("folder")), about)
