"""The options that choose and load a model, shared by every command that needs one."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any, get_args

from coref.settings.config import Precision
from coref.settings.locating import DEFAULT_MODEL, model_folder, pinned_name
from coref.settings.model_folder import ModelSettings

if TYPE_CHECKING:
    from coref.resolver import Resolver


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME|DIR",
        help=f"a bundled model, a model folder or hf://OWNER/NAME[@REVISION] "
        f"(default: {DEFAULT_MODEL})",
    )


def add_runtime_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu, cuda, cuda:1 ... (default: a GPU if there is one)")
    parser.add_argument(
        "--parser", metavar="NAME|DIR", help="a spaCy pipeline to use in place of the bundled one"
    )


def add_loading_options(parser: argparse.ArgumentParser) -> None:
    """The options that ``load_resolver`` reads."""
    add_model_option(parser)
    add_runtime_options(parser)
    parser.add_argument(
        "--precision",
        choices=get_args(Precision),
        help="the encoder's arithmetic; auto is the fastest here (default: the model's setting)",
    )
    parser.add_argument(
        "--scheme", help="the annotation scheme to follow, for a model trained on several"
    )
    parser.add_argument(
        "--singletons",
        action=argparse.BooleanOptionalAction,
        help="keep mentions that corefer with nothing (default: the model's setting)",
    )


def loading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of ``coref.load``, which give the same model in every worker."""
    names = ("device", "parser", "precision", "scheme", "singletons")
    return {"model": pinned_name(args.model)} | {name: getattr(args, name) for name in names}


def load_resolver(args: argparse.Namespace) -> Resolver:
    options = loading_options(args)
    ModelSettings.read(model_folder(options["model"]))  # fail before the slow imports
    from coref.resolver import load

    return load(**options)
