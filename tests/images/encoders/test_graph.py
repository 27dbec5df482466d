import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from relook.images.encoders.checkpoint import Checkpoint
from relook.images.encoders.graph import quantise
from relook.images.encoders.grid import fitting_grid, resized_positions
from relook.images.encoders.int8 import Int8Model
from relook.images.settings import DEFAULT_ENCODER
from relook.loading.models import model_folder


@given(st.integers(0, 999), st.sampled_from([0, 1, -30]))
def test_no_two_neighbouring_weights_can_overflow_sixteen_bits(seed, shift):
    weight = (np.random.default_rng(seed).standard_t(3, (20, 64)) + shift).astype(np.float32)
    weight[0] = 0
    steps, scales = quantise(weight)
    left, right = steps[:, :-1].astype(int), steps[:, 1:].astype(int)
    assert all(np.abs(a * left + b * right).max() < 2**15 for a in (0, 255) for b in (0, 255))
    assert (np.abs(steps * scales[:, None] - weight) <= scales[:, None] * 0.501).all()


@given(st.integers(1, 50), st.integers(1, 50))
def test_positions_are_stretched_as_pytorch_does_it(rows, columns):
    table = np.random.default_rng(0).normal(size=(9 * 9, 4)).astype(np.float32)
    grid = torch.tensor(table.T.reshape(1, 4, 9, 9))
    expected = torch.nn.functional.interpolate(grid, (rows, columns), mode="bicubic").reshape(4, -1).T
    np.testing.assert_allclose(resized_positions(table, rows, columns), expected, atol=1e-4)


def test_a_grid_follows_the_images_proportions_up_to_four_to_one():
    sizes = [(500, 500), (4000, 3000), (900, 1600), (9000, 1)]
    assert [fitting_grid(size, 256) for size in sizes] == [(16, 16), (18, 14), (12, 21), (32, 8)]


def test_vectors_do_not_depend_on_the_thread_count(tmp_path, monkeypatch):
    pixels, tokens = np.random.default_rng(0).integers(0, 256, (1, 196, 252, 3), np.uint8), []
    for threads in (1, 2):
        monkeypatch.setenv("RELOOK_CACHE", str(tmp_path / str(threads)))
        with threadpool_limits(threads):
            tokens.append(Int8Model(Checkpoint(model_folder(DEFAULT_ENCODER)), [2]).layers(pixels))
    np.testing.assert_array_equal(*tokens)
