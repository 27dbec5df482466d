"""Hears which of a list of tags was spoken."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from relook.core.errors import RelookError
from relook.speech.audio import RATE_HZ, as_clip, loud_part, read_clip
from relook.speech.decision import Heard, decide
from relook.speech.lexicon import build_lexicon
from relook.speech.search import Meaning, Transcript, search
from relook.speech.whisper import Transcripts, load_whisper

ENGLISH_MODEL = "openai/whisper-base.en"
MULTILINGUAL_MODEL = "openai/whisper-base"
MOST_TAGS = 50_000
_FINALISTS = 6
_PRIOR_WEIGHT = 0.4
"""How much of Whisper's liking for common words is taken back. More would favour rare ones."""


class Recogniser:
    """Several threads may use one at once. The model is loaded once, so a new one for new tags is cheap."""

    def __init__(
        self,
        tags: Iterable[str],
        aliases: Mapping[str, str | Iterable[str]] | None = None,
        *,
        model: str | None = None,
        language: str | None = None,
        commands: bool = False,
    ) -> None:
        """`aliases` holds other things said for a tag. `model` is a Whisper's hub name or folder.

        With `commands`, it also hears "add", "remove", "skip", "undo" and "next page".
        """
        self.tags = list(dict.fromkeys(tags))
        if len(self.tags) > MOST_TAGS:
            raise RelookError(f"Voice takes up to {MOST_TAGS:,} tags, and there are {len(self.tags):,}.")
        language = (language or "en").lower()
        self._model = load_whisper(model or (ENGLISH_MODEL if language == "en" else MULTILINGUAL_MODEL))
        self._opening = self._model.opening(language)
        spoken = {tag: [said] if isinstance(said, str) else said for tag, said in (aliases or {}).items()}
        self._lexicon = build_lexicon(self._model, self.tags, spoken, language == "en", commands)
        # What Whisper makes of hiss shows how much it likes each word before it has heard anything.
        self._hiss = self._model.encode(np.random.default_rng(0).normal(0, 0.1, RATE_HZ).astype(np.float32))

    def hear(
        self,
        audio: str | Path | BinaryIO | np.ndarray,
        rate_hz: int = RATE_HZ,
        *,
        likely: Collection[str] = (),
    ) -> Heard:
        """`audio` is a WAV, FLAC or Ogg file, or samples at `rate_hz`. `likely` tags win a close call."""
        clip = loud_part(as_clip(audio, rate_hz) if isinstance(audio, np.ndarray) else read_clip(audio))
        if not len(clip):
            return Heard(refusal="silence")
        found = search(Transcripts(self._model, self._model.encode(clip), self._opening), self._lexicon)
        return decide(self._levelled(found), likely)

    def _levelled(self, transcripts: list[Transcript]) -> dict[Meaning, float]:
        """The best meanings' log-probabilities, over all their spellings, less their head start as words."""
        spellings = defaultdict(list)
        for transcript in sorted(transcripts, key=lambda each: -each.log_probability):
            spellings[transcript.meaning].append(transcript)
        finalists = list(spellings.values())[:_FINALISTS]
        if not finalists:
            return {}
        priors = Transcripts(self._model, self._hiss, self._opening).score(
            [each[0].tokens for each in finalists]
        )
        return {
            each[0].meaning: np.logaddexp.reduce([one.log_probability for one in each])
            - _PRIOR_WEIGHT * prior
            for each, prior in zip(finalists, priors, strict=True)
        }
