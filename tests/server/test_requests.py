import json
import os
import signal
import socket
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from coref.cli.main import main
from coref.errors import CorefWarning
from tests.server.clients import OTTO, Client, wait_until


@pytest.fixture
def pool(model):
    with ThreadPoolExecutor(8) as pool:
        yield pool
        model.release.set()


def test_the_answer_is_the_commands_line(serve, tiny_model, tmp_path, capsys):
    record = {"id": 7, "text": OTTO, "tag": ["é", None]}
    (source := tmp_path / "in.jsonl").write_text(json.dumps(record))
    options = ["--to", "jsonl", "--add-resolved", "--min-probability", "0"]
    assert main(["resolve", str(source), "--model", str(tiny_model), *options]) == 0
    client = serve()
    answer = client.resolve(query="?min_probability=0", **record)
    assert (answer.status, answer.body) == (200, json.loads(capsys.readouterr().out))
    assert answer.body["edits"][0] == [10, 13, "Otto's"]
    assert client.resolve("").body["clusters"] == []


def test_the_schema_describes_the_answer(serve):
    from coref.server.schema import Result

    client = serve()
    body, schema = client.resolve(OTTO).body, client.ask("/openapi.json").body
    assert Result.model_validate(body).model_extra.keys() == {"rgat_coref"}
    operation = schema["paths"]["/resolve"]["post"]
    assert operation["requestBody"]["content"]["application/json"]["schema"]["required"] == ["text"]
    assert {"200", "413", "422", "503"} <= operation["responses"].keys()


def test_bad_input_gets_its_cause_without_the_model(serve, model):
    client = serve()
    for query, body, status, cause in [
        ("", b"Otto left.", 400, "not JSON"),
        ("", b'{"text": "caf\xe9"}', 400, "UTF-8"),
        ("", b'{"text": "\\ud83d"}', 400, "not JSON"),
        ("", b"[" * 50_000, 400, "recursion"),
        ("", b'["a"]', 422, "not a JSON object"),
        ("", b'{"body": "a"}', 422, '"text"'),
        ("", b'{"text": 7}', 422, "should be a string"),
        ("", b'{"text": "a", "mentions": [[0, 9]]}', 422, "outside"),
        ("", b'{"text": "a", "markup": "latex"}', 422, "latex"),
        ("?min_probability=2", b'{"text": "a"}', 422, "min_probability"),
    ]:
        answer = client.ask(f"/resolve{query}", body)
        assert answer.status == status and cause in answer.body["detail"], body[:50]
    assert model.batches == []


def test_a_large_body_is_refused_whether_or_not_it_states_its_size(serve):
    client, body = serve(max_body_size=50), b'{"text": "a"}'.ljust(50)
    assert client.ask("/resolve", body).status == 200
    for sent in (body + b" ", body * 100_000, iter([body, b" "])):
        answer = client.ask("/resolve", sent)
        assert answer.status == 413 and "--max-body-size" in answer.body["detail"]
    assert client.ask("/resolve", b"", **{"Content-Length": "51"}).status == 413  # unread


def test_a_stalled_body_is_given_up(serve, monkeypatch):
    monkeypatch.setattr("coref.server.admission.BODY_SECONDS", 0.05)
    assert serve().ask("/resolve", b"{", **{"Content-Length": "9"}).status == 408


def test_waiting_requests_share_a_batch_and_a_full_queue_refuses(serve, model, pool):
    client = serve(max_queue=5)
    first = pool.submit(client.resolve, "Hold")
    assert model.holding.wait(60)
    rest = [pool.submit(client.resolve, f"{OTTO} {n}", id=n) for n in range(4)]
    client.wait_for_pending(5)
    refused = client.resolve(OTTO)
    assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
    model.release.set()
    found = [(answer.result().body["id"], answer.result().body["text"]) for answer in rest]
    assert found == [(n, f"{OTTO} {n}") for n in range(4)]
    assert [len(batch) for batch in model.batches] == [1, 4]
    assert first.result().status == client.resolve(OTTO).status == 200


def test_a_failure_costs_only_its_own_request(serve, model, pool):
    client = serve()
    pool.submit(client.resolve, "Hold")
    assert model.holding.wait(60)
    bad, good = (pool.submit(client.resolve, text) for text in ("Fail", OTTO))
    client.wait_for_pending(3)
    model.release.set()
    assert (bad.result().status, good.result().body["names"]) == (500, ["Otto"])
    assert "secret" not in bad.result().body["detail"]


def test_a_long_text_holds_up_neither_health_nor_short_ones(serve, model, pool):
    client = serve()
    long = pool.submit(client.resolve, "Hold".ljust(30_000))
    assert model.holding.wait(60)
    assert client.ask("/health").body["pending"] == 1
    assert client.resolve(OTTO).status == 200 and not long.done()


def test_a_client_that_leaves_gives_up_its_place(serve, model, pool):
    client = serve()
    pool.submit(client.resolve, "Hold")
    assert model.holding.wait(60)
    with client.connect() as connection:
        connection.request("POST", "/resolve", '{"text": "Left"}')
        client.wait_for_pending(2)
    client.wait_for_pending(1)
    model.release.set()
    assert client.resolve(OTTO).status == 200
    assert model.batches == [["Hold"], [OTTO]]


def test_a_token_guards_all_that_runs_the_model(serve, model):
    client, body = serve(token="sesame"), '{"text": "a"}'
    for path in ("/resolve", "/view"):
        for header in ("", "Bearer", "Bearer sesam", "Bearer sésame", "Basic sesame"):
            answer = client.ask(path, body, Authorization=header)
            assert (answer.status, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert model.batches == []
    assert client.ask("/resolve", body, Authorization="bearer sesame").status == 200
    assert client.ask("/health").status == 200
    assert "security" in client.ask("/openapi.json").body["paths"]["/resolve"]["post"]


def test_a_network_without_a_token_warns(model):
    from coref.server.running import warn_if_open

    for address in ("0.0.0.0", "::", "192.0.2.1"):
        with pytest.warns(CorefWarning, match="COREF_TOKEN"):
            warn_if_open(address, None)
    with warnings.catch_warnings(action="error"):
        for address, token in (("127.0.0.1", None), ("::1", None), ("0.0.0.0", "sesame")):
            warn_if_open(address, token)


@pytest.mark.skipif(sys.platform == "win32", reason="a signal there ends the process at once")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_the_command_finishes_what_it_accepted(stop, model, pool, monkeypatch, capsys):
    from coref.server import running

    listeners, listen = [], running.listen
    monkeypatch.setattr(
        running, "listen", lambda *at: listeners.append(listen(*at)) or listeners[0]
    )
    monkeypatch.setattr("coref.cli.serve.load_resolver", lambda args: model)
    monkeypatch.setenv("COREF_TOKEN", "sesame\n")

    def use():
        wait_until(lambda: listeners)
        client = Client(listeners[0].getsockname()[1])
        try:
            assert client.resolve(OTTO).status == 401
            bodies = (json.dumps({"text": text}) for text in ("Hold", OTTO))
            token = {"Authorization": "Bearer sesame"}
            answers = [pool.submit(client.ask, "/resolve", next(bodies), **token)]
            assert model.holding.wait(60)
            answers.append(pool.submit(client.ask, "/resolve", next(bodies), **token))
            client.wait_for_pending(2)
        finally:
            os.kill(os.getpid(), stop)
            wait_until(lambda: listeners[0].fileno() < 0)
            model.release.set()
        return [answer.result().status for answer in answers]

    used = pool.submit(use)
    assert main(["serve", "--port", "0"]) == 0
    assert used.result() == [200, 200]
    err = capsys.readouterr().err
    assert "serving on http://127.0.0.1:" in err and "warning" not in err


def test_the_kernel_caches_are_bounded_before_the_model_loads(model, monkeypatch):
    def load(args):
        seen.update(os.environ)
        return model

    seen = {}
    monkeypatch.setattr(os, "environ", {"LRU_CACHE_CAPACITY": "500"})
    monkeypatch.setattr("coref.cli.serve.load_resolver", load)
    monkeypatch.setattr("coref.server.running.Server.run", lambda *_: None)
    assert main(["serve", "--port", "0"]) == 0
    assert (seen["ONEDNN_PRIMITIVE_CACHE_CAPACITY"], seen["LRU_CACHE_CAPACITY"]) == ("32", "500")


def test_what_cannot_be_served_says_why(model, monkeypatch, capsys):
    def error(*options):
        assert main(["serve", "--port", "0", *options]) == 2
        return capsys.readouterr().err

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --host or --port" in error("--port", str(taken.getsockname()[1]))
    monkeypatch.setenv("COREF_TOKEN", "")
    assert "COREF_TOKEN is empty" in error()
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "pip install 'rgat-coref[server]'" in error()
