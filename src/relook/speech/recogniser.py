"""Hears which of a list of tags was spoken."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from relook.core.errors import RelookError
from relook.speech.aliases import by_tag
from relook.speech.audio import RATE_HZ, as_clip, read_clip
from relook.speech.decision import Heard, decide
from relook.speech.lexicon import build_lexicon
from relook.speech.scoring import Scorer
from relook.speech.voicing import is_silent, load_detector, voiced_part
from relook.speech.whisper import load_whisper

ENGLISH_MODEL = "openai/whisper-base.en"
MULTILINGUAL_MODEL = "openai/whisper-base"
MOST_TAGS = 50_000
# After such a list, Whisper expects a lone word or two. It also favours these words, so few would be tags.
_ENGLISH_PROMPT = " Borrow. With. Rough draft. Sit. Under. Twelve. Lend. Thick."
_COMMAND_PROMPT = " Borrow. With. Rough draft. Sit. Under. Twelve. Add lend. Thick."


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
        english = language == "en"
        whisper = load_whisper(model or (ENGLISH_MODEL if english else MULTILINGUAL_MODEL))
        prompt = (_COMMAND_PROMPT if commands else _ENGLISH_PROMPT) if english else ""
        self._scorer = Scorer(whisper, language, prompt)
        self._lexicon = build_lexicon(whisper, self.tags, by_tag(aliases or {}, self.tags), english, commands)
        load_detector()

    def hear(
        self,
        audio: str | Path | BinaryIO | np.ndarray,
        rate_hz: int = RATE_HZ,
        *,
        likely: Collection[str] = (),
    ) -> Heard:
        """`audio` is a WAV, FLAC or Ogg file, or samples at `rate_hz`. `likely` tags win a close call."""
        clip = as_clip(audio, rate_hz) if isinstance(audio, np.ndarray) else read_clip(audio)
        if is_silent(clip):
            return Heard(refusal="silence")
        speech = voiced_part(clip)
        return decide(self._scorer.scores(speech, self._lexicon) if len(speech) else {}, likely)
