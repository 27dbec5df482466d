"""Pictures for the page. They are always re-encoded, so no byte of the user's file reaches a browser."""

import io
import math
from pathlib import Path

from PIL import Image, ImageDraw

from relook.core.collection import Box
from relook.images.cache import Cache
from relook.images.content import content_keys
from relook.images.decode import box_in_crop, crop_window, decode, upright_size

THUMBNAIL_SIDE = 448
FULL_SIDE = 4096
SMALL_SIDE = 256

_kept = Cache("thumbnails", "jpeg-1")


def thumbnail(path: Path, box: Box | None = None, side: int = THUMBNAIL_SIDE) -> bytes:
    """A JPEG no longer than `side`, of an image or of a box with some context and an outline."""
    content = content_keys([path])[0]
    key = f"{content} {box and tuple(box)} {side}".encode()
    if content and (jpeg := _kept.get_one(key)):
        return jpeg
    size = upright_size(path)
    left, top, right, bottom = crop_window(box, size) if box else (0, 0, *size)
    picture = _fitted(path, box, (right - left, bottom - top), side)
    jpeg = _jpeg(_outlined(picture, box_in_crop(box, size)) if box else picture)
    if content:
        _kept.put([(key, jpeg)])
    return jpeg


def full_size(path: Path, box: Box | None = None) -> bytes:
    """A JPEG of the whole image to zoom into, with the box outlined."""
    width, height = size = upright_size(path)
    picture = _fitted(path, None, size, FULL_SIDE)
    if box and not box.relative:
        box = Box(box.x / width, box.y / height, box.width / width, box.height / height, relative=True)
    return _jpeg(_outlined(picture, box) if box else picture)


def _fitted(path: Path, box: Box | None, size: tuple[int, int], side: int) -> Image.Image:
    picture = decode(path, box, at_least=math.ceil(side * min(size) / max(size)))
    picture.thumbnail((side, side))
    return picture


def _outlined(picture: Image.Image, box: Box) -> Image.Image:
    """A bright line with a dark edge shows on any background. `box` is in fractions."""
    # Browsers enlarge a small crop, and would enlarge a line drawn on it into a smear.
    zoom = math.ceil(SMALL_SIDE / max(picture.size))
    picture = picture.resize((picture.width * zoom, picture.height * zoom))
    left, right = sorted(min(max(x, 0), 1) * (picture.width - 1) for x in (box.x, box.x + box.width))
    top, bottom = sorted(min(max(y, 0), 1) * (picture.height - 1) for y in (box.y, box.y + box.height))
    # A card may show a thumbnail at a quarter of its size.
    line = max(2, min(max(picture.size) // 64, 7), max(picture.size) // 300)
    draw = ImageDraw.Draw(picture)
    draw.rectangle((left - 1, top - 1, right + 1, bottom + 1), outline="black", width=line + 2)
    draw.rectangle((left, top, right, bottom), outline="#ffd60a", width=line)
    return picture


def _jpeg(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    # A small picture is shown enlarged, and its artefacts with it.
    picture.save(file, "JPEG", quality=98 if max(picture.size) < SMALL_SIDE else 85, subsampling=0)
    return file.getvalue()
