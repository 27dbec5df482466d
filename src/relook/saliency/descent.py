"""Gradient descent on a table of weights, which carries on from where it was stopped."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from relook.core.errors import RelookError
from relook.saliency.storage import Arrays, prefixed, read_model, under, write_model

Parameters = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Schedule:
    """AdamW with a warm-up and a cosine decay or, given a momentum, plain SGD at a constant rate."""

    epochs: int
    batch: int
    rate: float
    decay: float = 0.0
    momentum: float | None = None

    def optimiser(self, weights: Parameters) -> torch.optim.Optimizer:
        if self.momentum is not None:
            return torch.optim.SGD(weights.values(), self.rate, self.momentum)
        return torch.optim.AdamW(weights.values(), self.rate, weight_decay=self.decay, fused=True)

    def rate_at(self, share_done: float) -> float:
        if self.momentum is not None:
            return self.rate
        return self.rate * min(0.05 + share_done / 0.1, 1) * (1 + math.cos(math.pi * share_done)) / 2


def convolve(inputs: torch.Tensor, kernel: torch.Tensor, groups: int) -> torch.Tensor:
    planes = torch.nn.functional.conv2d(inputs.permute(0, 3, 1, 2), kernel, padding=1, groups=groups)
    return planes.permute(0, 2, 3, 1)


def initial_weights(shapes: Mapping[str, tuple[int, ...]], seed: int) -> Arrays:
    """Small random weights. Outputs start at zero, so that an untrained network predicts nothing."""
    random = np.random.default_rng(seed)
    weights = {}
    for name, shape in shapes.items():
        reach = 0 if name.startswith("out") else math.prod(shape[1:]) ** -0.5
        weights[name] = random.uniform(-reach, reach, shape).astype(np.float32)
        weights[f"{name}.bias"] = np.zeros(shape[0], np.float32)
    return weights


def descend(
    start: Arrays,
    examples: Sequence[tuple[np.ndarray, ...]],
    loss: Callable[..., torch.Tensor],
    schedule: Schedule,
    checkpoint: Path,
    device: str,
    report: Callable[[int], None],
) -> Arrays:
    """Minimise `loss(weights, random, *batch)`, a sum over examples. `report` is told the epochs done."""
    saved, first = prefixed("weights", start), 0
    with suppress(RelookError):
        saved, facts = read_model(checkpoint, "checkpoint", "train")
        first = facts["epochs"]
    found = under("weights", saved)
    weights = {name: torch.tensor(found[name], device=device, requires_grad=True) for name in start}
    optimiser = schedule.optimiser(weights)
    for name, weight in weights.items():
        optimiser.state[weight] |= {k: torch.tensor(v, device=device) for k, v in under(name, saved).items()}
    report(first)
    for epoch in range(first, schedule.epochs):
        random = np.random.default_rng([epoch, *checkpoint.name.encode()])
        batches = np.array_split(random.permutation(len(examples)), math.ceil(len(examples) / schedule.batch))
        for step, batch in enumerate(batches):
            optimiser.param_groups[0]["lr"] = schedule.rate_at(
                (epoch + step / len(batches)) / schedule.epochs
            )
            optimiser.zero_grad()
            for tensors in _stacked([examples[index] for index in batch], device):
                (loss(weights, random, *tensors) / len(batch)).backward()
            optimiser.step()
        saved = prefixed("weights", _arrays(weights))
        if not all(np.isfinite(values).all() for values in saved.values()):
            raise RelookError("Training ran away to infinite weights. Try the default --preset.")
        for name, weight in weights.items():
            saved |= prefixed(name, _arrays(optimiser.state[weight]))
        write_model(checkpoint, "checkpoint", saved, {"epochs": epoch + 1})
        report(epoch + 1)
    return _arrays(weights)


def _arrays(tensors: Parameters) -> Arrays:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def _stacked(examples: Sequence[tuple[np.ndarray, ...]], device: str) -> list[list[torch.Tensor]]:
    """A batch as tensors, in one part for each shape of image."""
    by_shape = defaultdict(list)
    for example in examples:
        by_shape[example[0].shape].append(example)
    return [
        [torch.from_numpy(np.stack(column)).to(device) for column in zip(*part, strict=True)]
        for part in by_shape.values()
    ]
