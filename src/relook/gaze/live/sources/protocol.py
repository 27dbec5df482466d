"""What a live source of gaze provides."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, Protocol, TypeAlias, runtime_checkable

from relook.gaze.samples import Samples

Units: TypeAlias = Literal["fractions", "pixels"]
"""Of the screen, from its top left. Pixels are the device's own."""

POLL_S = 0.02
"""How long a source lets samples gather. Taking them one by one would cost far more."""


class Batch(NamedTuple):
    """Samples on the source's own clock. An empty batch says that the link is up."""

    samples: Samples
    units: Units


class Source(Protocol):
    """Made from what follows the colon in `--gaze NAME:ADDRESS`. A bad address raises `RelookError`."""

    label: str
    """What the page calls it."""


@runtime_checkable
class Stream(Source, Protocol):
    """A source that Relook reads. Other sources send their samples to the server."""

    def batches(self) -> Iterator[Batch]:
        """Connect, and yield at least once a second until there is no more.

        If this raises `OSError` or `RelookError`, the page shows why, and it is called again.
        """
