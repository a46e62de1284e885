import pytest

from coref.formats import ReadOptions, read_documents


@pytest.fixture
def save(tmp_path):
    def save(content, name="input"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """Read content from a file whose name says nothing of its format."""

    def read(content, name="input", **options):
        return list(read_documents([save(content, name)], ReadOptions(**options)))

    return read
