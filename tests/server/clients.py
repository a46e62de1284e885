import json
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple

OTTO = "Otto sold his piano. He never missed the noise."


class Answer(NamedTuple):
    status: int
    body: dict
    headers: dict


class Client:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}/"

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=120))

    def ask(self, path, body=None, **headers):
        with self.connect() as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return Answer(response.status, json.load(response), response.headers)

    def resolve(self, text, query="", **keys):
        return self.ask(f"/resolve{query}", json.dumps({"text": text, **keys}))

    def wait_for_pending(self, count):
        wait_until(lambda: self.ask("/health").body["pending"] == count)


class Watched:
    """A resolver that notes its batches, waits at a text with "Hold" and fails at "Fail"."""

    def __init__(self, resolver):
        self.precision, self.device, self._pipe = resolver.precision, "cpu", resolver.pipe
        self.finds_entities = resolver.finds_entities
        self.batches, self.holding, self.release = [], threading.Event(), threading.Event()

    def pipe(self, documents):
        self.batches.append(texts := [document.text for document in documents])
        if any("Hold" in text for text in texts):
            self.holding.set()
            assert self.release.wait(120)
        if "Fail" in texts:
            raise RuntimeError("a secret")
        return self._pipe(documents)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
