import numpy as np
import pytest

from relook.speech.voicing import voiced_part
from tests.speech.voices import spoken


def test_a_word_is_cut_out_from_between_louder_clicks_and_brought_to_one_level():
    word = spoken("bicycle")
    clip = np.pad(word / 20, 4 * 16000)
    clip[[8000, -8000]] = 1
    part = voiced_part(clip)
    assert len(np.trim_zeros(word)) - 8000 < len(part) < len(word) + 16000
    assert np.abs(part).max() == pytest.approx(0.7)


@pytest.mark.parametrize(
    "sound", [np.random.default_rng(0).normal(size=20000), np.sin(np.arange(20000) / 20)]
)
def test_hiss_and_hum_have_no_voiced_part(sound):
    assert len(voiced_part(sound.astype(np.float32))) == 0
