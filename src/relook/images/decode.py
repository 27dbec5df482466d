"""The one way from a file to the picture that reviewers and encoders both see: upright, 8-bit sRGB."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from relook.core.collection import Box
from relook.core.errors import UnreadableImageError

MAX_PIXELS = 250_000_000
CONTEXT = 0.15
"""The margin shown on each side of a box, as a share of its longer side."""
MIN_CROP_PIXELS = 32

RAW_SUFFIXES = frozenset(
    {".arw", ".cr2", ".cr3", ".crw", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"}
)
IMAGE_SUFFIXES = RAW_SUFFIXES | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".gif", ".webp", ".avif", ".bmp"),
    *(".heic", ".heif", ".hif", ".tif", ".tiff", ".jp2", ".pbm", ".pgm", ".ppm", ".pnm"),
}
# Pillow knows more formats, but some, such as EPS, are decoded by running another program.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "JPEG2000", "PPM")

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow refuses at twice its setting, and only warns below that.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


def decode(path: Path, box: Box | None = None, at_least: int | None = None) -> Image.Image:
    """The image, or a box in it with some context.

    With `at_least`, a JPEG is decoded at reduced size, so long as the result's shorter side keeps that
    many pixels.
    """
    return decode_boxes(path, [box], at_least)[0]


def decode_boxes(path: Path, boxes: Sequence[Box | None], at_least: int | None = None) -> list[Image.Image]:
    """What `decode` gives for each box, at the cost of decoding once."""
    with open_image(path) as image:
        width, height = size = _upright_size(image)
        windows = [crop_window(box, size) if box else (0, 0, *size) for box in boxes]
        if at_least:
            shrink = min(min(right - left, bottom - top) for left, top, right, bottom in windows) / at_least
            if shrink >= 2:
                image.draft(None, (math.ceil(image.width / shrink), math.ceil(image.height / shrink)))
        image.load()  # Pillow turns a TIFF as it loads, so the orientation is asked for afterwards.
        turn = _TURNS.get(orientation(image))
        picture = _to_srgb(image)
    if turn is not None:
        picture = picture.transpose(turn)
    picture.info = {}
    across, down = picture.width / width, picture.height / height
    return [
        picture.crop((left * across, top * down, right * across, bottom * down)) if box else picture
        for box, (left, top, right, bottom) in zip(boxes, windows, strict=True)
    ]


def upright_size(path: Path) -> tuple[int, int]:
    """The width and height that `decode` would give, from the file's header."""
    with open_image(path) as image:
        return _upright_size(image)


def orientation(image: Image.Image) -> int:
    """The EXIF turn of an open image, from 1 to 8."""
    try:
        # The PNG plugin's own method would decode every pixel, in case metadata follows them.
        turn = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    except Exception:  # Broken metadata is common, and no reason to lose the picture.
        return 1
    return turn if turn in _TURNS else 1


def _upright_size(image: Image.Image) -> tuple[int, int]:
    sideways = image.format != "TIFF" and orientation(image) >= 5
    return (image.height, image.width) if sideways else image.size


def _in_pixels(box: Box, size: tuple[int, int]) -> tuple[float, float, float, float]:
    across, down = size if box.relative else (1, 1)
    return box.x * across, box.y * down, box.width * across, box.height * down


def crop_window(box: Box, size: tuple[int, int]) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of what is shown for a box. It is never empty or off the image."""
    x, y, width, height = _in_pixels(box, size)
    margin = CONTEXT * max(abs(width), abs(height))

    def span(start: float, length: float, limit: int) -> tuple[int, int]:
        centre = min(max(start + length / 2, 0), limit)
        reach = max(abs(length) / 2 + margin, MIN_CROP_PIXELS / 2)
        return math.floor(max(0, centre - reach)), math.ceil(min(limit, centre + reach))

    (left, right), (top, bottom) = span(x, width, size[0]), span(y, height, size[1])
    return left, top, right, bottom


def box_in_crop(box: Box, size: tuple[int, int]) -> Box:
    """Where the box lies in its own crop, in fractions, for drawing its outline."""
    x, y, width, height = _in_pixels(box, size)
    left, top, right, bottom = crop_window(box, size)
    across, down = right - left, bottom - top
    return Box((x - left) / across, (y - top) / down, width / across, height / down, relative=True)


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """The image with only its header read. Whatever goes wrong with it is an `UnreadableImageError`."""
    path = Path(path)
    try:
        if not path.is_file():
            raise UnreadableImageError(f"{path}: there is no such file.")
        with _open(path) as image:
            yield image
    except UnreadableImageError:
        raise
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(f"{path}: over the limit of {MAX_PIXELS:,} pixels.") from error
    except UnidentifiedImageError as error:
        reason = "not an image of a known kind" if path.stat().st_size else "the file is empty"
        raise UnreadableImageError(f"{path}: {reason}.") from error
    except Exception as error:  # Decoders meet damaged files with errors of every type.
        reason = getattr(error, "strerror", None) or f"the image is damaged ({' '.join(str(error).split())})"
        raise UnreadableImageError(f"{path}: {reason}.") from error


def _open(path: Path) -> Image.Image:
    if path.suffix.lower() in RAW_SUFFIXES:
        return _raw_preview(path)
    try:
        return Image.open(path, formats=_FORMATS)
    except UnidentifiedImageError:
        _register_heif()
        return Image.open(path, formats=["HEIF"])


@cache
def _register_heif() -> None:
    import pi_heif

    pi_heif.register_heif_opener()


def _raw_preview(path: Path) -> Image.Image:
    try:
        import rawpy
    except ImportError as error:
        raise UnreadableImageError(f'{path}: camera RAW needs the extra "relook[raw]".') from error
    with path.open("rb") as file, rawpy.imread(file) as raw:
        try:
            preview = raw.extract_thumb().data
        except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
            return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True))
        flip = raw.sizes.flip
    image = Image.open(io.BytesIO(preview)) if isinstance(preview, bytes) else Image.fromarray(preview)
    if orientation(image) == 1:  # Most cameras record the turn in the RAW file alone, as LibRaw's `flip`.
        image.getexif()[ExifTags.Base.Orientation] = {3: 3, 5: 8, 6: 6}.get(flip, 1)
    return image


def _to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _to_eight_bits(image)
    if image.has_transparency_data:
        image = _flatten(image.convert("RGBA"))
    if profile and image.mode in ("RGB", "CMYK") and (transform := _colour_transform(profile, image.mode)):
        return transform.apply(image)
    return image.convert("RGB")  # Always a copy: a WebP cannot be used once its file is closed.


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Stretch deep grey to its own range: sensors often use only the lowest 10 or 12 of 16 bits."""
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
    low, high = min(values.min(), 0), values.max()
    if values.min() == high:  # A flat picture has no range of its own.
        high = max(high, 1 if image.mode == "F" else 65535)
    return Image.fromarray(np.rint((values - low) * (255 / (high - low))).astype(np.uint8))


def _flatten(image: Image.Image) -> Image.Image:
    """Lay the image on white, or on dark grey if all that it draws would vanish on white."""

    def on(shade: int) -> Image.Image:
        return Image.alpha_composite(Image.new("RGBA", image.size, (shade,) * 3), image).convert("RGB")

    flat = on(255)
    return on(64) if np.min(flat.getextrema()) > 235 else flat


@lru_cache(maxsize=16)
def _colour_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """From an embedded profile to sRGB; None if it is sRGB already, or is broken."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "srgb" in (source.profile.profile_description or "").lower():
            return None
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.buildTransform(source, srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (OSError, ImageCms.PyCMSError):
        return None
