"""How likely each next token is, for a tree of transcripts at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relook.core.arrays import FloatArray
from relook.speech.whisper import Encoded, Tokens, Whisper

_HIDDEN = np.float32(-1e9)


class Opening(NamedTuple):
    """What comes before every transcript."""

    tokens: Tokens
    prompt: list[FloatArray] | None = None
    """The decoder's keys and values for text that precedes the tokens."""


class Transcripts:
    """A growing tree of one clip's possible transcripts. A token is known by its row, in order of adding."""

    def __init__(self, model: Whisper, clip: Encoded, opening: Opening) -> None:
        self._model, self._opening = model, opening.tokens
        self._sound = {f"sound{i}": part for i, part in enumerate(clip.keys_and_values)}
        self._sound["log_counts"] = clip.log_counts
        self.past = opening.prompt or [part[:, :0] for part in clip.keys_and_values]
        self._prompt_length = self.past[0].shape[1]
        self._lineages: list[list[int]] = []

    def __len__(self) -> int:
        return len(self._lineages)

    def open(self) -> tuple[int, FloatArray]:
        """Start the tree. Gives the row that first tokens follow, and their log-probabilities."""
        last = len(self._opening) - 1
        return last, self.extend(self._opening, range(-1, last))[-1]

    def ending(self, following: FloatArray) -> tuple[int, float]:
        """The likeliest full stop or the like, and the log-probability of any of them or of the end."""
        stops = self._model.stops
        return stops[following[stops].argmax()], float(
            np.logaddexp.reduce(following[[*stops, self._model.end]])
        )

    def nothing(self, following: FloatArray) -> float:
        """The log-probability that no more is said."""
        return float(following[self._model.end])

    def score(self, transcripts: Sequence[Tokens]) -> list[float]:
        """The log-probability of each transcript and an ending, in one run of a tree not yet started."""
        whole = [self._opening + tokens for tokens in transcripts]
        starts = dict.fromkeys(tokens[: end + 1] for tokens in whole for end in range(len(tokens)))
        rows = {start: row for row, start in enumerate(starts)}
        following = self.extend([start[-1] for start in rows], [rows.get(start[:-1], -1) for start in rows])
        return [
            sum(
                float(following[rows[tokens[:end]], tokens[end]])
                for end in range(len(self._opening), len(tokens))
            )
            + self.ending(following[rows[tokens]])[1]
            for tokens in whole
        ]

    def extend(self, tokens: Sequence[int], parents: Sequence[int]) -> FloatArray:
        """Add each token after its parent's row (-1 for none). Gives what follows: (tokens, vocabulary)."""
        mask = np.full((len(tokens), len(self) + len(tokens)), _HIDDEN)
        for visible, parent in zip(mask, parents, strict=True):
            self._lineages.append([*(self._lineages[parent] if parent >= 0 else ()), len(self)])
            visible[self._lineages[-1]] = 0
        depths = [self._prompt_length + len(lineage) - 1 for lineage in self._lineages[-len(tokens) :]]
        feed = {
            "tokens": np.array(tokens, np.float32),
            "depths": np.array(depths, np.float32),
            "mask": np.pad(mask, [(0, 0), (self._prompt_length, 0)]),
        }
        past = {f"past{i}": part for i, part in enumerate(self.past)}
        log_probabilities, *self.past = self._model.decoder.run(None, feed | past | self._sound)
        return log_probabilities


def prompted(model: Whisper, language: str, prompt: str, any_clip: Encoded) -> Opening:
    """The decoder hardly attends to the sound while it reads a prompt, so one reading serves every clip."""
    tokens = model.opening(language)
    if not prompt:
        return Opening(tokens)
    reading = Transcripts(model, any_clip, Opening(model.tokens([f"<|startofprev|>{prompt}"])[0]))
    reading.open()
    return Opening(tokens, reading.past)
