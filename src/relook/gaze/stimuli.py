"""Fixations on a screen, mapped into the pixels of the images that were shown."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, TypeAlias

import numpy as np

from relook.core.errors import RelookError
from relook.gaze.files import read_recording
from relook.gaze.files.recording import Placement, Size, Stimulus, needed_screen

SizeOf: TypeAlias = Callable[[str], tuple[str, int, int] | None]
"""From an image's name in a tracker's file to its file, width and height. None if there is no such image."""

_HOW = "--shown fit, centre, stretch or LEFT,TOP,WIDTH,HEIGHT"


class ImageFixation(NamedTuple):
    image: str
    observer: str
    x: float
    y: float
    duration_ms: float


def sizes_among(paths: Mapping[str, Path], measure: Callable[[Path], Size]) -> SizeOf:
    """Find images by the names that trackers give them: in any case, with another folder or no suffix."""
    files = defaultdict(list)
    for file in paths:
        for key in _spellings(file):
            files[key].append(file)

    def size_of(name: str) -> tuple[str, int, int] | None:
        found = [name] if name in paths else next(filter(None, map(files.get, _spellings(name))), [])
        if len(found) > 1:
            raise RelookError(
                f'"{name}" could be {found[0]} or {found[1]}. Pass a folder that holds just one.'
            )
        return (found[0], *measure(paths[found[0]])) if found else None

    return size_of


def _spellings(name: str) -> list[str]:
    """Ever shorter tails of a path, then its stem."""
    path = PureWindowsPath(name.casefold())
    return list(dict.fromkeys([*("/".join(path.parts[i:]) for i in range(len(path.parts))), path.stem]))


def image_fixations(
    path: Path,
    size_of: SizeOf,
    screen: Size | None = None,
    shown: str | None = None,
    pixels_per_degree: float | None = None,
    observer: str | None = None,
) -> list[ImageFixation]:
    """Every fixation made while an image was shown, those beside it included.

    `shown` is "fit", "centre", "stretch" or "LEFT,TOP,WIDTH,HEIGHT". It is needed unless the file says where
    its images lay, or they have the screen's size.
    """
    recording = read_recording(path, screen)
    if not recording.on_screen:
        raise RelookError(f"{path}: its positions are not on a screen, so they cannot be mapped into images.")
    names = dict.fromkeys(stimulus.name for trial in recording.trials for stimulus in trial.stimuli)
    if not names:
        raise RelookError(f'{path} does not name the images that were shown. A table can, under "image".')
    images = {name: image for name in names if (image := size_of(name))}
    if not images:
        raise RelookError(f'{path}: none of its images, such as "{next(iter(names))}", is in --images.')

    rows = []
    for trial in recording.trials:
        fixations = recording.fixations(trial, pixels_per_degree)
        who = observer or trial.observer or path.name.partition(".")[0]
        for stimulus in (stimulus for stimulus in trial.stimuli if stimulus.name in images):
            file, width, height = images[stimulus.name]
            left, top, across, down = _box(path, stimulus, (width, height), recording.screen, shown)
            seen = fixations[(fixations.end_ms > stimulus.from_ms) & (fixations.start_ms < stimulus.until_ms)]
            x, y = (seen.x - left) * width / across, (seen.y - top) * height / down
            ms = np.minimum(seen.end_ms, stimulus.until_ms) - np.maximum(seen.start_ms, stimulus.from_ms)
            rows += [ImageFixation(file, who, *values) for values in np.column_stack([x, y, ms]).tolist()]
    return rows


def _box(
    path: Path, stimulus: Stimulus, image: Size, screen: Size | None, shown: str | None
) -> tuple[float, float, float, float]:
    """The image's left, top, width and height on the screen."""
    place = _as_told(path, shown, image, screen) if shown else stimulus.placement
    if place is None or not place.is_real:
        place = Placement(0, 0) if image == screen else None
    if place is None:
        raise RelookError(
            f'{path} does not say where "{stimulus.name}" lay on the screen. '
            f"Tell `relook gaze fixations` with {_HOW}."
        )
    width, height = place.width or image[0], place.height or image[1]
    return place.x - place.centred * width / 2, place.y - place.centred * height / 2, width, height


def _as_told(path: Path, shown: str, image: Size, screen: Size | None) -> Placement:
    shown = shown.lower().replace("center", "centre")
    if shown in ("fit", "centre", "stretch"):
        width, height = needed_screen(path, screen, "it does not give the size of the screen")
        scale = min(width / image[0], height / image[1]) if shown == "fit" else 1
        size = (width, height) if shown == "stretch" else (image[0] * scale, image[1] * scale)
        return Placement(width / 2, height / 2, *size, centred=True)
    try:
        left, top, across, down = map(float, shown.split(","))
    except ValueError:
        left = top = across = down = 0
    if not (place := Placement(left, top, across, down)).is_real:
        raise RelookError(f'"{shown}" does not say how images were shown. Pass {_HOW}.')
    return place
