"""Find and fix wrong image tags as fast as you can look. Start with `relook.open`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from relook.core.cards import Card, ErrorsLeft, Group, Page
from relook.core.collection import Box
from relook.core.errors import RelookError, StalePageError

if TYPE_CHECKING:
    from relook.review.loop import Review
    from relook.review.opening import open_project as open
    from relook.review.project import Project

__all__ = [
    "Box",
    "Card",
    "ErrorsLeft",
    "Group",
    "Page",
    "Project",
    "RelookError",
    "Review",
    "StalePageError",
    "open",
]

_LAZY = {
    "open": ("review.opening", "open_project"),
    "Project": ("review.project", "Project"),
    "Review": ("review.loop", "Review"),
}


def __getattr__(name: str) -> Any:
    """Load the numerical libraries on first use, so that importing is instant."""
    if name in ("gaze", "saliency", "speech"):
        return import_module(f"relook.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'relook' has no attribute {name!r}")
    module, attribute = _LAZY[name]
    return getattr(import_module(f"relook.{module}"), attribute)
