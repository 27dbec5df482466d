"""Sources that send their samples to the server."""

from relook.core.errors import RelookError


class Posted:
    """Any program that posts to the samples endpoint."""

    label = "Posted gaze"

    def __init__(self, address: str = ""):
        if address:
            raise RelookError(f'--gaze: this source takes no address. Leave out ":{address}".')


class Pointer(Posted):
    """The page sends the pointer's position in place of gaze."""

    label = "Pointer as a stand-in"
