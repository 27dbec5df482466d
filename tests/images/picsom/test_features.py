import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.linalg import hadamard
from scipy.stats import moment

from relook.images.picsom import DIMENSIONS, PicsomEncoder
from relook.images.picsom.encoder import describe
from relook.images.picsom.zones import zone_weights

TOP, LEFT, CENTRE, RIGHT, BOTTOM = range(5)
# CIE L*a*b* of sRGB's primaries under D65, as colour references list them.
RED_LAB, BLUE_LAB = (53.24, 80.09, 67.20), (32.30, 79.19, -107.86)
Y, X = np.mgrid[:128, :128]


def plain(colour):
    return np.full((128, 128, 3), colour, np.uint8)


def grey(values):
    return np.repeat(np.asarray(values, np.uint8)[..., None], 3, axis=2)


def test_there_are_eleven_features_with_the_papers_dimensions():
    features = describe(np.random.default_rng(0).integers(256, size=(90, 120, 3), dtype=np.uint8))
    assert [len(vector) for vector in features.values()] == [12, 6, 80, 256, 15, 45, 20, 80, 128, 40, 256]
    assert {name: len(vector) for name, vector in features.items()} == DIMENSIONS


def test_the_centre_is_a_fifth_of_the_image_and_each_zone_lies_where_its_name_says():
    inside = zone_weights(200, 300).reshape(5, 200, 300) > 0
    assert inside[CENTRE].mean() == pytest.approx(0.2, abs=0.005)
    assert (inside.sum(axis=0) == 1).all()
    points = [(0, 150), (100, 0), (100, 150), (100, 299), (199, 150)]
    assert [inside[:, y, x].argmax() for y, x in points] == [TOP, LEFT, CENTRE, RIGHT, BOTTOM]


def test_colour_layout_of_plain_red_is_eight_times_its_ycbcr():
    expected = np.zeros(12)
    expected[[0, 6, 9]] = 8 * np.array([76, 85, 255])
    assert describe(plain((255, 0, 0)))["colour_layout"] == pytest.approx(expected, abs=1e-3)


def test_colour_layout_tells_a_bright_left_from_a_bright_top():
    first_cosine = 255 * np.sqrt(2) * np.cos((2 * np.arange(4) + 1) * np.pi / 16).sum()
    assert describe(grey(255 * (X < 64)))["colour_layout"][1:3] == pytest.approx([first_cosine, 0], abs=0.01)
    assert describe(grey(255 * (Y < 64)))["colour_layout"][1:3] == pytest.approx([0, first_cosine], abs=0.01)


def test_dominant_colours_are_the_two_largest_with_the_larger_first_despite_grain():
    image = plain((0, 0, 255))
    image[:40], image[40:55] = (255, 0, 0), (0, 255, 0)
    grainy = np.abs(image - np.random.default_rng(0).integers(6, size=image.shape)).astype(np.uint8)
    assert describe(grainy)["dominant_colours"] == pytest.approx([*BLUE_LAB, *RED_LAB], abs=2)


@pytest.mark.parametrize(("kind", "bright"), [(0, X // 2 % 2), (1, Y // 2 % 2), (4, (X // 2 + Y // 2) % 2)])
def test_edge_histogram_names_the_kind_of_edge_in_the_sub_image_that_has_it(kind, bright):
    expected = np.zeros((4, 4, 5))
    expected[0, 3, kind] = 1
    image = grey(255 * bright * (Y < 32) * (X >= 96))
    assert describe(image)["edge_histogram"] == pytest.approx(expected.ravel())


def test_scalable_colour_of_one_colour_is_the_haar_transform_of_one_full_bin():
    vector = describe(plain((255, 0, 0)))["scalable_colour"]
    # One bin at level 15 shows once at each of the eight scales, and in the mean.
    assert np.abs(vector[vector != 0]) == pytest.approx(15 / np.sqrt([256, 256, 128, 64, 32, 16, 8, 4, 2]))
    other = describe(plain((0, 0, 255)))["scalable_colour"]
    assert vector @ other == pytest.approx(0, abs=1e-3)


def test_colour_means_see_a_red_disc_only_in_the_centre():
    image = plain((0, 0, 255))
    image[np.hypot(X - 63.5, Y - 63.5) < 128 / np.sqrt(5 * np.pi)] = (255, 0, 0)
    expected = [RED_LAB if zone == CENTRE else BLUE_LAB for zone in range(5)]
    assert describe(image)["colour_means"] == pytest.approx(np.ravel(expected), abs=0.1)


def test_colour_moments_agree_with_scipy():
    white = np.random.default_rng(0).random((128, 128)) < 0.2
    lightness = 100.0 * white.ravel()[zone_weights(128, 128)[LEFT] > 0]
    expected = [lightness.mean(), lightness.std(), np.cbrt(moment(lightness, 3))]
    moments = describe(grey(255 * white))["colour_moments"].reshape(5, 3, 3)
    assert moments[LEFT, :, 0] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("along", "across"), [(2, X), (3, X - Y), (0, Y), (1, X + Y)])
def test_sobel_finds_no_edge_along_stripes_and_some_in_every_other_direction(along, across):
    shares = describe(grey(255 * (across // 8 % 2)))["sobel_directions"].reshape(5, 4)
    assert not shares[:, along].any()
    assert (np.delete(shares, along, axis=1) > 0.15).all()


def test_sobel_cooccurrence_counts_the_neighbours_along_a_vertical_edge():
    features = describe(grey(255 * (X >= 64)))
    counts = features["sobel_cooccurrence"].reshape(5, 4, 4)[CENTRE]
    # The edge is two pixels wide. The left pixel has two such neighbours before it, and the right one three.
    assert counts[0, 0] == pytest.approx(2.5 * features["sobel_directions"].reshape(5, 4)[CENTRE, 0])
    assert counts[0, 0] > 0
    assert not counts[2].any()


def test_edge_spectrum_peaks_at_the_frequency_of_the_edges():
    y, x = np.mgrid[:256, :256]
    # Brightness with 20 cycles across has edges with 40, which fall in the third run of 16.
    waves = describe(grey(127 + 100 * np.sin(2 * np.pi * 20 * x / 256)))["edge_spectrum"].reshape(16, 8)
    assert waves[7:9, 1:].sum(axis=0).argmax() + 1 == 2
    turned = describe(grey(127 + 100 * np.sin(2 * np.pi * 20 * y / 256)))["edge_spectrum"].reshape(16, 8)
    assert turned[9:, 0].argmax() + 9 == 8 + 2


def test_texture_of_a_ramp_is_brighter_than_just_its_left_neighbours():
    assert describe(grey(X))["texture"].reshape(5, 8)[CENTRE] == pytest.approx(
        [1, 0, 0, 1, 0, 1, 0, 0], abs=1e-4
    )


def test_sift_histogram_is_nearer_to_a_turned_copy_than_to_another_pattern():
    rng = np.random.default_rng(0)
    blobs = np.asarray(Image.fromarray(rng.integers(256, size=(24, 24), dtype=np.uint8)).resize((192, 192)))
    squares = np.kron(hadamard(16) > 0, np.full((12, 12), 255))
    first, turned, other = (describe(grey(each))["sift"] for each in (blobs, np.rot90(blobs), squares))
    assert first.sum() == pytest.approx(1)
    assert np.abs(first - turned).sum() < np.abs(first - other).sum() / 2


@pytest.mark.parametrize("colour", [(0, 0, 0), (128, 128, 128), (200, 30, 90)])
def test_a_plain_image_has_no_edges_texture_or_interest_points(colour):
    features = describe(plain(colour))
    for name in (
        "edge_histogram",
        "sobel_directions",
        "sobel_cooccurrence",
        "edge_spectrum",
        "texture",
        "sift",
    ):
        assert not features[name].any(), name


@given(st.sampled_from([1, 2, 31, 900]), st.sampled_from([1, 3, 64, 500]), st.integers(1, 256))
def test_any_image_gives_finite_vectors_that_do_not_depend_on_its_company(height, width, levels):
    pixels = np.random.default_rng(0).integers(levels, size=(height, width, 3), dtype=np.uint8)
    encoder = PicsomEncoder()
    prepared = encoder.prepare(Image.fromarray(pixels))
    alone, together = encoder.encode([prepared]), encoder.encode([plain((9, 99, 9)), prepared])
    for name, vectors in alone.items():
        assert np.isfinite(vectors.astype(np.float16)).all()
        assert np.array_equal(vectors[0], together[name][1])
