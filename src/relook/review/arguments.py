"""Checks on what a caller passes, so that a slip gets one clear line and saves nothing."""

import getpass
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Integral

from relook.core.errors import RelookError


def whole_number(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        span = f"of {least:,} or more" if most is None else f"from {least:,} to {most:,}"
        raise RelookError(f"The {name} must be a whole number {span}, not {reprlib.repr(value)}.")
    return int(value)


def item_names(name: str, items: Iterable[str] | None) -> list[str]:
    """A lone name counts as a list of one."""
    if items is None:
        return []
    names = list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]
    for item in names:
        if not isinstance(item, str):
            raise RelookError(f"`{name}` takes items by name, as in card.item, not a {type(item).__name__}.")
    return names


def check_mapping(name: str, value: object, shape: str) -> None:
    if not isinstance(value, Mapping):
        raise RelookError(f"`{name}` must be a mapping such as {shape}, not {reprlib.repr(value)}.")


def reviewer_name(reviewer: object) -> str:
    """As text, which is how the log gives it back. By default, the login name."""
    if reviewer not in (None, ""):
        return str(reviewer)
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have a number and no name.
        return "reviewer"
