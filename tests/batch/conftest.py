import json

import pytest

from coref.cli.main import main
from tests import tiny

RECORDS = 400  # seven batches


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    stories = [tiny.record(story)["text"] for story in tiny.STORIES]
    records = ({"id": n, "text": stories[n % 6], "source": f"s{n}"} for n in range(RECORDS))
    path = tmp_path_factory.mktemp("corpus") / "corpus.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="session")
def resolve(tiny_model):
    def arguments(source, *options):
        return ["resolve", *map(str, (source, "--model", tiny_model, "--to", "jsonl", *options))]

    return arguments


@pytest.fixture(scope="session")
def unbroken(corpus, resolve, tmp_path_factory):
    """The output of one process that nothing disturbed."""
    out = tmp_path_factory.mktemp("unbroken") / "out.jsonl"
    assert main(resolve(corpus, "-o", out)) == 0
    return out.read_bytes()


@pytest.fixture
def loaded_once(resolver, monkeypatch):
    monkeypatch.setattr("coref.resolver.load", lambda **_: resolver)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("coref.batch.work.BATCH_DOCUMENTS", 2)
