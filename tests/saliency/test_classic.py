import numpy as np
import pytest
from PIL import Image, ImageDraw

from relook.saliency.classic import MODELS


@pytest.mark.parametrize("name", MODELS)
def test_a_red_disc_among_grey_ones_is_the_most_salient(name):
    image = Image.new("RGB", (640, 480), (110, 110, 110))
    for x in range(80, 640, 120):
        for y in range(60, 480, 120):
            ImageDraw.Draw(image).circle((x, y), 20, fill="red" if (x, y) == (440, 300) else (130, 130, 130))
    found = MODELS[name](np.array(image))
    peak = (np.array(np.unravel_index(found.argmax(), found.shape)) + 0.5) / found.shape * (480, 640)
    assert peak == pytest.approx((300, 440), abs=30)


@pytest.mark.parametrize("name", MODELS)
def test_a_blank_strip_gives_a_finite_map(name):
    assert np.isfinite(MODELS[name](np.zeros((139, 2217, 3), np.uint8))).all()
