"""A stand-in for Hugging Face on loopback, which the real client downloads from."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants

ROUTES = {
    "tree": r"/api/models/([^/]+/[^/]+)/tree/([^/]+)()/?",
    "info": r"/api/models/([^/]+/[^/]+)(?:/revision/(.+))?()",
    "file": r"/([^/]+/[^/]+)/resolve/([^/]+)/(.+)",
}
CODES = {401: "RepoNotFound", 403: "GatedRepo"}


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits = {}  # (repository, commit) -> {path: bytes}
        self.branches = {}  # (repository, branch) -> commit
        self.refuse = None  # a status for every request
        self.refused = {}  # a status for each of these files
        self.asked = []  # every request's path
        self.sent = []  # the files that were downloaded
        self.awaited = {}  # an event for each file that must be on its way before any refusal

    def publish(self, repository, folder, branch="main"):
        """Commit the folder's files to a branch, and return the commit."""
        paths = filter(lambda path: path.is_file(), folder.rglob("*"))
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        commit = hashlib.sha1(f"{repository} {len(self.commits)}".encode()).hexdigest()
        self.commits[repository, commit] = files
        self.branches[repository, branch] = commit
        return commit

    def stop(self):
        """From now on, connections are refused."""
        self.shutdown()
        self.server_close()


def entry(path, content):
    """A file as the Hub lists it. Weights are in large-file storage."""
    blob = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    listed = {"type": "file", "path": path, "size": len(content), "oid": blob}
    if path.endswith((".safetensors", ".bin")):
        sha256 = hashlib.sha256(content).hexdigest()
        listed["lfs"] = {"oid": sha256, "size": len(content), "pointerSize": 130}
    return listed


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, address = self.server, urlsplit(self.path).path
        hub.asked.append(address)
        matches = ((route, re.fullmatch(pattern, address)) for route, pattern in ROUTES.items())
        route, found = next((pair for pair in matches if pair[1]), (None, None))
        if not found:
            return self.answer(404)
        repository, revision, path = (unquote(part or "") for part in found.groups())
        if status := hub.refuse or hub.refused.get(path):
            for event in hub.awaited.values():
                event.wait(timeout=30)
            return self.answer(status, Error_Code=CODES.get(status, "Refused"))
        if not any(name == repository for name, _ in hub.commits):
            return self.answer(401, Error_Code="RepoNotFound")
        commit = hub.branches.get((repository, revision or "main"), revision)
        if (files := hub.commits.get((repository, commit))) is None:
            return self.answer(404, Error_Code="RevisionNotFound")
        if route == "tree":
            return self.answer(200, json.dumps([entry(*file) for file in files.items()]).encode())
        if route == "info":
            about = {"id": repository, "sha": commit, "siblings": [{"rfilename": f} for f in files]}
            return self.answer(200, json.dumps(about).encode())
        if path not in files:
            return self.answer(404, Error_Code="EntryNotFound", Repo_Commit=commit)
        listed = entry(path, files[path])
        hub.sent += [path] * (self.command == "GET")
        if path in hub.awaited:
            hub.awaited[path].set()
        return self.answer(200, files[path], listed.get("lfs", listed)["oid"], Repo_Commit=commit)

    do_HEAD = do_GET

    def answer(self, status, body=b"", tag=None, **headers):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if tag:
            self.send_header("ETag", f'"{tag}"')
        for name, value in headers.items():
            self.send_header(f"X-{name.replace('_', '-')}", value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch, cache):
    """Point this process and its children at a new stand-in, with ``cache`` as their cache."""
    from huggingface_hub import hf_api

    hub = Hub()
    threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
    variables = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "0"}
    variables |= {"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", "NO_PROXY": "127.0.0.1"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(hf_api.api, "endpoint", hub.url)
    try:
        yield hub
    finally:
        hub.stop()
