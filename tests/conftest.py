from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from tests import tiny

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and reference scores beside the checkout, which is optional."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("no corpora beside the checkout")
    return folder


@pytest.fixture(scope="session", autouse=True)
def feature_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREF_CACHE", str(tmp_path_factory.mktemp("features")))
        yield


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return tiny.write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_corpus(tmp_path_factory):
    return tiny.write_corpus(tmp_path_factory.mktemp("corpus") / "stories.jsonl")


@pytest.fixture(scope="session")
def tiny_config(tmp_path_factory, tiny_encoder):
    return tiny.write_config(tmp_path_factory.mktemp("config") / "tiny.toml", tiny_encoder)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, tiny_config, tiny_corpus):
    """A model folder, overfitted to tiny.STORIES."""
    from coref.cli.main import main

    folder = tmp_path_factory.mktemp("run") / "tiny"
    data = ["--train", str(tiny_corpus), "--dev", str(tiny_corpus)]
    assert main(["train", str(tiny_config), *data, "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def parser():
    from coref.text.parse import Parser

    return Parser()


@pytest.fixture(scope="session")
def resolver(tiny_model):
    import coref

    return coref.load(tiny_model)


@pytest.fixture(scope="session")
def bundled():
    """Loads a bundled model once. It downloads the encoder, and skips the test if it cannot."""
    from coref import InputError, load
    from coref.model.encoder.files import locate
    from coref.settings.locating import model_folder
    from coref.settings.model_folder import ModelSettings

    @cache
    def loaded(name):
        config = ModelSettings.read(model_folder(name)).config.model
        try:
            locate(config.encoder, config.encoder_revision)
        except InputError as error:
            pytest.skip(str(error))
        return load(name)

    return loaded
