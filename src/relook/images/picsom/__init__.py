"""PicSOM's eleven features: Table 1 of Zhang et al., "Gaze- and Speech-Enhanced Content-Based Image
Retrieval in Image Tagging". None needs a downloaded model."""

from relook.images.picsom.encoder import DIMENSIONS, PicsomEncoder

__all__ = ["DIMENSIONS", "PicsomEncoder"]
