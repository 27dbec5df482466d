"""The study's statistics."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr


def paired_p(first: ArrayLike, second: ArrayLike) -> float:
    """A paired t-test's two-sided p-value. Pairs with a NaN are left out. Under two pairs give NaN."""
    differences = np.asarray(first, float) - np.asarray(second, float)
    differences = differences[np.isfinite(differences)]
    if len(differences) < 2:
        return float("nan")
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    if error == 0:
        return 0.0 if differences[0] else 1.0
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error))
