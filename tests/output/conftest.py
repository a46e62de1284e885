import pytest

from coref.text.parse import Parser


@pytest.fixture(scope="session")
def parser():
    return Parser()
