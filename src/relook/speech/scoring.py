"""How well a stretch of speech matches each thing that can be said."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import soxr

from relook.core.arrays import FloatArray
from relook.speech.audio import RATE_HZ
from relook.speech.lexicon import Lexicon
from relook.speech.search import Meaning, Transcript, search
from relook.speech.transcripts import Transcripts, prompted
from relook.speech.whisper import Encoded, Whisper

# These were chosen on one half of the speakers in benchmarks/speech.py.
_SURE = -0.7
_UNFINISHED_WEIGHT = 2.0
_PRIOR_WEIGHT = 0.2
"""How much of Whisper's liking for common words is taken back. More lets noise pass for rare ones."""
_RARE = -14.0
"""Past this, as for "affenpinscher", twice as much is taken back."""


class Scorer:
    def __init__(self, model: Whisper, language: str, prompt: str) -> None:
        """`prompt` is text that is said to come before each clip."""
        self._model = model
        # What Whisper makes of hiss shows how much it likes each word before it has heard anything.
        self._hiss = model.encode(np.random.default_rng(0).normal(0, 0.1, RATE_HZ).astype(np.float32))
        self._opening = prompted(model, language, prompt, self._hiss)

    def scores(self, speech: FloatArray, lexicon: Lexicon) -> dict[Meaning, float]:
        """The best meanings' log-probabilities, over all their spellings, less their head start as words."""
        found = search(Transcripts(self._model, self._model.encode(speech), self._opening), lexicon)
        if not found:
            return {}
        unfinished = _UNFINISHED_WEIGHT * np.array([each.nothing_follows for each in found])
        heard = _by_meaning(found, unfinished + [each.log_probability for each in found])
        if max(heard.values()) < _SURE:
            # Played a tenth faster, the same word is misheard in other ways, so the mean is more often right.
            faster = self._model.encode(soxr.resample(speech, RATE_HZ, 0.9 * RATE_HZ))
            again = _by_meaning(found, unfinished + self._rescored(found, faster))
            heard = {meaning: (score + again[meaning]) / 2 for meaning, score in heard.items()}
        priors = _by_meaning(found, self._rescored(found, self._hiss))
        return {meaning: score + _handicap(meaning, priors[meaning]) for meaning, score in heard.items()}

    def _rescored(self, found: list[Transcript], clip: Encoded) -> list[float]:
        return Transcripts(self._model, clip, self._opening).score([each.tokens for each in found])


def _by_meaning(found: list[Transcript], log_probabilities: Iterable[float]) -> dict[Meaning, float]:
    totals: dict[Meaning, float] = defaultdict(lambda: -np.inf)
    for each, log_probability in zip(found, log_probabilities, strict=True):
        totals[each.meaning] = float(np.logaddexp(totals[each.meaning], log_probability))
    return totals


def _handicap(meaning: Meaning, prior: float) -> float:
    # Any tag is unlikely after a verb, which does not make it a rare word.
    rarity = 0 if meaning.command else max(_RARE - prior, 0)
    return _PRIOR_WEIGHT * (rarity - prior)
