"""A browser whose microphone plays given clips."""

import numpy as np
import soundfile

from relook.speech.audio import RATE_HZ


def listening_page(new_page, folder, *clips, gap_s=1.5):
    """The clips play once, from when the microphone is opened, with a quiet room before and after each."""
    sound = np.concatenate([np.pad(clip, (round(gap_s * RATE_HZ), 0)) for clip in (*clips, np.zeros(1))])
    room = np.random.default_rng(0).normal(0, 1e-4, len(sound))
    soundfile.write(folder / "microphone.wav", sound + room, RATE_HZ, "PCM_16")
    flags = (
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={folder}/microphone.wav%noloop",
    )
    return new_page(*flags, permissions=["microphone"])


def turn_on(page):
    """Turns the open microphone on by its key, which leaves the pointer where it is."""
    page.wait_for_selector("#voice")
    page.keyboard.press("m")
