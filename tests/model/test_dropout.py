import pytest
import torch

from coref.model.dropout import Dropout


def test_every_position_drops_at_the_rate_and_keeps_its_mean():
    torch.manual_seed(0)
    ones = torch.ones(20_000, 8)
    dropped = Dropout(0.3)(ones)
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([0.3] * 8, abs=0.015)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
    assert torch.equal(Dropout(0.3).eval()(ones), ones)
