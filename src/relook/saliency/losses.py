"""What the two networks are trained to lower. Each loss is a sum over a batch of images of one shape."""

import numpy as np
import torch

from relook.saliency import grids, network
from relook.saliency.descent import Parameters, convolve
from relook.saliency.precision import quick_arithmetic

DROPOUT = 0.45
CORRELATION_BLUR_CELLS = 1.9


def _dropped(features: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    """Features with whole channels left out."""
    kept = (random.random((len(features), 1, 1, features.shape[3])) > DROPOUT) / (1 - DROPOUT)
    return features * torch.tensor(kept, dtype=torch.float32, device=features.device)


def _blur(maps: torch.Tensor, sigma_cells: float) -> torch.Tensor:
    down, across = (maps.new_tensor(grids.blur_matrix(length, sigma_cells)) for length in maps.shape[1:])
    return down @ maps @ across


def head_loss(
    weights: Parameters, random: np.random.Generator, features: torch.Tensor, shares: torch.Tensor
) -> torch.Tensor:
    """The fixations' negative log-likelihood, less the correlation of the blurred maps."""
    with quick_arithmetic(features.device.type):
        place = shares.new_tensor(network.places(features.shape[1:3]))
        logits = network.head(weights, _dropped(features, random), place, convolve)
    density = _blur(logits.float().flatten(1).softmax(1).view_as(shares), network.HEAD_BLUR_CELLS) + 1e-7
    ours, theirs = (_blur(maps, CORRELATION_BLUR_CELLS).flatten(1) for maps in (density, shares))
    even = 1 / ours.shape[1]
    # The constant keeps the gradient finite at the start, when the density is flat.
    correlation = torch.cosine_similarity(ours - even, theirs - even, eps=even / 10)
    return -(shares * density.log()).sum() - correlation.sum()


def decoder_loss(
    weights: Parameters,
    random: np.random.Generator,
    features: torch.Tensor,
    universal: torch.Tensor,
    differences: torch.Tensor,
    viewed: torch.Tensor,
) -> torch.Tensor:
    """Eq. 1: the squared error of personal minus universal, after every layer, for each viewer."""
    with quick_arithmetic(features.device.type):
        guesses = network.decoders(weights, _dropped(features, random), universal, convolve)
    errors = torch.stack(guesses).float() - differences
    return (errors.square().sum((0, 2, 3)) * viewed).sum()
