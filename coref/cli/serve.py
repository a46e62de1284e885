"""``coref serve``: answer requests over HTTP."""

import argparse
import os
import warnings

from coref.cli.loading import add_loading_options, load_resolver
from coref.cli.reading import amount
from coref.errors import CorefWarning, InputError
from coref.io.extras import require_extra

# PyTorch keeps a compiled kernel for each of 1,024 shapes, and every batch has shapes of its own.
_KERNEL_CACHES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")
_KERNELS_KEPT = 32


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "If COREF_TOKEN is set, requests must send it as Authorization: Bearer TOKEN."
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)"
    )
    parser.add_argument(
        "--port", type=int, default=8000, help="0 takes any free one (default: %(default)s)"
    )
    parser.add_argument(
        "--max-body-size",
        type=amount,
        default="1M",
        metavar="N",
        help="the limit on a request's body, in bytes (default: %(default)s)",
    )
    parser.add_argument(
        "--max-queue",
        type=amount,
        default=128,
        metavar="N",
        help="the limit on requests that are accepted and not yet answered (default: %(default)s)",
    )
    add_loading_options(parser)


def run(args: argparse.Namespace) -> None:
    require_extra("server", "coref serve")
    from coref.server.admission import Admission
    from coref.server.running import TOKEN_VARIABLE, Server, listen, warn_if_open

    if not 0 <= args.port <= 65535:
        raise InputError("--port must be from 0 to 65535")
    if (token := os.environ.get(TOKEN_VARIABLE)) is not None:
        token = token.strip()  # one that was read from a file may end in a line break
        if not (token and token.isascii() and token.isprintable()):
            raise InputError(f"{TOKEN_VARIABLE} is empty or not ASCII; mend it, or unset it")
    with listen(args.host, args.port) as listener:  # before the model, to fail quickly
        warn_if_open(listener.getsockname()[0], token)
        for variable in _KERNEL_CACHES:
            os.environ.setdefault(variable, str(_KERNELS_KEPT))
        resolver = load_resolver(args)
        from coref.server.app import make_app

        warnings.simplefilter("always", CorefWarning)  # or Python remembers each, without bound
        app = make_app(resolver, Admission(args.max_body_size, args.max_queue, token))
        Server(app).run([listener])
