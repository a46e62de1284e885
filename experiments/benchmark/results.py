"""The folder of results, which gains a whole section at a time."""

import json
import os
import platform
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from coref.errors import InputError
from coref.io.versions import check_version
from coref.io.writing import write_text
from experiments.benchmark.report import markdown
from experiments.benchmark.targets import figures

FORMAT_VERSION = 1
JSON_FILE = "benchmark.json"
MARKDOWN_FILE = "benchmark.md"


def machine() -> dict[str, Any]:
    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    return {
        "processor": named[1] if named else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
        "python": platform.python_version(),
    }


def read_sections(folder: Path) -> dict[str, Any]:
    path = folder / JSON_FILE
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
        version, sections = record["format_version"], record["sections"]
        if version == FORMAT_VERSION:
            markdown(sections)  # find damage now, not after minutes of measuring
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError("holds no benchmark results; move it, or change --out", path) from None
    check_version(version, FORMAT_VERSION, path)
    return sections


def write_sections(folder: Path, sections: dict[str, Any]) -> None:
    derived = {
        name: section | {"figures": [asdict(f) | {"met": f.met} for f in figures(name, section)]}
        for name, section in sections.items()
    }
    record = {"format_version": FORMAT_VERSION, "sections": derived}
    write_text(folder / JSON_FILE, json.dumps(record, indent=2, ensure_ascii=False) + "\n")
    write_text(folder / MARKDOWN_FILE, markdown(sections))
