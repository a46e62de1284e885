"""Listening on a socket, and stopping without losing an accepted request."""

import ipaddress
import signal
import socket
import warnings
from types import FrameType

import uvicorn
from fastapi import FastAPI

from coref.errors import CorefWarning, InputError
from coref.io.exits import say

TOKEN_VARIABLE = "COREF_TOKEN"


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family)  # type: ignore[arg-type]
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        remedy = "choose another --host or --port"
        raise InputError(f"cannot listen on {host}:{port}: {cause}; {remedy}") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def warn_if_open(address: str, token: str | None) -> None:
    if token is None and not ipaddress.ip_address(address).is_loopback:
        cause = f"anyone who can reach {address} can use this server"
        warnings.warn(f"{cause}; set {TOKEN_VARIABLE} to require a token", CorefWarning, 1)


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


class Server(uvicorn.Server):
    """Stops at a signal once every accepted request is answered, or at a second Ctrl-C at once."""

    def __init__(self, app: FastAPI) -> None:
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, ws="none", lifespan="on"
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or ():
            say(f"serving on {url_of(listener)}")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        say("stopping, once accepted requests are answered; Ctrl-C stops at once")
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.should_exit = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # the model's threads cannot be interrupted
