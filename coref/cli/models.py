"""``coref models``: list the bundled models."""

import argparse

from coref.settings.locating import DEFAULT_MODEL, bundled_names, model_folder
from coref.settings.model_folder import ModelSettings


def configure(parser: argparse.ArgumentParser) -> None:
    """The command has no options."""


def run(args: argparse.Namespace) -> None:
    for name in bundled_names():
        settings = ModelSettings.read(model_folder(name))
        print(f"{name} (default)" if name == DEFAULT_MODEL else name)
        for key, value in {"encoder": settings.config.model.encoder, **settings.card}.items():
            print(f"  {key + ':':<10} {value}")
