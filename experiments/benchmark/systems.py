"""The systems to measure: our models, their plain encoders, an earlier release and fastcoref.

All downloading happens here, so that no cold start includes any.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from coref import __version__
from coref.errors import InputError
from coref.model.encoder.files import folders
from coref.settings.locating import model_folder
from coref.settings.model_folder import SETTINGS_FILE, WEIGHTS_FILE, ModelSettings
from experiments.benchmark.processes import CHECKOUT, FIRST_TEXT, System, environment, last_line
from experiments.benchmark.worker import versions

FASTCOREF = "fastcoref"
FASTCOREF_INSTALL = "pip install fastcoref==2.1.6 'transformers<5' torch==2.13.0"
IMPORTS = "imports alone"
IMPORTING = "import torch, spacy; from transformers import AutoModel, AutoTokenizer, RobertaModel"
# oneDNN, torch's own kernels and MKL, each held to what a processor without AVX-512 or VNNI has.
AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


class Model(NamedTuple):
    ours: System
    plain: System  # models that share an encoder and a segment length have equal ones


def find_model(argument: str) -> Model:
    """A bundled name, a folder, or NAME=DIR to hold a folder to that name's targets."""
    name, _, place = ("", "", argument) if Path(argument).is_dir() else argument.partition("=")
    folder = model_folder(place or argument).resolve()
    config = ModelSettings.read(folder).config.model
    encoder, vocabulary = (path.resolve() for path in folders(config))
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


def find_released(checkout: Path, name: str) -> System:
    """The code of another checkout, with the model of this name that it bundles."""
    folder = checkout.resolve() / "coref" / "assets" / "models" / name
    if not (folder / SETTINGS_FILE).is_file():
        raise InputError(f"is not a checkout that bundles a model called {name!r}", checkout)
    system = find_model(f"{name}, released={folder}").ours
    about = system.about | {"versions": versions()}
    return replace(system, about=about, checkout=checkout.resolve())


def in_precision(ours: System, precision: str, capped: bool) -> System:
    name = f"{ours.name}, {precision}{', AVX2' * capped}"
    return replace(ours, name=name, load=(*ours.load, precision), variables=AVX2 if capped else {})


def as_command(system: System) -> System:
    """``coref resolve`` on one short text."""
    arguments = "resolve", "--model", system.load[1], "--device", "cpu", "--text", FIRST_TEXT
    return replace(system, load=("-m", "coref", *arguments))


def importing() -> System:
    about = {"weights": IMPORTING, "versions": versions()}
    return System(IMPORTS, sys.executable, ("-c", IMPORTING), about)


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
