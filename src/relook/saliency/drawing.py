"""Maps drawn over their images, in perceptually uniform colours."""

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw

from relook.core.arrays import FloatArray
from relook.saliency.pictures import ImageLike, Picture


@cache
def _palette(difference: bool) -> np.ndarray:
    """256 RGBA colours: viridis, or Crameri's berlin. Both clear as they near zero."""
    levels = np.linspace(0, 1, 256)
    if difference:
        from matplotlib import colormaps

        colours, strength = colormaps["berlin"](levels, bytes=True)[:, :3], abs(2 * levels - 1)
    else:
        # OpenCV has the same table as Matplotlib, and loads in a fraction of the time.
        ramp = np.arange(256, dtype=np.uint8)[:, None]
        colours, strength = cv2.applyColorMap(ramp, cv2.COLORMAP_VIRIDIS)[:, 0, ::-1], levels
    return np.column_stack([colours, 255 * (0.4 + 0.4 * np.sqrt(strength))]).astype(np.uint8)


def heat_layer(density: FloatArray, difference: bool = False, peak: float | None = None) -> Image.Image:
    """A map as a see-through image. `peak` gets the last colour; a `difference` runs from -peak to peak."""
    levels = density / (peak or float(abs(density).max()) or 1)
    levels = (levels + 1) / 2 if difference else levels
    layer = Image.fromarray((levels.clip(0, 1) * 255 + 0.5).astype(np.uint8))
    layer.putpalette(_palette(difference).tobytes(), "RGBA")
    return layer.convert("RGBA")


def overlay(
    image: ImageLike, density: FloatArray, fixations_xy: FloatArray | None = None, difference: bool = False
) -> Image.Image:
    """The image at the map's size, with the map over it, and a dot at each fixation in the image's pixels."""
    picture, layer = Picture.of(image), heat_layer(density, difference)
    drawn = Image.fromarray(picture.pixels(layer.size))
    drawn.paste(layer, mask=layer)
    radius = max(2, max(drawn.size) // 200)
    for xy in () if fixations_xy is None else fixations_xy:
        centre = tuple(np.multiply(xy, drawn.size) / picture.size)
        ImageDraw.Draw(drawn).circle(centre, radius, fill="white", outline="black")
    return drawn
