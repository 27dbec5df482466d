import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from relook.saliency import grids
from relook.saliency.scene import Frame

shapes = st.tuples(st.integers(1, 20), st.integers(1, 20))


@given(shapes, st.floats(0, 30), st.floats(0, 30))
def test_blur_is_scipys_with_reflected_edges(shape, across, down):
    values = np.random.default_rng(0).random(shape)
    expected = ndimage.gaussian_filter(values, (down, across), mode="reflect")
    assert grids.blur(values, np.array([across, down])) == pytest.approx(expected, abs=1e-5)


@given(shapes, st.integers(0, 99))
def test_sampling_is_scipys_and_splatting_is_its_transpose(shape, seed):
    random = np.random.default_rng(seed)
    values, points = random.random(shape), random.uniform(-2, 22, (15, 2))
    expected = ndimage.map_coordinates(values, points.T[::-1], order=1, mode="nearest")
    assert grids.sample(values, points) == pytest.approx(expected)
    assert (grids.splat(points, shape) * values).sum() == pytest.approx(expected.sum(), rel=1e-5)


def test_a_map_moves_right_and_down():
    values = np.random.default_rng(0).random((6, 8))
    assert grids.move(values, np.array([2, 1]))[1:, 2:] == pytest.approx(values[:-1, :-2])


def test_a_true_map_on_the_grid_is_the_full_size_one():
    xy = np.random.default_rng(0).integers((0, 0), (800, 600), (30, 2))
    counts = np.zeros((600, 800))
    np.add.at(counts, (xy[:, 1], xy[:, 0]), 1 / 30)
    expected = ndimage.gaussian_filter(counts, 24).reshape(60, 10, 80, 10).sum(axis=(1, 3))
    assert abs(Frame((800, 600), 24, (60, 80)).true_map(xy + 0.5) - expected).sum() < 0.02


@pytest.mark.parametrize("values", [np.zeros((3, 4)), -np.ones((3, 4)), np.eye(4)])
def test_any_map_becomes_a_density_with_no_zero(values):
    density = grids.as_density(values)
    assert density.min() > 0 and density.sum() == pytest.approx(1)
