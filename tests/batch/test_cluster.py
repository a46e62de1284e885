"""Real Dask processes, all on loopback."""

import json
import os
import subprocess
from contextlib import ExitStack

import pytest

from coref.cli.main import main
from tests.batch.processes import has_output, running, wait_until

distributed = pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def test_local_workers_give_one_processs_output(corpus, resolve, unbroken, tmp_path):
    out, threads = tmp_path / "out.jsonl", os.environ.get("OMP_NUM_THREADS")
    assert main(resolve(corpus, "-o", out, "--workers", 2)) == 0
    assert out.read_bytes() == unbroken
    assert os.environ.get("OMP_NUM_THREADS") == threads


def test_a_worker_killed_mid_run_changes_nothing(corpus, resolve, unbroken, tmp_path):
    out, file = tmp_path / "out.jsonl", tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments):
            return stack.enter_context(running(*arguments, stderr=subprocess.DEVNULL))

        scheduler = start("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"), scheduler)
        address = json.loads(file.read_text())["address"]
        options = [*LOOPBACK, "--nthreads", 1, "--no-nanny", "--memory-limit", 0]
        workers = {n: start("dask", "worker", address, "--name", n, *options) for n in "ab"}
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        names = {at: about["name"] for at, about in client.scheduler_info()["workers"].items()}

        arguments = resolve(corpus, "-o", out, "--scheduler", address)
        run = stack.enter_context(running("coref", *arguments, stderr=subprocess.PIPE, text=True))
        wait_until(has_output(tmp_path / "out.jsonl.partial"), run)
        busy = next(at for at, tasks in client.processing().items() if tasks)
        workers[names[busy]].kill()
        assert f"worker {busy} was lost; its unfinished work" in run.communicate(timeout=300)[1]
        assert run.returncode == 0

        # The worker that is left takes a table too.
        (table := tmp_path / "in.csv").write_text("key;body\na;Otto sold his piano.\nb;\n")
        arguments = resolve(table, "--text-column", "body", "--to", "csv", "-o")
        assert main([*arguments, str(tmp_path / "here")]) == 0
        assert main([*arguments, str(tmp_path / "there"), "--scheduler", address]) == 0
        assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()
    assert out.read_bytes() == unbroken
