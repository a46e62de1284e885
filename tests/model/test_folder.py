import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

import coref
from coref.cli.main import main
from coref.io.tensors import write_tensors
from coref.model.weights import compacted, read_weights
from coref.settings.model_folder import ModelSettings
from experiments.export_model import export

NAME = "spans.hidden.weight"


@pytest.fixture
def folder(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def edit_weights(change):
    def damage(folder):
        weights = load_file(folder / "weights.safetensors")
        change(weights)
        save_file(weights, folder / "weights.safetensors")

    return damage


def edit_settings(change):
    def damage(folder):
        settings = json.loads((folder / "settings.json").read_text())
        change(settings)
        (folder / "settings.json").write_text(json.dumps(settings, indent=1))

    return damage


def cut(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:-40])


def zero_second_half(folder):
    content = (folder / "weights.safetensors").read_bytes()
    (folder / "weights.safetensors").write_bytes(
        content[: len(content) // 2].ljust(len(content), b"\0")
    )


DAMAGE = {
    "weights.safetensors: is damaged: it does not match its checksum": zero_second_half,
    "calibration has 'bias' = nan": edit_settings(
        lambda s: s.update(calibration={"bias": torch.nan})
    ),
    "weights.safetensors: lacks the tensor": edit_weights(lambda w: w.pop(NAME)),
    "weights.safetensors: has the tensor x": edit_weights(lambda w: w.update(x=torch.ones(1))),
    "has shape [1]": edit_weights(lambda w: w.update({NAME: torch.ones(1)})),
    "not numbers": edit_weights(lambda w: w.update({NAME: w[NAME] * torch.nan})),
    "weights.safetensors: is cut short": cut("weights.safetensors"),
    "weights.safetensors: is missing": lambda folder: (folder / "weights.safetensors").unlink(),
    "settings.json: is missing": lambda folder: (folder / "settings.json").unlink(),
    "is damaged": cut("settings.json"),
    "settings.json: has format version 99": edit_settings(lambda s: s.update(format_version=99)),
    "unknown setting 'colour'": edit_settings(lambda s: s["config"].update(colour=1)),
    "calibration has 'x'": edit_settings(lambda s: s.update(calibration={"x": 1})),
    "folder does not exist": edit_settings(lambda s: s["config"].update(encoder="/gone/away")),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_folder_is_one_message_and_status_2(folder, tiny_corpus, capsys, message):
    DAMAGE[message](folder)
    capsys.readouterr()
    assert main(["evaluate", str(tiny_corpus), "--model", str(folder)]) == 2
    printed = capsys.readouterr()
    assert not printed.out and message in printed.err and printed.err.count("\n") == 1


def test_a_frozen_encoder_is_not_stored(tiny_model):
    names = load_file(tiny_model / "weights.safetensors")
    assert NAME in names and not any(name.startswith("encoder.") for name in names)


def test_loading_runs_no_code_from_the_folder(folder, tiny_encoder, resolver):
    inside = shutil.copytree(tiny_encoder, folder / "encoder")
    (inside / "planted.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    config = json.loads((inside / "config.json").read_text())
    config["auto_map"] = {"AutoModel": "planted.Model", "AutoConfig": "planted.Config"}
    (inside / "config.json").write_text(json.dumps(config))
    edit_settings(lambda settings: settings["config"].update(encoder="encoder"))(folder)
    text = "Otto sold his piano."
    assert coref.load(folder)(text) == resolver(text)

    (inside / "config.json").write_text(json.dumps(config | {"model_type": "planted"}))
    with pytest.raises(coref.InputError, match="cannot load the encoder"):
        coref.load(folder)
    assert not (folder / "ran").exists()


def test_a_saved_resolver_loads_again(resolver, tmp_path):
    resolver.save(tmp_path / "copy")
    text = "Mira fixed the gate. She painted it red."
    assert coref.load(tmp_path / "copy")(text) == resolver(text)


def test_weights_without_a_checksum_load(folder, resolver):
    edit_weights(lambda weights: None)(folder)
    assert b"crc32" not in (folder / "weights.safetensors").read_bytes()
    assert coref.load(folder)("Otto sold his piano.") == resolver("Otto sold his piano.")


def test_a_folder_without_a_card_says_so(folder, capsys):
    edit_settings(lambda settings: settings.update(card={}))(folder)
    assert main(["models", str(folder)]) == 0
    assert capsys.readouterr().out.count("not stated") == 4


def test_a_bundled_models_card_is_its_part_of_the_list(capsys):
    assert main(["models", "fast"]) == 0
    card = capsys.readouterr().out
    assert card.startswith("fast\n") and "not stated" not in card and "\naccurate\n" not in card
    assert main(["models"]) == 0 and card in capsys.readouterr().out


def test_an_export_holds_its_card_and_its_local_encoder(tiny_model, tmp_path):
    export(tiny_model, tmp_path, {})
    exported = ModelSettings.as_stored(tmp_path)
    assert exported.config.model.encoder == "encoder"
    assert exported.card == ModelSettings.read(tiny_model).card != {}
    assert coref.load(tmp_path)("Otto sold his piano.").resolved_text() == "Otto sold Otto's piano."


def test_weights_stored_as_bytes_are_within_half_a_step(tmp_path):
    torch.manual_seed(0)
    tall = torch.randn(1024, 8) * torch.logspace(-6, 1, 8)
    weights = {"tall": tall, "wide": tall.T, "zero": torch.zeros(64, 64), "bias": torch.ones(9000)}
    for name, int8 in (("half", False), ("byte", True)):
        write_tensors(tmp_path / name, compacted(weights, int8))
    read = read_weights(tmp_path / "byte")
    assert read.keys() == weights.keys() and not read["zero"].any() and read["bias"].eq(1).all()
    for rounded in (read["tall"], read["wide"].T):
        assert ((rounded - tall).abs() <= tall.abs().amax(dim=0) / 253).all()
    assert (tmp_path / "byte").stat().st_size < 0.7 * (tmp_path / "half").stat().st_size
