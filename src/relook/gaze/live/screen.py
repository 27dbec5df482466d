"""The screen that the tracker watches."""

import math
from typing import NamedTuple

DIAGONAL_DEG = 50.0
"""What a 24-inch screen spans from 65 cm. A laptop's is smaller, but nearer."""


class Screen(NamedTuple):
    """A size in device pixels."""

    width: float = 1920
    height: float = 1080

    @property
    def pixels_per_degree(self) -> float:
        """An estimate: a browser knows neither the screen's size nor how far away it is."""
        return math.hypot(self.width, self.height) / DIAGONAL_DEG
