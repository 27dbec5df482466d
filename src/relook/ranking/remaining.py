"""How many errors remain."""

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.cards import ErrorsLeft


def errors_left(chances: FloatArray, unranked: float) -> ErrorsLeft:
    estimate = float(chances.sum()) + unranked
    return ErrorsLeft(estimate, int(estimate / 2), int(np.ceil(estimate * 2)))
