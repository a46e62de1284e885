"""The server's words a second beside ``pipe``'s, and its memory over many requests.

The texts are single sentences, all different. They go to the server in rounds, and some rounds
also go through ``pipe`` in another process, first or second by turns, so that both meet the same
texts and the same machine. The clients' own work counts against the server's clock.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from queue import SimpleQueue
from random import Random
from typing import Any

import psutil

import coref
from coref.errors import InputError
from coref.formats import read_documents
from coref.io.exits import guarded, say
from experiments.benchmark.texts import count_words

WORDS = range(10, 41)  # in a text
LEAST_RATIO, MOST_GROWTH = 0.8, 1.05
ANSWER_SECONDS = 300


def short_texts(paths: Sequence[str], count: int) -> list[str]:
    sentences = {
        document.text[slice(*document.char_span(sentence))]
        for document in read_documents(paths)
        for sentence in document.sentences
    }
    texts = sorted(text for text in sentences if len(text.split()) in WORDS)
    if len(texts) < count:
        raise InputError(f"the corpus has {len(texts):,} short sentences, not {count:,}")
    return Random(0).sample(texts, count)


@contextmanager
def serving(model: str) -> Iterator[tuple[psutil.Process, int]]:
    """A server's process, and its port on loopback."""
    command = [sys.executable, "-m", "coref", "serve", "--model", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            line = ""
            for line in process.stderr:
                if found := re.search(r"serving on \S+:(\d+)", line):
                    yield psutil.Process(process.pid), int(found[1])
                    return
            raise ChildProcessError(f"the server did not start: {line.strip()}")
        finally:
            process.kill()


def send(texts: Sequence[str], port: int, clients: int) -> None:
    """Each client keeps one connection, and sends a text when its last has been answered."""
    waiting: SimpleQueue[str | None] = SimpleQueue()
    for text in [*texts, *[None] * clients]:
        waiting.put(text)

    def client(_: int) -> None:
        with closing(HTTPConnection("127.0.0.1", port, timeout=ANSWER_SECONDS)) as connection:
            while text := waiting.get():
                connection.request("POST", "/resolve", json.dumps({"text": text}).encode())
                answer = json.load(connection.getresponse())
                if answer.get("text") != text:
                    raise ChildProcessError(f"the server answered {answer}")

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))


def measure(args: argparse.Namespace) -> dict[str, Any]:
    size = args.requests // args.rounds
    warm_up, *rounds = zip(
        *[iter(short_texts(args.corpus, size * (args.rounds + 1)))] * size, strict=True
    )
    deadline, resolver = time.monotonic() + 60 * args.minutes, coref.load(args.model)
    spent = {name: {"seconds": 0.0, "cpu_seconds": 0.0} for name in ("pipe", "server")}
    ratios: list[float] = []
    memory, words = [], 0
    with serving(args.model) as (server, port):

        def timed(name: str, texts: Sequence[str]) -> dict[str, float]:
            process = psutil.Process() if name == "pipe" else server
            cpu, start = sum(process.cpu_times()[:2]), time.perf_counter()
            if name == "pipe":
                list(resolver.pipe(texts))
            else:
                send(texts, port, args.clients)
            seconds = time.perf_counter() - start
            return {"seconds": seconds, "cpu_seconds": sum(process.cpu_times()[:2]) - cpu}

        for name in spent:
            timed(name, warm_up)
        for number, texts in enumerate(rounds):
            if time.monotonic() > deadline:
                raise TimeoutError(f"only {number} rounds fitted in {args.minutes} minutes")
            if number % args.pipe_every:
                timed("server", texts)
            else:
                found = {name: timed(name, texts) for name in list(spent)[:: (-1) ** len(ratios)]}
                ratios.append(found["pipe"]["seconds"] / found["server"]["seconds"])
                words += count_words(texts)
                for name, times in spent.items():
                    times |= {key: value + found[name][key] for key, value in times.items()}
            memory.append(server.memory_info().rss / 1e6)
            say(f"{size * (number + 1):,} requests: {memory[-1]:,.0f} MB")
    ratio = {key: spent["pipe"][key] / value for key, value in spent["server"].items()}
    quarter = max(1, len(memory) // 4)
    first, last = max(memory[:quarter]), max(memory[-quarter:])
    return {
        "model": args.model,
        "precision": resolver.precision,
        "clients": args.clients,
        "requests": size * len(rounds),
        "words_compared": words,
        **{f"{n}_words_a_second": round(words / t["seconds"]) for n, t in spent.items()},
        **{f"{n}_words_a_cpu_second": round(words / t["cpu_seconds"]) for n, t in spent.items()},
        "ratio": round(ratio["seconds"], 3),
        "ratio_by_cpu_time": round(ratio["cpu_seconds"], 3),
        "ratio_by_round": [round(value, 2) for value in ratios],
        "megabytes_by_round": [round(value) for value in memory],
        "peak_megabytes": [round(first), round(last)],  # in the first quarter and the last
        "met": ratio["seconds"] >= LEAST_RATIO and last <= MOST_GROWTH * first,
    }


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m experiments.server_speed", description=__doc__)
    parser.add_argument("corpus", nargs="+", help="files that mark sentences, such as CoNLL-U")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--requests", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--pipe-every", type=int, default=4, metavar="N", help="every Nth round")
    parser.add_argument("--minutes", type=float, default=30, help="give up after this long")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    args = parser.parse_args(argv)
    if min(args.clients, args.rounds, args.pipe_every) < 1 or args.requests < args.rounds:
        parser.error("every count must be positive, with at least one request a round")
    report = measure(args)
    print(json.dumps(report))
    return 0 if report["met"] else 1


if __name__ == "__main__":
    sys.exit(guarded(main))
