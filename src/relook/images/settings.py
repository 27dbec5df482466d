"""The choices that a user has in indexing. Light enough for the command line to import."""

from dataclasses import dataclass

DEFAULT_ENCODER = "facebook/dinov2-small"
DEFAULT_TEXT_ENCODER = "google/siglip2-base-patch16-224"


@dataclass(frozen=True)
class IndexSettings:
    encoder: str = DEFAULT_ENCODER
    """The first pass's model: a hub name, a folder, or "pixels"."""
    text_encoder: str | None = DEFAULT_TEXT_ENCODER
    """The image-text model that gives the second opinion, or None to go without."""
    device: str = "auto"
    ray: str | None = None
    """The address of a Ray cluster to compute on."""
