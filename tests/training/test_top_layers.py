import pytest
import torch
from safetensors.torch import load_file

from coref import InputError
from coref.cli.main import main
from coref.config import Config
from coref.model.encoder import Encoder
from coref.training.top_layers import TopLayers

PASSAGES = [(2, 10, 11, 12, 3), (2, 20, 3)]
LORA = {"encoder_training": "lora", "max_segment_len": 64}


@pytest.mark.parametrize(("layers", "top"), [([], 1), ([1, 3], 1), ([1, 2, 3], 2), ([3, 1], 2)])
def test_states_and_gradients_are_the_whole_encoder_s(tiny_encoder, layers, top):
    changes = {"encoder": str(tiny_encoder), "encoder_layers": layers, "lora_top_layers": top}
    config = Config().updated(LORA | changes, "test")
    torch.manual_seed(0)
    encoder = Encoder(config.model).eval()
    adapters = [p for p in encoder.parameters() if p.requires_grad]
    for weight in adapters:
        torch.nn.init.normal_(weight, std=0.1)

    def run(encode):
        states = torch.cat(encode(PASSAGES))
        return states, torch.autograd.grad(states[..., 0].sum(), adapters)

    whole = run(encoder)
    torch.testing.assert_close(run(TopLayers(encoder, config)), whole, atol=5e-3, rtol=5e-3)


@pytest.mark.parametrize("changes", [{}, {"lora_top_layers": 3}, {"encoder_training": "full"}])
def test_there_must_be_frozen_layers_below(tiny_encoder, changes):
    config = Config().updated(LORA | {"encoder": str(tiny_encoder)} | changes, "test")
    with pytest.raises(InputError, match="needs LoRA in some top layers"):
        TopLayers(Encoder(config.model), config)


def test_finetune_adds_adapters_on_request_and_otherwise_leaves_them(
    tiny_model, tiny_corpus, tmp_path
):
    def tuned(model, name, *settings):
        data = ["--train", str(tiny_corpus), "--dev", str(tiny_corpus), "--set=max_steps=4"]
        places = ["--model", str(model), "--out", str(tmp_path / name)]
        assert main(["finetune", *data, *places, *(f"--set={s}" for s in settings)]) == 0
        files = ("weights.safetensors", "checkpoint.safetensors")
        return [load_file(tmp_path / name / file) for file in files]

    lora = ["encoder_training=lora", "lora_top_layers=1", "cache_lower_layers=true"]
    first, state = tuned(tiny_model, "adapted", *lora, "bert_learning_rate=0.001")
    assert any(state[key].any() for key in state if key.startswith("weight/") and "lora_B" in key)
    second, state = tuned(tmp_path / "adapted", "again")
    assert not any("lora" in key for key in state)
    adapters = [key for key in first if "lora" in key]
    assert adapters and all(torch.equal(first[key], second[key]) for key in adapters)
