import json
import os
import shutil
import subprocess
import sys
from itertools import combinations

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel

from coref.errors import CorefWarning, InputError
from coref.model.encoder.arithmetic import arithmetic
from coref.model.encoder.encoder import Encoder
from coref.model.encoder.linear import (
    Int8Linear,
    PackedLinear,
    has_bfloat16,
    packing_supported,
    usual_rows,
    weight_limit,
)
from coref.model.encoder.states import FeatureCache
from coref.model.encoder.unpadded import BERT_KINDS
from coref.settings.config import ModelConfig
from coref.training.arithmetic import TwoWayInt8Linear

PASSAGES = [(2, 10, 11, 12, 3), (2, 20, 3), (2, 30, 31, 32, 3)]
needs_avx2 = pytest.mark.skipif(not packing_supported(), reason="this processor has no AVX2")


def encoder(folder, **changes):
    settings = {"encoder_training": "frozen", "max_segment_len": 64} | changes
    return Encoder(ModelConfig(encoder=str(folder), **settings)).eval()


def encoder_of_kind(kind, tiny_encoder, tmp_path):
    folder, shape = shutil.copytree(tiny_encoder, tmp_path / kind), {"hidden_size": 32}
    shape |= {"num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    shape["vocab_size"] = AutoConfig.from_pretrained(tiny_encoder).vocab_size
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, initializer_range=0.3, **shape)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


def test_layers_above_the_last_one_used_are_not_built(tiny_encoder):
    whole, lower = (
        encoder(tiny_encoder, encoder_layers=(1, 2, 3)),
        encoder(tiny_encoder, encoder_layers=(2,)),
    )
    assert len(lower.transformer.encoder.layer) == 2
    assert torch.equal(lower(PASSAGES)[0][:, 0], whole(PASSAGES)[0][:, 1])
    assert torch.equal(encoder(tiny_encoder)(PASSAGES)[0][:, 0], whole(PASSAGES)[0][:, 2])


@needs_avx2
def test_int8_is_close_to_float32_and_blind_to_the_batch(tiny_encoder):
    exact, rounded = encoder(tiny_encoder), encoder(tiny_encoder)
    rounded.fix("int8")
    for passage, together, wanted in zip(PASSAGES, rounded(PASSAGES), exact(PASSAGES), strict=True):
        assert torch.equal(rounded([passage])[0], together)
        assert 0 < (together - wanted).abs().max() < 0.01


@needs_avx2
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(("centre", "spread"), [(100, 1), (0, 100)])
def test_one_large_input_does_not_drown_the_others_in_int8(bias, centre, spread):
    torch.manual_seed(0)
    plain, rows = torch.nn.Linear(256, 64, bias).requires_grad_(False), torch.randn(128, 256)
    rows[:, 0] = centre + spread * rows[:, 0]
    plain.weight[:, 0] /= 100
    rounded = Int8Linear(plain)
    rounded(rows[:64])
    error = (rounded(rows[64:]) - plain(rows[64:])).std() / plain(rows).std()
    assert error < 0.04  # about 0.2 with neither centring nor narrowing


@needs_avx2
@pytest.mark.parametrize("weight", [1.0, -1.0])
def test_the_largest_int8_products_do_not_overflow(weight):
    plain = torch.nn.Linear(256, 64, False).requires_grad_(False)
    plain.weight.fill_(weight)
    rounded, rows = Int8Linear(plain), torch.tensor([[-1.0], [0.0], [1.0]]).expand(3, 256)
    torch.testing.assert_close(rounded(rows), plain(rows))


@needs_avx2
@pytest.mark.parametrize("size", [1e-7, 1e3])
def test_gradients_of_any_size_pass_down_through_int8(size):
    torch.manual_seed(0)
    plain, rows = torch.nn.Linear(256, 64).requires_grad_(False), torch.randn(2, 32, 256)
    given = size * torch.randn(2, 32, 64)
    exact, rounded = (
        torch.autograd.grad(layer(rows.requires_grad_()), rows, given)[0]
        for layer in (plain, TwoWayInt8Linear(plain))
    )
    assert 0 < (rounded - exact).std() / exact.std() < 0.02


@needs_avx2
@pytest.mark.parametrize("kind", ["bert", "electra"])
def test_int8_is_blind_to_the_first_text_that_it_reads(tiny_encoder, tmp_path, kind):
    folder = encoder_of_kind(kind, tiny_encoder, tmp_path)
    fresh, used = encoder(folder), encoder(folder)
    fresh.fix("int8")
    used.fix("int8")
    used(PASSAGES[1:])
    assert torch.equal(fresh(PASSAGES[:1])[0], used(PASSAGES[:1])[0])


@needs_avx2
@pytest.mark.parametrize("bias", [True, False])
def test_a_packed_layer_equals_the_plain_one_and_is_blind_to_the_batch(bias):
    torch.manual_seed(0)
    plain, rows = torch.nn.Linear(768, 256, bias), torch.randn(8, 7, 768)
    packed = PackedLinear(plain)
    torch.testing.assert_close(packed(rows), plain(rows))
    assert torch.equal(packed(rows)[:1], packed(rows[:1]))


@needs_avx2
@pytest.mark.parametrize("kind", [*BERT_KINDS, "electra"])
def test_passages_end_to_end_get_the_states_that_transformers_gives(tiny_encoder, tmp_path, kind):
    folder = encoder_of_kind(kind, tiny_encoder, tmp_path)
    plain, fixed = (encoder(folder, encoder_layers=(2, 1)) for _ in range(2))
    fixed.fix("float32")
    passes = []
    first = fixed.transformer.layers if kind in BERT_KINDS else fixed.transformer.encoder.layer
    first[0].register_forward_hook(lambda *_: passes.append(1))
    torch.testing.assert_close(fixed(PASSAGES), plain(PASSAGES))
    assert len(passes) == (1 if kind in BERT_KINDS else 2)


@pytest.mark.skipif(not has_bfloat16(), reason="this processor has no bfloat16")
def test_attention_in_bfloat16_is_close_and_blind_to_the_batch(tiny_encoder, tmp_path):
    folder = encoder_of_kind("bert", tiny_encoder, tmp_path)
    passages = [(2, *range(10, 110), *range(10, 60), 3), PASSAGES[0]]
    exact, rounded = encoder(folder), encoder(folder)
    for one in (exact, rounded):
        one.fix("float32")
    rounded.round_attention()
    (long, short), wanted = rounded(passages), exact(passages)
    assert 0 < (long - wanted[0]).abs().mean() < 0.02
    assert torch.equal(short, wanted[1])
    assert torch.equal(long, rounded(passages[:1])[0])
    assert rounded.fingerprint() != exact.fingerprint()


def test_lora_trains_only_adapters_in_the_top_layers_and_merges(tiny_encoder):
    adapted = encoder(tiny_encoder, encoder_training="lora", lora_top_layers=1)
    trained = {name: p for name, p in adapted.named_parameters() if p.requires_grad}
    assert len(trained) == 12 and all("layer.2." in name and "lora" in name for name in trained)
    for weight in trained.values():
        torch.nn.init.normal_(weight, std=0.1)
    before = adapted(PASSAGES)[0]
    assert not torch.allclose(before, encoder(tiny_encoder)(PASSAGES)[0], atol=1e-3)
    adapted.fix("float32")
    torch.testing.assert_close(adapted(PASSAGES)[0], before)


def test_the_cache_encodes_once_and_is_keyed_by_layers_and_weights(
    tiny_encoder, tmp_path, monkeypatch
):
    monkeypatch.setenv("COREF_CACHE", str(tmp_path / "cache"))
    first, calls = encoder(tiny_encoder), []
    first.register_forward_hook(lambda *_: calls.append(1))
    FeatureCache(first).fill(PASSAGES)
    stored = [states.clone() for states in FeatureCache(first)(PASSAGES)]
    assert len(calls) == 1
    for path in (tmp_path / "cache").glob("*/*"):
        path.write_bytes(b"damaged")
    assert torch.equal(FeatureCache(first)(PASSAGES)[1], stored[1])

    copy = shutil.copytree(tiny_encoder, tmp_path / "copy")
    weights = load_file(copy / "model.safetensors")
    save_file({name: 2 * weight for name, weight in weights.items()}, copy / "model.safetensors")
    changes = {"encoder_layers": (1,)}, {"encoder_units": ("f",)}
    for other in (*(encoder(tiny_encoder, **change) for change in changes), encoder(copy)):
        assert not torch.equal(FeatureCache(other)(PASSAGES)[0], stored[0])


def test_the_cache_tells_trained_encoders_apart(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("COREF_CACHE", str(tmp_path))
    states = []
    for training in ("frozen", "lora", "lora", "full"):
        trained = encoder(tiny_encoder, encoder_training=training)
        for weight in (p for p in trained.parameters() if p.requires_grad):
            torch.nn.init.normal_(weight, std=0.1)
        trained.fix("float32")
        states.append(FeatureCache(trained)(PASSAGES)[0])
    assert not any(torch.equal(*pair) for pair in combinations(states, 2))


def test_an_encoder_with_a_missing_tensor_is_refused(tiny_encoder, tmp_path):
    copy = shutil.copytree(tiny_encoder, tmp_path / "copy")
    weights = load_file(copy / "model.safetensors")
    del weights["encoder.layer.0.output.dense.weight"]
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(InputError, match=r"lacks 1 tensors, such as encoder\.layer\.0"):
        encoder(copy)


def test_being_offline_gets_a_clear_message(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match=r"cannot download the encoder bert-large-cased.*offline"):
        encoder("bert-large-cased")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"encoder_layers": (4,)}, "layers 1 to 3"),
        ({"max_segment_len": 600}, "limit, 512"),
        ({"encoder_units": ("ff", "f" * 17)}, "give layer 2 a hexadecimal mask of some of its 64"),
        ({"encoder_units": ("0",)}, "give layer 1 a hexadecimal mask"),
        ({"encoder_units": ("half",)}, "give layer 1 a hexadecimal mask"),
    ],
)
def test_settings_that_the_encoder_cannot_meet(tiny_encoder, changes, message):
    with pytest.raises(InputError, match=message):
        encoder(tiny_encoder, **changes)


def test_rows_come_in_few_shapes_with_little_to_spare():
    padded = {count: usual_rows(count, 16) for count in range(513)}
    assert all(count <= rows <= count * 17 / 16 for count, rows in padded.items())
    assert {padded[count] for count in range(257, 513)} == set(range(272, 513, 16))


@needs_avx2
def test_laying_out_int8_weights_comes_with_use_and_changes_no_result(monkeypatch):
    torch.manual_seed(0)
    layer, rows = Int8Linear(torch.nn.Linear(200, 72).requires_grad_(False)), torch.randn(9, 200)
    pack, packings = torch.ops.onednn.qlinear_prepack, []
    monkeypatch.setattr(
        torch.ops.onednn, "qlinear_prepack", lambda *given: packings.append(1) or pack(*given)
    )
    first, weight = layer(rows), layer.parts()["weight"]
    assert not packings
    assert all(torch.equal(layer(rows), first) for _ in range(100))
    assert len(packings) == 1 and torch.equal(layer.parts()["weight"], weight)


CAPPED = """
import torch
from coref.model.encoder.linear import Int8Linear, weight_limit
claimed = dict(torch.cpu.get_capabilities()) | {"avx512_vnni": True}
torch.cpu.get_capabilities = lambda: claimed
plain = torch.nn.Linear(256, 64, False).requires_grad_(False)
plain.weight.fill_(1)
layer, rows = Int8Linear(plain), torch.tensor([[-1.0], [0.0], [1.0]]).expand(3, 256)
for _ in range(100):  # before its weights are laid out, and after
    torch.testing.assert_close(layer(rows), plain(rows))
assert weight_limit() == 64
"""


@needs_avx2
def test_int8_is_right_where_onednn_is_kept_from_using_vnni():
    capped = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}  # which is read once in a process
    done = subprocess.run([sys.executable, "-c", CAPPED], env=capped, capture_output=True)
    assert done.returncode == 0, done.stderr


@needs_avx2
def test_weights_get_eight_bits_where_vnni_sums_exactly(monkeypatch):
    def exact(rows, _, zero, weight, *__):
        return (rows.float() - zero) @ weight.to_dense().float()

    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx_vnni": True})
    monkeypatch.setattr(torch.ops.onednn, "qlinear_pointwise", exact)
    assert weight_limit() == 127


@needs_avx2
@pytest.mark.parametrize(
    ("space", "operator", "precision"),
    [
        ("onednn", "qlinear_prepack", "auto"),
        ("onednn", "qlinear_pointwise", "int8"),
        ("mkldnn", "_reorder_linear_weight", "float32"),
        ("mkldnn", "_linear_pointwise", "float32"),
    ],
)
def test_a_torch_without_a_private_operator_gets_float32_and_a_warning(
    tiny_encoder, monkeypatch, space, operator, precision
):
    monkeypatch.setattr(getattr(torch.ops, space), operator, torch.ops.no_such_space)
    fixed = encoder(tiny_encoder)
    with pytest.warns(CorefWarning, match="lacks oneDNN operators"):
        fixed.fix(precision)
    assert fixed.precision == "float32"
    torch.testing.assert_close(fixed(PASSAGES), encoder(tiny_encoder)(PASSAGES))


def test_int8_is_refused_for_the_true_reason(monkeypatch):
    with pytest.raises(InputError, match="only on a CPU, not on cuda:1"):
        arithmetic("int8", torch.device("cuda:1"))
    assert arithmetic("auto", torch.device("cuda")) == ("float16", None)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"neon": True})
    with pytest.raises(InputError, match="x86 processor with AVX2"):
        arithmetic("int8", torch.device("cpu"))
    assert arithmetic("auto", torch.device("cpu")) == ("float32", None)


@pytest.mark.parametrize("training", ["full", "lora"])
def test_training_asks_for_no_kernels_which_a_gpu_would_download(
    tiny_encoder, monkeypatch, training
):
    asked = []
    monkeypatch.setattr("transformers.modeling_utils.kernelize", lambda *_, **__: asked.append(1))
    trained = encoder(tiny_encoder, encoder_training=training).train()
    assert not asked and not trained.transformer.use_kernels


def configured(tiny_encoder, tmp_path, changes):
    path = shutil.copytree(tiny_encoder, tmp_path / "copy") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return path.parent


@pytest.mark.parametrize(
    "key", ["attn_implementation", "_attn_implementation", "_attn_implementation_internal"]
)
def test_a_folder_does_not_choose_the_attention_code(tiny_encoder, tmp_path, monkeypatch, key):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    folder = configured(tiny_encoder, tmp_path, {key: "flash_attention_2"})
    assert encoder(folder).transformer.config._attn_implementation == "sdpa"


@pytest.mark.parametrize(
    "changes", [{"quantization_config": {"quant_method": "gptq"}}, {"transformers_weights": "w"}]
)
def test_a_folder_must_hold_a_plain_model(tiny_encoder, tmp_path, changes):
    with pytest.raises(InputError, match=f"sets {next(iter(changes))}"):
        encoder(configured(tiny_encoder, tmp_path, changes))


def test_an_unmerged_adapter_is_refused(tiny_encoder, tmp_path):
    (configured(tiny_encoder, tmp_path, {}) / "adapter_config.json").write_text("{}")
    with pytest.raises(InputError, match="merge the adapter"):
        encoder(tmp_path / "copy")


def test_running_out_of_memory_is_not_blamed_on_the_encoder(tiny_encoder, monkeypatch):
    monkeypatch.setattr(AutoModel, "from_pretrained", lambda *_, **__: torch.empty(2**60))
    with pytest.raises(RuntimeError, match="allocate"):
        encoder(tiny_encoder)


def test_a_cache_of_states_that_cannot_be_written_names_its_variable(
    tiny_encoder, tmp_path, monkeypatch
):
    monkeypatch.setenv("COREF_CACHE", str(tmp_path / "cache"))
    opened = FeatureCache(encoder(tiny_encoder))
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()  # which stops even the superuser
    for use in (lambda: opened.fill(PASSAGES), lambda: FeatureCache(encoder(tiny_encoder))):
        with pytest.raises(InputError, match=r"cache: cannot write .* set COREF_CACHE"):
            use()
