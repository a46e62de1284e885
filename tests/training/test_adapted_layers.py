import pytest
import torch

from coref import InputError
from coref.model.encoder.encoder import Encoder
from coref.settings.config import Config
from coref.training.adapted_layers import AdaptedLayers

PASSAGES = [(2, 10, 11, 12, 3), (2, 20, 3)]
LORA = {"encoder_training": "lora", "max_segment_len": 64}


def with_random_adapters(changes):
    config = Config().updated(LORA | changes, "test")
    torch.manual_seed(0)
    encoder = Encoder(config.model).eval()
    adapters = [p for p in encoder.parameters() if p.requires_grad]
    for weight in adapters:
        torch.nn.init.normal_(weight, std=0.1)
    return config, encoder, adapters


@pytest.mark.parametrize(
    ("layers", "top"), [([], 1), ([1, 3], 1), ([1, 2, 3], 2), ([3, 1], 2), ([1, 3], 0)]
)
def test_states_and_gradients_are_the_whole_encoder_s(tiny_encoder, layers, top):
    changes = {"encoder": str(tiny_encoder), "encoder_layers": layers, "lora_top_layers": top}
    config, encoder, adapters = with_random_adapters(changes)

    def run(encode):
        states = torch.cat(encode(PASSAGES))
        return states, torch.autograd.grad(states[..., 0].sum(), adapters)

    whole = run(encoder)
    torch.testing.assert_close(run(AdaptedLayers(encoder, config)), whole, atol=5e-3, rtol=5e-3)


@pytest.mark.parametrize("precision", ["float32", "auto"])
def test_half_precision_and_int8_keep_the_gradient_s_direction(
    tiny_encoder, monkeypatch, precision
):
    monkeypatch.setattr("coref.training.adapted_layers.mixed_type", lambda *_: torch.bfloat16)
    changes = {"encoder": str(tiny_encoder), "mixed_precision": "auto", "precision": precision}
    config, encoder, adapters = with_random_adapters(changes)

    def gradient(encode):
        found = torch.autograd.grad(torch.cat(encode(PASSAGES))[..., 0].sum(), adapters)
        return torch.cat([part.flatten() for part in found])

    whole = gradient(encoder)
    assert torch.cosine_similarity(gradient(AdaptedLayers(encoder, config)), whole, dim=0) > 0.99


@pytest.mark.parametrize("changes", [{}, {"lora_top_layers": 3}, {"encoder_training": "full"}])
def test_there_must_be_frozen_layers_below(tiny_encoder, changes):
    cached = {"encoder": str(tiny_encoder), "cache_lower_layers": True}
    config = Config().updated(LORA | cached | changes, "test")
    with pytest.raises(InputError, match="cache_lower_layers needs LoRA in some top layers"):
        AdaptedLayers(Encoder(config.model), config)
