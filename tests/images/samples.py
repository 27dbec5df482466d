"""Small collections of real images, for the tests of indexing."""

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

from relook.core.collection import Collection


def digits(folder, count=40):
    """Handwritten digits as PNG files, tagged with what they show."""
    found = load_digits()
    files = [f"{number}.png" for number in range(count)]
    folder.mkdir(parents=True, exist_ok=True)
    for file, pixels in zip(files, found.images, strict=False):
        Image.fromarray(np.uint8(pixels * 15)).resize((48, 48), Image.Resampling.BICUBIC).save(folder / file)
    return Collection(folder, files, files, [(str(digit),) for digit in found.target[:count]])
