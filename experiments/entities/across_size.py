"""Time `coref link --table` on made-up documents, at two sizes ten times apart.

Names are drawn with a long tail, so that a few surnames have thousands of bearers. Every entity
is named, which is the costly case.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from coref.io.exits import guarded
from coref.io.json_records import JsonObject, dump_line
from coref.scoring.report import columns

ENTITIES_A_DOCUMENT = 20
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "or")]


def _word(random: Random, vocabulary: int, salt: int) -> str:
    """The word of a rank drawn by Zipf's law."""
    number = (int(vocabulary ** random.random()) * 7919 + salt) % len(_SYLLABLES) ** 3
    return "".join(_SYLLABLES[number // len(_SYLLABLES) ** i % len(_SYLLABLES)] for i in range(3))


def documents(entities: int) -> Iterator[JsonObject]:
    random = Random(0)
    for number in range(entities // ENTITIES_A_DOCUMENT):
        text = ""
        found: list[JsonObject] = []
        for _ in range(ENTITIES_A_DOCUMENT):
            kind = random.choice(("person", "person", "organization", "place"))
            first, last = _word(random, 5000, 1).title(), _word(random, 500_000, 2).title()
            aliases = {
                "person": [f"{first} {last}", last],
                "organization": [f"{last} {first} Group"],
                "place": [last],
            }[kind]
            mentions = []
            for alias in aliases:
                mentions.append([len(text), len(text) + len(alias)])
                text += f"{alias} {' '.join(_word(random, 50_000, 3) for _ in range(8))}. "
            entity = {"name": aliases[0], "type": kind, "aliases": aliases, "mentions": mentions}
            found.append(entity | {"members": []})
        yield {"id": number, "text": text, "entities": found}


def measure(entities: int) -> JsonObject:
    """The whole process's time on the processor, and its peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        source, table = Path(folder, "results.jsonl"), Path(folder, "keys.csv")
        with source.open("w", encoding="utf-8") as stream:
            stream.writelines(map(dump_line, documents(entities)))
        command = [sys.executable, "-m", "coref", "link", str(source), "--table", str(table)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
        with table.open("rb") as rows:
            keys = sum(1 for _ in rows) - 1
    return {
        "entities": entities,
        "keys": keys,
        "seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_gb": round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, 2),
    }


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m experiments.entities.across_size", description=__doc__
    )
    parser.add_argument("--entities", type=int, default=1_000_000, help="default: %(default)s")
    parser.add_argument("--json", action="store_true", help="print one object")
    args = parser.parse_args(argv)
    small, large = measure(args.entities // 10), measure(args.entities)
    ratio = round(large["seconds"] / small["seconds"], 1)
    if args.json:
        print(json.dumps({"small": small, "large": large, "time_ratio": ratio}))
    else:
        print(columns([list(small), *([str(n) for n in run.values()] for run in (small, large))]))
        print(f"\nTen times the entities take {ratio} times as long.")


if __name__ == "__main__":
    sys.exit(guarded(main))
