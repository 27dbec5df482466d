"""Tensor-to-matrix regression of low CP rank, with a ridge penalty on the weight tensor (Lock 2018).

Inputs X are (images, members, rows, columns) and outputs Y are (images, rows, columns). The weight tensor W
is the sum of R outer products of five vectors, and is never built. Its factors are (length, R) arrays: three
for the axes of X, then two for those of Y. The aim is the least of |Y - <X, W>|^2 + ridge |W|^2.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import prod

import numpy as np

from relook.core.arrays import FloatArray

Factors = Sequence[FloatArray]


def apply(inputs: FloatArray, factors: Factors) -> FloatArray:
    """The outputs for any number of inputs (Eq. 5)."""
    scores = np.einsum("rnph,pr,hr->nr", _over_columns(inputs, factors[2]), factors[0], factors[1])
    return (factors[3] * scores[:, None, :]) @ factors[4].T


def fit(
    inputs: FloatArray,
    outputs: FloatArray,
    rank: int,
    ridge: float,
    max_sweeps: int = 200,
    tolerance: float = 3e-4,
    seed: int = 0,
) -> list[FloatArray]:
    """W's factors (Eq. 6). It stops once a sweep lowers the objective by less than a share `tolerance`."""
    last = np.inf
    steps = sweeps(inputs, outputs, initial_factors(inputs, outputs, rank, seed), ridge)
    for factors, objective in islice(steps, max_sweeps):  # noqa: B007
        if last - objective <= tolerance * objective:
            break
        last = objective
    return factors


def initial_factors(inputs: FloatArray, outputs: FloatArray, rank: int, seed: int) -> list[FloatArray]:
    random = np.random.default_rng(seed)
    lengths = (*inputs.shape[1:], *outputs.shape[1:])
    return [random.standard_normal((length, rank)) / length**0.5 for length in lengths]


def sweeps(
    inputs: FloatArray, outputs: FloatArray, start: Factors, ridge: float, solver_steps: int = 8
) -> Iterator[tuple[list[FloatArray], float]]:
    """Alternating least squares: the factors and the objective after each pass over all five."""
    factors = list(start)
    inputs, outputs = np.ascontiguousarray(inputs), outputs.astype(np.float64)
    by_rows = np.ascontiguousarray(inputs.swapaxes(2, 3))
    energy = float(np.vdot(outputs, outputs))
    while True:
        targets = np.einsum("nhr,hr->rn", outputs @ factors[4], factors[3])
        for mode in range(3):
            # Only these two products touch all of X, and the first serves two modes.
            if mode != 1:
                partial = _over_columns(by_rows, factors[1]) if mode else _over_columns(inputs, factors[2])
            if mode == 0:
                design = (partial @ factors[1].T[:, None, :, None].astype(inputs.dtype))[..., 0]
            else:
                design = (factors[0].T[:, None, None, :].astype(inputs.dtype) @ partial)[:, :, 0]
            design = design.astype(np.float64)
            factors[mode] = _input_factor(design, targets, factors, mode, ridge, solver_steps)
        scores = (design @ factors[2].T[:, :, None])[..., 0].T
        shared = scores.T @ scores + ridge * _gram(factors[:3])
        for mode, other, turned in ((3, 4, outputs), (4, 3, outputs.swapaxes(1, 2))):
            moments = np.einsum("nhr,nr->hr", turned @ factors[other], scores)
            factors[mode] = moments @ _inverse(shared * _gram([factors[other]]))
        objective = energy - 2 * np.vdot(moments, factors[4]) + np.vdot(shared, _gram(factors[3:]))
        factors = _balanced(factors)
        yield list(factors), float(objective)


def _over_columns(inputs: FloatArray, factor: FloatArray) -> FloatArray:
    """X contracted along its last axis with each column of a factor. Shape (R, images, members, length)."""
    flat = factor.T.astype(inputs.dtype) @ inputs.reshape(-1, inputs.shape[-1]).T
    return flat.reshape(-1, *inputs.shape[:-1])


def _gram(factors: Factors) -> FloatArray:
    """The inner products of the rank-one tensors that these factors make. Shape (R, R)."""
    return prod((factor.T @ factor for factor in factors[1:]), start=factors[0].T @ factors[0])


def _inverse(matrix: FloatArray) -> FloatArray:
    # Components can die or coincide, where the rank is more than the data can use.
    return np.linalg.inv(matrix + (1e-12 * matrix.diagonal().max() + 1e-100) * np.eye(len(matrix)))


def _input_factor(
    design: FloatArray, targets: FloatArray, factors: Factors, mode: int, ridge: float, steps: int
) -> FloatArray:
    """The best factor for one axis of X, given the rest. `design` is (R, images, length).

    The normal equations have R times length unknowns, too many to factorise in every sweep. Conjugate
    gradients start from the present factor, so each of their steps lowers the objective.
    """
    mixing = _gram(factors[3:])
    penalty = ridge * _gram([factor for other, factor in enumerate(factors) if other != mode])

    def back(scores: FloatArray) -> FloatArray:
        return (scores[:, None, :] @ design)[:, 0]

    def normal(u: FloatArray) -> FloatArray:
        return back(mixing @ (design @ u[:, :, None])[..., 0]) + penalty @ u

    # Smooth maps put most of the design in a few directions. Along each, the R unknowns are solved together.
    flat = design.reshape(-1, design.shape[2])
    axes = np.linalg.eigh(flat.T @ flat)[1]
    turned = np.ascontiguousarray((design @ axes).transpose(2, 0, 1))
    blocks = np.array([_inverse(block * mixing + penalty) for block in turned @ turned.swapaxes(1, 2)])

    def precondition(residual: FloatArray) -> FloatArray:
        return (axes @ (blocks @ (residual @ axes).T[:, :, None])[..., 0]).T

    u = factors[mode].T.copy()
    residual = back(targets) - normal(u)
    direction = precondition(residual)
    size = first = np.vdot(residual, direction)
    for _ in range(steps):
        image = normal(direction)
        if size <= 1e-20 * first or (curvature := np.vdot(direction, image)) <= 0:
            break
        u += size / curvature * direction
        residual -= size / curvature * image
        guess = precondition(residual)
        size, before = np.vdot(residual, guess), size
        direction = guess + size / before * direction
    return u.T


def _balanced(factors: Factors) -> list[FloatArray]:
    """The same W, with all of each component's size in its first factor."""
    norms = [np.linalg.norm(factor, axis=0) + 1e-100 for factor in factors[1:]]
    return [factors[0] * prod(norms), *(f / norm for f, norm in zip(factors[1:], norms, strict=True))]
