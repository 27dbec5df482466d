"""Where in a clip someone speaks, by Silero's voice activity detector."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np

from relook.core.arrays import FloatArray
from relook.loading.onnx import open_session

_FRAME, _CONTEXT = 512, 64
_LEAD_IN = 2 * _FRAME
_MARGIN_FRAMES = 10
"""A third of a second, which keeps the soft ends of a word such as "six"."""
_SURELY, _POSSIBLY = 0.75, 0.3
_SILENT = 10 ** (-75 / 20)
_PEAK = 0.7


@cache
def load_detector() -> Any:
    # Importing the package would load PyTorch, so only its model file is used.
    file = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    return open_session(Path(str(file)), threads=1)


def is_silent(clip: FloatArray) -> bool:
    return len(clip) < 3 * _FRAME or bool(np.abs(clip).max() < _SILENT)


def voiced_part(clip: FloatArray) -> FloatArray:
    """The clip from its first speech to its last, at a fixed level. Empty if it has none."""
    padded = np.pad(_levelled(clip), (_CONTEXT + _LEAD_IN, _LEAD_IN))
    frames = np.lib.stride_tricks.sliding_window_view(padded, _CONTEXT + _FRAME)[::_FRAME]
    state = np.zeros((1, 1, 128), np.float32)
    (chances,) = load_detector().run(["speech_probs"], {"input": frames, "h": state, "c": state})
    if chances.max() < _SURELY:
        return clip[:0]
    starts = np.flatnonzero(chances > _POSSIBLY) * _FRAME - _LEAD_IN
    margin = _MARGIN_FRAMES * _FRAME
    return _levelled(clip[max(0, starts[0] - margin) : starts[-1] + _FRAME + margin])


def _levelled(clip: FloatArray) -> FloatArray:
    return clip * np.float32(_PEAK / np.abs(clip).max(initial=_SILENT))
