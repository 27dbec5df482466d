"""Errors that the user can put right, and notices of choices made for them."""

import logging


class RelookError(Exception):
    """A problem with the user's input or set-up. Its text is one line: what, where, and what to do."""


class UnreadableImageError(RelookError):
    """An image that is missing, broken or past a limit."""


class StalePageError(RelookError):
    """A page whose cards were answered elsewhere since it was shown."""


def notice(line: str) -> None:
    """Tell the user of a choice made for them. Unless logging is set up, it goes to standard error."""
    logging.getLogger("relook").warning(line)


def counted(names: list[str], noun: str) -> str:
    """For example `3 images (a.jpg, …)`."""
    plural = noun + ("es" if noun.endswith("x") else "s")
    return f"1 {noun} ({names[0]})" if len(names) == 1 else f"{len(names):,} {plural} ({names[0]}, …)"
