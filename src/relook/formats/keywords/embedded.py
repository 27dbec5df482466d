"""The XMP and IPTC keywords inside a photo."""

import struct
from pathlib import Path

from PIL import Image

from relook.core.errors import RelookError
from relook.formats.keywords import xmp
from relook.images.decode import RAW_SUFFIXES, open_image
from relook.loading.text import clean_tags, decode_text

_XMP_TAG, _IPTC_TAG = 700, 33723
_PHOTOSHOP_IPTC = 0x0404
_KEYWORD = (2, 25)


def embedded(path: Path) -> tuple[bytes | None, tuple[str, ...]]:
    """A photo's XMP packet, if it has a sound one, and its keywords. XMP wins over the older IPTC."""
    try:
        packet, iptc = _blocks(path)
    except (RelookError, OSError, SyntaxError, ValueError, struct.error):
        return None, ()
    try:
        tags = xmp.keywords(xmp.parse(packet, path)) if packet else None
    except RelookError:
        packet, tags = None, None
    return packet, _iptc_keywords(iptc or b"") if tags is None else tags


def _blocks(path: Path) -> tuple[bytes | None, bytes | None]:
    if path.suffix.lower() in RAW_SUFFIXES | {".tif", ".tiff"}:  # Most RAW files are laid out as TIFF.
        with path.open("rb") as file:
            fields = Image.Exif()
            fields.load_from_fp(file)
            raw = fields._info._tagdata if fields._info else {}  # Photoshop stores IPTC as 32-bit numbers.
            return raw.get(_XMP_TAG), raw.get(_IPTC_TAG)
    with open_image(path) as image:
        packet = image.info.get("xmp")
        iptc = image.info.get("photoshop", {}).get(_PHOTOSHOP_IPTC)
        return packet.encode() if isinstance(packet, str) else packet, iptc


def _iptc_keywords(block: bytes) -> tuple[str, ...]:
    """Each IPTC field is 0x1C, two bytes that say which it is, two of length, and its value."""
    values, at = [], 0
    while at + 5 <= len(block) and block[at] == 0x1C:
        record, field, length = struct.unpack_from(">BBH", block, at + 1)
        if (record, field) == _KEYWORD:
            values.append(block[at + 5 : at + 5 + length].rstrip(b"\0"))
        at += 5 + length
    text = decode_text(b"\n".join(values)) if values else None
    return clean_tags(text.text.split("\n")) if text else ()
