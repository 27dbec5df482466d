"""Every kind of file gives its upright, 8-bit picture, or one line that says why not."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from relook.core.collection import Box
from relook.core.errors import UnreadableImageError
from relook.images.decode import box_in_crop, crop_window, decode, upright_size
from relook.images.indexer import Indexer
from relook.images.settings import IndexSettings
from relook.images.thumbnails import thumbnail
from tests.formats.helpers import read

COLOURS = np.array([[[220, 30, 30], [30, 200, 30]], [[30, 30, 220], [240, 240, 240]]], np.uint8)
QUARTERS = Image.fromarray(COLOURS).resize((96, 64), Image.Resampling.NEAREST)
UNDOING = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}
"""For each EXIF turn, Pillow's number for the transposition that it undoes."""


def quarters(picture):
    """The colour in the middle of each quarter."""
    assert picture.mode == "RGB"
    pixels = np.asarray(picture, int)
    return pixels[len(pixels) // 4 :: len(pixels) // 2, picture.width // 4 :: picture.width // 2]


def assert_shows_the_quarters(path):
    picture = decode(path)
    assert picture.size == upright_size(path) == QUARTERS.size
    assert np.abs(quarters(picture) - COLOURS).max() <= 12


def stored(turn):
    exif = Image.Exif()
    exif[0x0112] = turn
    return QUARTERS.transpose(UNDOING[turn]) if turn > 1 else QUARTERS, exif


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif", "avif"])
def test_every_exif_turn_comes_out_upright(tmp_path, kind):
    for turn in range(1, 9):
        picture, exif = stored(turn)
        picture.save(path := tmp_path / f"{turn}.{kind}", exif=exif, quality=None if kind == "tif" else 95)
        assert_shows_the_quarters(path)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("cmyk.jpg", "CMYK", {"quality": 95}),
        ("cmyk.tif", "CMYK", {}),
        ("palette.png", "P", {}),
        ("opaque.png", "RGBA", {}),
        ("a.bmp", "RGB", {}),
        ("a.jp2", "RGB", {}),
        ("gif.jpg", "P", {"format": "GIF"}),
        ("no-suffix", "RGB", {"format": "PNG"}),
        ("broken-exif.jpg", "RGB", {"exif": b"Exif\0\0II*\0\xff\xff\xff\xff", "quality": 95}),
        ("broken-profile.png", "RGB", {"icc_profile": b"nonsense"}),
        *((f"moving.{kind}", "RGB", {"save_all": True}) for kind in ("gif", "png", "webp", "mpo")),
    ],
)
def test_other_modes_and_kinds_show_the_same_picture(tmp_path, name, mode, options):
    more = {"append_images": [ImageOps.invert(QUARTERS)]} if "save_all" in options else {}
    QUARTERS.convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / name, **options, **more)
    assert_shows_the_quarters(tmp_path / name)


def test_lab_colours_become_srgb(tmp_path):
    to_lab = ImageCms.buildTransform(*map(ImageCms.createProfile, ("sRGB", "LAB")), "RGB", "LAB")
    to_lab.apply(QUARTERS).save(tmp_path / "a.tif")
    assert_shows_the_quarters(tmp_path / "a.tif")


@pytest.mark.parametrize(("name", "top"), [("a.png", 65535), ("a.tif", 4095), ("float.tif", 1.0)])
def test_deep_grey_keeps_its_shades(tmp_path, name, top):
    shades = np.array([[0, top / 5, top]]).astype(np.uint16 if top > 1 else np.float32)
    Image.fromarray(shades).save(tmp_path / name)
    assert np.asarray(decode(tmp_path / name))[0].tolist() == [[0] * 3, [51] * 3, [255] * 3]


@pytest.mark.parametrize(("ink", "paper"), [(0, 255), (255, 64)])
@pytest.mark.parametrize("kind", ["png", "gif", "webp"])
def test_a_drawing_on_a_transparent_ground_can_be_seen(tmp_path, kind, ink, paper):
    drawing = Image.new("RGBA", (2, 1), (ink, ink, ink, 0))
    drawing.putpixel((0, 0), (ink, ink, ink, 255))
    drawing.save(tmp_path / f"a.{kind}", lossless=True)
    assert np.asarray(decode(tmp_path / f"a.{kind}"))[0].tolist() == [[ink] * 3, [paper] * 3]


def dng(turn):
    """The least that LibRaw takes for a camera's file: a JPEG preview, and a grey mosaic below it."""
    stored(turn)[0].save(preview := io.BytesIO(), "JPEG", quality=95)
    jpeg, mosaic, (width, height) = preview.getvalue(), b"\0\x20" * 256 * 256, stored(turn)[0].size

    def directory(fields):
        entries = (struct.pack("<HHII", tag, *field) for tag, field in sorted(fields.items()))
        return (struct.pack("<H", len(fields)) + b"".join(entries) + bytes(4)).ljust(500, b"\0")

    def longs(**values):
        return {int(tag[1:]): (4, 1, value) for tag, value in values.items()}

    first = longs(_254=1, _256=width, _257=height, _258=8, _259=7, _262=6, _274=turn, _277=3, _330=508)
    first |= longs(_273=1008, _279=len(jpeg)) | {
        271: (2, 4, 0x414141),
        272: (2, 2, 0x41),
        50706: (1, 4, 0x0401),
    }
    second = longs(_254=0, _256=256, _257=256, _258=16, _259=1, _262=32803, _277=1, _278=256)
    second |= longs(_273=1008 + len(jpeg), _279=len(mosaic)) | {
        33421: (3, 2, 0x20002),
        33422: (1, 4, 0x02010100),
    }
    return b"II*\0\x08\0\0\0" + directory(first) + directory(second) + jpeg + mosaic


@pytest.mark.parametrize("turn", [1, 3, 6, 8])
def test_camera_raw_shows_its_preview_upright(tmp_path, turn):
    pytest.importorskip("rawpy")
    (tmp_path / "a.DNG").write_bytes(dng(turn))
    assert_shows_the_quarters(tmp_path / "a.DNG")


@pytest.mark.parametrize("size", [(1, 1), (20_000, 40)])
def test_a_single_pixel_and_a_panorama_keep_their_shape(tmp_path, size):
    Image.new("RGB", size).save(tmp_path / "a.jpg")
    assert decode(tmp_path / "a.jpg", at_least=224).size == size


def test_a_reduced_decoding_shows_the_same_box(tmp_path):
    picture, exif = stored(6)
    picture.resize((1280, 1920), Image.Resampling.NEAREST).save(tmp_path / "a.jpg", exif=exif)
    small = decode(tmp_path / "a.jpg", Box(0.25, 0.25, 0.5, 0.5, relative=True), at_least=100)
    assert 100 <= min(small.size) < 200
    assert np.abs(quarters(small) - COLOURS).max() <= 8


def test_a_box_gets_context_and_a_stray_one_still_gets_a_crop():
    assert crop_window(Box(100, 100, 200, 100), (1000, 1000)) == (70, 70, 330, 230)
    assert box_in_crop(Box(0, 0, 100, 100), (1000, 1000)) == (0, 0, 100 / 115, 100 / 115, True)
    assert crop_window(Box(5000, -50, 0, 0), (100, 100)) == (84, 0, 100, 16)


def test_reviewers_and_encoders_get_a_turned_photo_as_they_get_the_upright_one(tmp_path):
    for turn in (1, 6):
        picture, exif = stored(turn)
        picture.save(tmp_path / f"{turn}.png", exif=exif)
    indexer = Indexer(read(tmp_path), IndexSettings(encoder="pixels", text_encoder=None))
    indexer.first_pass()
    upright, turned = indexer.evidence([]).looks.values
    assert np.ptp(upright) > 0
    np.testing.assert_array_equal(upright, turned)
    assert thumbnail(tmp_path / "1.png") == thumbnail(tmp_path / "6.png")


def half_of(kind):
    Image.effect_noise((64, 64), 50).save(whole := io.BytesIO(), kind)
    return whole.getvalue()[: whole.tell() // 2]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.jpg", None, "no such file"),
        ("a.jpg", b"", "the file is empty"),
        ("a.jpg", b"<html>404</html>", "not an image"),
        ("a.jpg", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image"),
        ("a.jpg", half_of("JPEG"), "damaged"),
        ("a.png", half_of("PNG"), "damaged"),
        ("a.nef", b"nothing", "damaged|needs the extra"),
    ],
    ids=["missing", "empty", "web page", "PostScript", "half a JPEG", "half a PNG", "RAW"],
)
def test_an_unreadable_file_says_why(tmp_path, name, content, reason):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableImageError, match=f"{name}: .*({reason})"):
        decode(tmp_path / name)


def test_real_photos_under_five_turns_are_one_picture(data):
    first, *rest = (
        np.asarray(decode(path, at_least=64).resize((24, 36)), int)
        for path in sorted((data / "formats/exif_orientation").iterdir())
    )
    assert [np.abs(other - first).mean() < 3 for other in rest] == [True] * 4


def test_real_files_of_unusual_kinds_heic_among_them_show_a_picture(data):
    paths = sorted((data / "formats/pixels").iterdir())
    assert any(path.suffix == ".heif" for path in paths)
    for path in paths:
        picture = decode(path)
        assert (picture.mode, picture.size) == ("RGB", upright_size(path))
        assert np.ptp(picture) > 0, path
