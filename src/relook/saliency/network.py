"""The two small networks that sit on the frozen encoder's features.

They are functions of a table of weights, and run on NumPy arrays and on PyTorch tensors alike. Training
therefore shares this code with prediction, which never has to import PyTorch. Maps are channels-last.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from relook.core.arrays import FloatArray
from relook.saliency import grids

Tensor: TypeAlias = Any
Weights: TypeAlias = Mapping[str, Tensor]
Convolve: TypeAlias = Callable[[Tensor, Tensor, int], Tensor]
"""A 3x3 convolution that keeps the size: inputs, a kernel (out, in / groups, 3, 3), and the groups."""

HEAD_BLUR_CELLS = 0.7
DECODER_LAYERS = 3
DIFFERENCE_UNIT = 10
"""The decoders' outputs are in this many times an even density, which is about the height of a map's peak."""


def head_shapes(features: int, wide: int = 96, width: int = 32) -> dict[str, tuple[int, ...]]:
    return {
        "reduce": (wide, features),
        "narrow": (width, wide),
        "place": (width, 4),
        "context": (width, width),
        "first": (width, width, 3, 3),
        "second": (width, width, 3, 3),
        "out": (4, width, 3, 3),
    }


def decoder_shapes(
    features: int, members: int, shared: int = 24, width: int = 8
) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {"reduce": (shared, features), "universal": (shared, 2)}
    for layer in range(DECODER_LAYERS):
        shapes[f"layer{layer}"] = (members * width, width if layer else shared, 3, 3)
        shapes[f"out{layer}"] = (members, width)
    return shapes


def convolve(inputs: FloatArray, kernel: FloatArray, groups: int) -> FloatArray:
    padded = np.pad(inputs, ((0, 0), (1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))
    patches = windows.reshape(-1, groups, kernel[0].size).swapaxes(0, 1)
    products = patches @ kernel.reshape(groups, -1, kernel[0].size).swapaxes(1, 2)
    return products.swapaxes(0, 1).reshape(*inputs.shape[:3], -1)


def places(shape: grids.Shape) -> FloatArray:
    x, y = grids.coordinates(shape)
    return np.stack([x, y, x * x, y * y], axis=-1)


def _dense(weights: Weights, name: str, inputs: Tensor) -> Tensor:
    return inputs @ weights[name].T + weights[f"{name}.bias"]


def head(weights: Weights, features: Tensor, place: Tensor, convolve: Convolve = convolve) -> Tensor:
    """The universal map's logits, at twice the features' size. Shape (images, rows, columns)."""
    hidden = _dense(weights, "narrow", _dense(weights, "reduce", features).clip(0))
    hidden = (hidden + _dense(weights, "place", place)).clip(0)
    hidden = hidden + _dense(weights, "context", hidden.mean((1, 2)))[:, None, None]
    for name in ("first", "second"):
        hidden = hidden + (convolve(hidden, weights[name], 1) + weights[f"{name}.bias"]).clip(0)
    quarters = convolve(hidden, weights["out"], 1) + weights["out.bias"]
    images, rows, columns, _ = quarters.shape
    return quarters.reshape(images, rows, columns, 2, 2).swapaxes(2, 3).reshape(images, 2 * rows, 2 * columns)


def decoder_input(smooth_universal: FloatArray, shape: grids.Shape) -> FloatArray:
    """The universal map as the multi-task network takes it. Shape (rows, columns, 2)."""
    relative = grids.resize(smooth_universal * smooth_universal.size, shape)
    return np.stack([relative / DIFFERENCE_UNIT, np.log(relative) / 3], axis=-1)


def decoders(
    weights: Weights, features: Tensor, universal: Tensor, convolve: Convolve = convolve
) -> list[Tensor]:
    """Each layer's guess at personal minus universal (Eq. 1). Shapes (images, rows, columns, members).

    One encoder feeds a decoder for each member. Grouped convolutions run them all at once.
    """
    members = len(weights["out0"])
    hidden = (_dense(weights, "reduce", features) + _dense(weights, "universal", universal)).clip(0)
    guesses = []
    for layer in range(DECODER_LAYERS):
        hidden = convolve(hidden, weights[f"layer{layer}"], members if layer else 1)
        hidden = (hidden + weights[f"layer{layer}.bias"]).clip(0)
        by_member = hidden.reshape(*hidden.shape[:3], members, -1)
        guesses.append((by_member * weights[f"out{layer}"]).sum(-1) + weights[f"out{layer}.bias"])
    return guesses
