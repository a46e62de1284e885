"""Real servers on loopback, in a thread, with the tiny model."""

import threading
from contextlib import ExitStack

import pytest

from tests.server.clients import Client, Watched, wait_until


@pytest.fixture
def model(resolver):
    pytest.importorskip("fastapi")
    pytest.importorskip("uvicorn")
    return Watched(resolver)


@pytest.fixture
def serve(model):
    from coref.server.admission import Admission
    from coref.server.app import make_app
    from coref.server.running import Server, listen

    def serve(max_body_size=100_000, max_queue=32, token=None):
        listener = stack.enter_context(listen("127.0.0.1", 0))
        server = Server(make_app(model, Admission(max_body_size, max_queue, token)))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        wait_until(lambda: server.started)
        return Client(listener.getsockname()[1])

    with ExitStack() as stack:
        yield serve
        model.release.set()
