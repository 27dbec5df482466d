"""A clip as Whisper's encoder takes it."""

from functools import cache

import numpy as np

from relook.core.arrays import FloatArray, IntArray
from relook.speech.audio import RATE_HZ

WINDOW_FRAMES = 1500
FRAME_SAMPLES = 320
_FFT, _HOP = 400, 160


@cache
def _mel_filters(bands: int) -> FloatArray:
    """Slaney's triangles, of equal area: evenly spaced below 1 kHz (15 mel), and by ratio above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE_HZ / 2000) / step, bands + 2)
    edges_hz = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    bins_hz = np.fft.rfftfreq(_FFT, 1 / RATE_HZ)
    corners = np.lib.stride_tricks.sliding_window_view(edges_hz, 3)
    return np.array([np.interp(bins_hz, hz, [0, 2 / (hz[2] - hz[0]), 0]) for hz in corners], np.float32)


def log_mel(clip: FloatArray, frames: int, bands: int) -> FloatArray:
    """The first `frames` of the clip followed by silence. Shape (bands, 2 * frames)."""
    padded = np.pad(np.pad(clip, (0, frames * FRAME_SAMPLES - len(clip))), _FFT // 2, mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, _FFT)[:-1:_HOP]
    power = np.abs(np.fft.rfft(windows * np.hanning(_FFT + 1)[:-1].astype(np.float32))) ** 2
    levels = np.log10(np.maximum(_mel_filters(bands) @ power.T, 1e-10))
    return ((np.maximum(levels, levels.max() - 8) + 4) / 4).astype(np.float32)


def thinned_window(sounding: int, stand_ins: int) -> tuple[IntArray, IntArray]:
    """Places in the window to compute, and how many frames each stands for.

    Every sounding frame is kept. The silent frames after them differ only in place, so each run of them is
    replaced by its middle one. The runs are shortest at both ends, where the model treats them least alike.
    """
    share = (1 - np.cos(np.linspace(0, np.pi, stand_ins + 1))) / 2
    silent_edges = np.round(sounding + (WINDOW_FRAMES - sounding) * share).astype(np.int64)
    edges = np.union1d(np.arange(sounding), silent_edges)
    return (edges[:-1] + edges[1:] - 1) // 2, np.diff(edges)
