"""Audio files and arrays as clips: mono float32 at 16 kHz."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile
import soxr
from numpy.typing import ArrayLike

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError

RATE_HZ = 16_000
LONGEST_S = 30
"""Whisper's window."""
RATES_HZ = range(4_000, 384_001)
MOST_CHANNELS = 16


def read_clip(source: str | Path | BinaryIO) -> FloatArray:
    """A WAV, FLAC or Ogg file as a clip."""
    if isinstance(source, str | Path):
        try:
            with Path(source).open("rb") as file:
                return _decode(file, str(source))
        except OSError as error:
            raise RelookError(f"{source}: {error.strerror}.") from error
    return _decode(source, "The audio")


def _decode(file: BinaryIO, name: str) -> FloatArray:
    try:
        with soundfile.SoundFile(file) as sound:
            _check_layout(sound.samplerate, sound.channels, name)
            # A header may misstate the length, so read just far enough to see that it is too long.
            samples = sound.read(LONGEST_S * sound.samplerate + 1, dtype="float32", always_2d=True)
            return as_clip(samples, sound.samplerate, name)
    except soundfile.SoundFileError as error:
        raise RelookError(f"{name} is empty, broken or not audio. Use a WAV, FLAC or Ogg file.") from error


def _check_layout(rate_hz: int, channels: int, name: str) -> None:
    if not RATES_HZ[0] <= rate_hz <= RATES_HZ[-1]:
        raise RelookError(f"{name} has a rate of {rate_hz} Hz. Record at 4 to 384 kHz.")
    if not 1 <= channels <= MOST_CHANNELS:
        raise RelookError(
            f"{name} has {channels} channels. Give (samples, channels), with 1 to {MOST_CHANNELS}."
        )


def as_clip(samples: ArrayLike, rate_hz: int, name: str = "The audio") -> FloatArray:
    """Samples of shape (samples,) or (samples, channels), integers or floats, as a clip."""
    given = np.asarray(samples)
    if given.ndim not in (1, 2):
        raise RelookError(f"{name} has the shape {given.shape}. Give (samples,) or (samples, channels).")
    channels = given[:, None] if given.ndim == 1 else given
    _check_layout(rate_hz, channels.shape[1], name)
    if len(channels) > LONGEST_S * rate_hz:
        raise RelookError(f"{name} is longer than {LONGEST_S} s. Cut it down to one spoken tag.")
    if not np.isfinite(channels).all():
        raise RelookError(f"{name} holds samples that are not numbers. Record it again.")
    if not len(channels):
        return np.zeros(0, np.float32)
    mono = channels.mean(axis=1, dtype=np.float64)
    full_scale = np.iinfo(given.dtype).max if given.dtype.kind in "iu" and given.itemsize <= 2 else 1
    mono = ((mono - mono.mean()) / full_scale).astype(np.float32)
    return mono if rate_hz == RATE_HZ else soxr.resample(mono, rate_hz, RATE_HZ)
