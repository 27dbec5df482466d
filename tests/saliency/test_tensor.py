from itertools import islice, pairwise

import numpy as np
import pytest

from relook.saliency import tensor


def whole(factors):
    return np.einsum("pr,hr,wr,ir,jr->phwij", *factors)


def objective(inputs, outputs, weights, ridge):
    return ((outputs - np.tensordot(inputs, weights, 3)) ** 2).sum() + ridge * (weights**2).sum()


def brute_force_sweep(inputs, outputs, factors, ridge):
    """Builds W for each unit change of one factor, and solves the least squares that these make."""
    factors = list(factors)
    for mode, factor in enumerate(factors):
        units = np.eye(factor.size).reshape(-1, *factor.shape)
        tensors = [whole([*factors[:mode], unit, *factors[mode + 1 :]]) for unit in units]
        design = np.array(
            [np.r_[np.tensordot(inputs, w, 3).ravel(), ridge**0.5 * w.ravel()] for w in tensors]
        )
        target = np.r_[outputs.ravel(), np.zeros(tensors[0].size)]
        factors[mode] = np.linalg.lstsq(design.T, target)[0].reshape(factor.shape)
    return factors


@pytest.mark.parametrize(("seed", "ridge"), [(0, 0.0), (1, 0.5), (2, 30.0)])
def test_sweeps_match_a_solver_that_builds_the_weight_tensor(seed, ridge):
    random = np.random.default_rng(seed)
    inputs, outputs = random.random((9, 3, 4, 5)), random.random((9, 6, 2))
    expected = tensor.initial_factors(inputs, outputs, 3, seed)
    for factors, reported in islice(tensor.sweeps(inputs, outputs, expected, ridge, solver_steps=100), 3):
        expected = brute_force_sweep(inputs, outputs, expected, ridge)
        assert whole(factors) == pytest.approx(whole(expected), abs=1e-5)
        assert reported == pytest.approx(objective(inputs, outputs, whole(expected), ridge))
    assert tensor.apply(inputs, factors) == pytest.approx(np.tensordot(inputs, whole(factors), 3))


def test_with_few_solver_steps_no_sweep_raises_the_objective():
    random = np.random.default_rng(0)
    inputs, outputs = random.random((20, 4, 9, 12)), random.random((20, 9, 12))
    steps = tensor.sweeps(inputs, outputs, tensor.initial_factors(inputs, outputs, 8, 0), 1.0, solver_steps=2)
    values = [objective(inputs, outputs, whole(factors), 1.0) for factors, _ in islice(steps, 15)]
    assert all(after <= before + 1e-9 for before, after in pairwise(values))


def test_a_planted_tensor_is_recovered():
    random = np.random.default_rng(0)
    planted = whole([random.standard_normal((length, 2)) for length in (3, 4, 5, 4, 5)])
    inputs = random.standard_normal((80, 3, 4, 5))
    factors = tensor.fit(inputs, np.tensordot(inputs, planted, 3), rank=2, ridge=1e-6)
    assert whole(factors) == pytest.approx(planted, abs=1e-3)


@pytest.mark.parametrize("scale", [0, 1])
def test_one_image_at_a_high_rank_is_fitted_without_a_singular_matrix(scale):
    random = np.random.default_rng(0)
    inputs, outputs = random.random((1, 2, 4, 5)), scale * random.random((1, 4, 5))
    assert tensor.apply(inputs, tensor.fit(inputs, outputs, 50, 1e-6)) == pytest.approx(outputs, abs=1e-3)
