"""Errors that the user can put right."""


class RelookError(Exception):
    """A problem with the user's input or set-up. Its text is one line: what, where, and what to do."""


class UnreadableImageError(RelookError):
    """An image that is missing, broken or past a limit."""


class StalePageError(RelookError):
    """A page whose cards were answered elsewhere since it was shown."""
