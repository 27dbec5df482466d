import io

import pytest
from PIL import Image

from relook.core.collection import Box
from relook.core.errors import UnreadableImageError
from relook.images.thumbnails import full_size, thumbnail


def opened(jpeg):
    return Image.open(io.BytesIO(jpeg), formats=["JPEG"])


def near(pixel, colour):
    return max(abs(a - b) for a, b in zip(pixel, colour, strict=True)) < 60


def test_a_thumbnail_is_upright_small_and_without_the_files_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "private name"
    Image.new("RGB", (2000, 1000)).save(tmp_path / "a.jpg", exif=exif, comment="private note")
    jpeg = thumbnail(tmp_path / "a.jpg", side=400)
    assert opened(jpeg).size == (200, 400)
    assert b"private" not in jpeg + full_size(tmp_path / "a.jpg")


def test_a_replaced_file_gets_a_new_thumbnail(tmp_path):
    for colour in [(255, 0, 0), (0, 0, 255)]:
        Image.new("RGB", (30, 20), colour).save(tmp_path / "a.bmp")
        picture = opened(thumbnail(tmp_path / "a.bmp"))
        assert picture.size == (30, 20) and near(picture.getpixel((5, 5)), colour)


@pytest.mark.parametrize("box", [Box(400, 200, 200, 200), Box(0.4, 0.25, 0.2, 0.25, relative=True)])
def test_a_box_is_outlined_with_context_around_it(tmp_path, box):
    image = Image.new("RGB", (1000, 800), (0, 0, 255))
    image.paste((255, 0, 0), (400, 200, 600, 400))
    image.save(tmp_path / "a.png")
    crop, whole = opened(thumbnail(tmp_path / "a.png", box)), opened(full_size(tmp_path / "a.png", box))
    assert near(crop.getpixel((crop.width // 2, crop.height // 2)), (255, 0, 0))
    assert near(crop.getpixel((3, 3)), (0, 0, 255))
    assert whole.size == (1000, 800) and near(whole.getpixel((401, 300)), (255, 214, 10))


@pytest.mark.parametrize("box", [Box(5, 5, 0, 0), Box(500, 500, 10, 10), Box(30, 30, -20, -20)])
def test_an_empty_stray_or_backward_box_still_gives_a_picture(tmp_path, box):
    Image.new("RGB", (50, 50)).save(tmp_path / "a.png")
    assert (
        opened(thumbnail(tmp_path / "a.png", box)).width and opened(full_size(tmp_path / "a.png", box)).width
    )


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UnreadableImageError, match=r"gone\.jpg"):
        thumbnail(tmp_path / "gone.jpg")
