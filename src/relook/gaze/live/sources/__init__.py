"""Live sources of gaze, by name."""

from collections.abc import Callable
from pathlib import Path

from relook.core.errors import RelookError
from relook.gaze.live.sources.gazepoint import Gazepoint
from relook.gaze.live.sources.lsl import Lsl
from relook.gaze.live.sources.posted import Pointer, Posted
from relook.gaze.live.sources.protocol import Source
from relook.gaze.live.sources.replay import Replay

SOURCES: dict[str, Callable[[str], Source]] = {
    "gazepoint": Gazepoint,
    "lsl": Lsl,
    "post": Posted,
    "replay": Replay,
    "pointer": Pointer,
}


def make_source(text: str) -> Source:
    """The source that `--gaze` names: NAME, NAME:ADDRESS, or a file to replay."""
    name, _, address = text.partition(":")
    if name.lower() in SOURCES:
        return SOURCES[name.lower()](address)
    if Path(text).is_file():
        return Replay(text)
    raise RelookError(f'--gaze: "{text}" is neither a file nor one of {", ".join(SOURCES)}.')
