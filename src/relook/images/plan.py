"""Which images to encode first, and how many may have a second opinion."""

from collections.abc import Sequence

import numpy as np

from relook.core.arrays import IntArray
from relook.loading.models import pick_device

RUN = 12
ALWAYS_AFFORDABLE = 2000
SHARE_WITHOUT_VNNI = 0.6
"""With AVX2 alone, the passes cost 0.5 and 1.2 float32 loops. This share leaves room for worse CPUs."""


def spread_over_tags(tags: Sequence[tuple[str, ...]]) -> IntArray:
    """An order of all items whose every beginning is worth ranking.

    The tags take turns, a dozen random items at a time: a mistake stands out only among others of its tag.
    """
    numbers: dict[tuple[str, ...], int] = {}
    shuffled = np.random.default_rng(0).permutation(len(tags))
    group = np.array([numbers.setdefault(tags[item][:1], len(numbers)) for item in shuffled.tolist()], int)
    by_group = np.argsort(group, kind="stable")
    sorted_groups = group[by_group]
    place = np.arange(len(tags)) - np.searchsorted(sorted_groups, sorted_groups)
    return shuffled[by_group[np.argsort(place // RUN, kind="stable")]]


def second_opinions(items: int, device: str) -> int:
    """How many fit, with the first pass, in twice the time of a plain float32 loop of DINOv2-small.

    This goes by the CPU's instructions and not by a clock, so a busy machine gives the same ranking.
    """
    if items <= ALWAYS_AFFORDABLE or _has_vnni() or pick_device(device) != "cpu":
        return items
    return int(items * SHARE_WITHOUT_VNNI)


def _has_vnni() -> bool:
    extensions = np.show_config(mode="dicts")["SIMD Extensions"]
    return not {"AVX512_CLX", "AVX512_ICL"}.isdisjoint(extensions.get("found", ()))
