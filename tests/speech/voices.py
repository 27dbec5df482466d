"""Speech to test with: synthesised by espeak-ng, or real where the data folder is there."""

import io
import shutil
import subprocess
from functools import cache

import numpy as np
import pytest

from relook.speech.audio import RATE_HZ, read_clip


@cache
def spoken(text, voice="en-us"):
    """Samples at 16 kHz, with a little silence at each end."""
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not on PATH")
    wav = subprocess.run(
        ["espeak-ng", "--stdout", "-v", voice, "-s", "140", text], capture_output=True, check=True
    )
    return np.pad(read_clip(io.BytesIO(wav.stdout)), RATE_HZ // 5)


def recorded(data, word):
    """Every real recording of a word."""
    return sorted((data / "speech" / "words").glob(f"{word}_*.flac"))
