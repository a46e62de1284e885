import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager


@contextmanager
def running(module, *arguments, **options):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    # Under a shell's "&", Ctrl-C is ignored, and a child would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        process = subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, **options)
    finally:
        signal.signal(signal.SIGINT, before)
    with process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, "the process ended too soon"
        assert time.monotonic() < deadline
        time.sleep(0.005)


def has_output(path):
    return lambda: path.exists() and path.stat().st_size > 0
