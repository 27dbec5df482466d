"""The XMP and IPTC keywords inside a photo."""

import struct
from contextlib import suppress
from pathlib import Path

from PIL import ExifTags, Image, IptcImagePlugin

from relook.core.errors import RelookError
from relook.formats.keywords import xmp
from relook.images.decode import RAW_SUFFIXES, open_image
from relook.loading.text import clean_tags, decode_text

_IPTC_KEYWORDS = (2, 25)


def embedded(path: Path) -> tuple[bytes | None, tuple[str, ...]]:
    """A photo's XMP packet, if it has a sound one, and its keywords. XMP wins over the older IPTC."""
    if path.suffix.lower() in RAW_SUFFIXES:
        packet, tags = _parsed(_raw_packet(path), path)
        return packet, tags or ()
    packet = None
    with suppress(RelookError), open_image(path) as image:
        packet, tags = _parsed(image.info.get("xmp"), path)
        return packet, _iptc_keywords(image) if tags is None else tags
    return packet, ()


def _parsed(packet: object, path: Path) -> tuple[bytes | None, tuple[str, ...] | None]:
    packet = packet.encode() if isinstance(packet, str) else packet
    with suppress(RelookError):
        if isinstance(packet, bytes):
            return packet, xmp.keywords(xmp.parse(packet, path))
    return None, None


def _raw_packet(path: Path) -> object:
    """Most RAW files are laid out as TIFF, so this needs no RAW library."""
    with suppress(OSError, SyntaxError, ValueError, struct.error), path.open("rb") as file:
        fields = Image.Exif()
        fields.load_from_fp(file)
        return fields.get(ExifTags.Base.XMLPacket)
    return None


def _iptc_keywords(image: Image.Image) -> tuple[str, ...]:
    found = (IptcImagePlugin.getiptcinfo(image) or {}).get(_IPTC_KEYWORDS)  # type: ignore[arg-type]
    values = found if isinstance(found, list) else [found]
    text = decode_text(b"\n".join(filter(None, values))) if found else None
    return clean_tags(text.text.split("\n")) if text else ()
