"""How long jobs report on themselves."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with a step's name, the units done, and the units in all."""


def silent(step: str, done: int, total: int) -> None:
    """The progress report that shows nothing."""
