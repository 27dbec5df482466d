"""Splits of a study into what is trained on and what is tested: other people, on other images."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relook.core.errors import RelookError


@dataclass(frozen=True)
class Split:
    members: list[str]
    people: list[str]
    training: list[str]
    """The images that the cohort learns from, and that people are calibrated on."""
    test: list[str]


def thirds(observers: Sequence[str], images: Sequence[str], seed: int = 0) -> list[Split]:
    """Three splits, which between them test each observer once and each image once."""
    if len(observers) < 3 or len(images) < 6:
        raise RelookError(
            f"A split needs at least 3 observers and 6 images, not {len(observers)} and {len(images)}."
        )
    random = np.random.default_rng(seed)
    tests, people = (np.array_split(random.permutation(sorted(names)), 3) for names in (images, observers))
    return [
        Split(
            sorted({*observers} - {*who}),
            sorted(who.tolist()),
            sorted({*images} - {*test}),
            sorted(test.tolist()),
        )
        for who, test in zip(people, tests, strict=True)
    ]
