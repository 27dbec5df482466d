"""Which images to calibrate on. Each function gives indices, in the order to show them."""

import heapq
from collections.abc import Sequence
from functools import reduce

import numpy as np

from relook.core.arrays import FloatArray
from relook.saliency.grids import Shape, peaked
from relook.saliency.scene import Scene

FIXATIONS_AN_IMAGE = 10


def most_informative(informations: Sequence[FloatArray], covariance: FloatArray, count: int) -> list[int]:
    """Add, one at a time, the image that most lowers the expected loss of likelihood on all of them.

    `informations` are the images' Fisher informations a fixation, and `covariance` is the weights' prior.
    """
    typical = reduce(np.add, informations) / len(informations)
    precision = np.linalg.inv(covariance)
    typical = typical + 1e-3 * np.diag(typical.diagonal() + 1e-6)
    # An image that promises far more than the usual, in some direction, is one that the universal map gets
    # wrong in that direction too. So each counts for a harmonic mean of its own and the typical one.
    taught = [
        (FIXATIONS_AN_IMAGE * own @ np.linalg.solve(typical / 2 + own, typical)).astype(np.float32)
        for own in informations
    ]

    def loss(known: FloatArray) -> float:
        return float(np.vdot(np.linalg.inv(known), typical))

    # An image's use seldom grows as others are chosen, so only the best-looking ones are weighed again.
    queue = [(-np.inf, index, -1) for index in range(len(informations))]
    chosen: list[int] = []
    now = loss(precision)
    while len(chosen) < count:
        _, index, weighed_at = heapq.heappop(queue)
        after = precision + taught[index]
        if weighed_at == len(chosen):
            chosen.append(index)
            precision, now = after, loss(after)
        else:
            heapq.heappush(queue, (loss(after) - now, index, len(chosen)))
    return chosen


def box_cells(corners: Sequence[float], shape: Shape) -> tuple[slice, slice]:
    """The rows and columns that a box touches, from its left, top, right and bottom in fractions."""
    edges = np.reshape(corners, (2, 2)) * shape[::-1]
    left, top = np.minimum(edges[0].astype(int), np.subtract(shape[::-1], 1))
    right, bottom = np.maximum(np.ceil(edges[1]).astype(int), (left + 1, top + 1))
    return slice(top, bottom), slice(left, right)


def object_variances(member_maps: FloatArray, objects: FloatArray) -> dict[int, float]:
    """Eq. 2 and 3: by category, the members' mean variance within a box. Of several, the greatest.

    `objects` has a row each: category, then left, top, right and bottom in fractions of the image.
    """
    variance = member_maps.var(axis=0)
    found: dict[int, float] = {}
    for category, *corners in objects:
        within = float(variance[box_cells(corners, variance.shape)].mean())
        found[int(category)] = max(found.get(int(category), 0), within)
    return found


def scene_variances(scene: Scene, objects: FloatArray) -> dict[int, float]:
    return object_variances(peaked(np.array(list(scene.members.values()))), objects)


def most_objects(variances: Sequence[dict[int, float]], count: int) -> list[int]:
    """The paper's selection: cover the most categories first, then fill by summed variance."""
    totals = [sum(image.values()) for image in variances]
    left = sorted(range(len(variances)), key=lambda index: -totals[index])
    chosen: list[int] = []
    covered: set[int] = set()
    while len(chosen) < count:
        chosen.append(max(left, key=lambda index: len(variances[index].keys() - covered)))
        left.remove(chosen[-1])
        covered |= variances[chosen[-1]].keys()
    return chosen
