"""The layout's plan, checked against what the browser really draws."""

import numpy as np
import pytest
from PIL import Image

import relook
from relook.web.review_app import review_app
from tests.web.driving import open_review

BOXES = "all => all.map(element => element.getBoundingClientRect().toJSON())"


@pytest.mark.parametrize("group_sizes", [[24], [9, 7, 5, 3], [2] * 12, [13] + [1] * 11], ids=len)
def test_any_page_fits_a_large_window_with_no_picture_cropped_or_covered(
    group_sizes, served, new_page, tmp_path
):
    random = np.random.default_rng(len(group_sizes))
    sizes = [(32, 32), (400, 300), (300, 400), (500, 333), (400, 300), (2000, 200)]
    tags = [
        f"a rather long tag, number {group}" for group, size in enumerate(group_sizes) for _ in range(size)
    ]
    files = [str(tmp_path / f"{number}.png") for number in range(24)]
    for file in files:
        Image.new("L", sizes[random.integers(len(sizes))]).save(file)
    with relook.open(files, tmp_path / "project", tags=tags, features=random.normal(size=(24, 8))) as project:
        page = new_page(viewport={"width": 1920, "height": 1000})
        open_review(page, served(review_app(project)).url)
        view = page.locator("#cards").bounding_box()
        boxes = page.locator(".picture").evaluate_all(BOXES)
        fits = page.locator(".picture img").evaluate_all("all => all.map(i => getComputedStyle(i).objectFit)")
    assert fits == ["contain"] * 24
    for place, box in enumerate(boxes):
        assert box["height"] >= 112
        assert box["right"] <= view["x"] + view["width"] and box["bottom"] <= view["y"] + view["height"]
        for other in boxes[:place]:
            assert other["bottom"] <= box["top"] or other["right"] <= box["left"]
