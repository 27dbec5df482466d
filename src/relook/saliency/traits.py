"""Traits: maps whose weighted sum, added to the universal log-density, makes it one person's.

Stored people hold weights for exactly these maps, in this order. To change them is to change the format.
"""

import numpy as np

from relook.core.arrays import FloatArray
from relook.saliency import grids

_WAVES = [(across, down) for across in range(5) for down in range(5) if 0 < across + down <= 4]

GROUPS = {"shift": 2, "warp": 10, "spread": 7, "surroundings": 4, "centre": 3, "place": len(_WAVES)}
"""How many traits of each kind come before those of the image's content."""
FIXED = sum(GROUPS.values())


def positions(group: str) -> slice:
    start = sum(list(GROUPS.values())[: list(GROUPS).index(group)])
    return slice(start, start + GROUPS[group])


def mixed_in(other: FloatArray, density: FloatArray, share: float) -> FloatArray:
    """The change of log-density that gives a share of the mass to another density."""
    return np.log(1 - share + share * other / density)


def slopes(log: FloatArray, cells_per_degree: FloatArray) -> FloatArray:
    """What moving a log-density by one degree to the right, and by one down, would add to it."""
    down, across = np.gradient(log)
    return np.array([-across * float(cells_per_degree[0]), -down * float(cells_per_degree[1])])


def trait_maps(universal: FloatArray, content: FloatArray, cells_per_degree: FloatArray) -> FloatArray:
    """Shape (traits, cells). Each has a mean of zero under the universal density."""
    log = np.log(universal)
    x, y = grids.coordinates(universal.shape)
    shift = slopes(log, cells_per_degree)
    warp = [slope * field for slope in shift for field in (x, y, x * x, x * y, y * y)]
    blurs = [grids.blur(universal, cells_per_degree * d) for d in ((0.6, 0), (0, 0.6), (1.2, 1.2), (3, 3))]
    spread = [
        log,
        np.maximum(log - np.log(8 / log.size), 0),
        mixed_in(np.full_like(log, 1 / log.size), universal, 0.1),
        *(mixed_in(blurred, universal, 0.5) for blurred in blurs),
    ]
    near, middling, far = (np.log(grids.blur(universal, cells_per_degree * d)) for d in (1.5, 2, 5))
    surroundings = [middling, far, *slopes(near, cells_per_degree)]
    centre = [mixed_in(central(log.shape, cells_per_degree * d), universal, 0.1) for d in (0.8, 2, 5)]
    columns, rows = (x[0] + 1) * np.pi / 2, (y[:, :1] + 1) * np.pi / 2
    place = [np.cos(i * columns) * np.cos(j * rows) / (i + j) for i, j in _WAVES]
    maps = np.concatenate(
        [shift, warp, spread, surroundings, centre, place, grids.resize(content, log.shape)]
    )
    flat = maps.reshape(len(maps), -1).astype(np.float32, copy=False)
    return flat - (flat @ universal.ravel())[:, None]


def central(shape: grids.Shape, sigma_cells: FloatArray) -> FloatArray:
    """A Gaussian density at the middle of a grid, of a deviation (across, down)."""
    x, y = grids.coordinates(shape)
    across, down = (np.array(shape[::-1]) / 2 / sigma_cells).tolist()
    return grids.softmax(-((x * across) ** 2 + (y * down) ** 2) / 2)
