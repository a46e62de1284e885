import pytest

from coref import InputError
from coref.settings.config import Config
from coref.settings.presets import preset_names, read_config


@pytest.mark.parametrize(
    ("name", "length", "segments", "task_rate"),
    [("bert_base", 128, 11, 2e-4), ("bert_large", 384, 3, 2e-4), ("spanbert_large", 512, 3, 3e-4)],
)
def test_presets_have_the_published_settings(name, length, segments, task_rate):
    config = read_config(name)
    model, train = config.model, config.train
    assert (model.max_segment_len, model.max_training_sentences) == (length, segments)
    assert (train.bert_learning_rate, train.task_learning_rate) == (1e-5, task_rate)
    assert (model.ffnn_size, model.coref_depth, model.rgat) == (3000, 2, False)
    assert read_config(f"{name}_rgat") == config.overridden(["rgat=true"])


def test_every_preset_reads():
    assert len({read_config(name) for name in preset_names()}) == len(preset_names())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ffn_size = 3", "unknown setting 'ffn_size'; did you mean 'ffnn_size'"),
        ("[model]", "unknown setting 'model'"),
        ("ffnn_size = 0", "ffnn_size must be at least 1, not 0"),
        ("ffnn_size = true", "ffnn_size must be a whole number"),
        ("dropout_rate = nan", "dropout_rate must be from 0 to 0.99"),
        ('segmentation = "both"', "segmentation must be one of independent, overlap"),
        ("encoder_layers = 3", "encoder_layers must be a list"),
        ("encoder_layers = [1, -2]", r"encoder_layers must be at least 0, not \[1, -2\]"),
        ('ffnn_size = "3"', "ffnn_size must be a whole number, not '3'"),
        ("lora_alpha = inf", "lora_alpha must be at least 0, not inf"),
        ("lora_alpha = true", "lora_alpha must be a number"),
        ("rgat = 1", "rgat must be true or false"),
        ('genres = "nw"', "genres must be a list"),
        ("rgat = = 1", "not valid TOML"),
    ],
)
def test_a_bad_setting_names_its_file_and_line(tmp_path, line, message):
    (path := tmp_path / "run.toml").write_text(f"seed = 1\n\n{line}\n")
    with pytest.raises(InputError, match=f"run.toml:3: {message}"):
        read_config(path)


@pytest.mark.filterwarnings("ignore:.*read as Windows-1252")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_read_as_people_save_them(tmp_path, encoding, newline):
    text = newline.join(["# réglages", "", 'base = "bert_base"', 'genres = ["café"]'])
    (path := tmp_path / "run.toml").write_bytes(text.encode(encoding))
    assert read_config(path) == read_config("bert_base").updated({"genres": ["café"]}, "test")


def test_a_file_cannot_be_its_own_base(tmp_path):
    (path := tmp_path / "run.toml").write_text('base = "run.toml"')
    with pytest.raises(InputError, match="its own base"):
        read_config(path)


def test_overrides_are_toml_or_bare_strings():
    model = (
        Config().overridden(["encoder=a/b", "encoder_layers=[1,2]", "encoder_revision=12"]).model
    )
    assert (model.encoder, model.encoder_layers, model.encoder_revision) == ("a/b", (1, 2), "12")
    with pytest.raises(InputError, match="KEY=VALUE"):
        Config().overridden(["rgat"])
