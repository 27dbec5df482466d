import io

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from relook.core.errors import RelookError
from relook.speech.audio import as_clip, read_clip


def tone(rate_hz, seconds=1.0):
    return 0.4 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate_hz)) / rate_hz)


@pytest.mark.parametrize(
    ("name", "subtype", "rate_hz", "channels"),
    [
        ("a.wav", "PCM_U8", 8000, 1),
        ("a.wav", "PCM_24", 44100, 2),
        ("a.wav", "FLOAT", 96000, 6),
        ("a.flac", "PCM_16", 22050, 2),
        ("a.ogg", "VORBIS", 44100, 2),
        ("a.ogg", "OPUS", 48000, 1),
    ],
)
def test_any_usual_file_gives_the_same_tone_at_16_khz(tmp_path, name, subtype, rate_hz, channels):
    soundfile.write(tmp_path / name, np.tile(tone(rate_hz)[:, None], channels), rate_hz, subtype)
    clip = read_clip(tmp_path / name)
    assert len(clip) == 16000
    assert clip[500:-500] == pytest.approx(tone(16000)[500:-500], abs=0.05)


def test_integer_samples_are_scaled_to_full_range():
    assert as_clip((tone(16000) * 32767).astype(np.int16), 16000) == pytest.approx(tone(16000), abs=1e-3)


def test_an_overlong_file_is_refused_by_name(tmp_path):
    soundfile.write(tmp_path / "talk.flac", np.zeros(31 * 8000), 8000)
    with pytest.raises(RelookError, match=r"talk\.flac is longer than 30 s"):
        read_clip(tmp_path / "talk.flac")


@pytest.mark.parametrize("content", [b"", b"file,tags\n", b"RIFF\x00\x00\x00\x00WAVE", b"OggS" + bytes(99)])
def test_a_file_that_is_not_audio_is_refused_by_name(tmp_path, content):
    (tmp_path / "clip.wav").write_bytes(content)
    with pytest.raises(RelookError, match=r"clip\.wav is empty, broken or not audio"):
        read_clip(tmp_path / "clip.wav")


@pytest.mark.parametrize(
    ("samples", "rate_hz", "cause"),
    [
        (np.full(99, np.nan), 16000, "not numbers"),
        (np.zeros(99), 16, "rate of 16 Hz"),
        (np.zeros((2, 16000)), 16000, "16000 channels"),
        (np.zeros((2, 2, 2)), 16000, "shape"),
    ],
)
def test_odd_samples_are_refused_with_their_cause(samples, rate_hz, cause):
    with pytest.raises(RelookError, match=cause):
        as_clip(samples, rate_hz)


@given(
    st.sampled_from(["WAV", "FLAC", "OGG"]), st.integers(0, 300), st.integers(0, 255), st.integers(0, 4000)
)
def test_a_damaged_file_gives_a_clip_or_a_plain_error(kind, place, byte, length):
    whole = io.BytesIO()
    soundfile.write(whole, tone(16000, 0.2), 16000, format=kind)
    damaged = bytearray(whole.getvalue())
    damaged[place] = byte
    try:
        assert np.isfinite(read_clip(io.BytesIO(damaged[:length]))).all()
    except RelookError as error:
        assert "\n" not in str(error)
