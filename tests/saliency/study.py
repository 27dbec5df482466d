"""A simulated study: pictures of a red disc and a blue square, and observers who favour one or the other."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from relook.saliency import Fixations

SIZES = [(320, 240), (320, 240), (240, 320), (400, 225)]
PIXELS_PER_DEGREE = 10
TOKENS = 108


@dataclass
class Study:
    images: dict
    discs: dict
    squares: dict

    @classmethod
    def draw(cls, count, seed=0):
        random, study = np.random.default_rng(seed), cls({}, {}, {})
        for number in range(count):
            size, name = SIZES[number % len(SIZES)], f"{seed}-{number:02}.png"
            disc = square = np.zeros(2)
            while np.linalg.norm(disc - square) < 100:
                disc, square = random.uniform(40, np.subtract(size, 40), (2, 2))
            image = Image.new("RGB", size, (int(random.integers(170, 230)),) * 3)
            ImageDraw.Draw(image).circle(tuple(disc), 22, fill="red")
            ImageDraw.Draw(image).rectangle((*(square - 20), *(square + 20)), fill="blue")
            study.images[name], study.discs[name], study.squares[name] = image, disc, square
        return study

    def save(self, folder):
        folder.mkdir(exist_ok=True)
        for name, image in self.images.items():
            image.save(folder / name)
        return folder

    def view(self, observer, liking_for_discs=0.5, offset=(0, 0), images=None):
        """Twelve fixations an image, each within about 7 pixels of the disc or the square."""
        random, parts = np.random.default_rng(list(observer.encode())), []
        for name in images or self.images:
            on_disc = random.random((12, 1)) < liking_for_discs
            xy = np.where(on_disc, self.discs[name], self.squares[name]) + random.normal(offset, 7, (12, 2))
            parts.append(Fixations(name, observer, xy))
        return Fixations.joined(parts)

    def cohort(self):
        """Six observers, of whom the first missed three images."""
        likings, names = np.linspace(0.1, 0.9, 6), list(self.images)
        return Fixations.joined(
            [self.view(f"m{n}", liking, images=names[3 * (n == 0) :]) for n, liking in enumerate(likings)]
        )


def mass_near(density, xy, radius=40):
    rows, columns = np.indices(density.shape)
    return density[np.hypot(columns - xy[0], rows - xy[1]) < radius].sum()
