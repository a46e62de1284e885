"""The bundled models. A test that needs an encoder downloads it, and skips if it cannot."""

import pytest
from safetensors.torch import load_file

from coref.model.weights import STEPS
from coref.settings.config import ASSETS
from coref.settings.locating import bundled_names, model_folder
from coref.settings.model_folder import WEIGHTS_FILE, ModelSettings
from coref.training.general import general_score


def megabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


@pytest.mark.parametrize("name", ["bert-large", "accurate", "fast"])
def test_each_is_small_calibrated_and_described(name):
    folder = model_folder(name)
    settings = ModelSettings.read(folder)
    assert settings.card.keys() == {"download", "data", "licence", "scores"}
    assert settings.calibration and len(settings.config.model.encoder_revision) == 40
    stored = load_file(folder / WEIGHTS_FILE)
    assert all(stored[key].element_size() <= 2 for key in stored if not key.endswith(STEPS))
    assert megabytes(folder) <= 20 and megabytes(ASSETS) <= 60


@pytest.mark.parametrize("name", bundled_names())
def test_each_resolves_a_pronoun(name, bundled):
    resolver = bundled(name)
    result = resolver("Ines lost her badge.")
    assert [[m.text for m in cluster] for cluster in result.clusters] == [["Ines", "her"]]
    assert result.resolved_text(min_probability=0.5) == "Ines lost Ines's badge."
    assert resolver("Omar rang twice. He left.").resolved_text() == "Omar rang twice. Omar left."
    assert resolver("Rain fell.").clusters == ()


# A few points below each model's score, since int8 rounds differently on other processors.
@pytest.mark.parametrize(("name", "floor"), [("accurate", 87), ("bert-large", 84), ("fast", 82)])
def test_each_keeps_its_accuracy_on_the_general_set(name, floor, bundled):
    assert general_score(bundled(name)) >= floor


@pytest.mark.parametrize("name", ["accurate", "fast"])
def test_each_with_heads_finds_entities_groups_and_speakers(name, bundled):
    result = bundled(name)(
        'Ada Quill married Tom Hale in 1990. They live in Hull. "I paint," said Quill. '
        "The World Health Organization (WHO) bought a picture."
    )
    entities = {entity.name: entity for entity in result.entities}
    kinds = {"World Health Organization": "organization", "Hull": "place", "Ada Quill": "person"}
    assert {name: entities[name].type for name in kinds} == kinds
    assert (
        "WHO" in entities["World Health Organization"].aliases
        and "Quill" in entities["Ada Quill"].aliases
    )
    assert len(entities["Ada Quill and Tom Hale"].members) == 2
    assert result.entities[result.quotations[-1].speaker].name == "Ada Quill"


def test_a_short_text_has_no_junk_mentions(bundled):
    result = bundled("accurate")("When he arrived, Tom lit the stove.")
    assert [[m.text for m in cluster] for cluster in result.clusters] == [["he", "Tom"]]
