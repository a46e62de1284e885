"""int8 layers whose scales are the same for every piece."""

import pytest
import torch
from torch.nn import functional

from coref.model.encoder.converted import ConvertedFile
from coref.model.encoder.fixed_scales import FixedInt8Linear, Narrowing, Widening
from coref.model.encoder.unpadded import BERT_KINDS
from coref.settings.config import ModelConfig
from tests.model.test_encoder import PASSAGES, encoder, encoder_of_kind, needs_avx2

pytestmark = needs_avx2


def linear(inputs, outputs):
    torch.manual_seed(inputs)
    return torch.nn.Linear(inputs, outputs).requires_grad_(False)


def test_bytes_carry_gelu_from_one_product_to_the_next():
    up, down, rows = linear(64, 256), linear(256, 64), torch.randn(200, 64) + 2
    widening, narrowing, wanted = Widening(up), Narrowing(down), down(functional.gelu(up(rows)))
    widening(rows[:100])
    assert (narrowing(widening(rows)) - wanted).std() < 0.05 * wanted.std()


def test_an_input_beyond_its_range_is_clipped_and_does_not_wrap_round():
    plain = linear(8, 8)
    plain.weight.copy_(torch.eye(8))
    layer = FixedInt8Linear(plain)
    layer(torch.randn(64, 8))
    sizes = torch.tensor([-1e9, -100.0, -5.0, 0.0, 5.0, 100.0, 1e9])
    outputs = layer(sizes[:, None].expand(-1, 8)) - plain.bias
    assert (outputs.diff(dim=0) >= 0).all() and (outputs[[0, -1]].abs() > 8).all()
    torch.testing.assert_close(outputs[2:5], sizes[2:5, None].expand(-1, 8), atol=0.2, rtol=0)


@pytest.mark.parametrize("kind", BERT_KINDS)
def test_states_are_near_the_exact_ones_and_blind_to_the_batch(tiny_encoder, tmp_path, kind):
    folder = encoder_of_kind(kind, tiny_encoder, tmp_path)
    exact, by_row, fixed = (encoder(folder) for _ in range(3))
    by_row.fix("int8")
    fixed.fix("int8", fixed_scales=True)
    together, wanted = torch.cat(fixed(PASSAGES)), torch.cat(exact(PASSAGES))
    assert (together - wanted).std() < 0.25 * wanted.std()
    for _ in range(40):  # before the weights are laid out, and after
        assert torch.equal(torch.cat([fixed([passage])[0] for passage in PASSAGES]), together)
    assert fixed.fingerprint() != by_row.fingerprint()


def test_float32_ignores_the_setting(tiny_encoder):
    exact, told = encoder(tiny_encoder), encoder(tiny_encoder)
    told.fix("float32", fixed_scales=True)
    torch.testing.assert_close(told(PASSAGES), exact(PASSAGES))


def test_the_cache_keeps_each_kind_of_scale_apart(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("COREF_CACHE", str(tmp_path))
    config = ModelConfig(encoder=str(tiny_encoder), encoder_training="frozen", max_segment_len=64)
    where = config, tmp_path / "unused", torch.device("cpu"), "int8"
    (made := encoder(tiny_encoder)).fix("int8", fixed_scales=True)
    ConvertedFile(*where, fixed_scales=True).write(made)
    assert ConvertedFile(*where).read() is None
    read = ConvertedFile(*where, fixed_scales=True).read()
    assert all(map(torch.equal, made(PASSAGES), read(PASSAGES)))
    assert made.fingerprint() == read.fingerprint()
