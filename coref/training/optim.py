"""The two optimisers, their schedules, and the running average of the weights."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor

from coref.settings.config import TrainConfig


class Optimisers:
    """AdamW with warm-up for the encoder and Adam for the rest; both rates fall to zero."""

    def __init__(self, weights: Mapping[str, Tensor], config: TrainConfig, steps: int) -> None:
        self._config, self._steps, self._weights = config, steps, weights
        encoder = [weight for name, weight in weights.items() if name.startswith("encoder.")]
        task = [weight for name, weight in weights.items() if not name.startswith("encoder.")]
        self._groups = {"task": task, "encoder": encoder}
        self._optimisers: dict[str, torch.optim.Optimizer] = {
            "task": torch.optim.Adam(task, eps=config.adam_eps, fused=True)
        }
        if encoder:
            groups = [  # the vectors are biases and LayerNorm gains, which do not decay
                {
                    "params": [w for w in encoder if w.ndim > 1],
                    "weight_decay": config.adam_weight_decay,
                },
                {"params": [w for w in encoder if w.ndim <= 1], "weight_decay": 0.0},
            ]
            self._optimisers["encoder"] = torch.optim.AdamW(groups, eps=config.adam_eps, fused=True)
        scaled = config.mixed_precision == "float16"
        self.scaler = torch.amp.GradScaler(task[0].device.type, enabled=scaled)
        self.overflows = 0  # steps in a row that float16 had to skip
        self._average = {}
        if config.average_decay:
            self._average = {name: weight.detach().clone() for name, weight in weights.items()}
        # Gradients always exist, so a step is the same whichever weights a document touched.
        for weight in weights.values():
            weight.grad = torch.zeros_like(weight)

    def rates(self, step: int) -> dict[str, float]:
        """Each optimiser's learning rate at a step, counted from 0."""
        config, left = self._config, 1 - step / self._steps
        warmup = int(config.warmup_ratio * self._steps)
        rates = {
            "task": config.task_learning_rate * left,
            "encoder": config.bert_learning_rate * ((step + 1) / warmup if step < warmup else left),
        }
        return {name: rates[name] for name in self._optimisers}

    def step(self, step: int) -> None:
        """Clip each group's gradient, update, and clear the gradients."""
        for name, rate in self.rates(step).items():
            optimiser = self._optimisers[name]
            for group in optimiser.param_groups:
                group["lr"] = rate
            self.scaler.unscale_(optimiser)
            if self._config.max_grad_norm:
                torch.nn.utils.clip_grad_norm_(self._groups[name], self._config.max_grad_norm)
            self.scaler.step(optimiser)
            optimiser.zero_grad(set_to_none=False)
        scale = self.scaler.get_scale()
        self.scaler.update()
        self.overflows = self.overflows + 1 if self.scaler.get_scale() < scale else 0
        decay = min(self._config.average_decay, (1 + step) / (10 + step))
        for name, average in self._average.items():
            average.lerp_(self._weights[name].detach(), 1 - decay)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Within the block, the network has the averaged weights, if any are kept."""

        def swap() -> None:
            for name, average in self._average.items():
                self._average[name], self._weights[name].data = self._weights[name].data, average

        swap()
        try:
            yield
        finally:
            swap()

    def state(self) -> dict[str, Tensor]:
        """All that changes as training goes on, the weights included."""
        tensors = {f"weight/{name}": weight for name, weight in self._weights.items()}
        tensors |= {f"average/{name}": average for name, average in self._average.items()}
        for group, optimiser in self._optimisers.items():
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{group}/{index}/{key}": value for key, value in moments.items()}
        for key, value in self.scaler.state_dict().items():
            tensors[f"scaler/{key}"] = torch.tensor(
                value, dtype=torch.float64 if isinstance(value, float) else None
            )
        return tensors

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        def under(prefix: str) -> dict[str, Tensor]:
            cut = len(prefix) + 1
            return {key[cut:]: value for key, value in tensors.items() if key[:cut] == prefix + "/"}

        for prefix, targets in (("weight", self._weights), ("average", self._average)):
            for name, target in targets.items():
                target.detach().copy_(tensors[f"{prefix}/{name}"])
        for group, optimiser in self._optimisers.items():
            moments: dict[int, dict[str, Tensor]] = {}
            for key, value in under(group).items():
                index, name = key.split("/")
                moments.setdefault(int(index), {})[name] = value.clone()
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        self.scaler.load_state_dict({key: value.item() for key, value in under("scaler").items()})
