"""The experiment of Zhang et al.: who does which task, in which order and with which variant."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, TypeAlias

from relook.core.errors import RelookError
from relook.loading.headers import fold

Variant: TypeAlias = Literal["baseline", "explicit", "implicit"]
VARIANTS: tuple[Variant, ...] = ("baseline", "explicit", "implicit")

QUESTIONS = {
    "helpful": "Did this way of working make the task easier?",
    "reliable": "Was it reliable?",
    "fast": "Was it fast enough?",
}

_WILLIAMS_ROW = (0, 1, 5, 2, 4, 3)
"""The first row of a Latin square in which each task follows each other task equally often."""
TASKS = len(_WILLIAMS_ROW)

_PAPER_TAGS = ("car", "dog", "bicycle", "person", "motorbike", "train")
_PAPER_OTHERS = (
    *("sheep", "horse", "aeroplane", "boat", "bus"),
    *("bottle", "diningtable", "pottedplant", "sofa", "tvmonitor"),
)


@dataclass(frozen=True)
class Design:
    tags: list[str]
    """What the tasks check. With fewer than six, some are checked twice."""
    others: list[str]
    """What the wrongly tagged images really show."""
    ranker: str = "picsom"
    pool: int = 40
    """A task draws this many rightly tagged images, and as many wrongly tagged."""
    pages: int = 5
    page_size: int = 8
    seed: int = 0
    source: dict[str, str | None] = field(default_factory=dict)
    """The arguments of `relook.open` for the collection, whose tags are taken as right."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.tags) <= TASKS:
            raise RelookError(f"A study checks 1 to {TASKS} tags, not {len(self.tags)}.")
        if min(self.pool, self.pages, self.page_size) < 1 or self.seed < 0:
            raise RelookError("--pool, --pages and --page-size must be 1 or more, and --seed 0 or more.")
        if self.pages * self.page_size > 2 * self.pool:
            raise RelookError(
                f"{self.pages} pages of {self.page_size} need more images than a pool of {self.pool} right "
                f"and {self.pool} wrong. Pass fewer --pages, or a larger --pool."
            )

    @property
    def vocabulary(self) -> list[str]:
        """The tags that a participant can give."""
        return sorted({*self.tags, *self.others})

    def schedule(self, number: int) -> list[tuple[Variant, str]]:
        """The tasks of the participant with this number, counting from 0.

        Variants come as ABCCBA, which cancels steady learning. Every 3 people balance variants over tags and
        over positions, every 6 balance tags over positions, and every 18 balance all three together.
        """
        slots = [(first + number) % TASKS for first in _WILLIAMS_ROW]
        shift = number + number // TASKS
        return [(VARIANTS[(slot + shift) % 3], self.tags[slot * len(self.tags) // TASKS]) for slot in slots]


def choose_tags(
    truth: Sequence[Sequence[str]], pool: int, tags: Sequence[str] = (), others: Sequence[str] = ()
) -> tuple[list[str], list[str]]:
    """A design's `tags` and `others`: as given, else the paper's, else the commonest and the rest."""
    counts = Counter(chain.from_iterable(truth))
    if unknown := [tag for tag in (*tags, *others) if tag not in counts]:
        raise RelookError(f'No image in this collection is tagged "{unknown[0]}".')
    spelled = {fold(tag): tag for tag in counts}
    if not tags and all(tag in spelled for tag in _PAPER_TAGS + _PAPER_OTHERS):
        tags = [spelled[tag] for tag in _PAPER_TAGS]
        others = others or [spelled[tag] for tag in _PAPER_OTHERS]
    usable = [tag for tag, count in counts.most_common() if pool <= count <= len(truth) - pool]
    tags = list(dict.fromkeys(tags)) or usable[:TASKS]
    if not tags:
        raise RelookError(f"No tag has {pool} images with it and {pool} without. Pass a smaller --pool.")
    if not others:
        rest = counts.keys() - tags
        spare = [item for item in truth if not rest.isdisjoint(item)]
        enough = all(sum(tag not in item for item in spare) >= pool for tag in tags)
        others = sorted(rest if enough else counts)
    return tags, list(others)
