"""EyeLink's ASC files: samples, events and messages, one a line, as edf2asc writes them."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relook.core.arrays import BoolArray, FloatArray
from relook.core.errors import RelookError
from relook.gaze.files.cleaning import in_order, mean_of_eyes, real_pupil, restarts, without_lost
from relook.gaze.files.recording import Placement, Recording, Size, Stimulus, Trial
from relook.gaze.samples import Fixations, Samples
from relook.loading.text import read_text

SIGNATURE = re.compile(
    r"^(\*\* (CONVERTED FROM|TYPE:)|(MSG|START)[ \t]+\d|\d[\d.]*(\t +[-\d.]+){3,12}\t[.ICR]{3})", re.MULTILINE
)

_Gaze = TypeVar("_Gaze", Samples, Fixations)

_NUMBER = r"-?\d{1,15}(?:\.\d*)?"
_COORDS = re.compile(
    rf"(?:GAZE|DISPLAY)_COORDS[\s=]+({_NUMBER})[\s,]+({_NUMBER})[\s,]+({_NUMBER})[\s,]+({_NUMBER})"
)
_IMAGE = re.compile(
    rf"MSG\s+({_NUMBER})\s+(?:(-?\d+)\s+)?!V\s+IMGLOAD\s+(FILL|TOP_LEFT|CENTER)\s+(\S.*?)((?:\s+{_NUMBER}){{0,4}})$"
)
_NAMED_IMAGE = re.compile(
    r"(?:TRIAL_VAR\s+\S+|TRIALID)\s+(\S.*\.(?:jpe?g|png|bmp|gif|tiff?|webp))$", re.IGNORECASE
)
_FIXATION = re.compile(
    rf"EFIX\s+([LR])\s+({_NUMBER})\s+({_NUMBER})\s+\S+\s+({_NUMBER})\s+({_NUMBER})\s+({_NUMBER})"
)
_RESOLUTION = re.compile(r"RES\s+(\d+\.?\d*)\s+(\d+\.?\d*)")
_TOGETHER_MS = 50
"""Images loaded within this time share the screen."""


@dataclass
class _Block:
    """A recording from START to END, or the part of it under one TRIALID."""

    line: int
    name: str = ""
    eyes: int = 1
    messages: list[str] = field(default_factory=list)
    fixations: dict[str, list[list[float]]] = field(default_factory=dict)


def read_eyelink(path: Path, screen: Size | None) -> Recording:
    lines = pc.utf8_trim_whitespace(pc.split_pattern(_as_one_cell(read_text(path)), "\n").flatten())
    wanted = pc.match_substring_regex(lines, r"^(MSG|START|END|SAMPLES|EVENTS|EFIX)\s").to_numpy(False)
    events = dict(zip(np.flatnonzero(wanted).tolist(), lines.filter(wanted).to_pylist(), strict=True))
    if any(re.match(r"(SAMPLES|EVENTS)\s+(HREF|PUPIL|RAW)", line) for line in events.values()):
        raise RelookError(
            f"{path} holds head-referenced or raw positions, not a screen's. Run edf2asc with -sg."
        )
    blocks, is_sample = _blocks(events), _sample_lines(lines, events)
    if not any(line.startswith("START") for line in events.values()) and is_sample.any():
        # A file of samples alone tells its eyes only by the width of its flags.
        blocks[0].eyes = 2 if re.search(r"\t[.ICR]{5}(\s|$)", lines[is_sample.argmax()].as_py()) else 1

    corners = _corners(events)
    screen = screen or (None if corners is None else _size(corners))
    fields = pc.ascii_split_whitespace(lines.filter(is_sample), max_splits=7)
    columns = [_numbers(fields, place) for place in range(1 + 3 * max(block.eyes for block in blocks))]
    firsts = np.searchsorted(np.flatnonzero(is_sample), [*(block.line for block in blocks), len(lines)])
    trials = []
    for block, first, last in zip(blocks, firsts[:-1], firsts[1:], strict=True):
        if last > first:
            samples = _on_screen(_samples([column[first:last] for column in columns], block.eyes), corners)
            for rows in np.split(np.arange(len(samples)), restarts(samples.t_ms)):
                stimuli = _stimuli(block, samples.t_ms[rows], screen)
                trials.append(Trial(block.name, in_order(samples[rows]), stimuli=stimuli))
        elif block.fixations and not is_sample.any():
            found = _on_screen(Fixations(*np.array(max(block.fixations.values(), key=len)).T), corners)
            stimuli = _stimuli(block, found.start_ms, screen)
            trials.append(Trial(block.name, Samples.join([]), found, stimuli=stimuli))
    return Recording("EyeLink ASC", trials, screen, _pixels_per_degree(events))


def _as_one_cell(text: str) -> pa.Array:
    return pa.array([text if "\n" in text else text.replace("\r", "\n")], pa.large_string())


def _sample_lines(lines: pa.Array, events: dict[int, str]) -> BoolArray:
    """Lines of numbers while recording. Those outside it are a calibration's coefficients."""
    is_sample = pc.match_substring_regex(lines, r"^\d+(\.\d+)?(\s+(\.|-?\d[\d.e+]*)){3}").to_numpy(False)
    marks = [(number, line[0] == "S") for number, line in events.items() if line.startswith(("START", "END"))]
    for (first, recording), (last, _) in pairwise([(0, not marks), *marks, (len(lines), False)]):
        is_sample[first:last] &= recording
    return is_sample


def _blocks(events: dict[int, str]) -> list[_Block]:
    """Scripts send TRIALID before START, just after it, or many times within one long recording."""
    blocks = [_Block(0)]
    started = recording = images_lead = False
    for number, line in events.items():
        block = blocks[-1]
        if line.startswith("START"):
            if started:
                blocks.append(block := _Block(number))
            started = recording = True
        elif line.startswith("END"):
            recording = False
        elif found := _FIXATION.match(line):
            block.fixations.setdefault(found[1], []).append([float(value) for value in found.groups()[1:]])
        elif "TRIALID" in line:
            if block.name or (started and not recording):
                blocks.append(block := _Block(number, eyes=block.eyes))
                started = recording
            block.name = "".join(line.partition("TRIALID")[2].split()[:1])
        elif "IMGLOAD" in line and not recording and not block.name:
            # With no TRIALID to go by, images belong to the next recording if the first one's did.
            images_lead |= not started
            if started and images_lead:
                blocks.append(block := _Block(number))
                started = False
        if line.startswith(("START", "SAMPLES")):
            # edf2asc can leave out one of the eyes that were recorded. SAMPLES follows START, and knows.
            block.eyes = max(1, ("LEFT" in line) + ("RIGHT" in line))
        if line.startswith("MSG") and len(line) < 1000:
            block.messages.append(line)
    return blocks


def _numbers(fields: pa.Array, place: int) -> FloatArray:
    cells = pc.list_slice(fields, place, place + 1, return_fixed_size_list=True).values
    readable = pc.match_substring_regex(cells, f"^{_NUMBER}$")
    return pc.if_else(readable, cells, None).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _samples(columns: list[FloatArray], eyes: int) -> Samples:
    """A line holds the time, then x, y and pupil size for each eye. What follows them varies."""
    xs, ys = zip(
        *(without_lost(columns[1 + 3 * eye], columns[2 + 3 * eye]) for eye in range(eyes)), strict=True
    )
    pupils = [real_pupil(columns[3 + 3 * eye]) for eye in range(eyes)]
    samples = Samples(columns[0], mean_of_eyes(xs), mean_of_eyes(ys), mean_of_eyes(pupils))
    return samples[np.isfinite(samples.t_ms)]


def _corners(events: dict[int, str]) -> list[float] | None:
    """The screen's left, top, right and bottom, in the file's coordinates."""
    for kind in ("GAZE_COORDS", "DISPLAY_COORDS"):
        for line in events.values():
            if kind in line and (found := _COORDS.search(line)):
                return [float(value) for value in found.groups()]
    return None


def _size(corners: list[float]) -> Size | None:
    # Most scripts give the last pixel, as in 1919, and some the size.
    width, height = (round(abs(corners[axis + 2] - corners[axis])) for axis in (0, 1))
    return (width + width % 2, height + height % 2) if width and height else None


def _on_screen(gaze: _Gaze, corners: list[float] | None) -> _Gaze:
    if corners is None:
        return gaze
    left, top, _, bottom = corners
    return replace(gaze, x=gaze.x - left, y=top - gaze.y if top > bottom else gaze.y - top)


def _pixels_per_degree(events: dict[int, str]) -> float | None:
    ends = (_RESOLUTION.search(line) for line in events.values() if line.startswith("END"))
    stated = [value for found in ends if found for value in map(float, found.groups()) if 5 < value < 500]
    return float(np.median(stated)) if stated else None


def _stimuli(block: _Block, t_ms: FloatArray, screen: Size | None) -> tuple[Stimulus, ...]:
    """The images that Data Viewer's IMGLOAD messages place, or failing those, one that a variable names."""
    loads = [found for line in block.messages if (found := _IMAGE.match(line))]
    if not loads:
        return tuple(Stimulus(found[1]) for found in filter(None, map(_NAMED_IMAGE.search, block.messages)))[
            :1
        ]
    onsets_ms = np.array([float(found[1]) - float(found[2] or 0) for found in loads])
    if onsets_ms.min() >= t_ms.max() - _TOGETHER_MS:  # Written up once the trial was over.
        onsets_ms[:] = -np.inf
    stimuli = []
    for found, from_ms in zip(loads, onsets_ms, strict=True):
        numbers = [float(value) for value in found[5].split()]
        placement = None
        if found[3] == "FILL" and screen:
            placement = Placement(0, 0, *screen)
        elif found[3] != "FILL" and len(numbers) in (2, 4):
            width, height = numbers[2:] or (None, None)
            placement = Placement(numbers[0], numbers[1], width, height, centred=found[3] == "CENTER")
        until_ms = onsets_ms[onsets_ms > from_ms + _TOGETHER_MS].min(initial=np.inf)
        stimuli.append(Stimulus(found[4], placement, from_ms, until_ms))
    return tuple(stimuli)
