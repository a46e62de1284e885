import json
import shutil

import pytest

from coref.settings.calibration import name_weights
from coref.settings.model_folder import ModelSettings
from coref.training import calibration
from experiments import confidence
from tests import tiny


@pytest.fixture
def model(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def test_it_writes_a_calibration_and_reports_every_corpus(model, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(calibration, "FEWEST_EXAMPLES", 5)
    dev, other = (str(tiny.write_corpus(tmp_path / name)) for name in ("a.jsonl", "b.jsonl"))
    confidence.main([dev, "--also", other, "--model", str(model), "--write", "--json"])
    figures, settings = json.loads(capsys.readouterr().out), ModelSettings.read(model)
    assert name_weights(settings.calibration)["reach"] > 0
    assert settings.config.predict.rewrite_threshold == figures["threshold"]
    assert list(figures["pronouns"]) == ["dev", other]
    assert figures["pronouns"][other]["0.5"]["right"] > 0
    assert f"| {other} |" in confidence.table(figures)


def test_too_little_data_gives_a_warning_and_no_crash(model, tmp_path):
    dev = tiny.write_corpus(tmp_path / "dev.jsonl", ["[Rain|1] fell. [Rain|1] stopped."])
    with pytest.warns(UserWarning, match="too little"):
        confidence.main([str(dev), "--model", str(model), "--plot", str(tmp_path / "plot.png")])
