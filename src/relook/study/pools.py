"""The pool of one task: images that all carry one tag, half of them wrongly."""

from collections.abc import Collection as Tags
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relook.core.arrays import BoolArray, IntArray
from relook.core.errors import RelookError


@dataclass(frozen=True)
class Pool:
    tag: str
    indices: IntArray
    """The items' places in the collection, shuffled."""
    wrong: BoolArray


def draw_pool(
    truth: Sequence[Tags[str]],
    tag: str,
    rng: np.random.Generator,
    others: Tags[str] | None = None,
    size: int = 40,
) -> Pool:
    """`size` items that show `tag`, and `size` that do not but show one of `others` (by default, any tag)."""
    right = [index for index, tags in enumerate(truth) if tag in tags]
    wrong = [
        index
        for index, tags in enumerate(truth)
        if tag not in tags and any(others is None or other in others for other in tags)
    ]
    for found, kind in ((right, f'tagged "{tag}"'), (wrong, f'with another tag than "{tag}"')):
        if len(found) < size:
            raise RelookError(
                f"A pool needs {size} images {kind}, and there are {len(found)}. "
                "Choose other tags, or pass a smaller --pool."
            )
    indices = np.concatenate([rng.choice(found, size, replace=False) for found in (right, wrong)])
    order = rng.permutation(2 * size)
    return Pool(tag, indices[order], order >= size)
