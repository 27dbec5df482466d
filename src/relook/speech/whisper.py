"""A Whisper model that says how likely each next token is, for a tree of transcripts at once."""

import hashlib
import json
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from tokenizers import Tokenizer

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.loading.files import cache_folder, replacing
from relook.loading.models import model_folder
from relook.loading.onnx import open_session
from relook.speech.spectrogram import FRAME_SAMPLES, WINDOW_FRAMES, log_mel, thinned_window

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_GRAPH_VERSION = 2
_ENDINGS = (".", "!", "?", "...", "。", "<|endoftext|>")
_HIDDEN = np.float32(-1e9)
_loading = threading.Lock()

Tokens: TypeAlias = tuple[int, ...]


class Encoded(NamedTuple):
    """A clip as the decoder attends to it."""

    keys_and_values: list[FloatArray]
    log_counts: FloatArray


class Whisper:
    """Several threads may use one at once."""

    def __init__(self, name: str) -> None:
        folder = model_folder(name, _FILES, "--speech-model")
        try:
            self.config = json.loads((folder / "config.json").read_bytes())
            if self.config["model_type"] != "whisper":
                raise ValueError("another kind of model")
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self.encoder, self.decoder = _sessions(folder / "model.safetensors", self.config)
        except Exception as error:  # The tokenizer's and the runtime's errors have no narrower base.
            raise RelookError(
                f'Could not load "{name}" as a Whisper model ({str(error).partition(chr(10))[0]}). '
                f"Pass --speech-model with a hub name, or a folder that holds {', '.join(_FILES)}."
            ) from error
        self.name = name
        self.multilingual = self.config["vocab_size"] >= 51865
        self.endings = [tokens[0] for tokens in self.tokens(_ENDINGS) if len(tokens) == 1]

    def tokens(self, texts: Sequence[str]) -> list[Tokens]:
        return [tuple(self.tokenizer.encode(text, add_special_tokens=False).ids) for text in texts]

    def opening(self, language: str) -> Tokens:
        """The tokens that come before a transcript in this language."""
        if not self.multilingual and language != "en":
            raise RelookError(f'"{self.name}" knows only English. Pass --speech-model openai/whisper-base.')
        if len(language) > 3 or self.tokenizer.token_to_id(f"<|{language}|>") is None:
            raise RelookError(f'Whisper has no language "{language}". Pass a code such as en, de or zh.')
        task = f"<|{language}|><|transcribe|>" if self.multilingual else ""
        return self.tokens([f"<|startoftranscript|>{task}<|notimestamps|>"])[0]

    def encode(self, clip: FloatArray) -> Encoded:
        # The convolutions spread the sound four frames into the silence, and the last frame feels the edge.
        sounding = min(len(clip) // FRAME_SAMPLES + 4, WINDOW_FRAMES)
        # The multilingual models lean on the silence more than the English ones do.
        places, counts = thinned_window(sounding, 128 if self.multilingual else 40)
        feed = {
            "mel": log_mel(clip, sounding + 2, self.config["num_mel_bins"])[None],
            "frames": np.minimum(places, sounding).astype(np.float32),
            "places": places.astype(np.float32),
            "log_counts": np.log(counts).astype(np.float32),
        }
        return Encoded(self.encoder.run(None, feed), feed["log_counts"])


class Transcripts:
    """A growing tree of one clip's possible transcripts. A token is known by its row, in order of adding."""

    def __init__(self, model: Whisper, clip: Encoded, opening: Tokens) -> None:
        self._model, self._opening = model, opening
        self._sound = {f"sound{i}": part for i, part in enumerate(clip.keys_and_values)}
        self._sound["log_counts"] = clip.log_counts
        self._past = [part[:, :0] for part in clip.keys_and_values]
        self._lineages: list[list[int]] = []

    def __len__(self) -> int:
        return len(self._lineages)

    def open(self) -> tuple[int, FloatArray]:
        """Start the tree. Gives the row that first tokens follow, and their log-probabilities."""
        last = len(self._opening) - 1
        return last, self.extend(self._opening, range(-1, last))[-1]

    def ending(self, following: FloatArray) -> float:
        """The log-probability that the transcript ends here."""
        return float(np.logaddexp.reduce(following[self._model.endings]))

    def score(self, transcripts: Sequence[Tokens]) -> list[float]:
        """The log-probability of each whole transcript, in one run of a tree that was not yet started."""
        whole = [self._opening + tokens for tokens in transcripts]
        starts = dict.fromkeys(tokens[: end + 1] for tokens in whole for end in range(len(tokens)))
        rows = {start: row for row, start in enumerate(starts)}
        following = self.extend([start[-1] for start in rows], [rows.get(start[:-1], -1) for start in rows])
        return [
            sum(
                float(following[rows[tokens[:end]], tokens[end]])
                for end in range(len(self._opening), len(tokens))
            )
            + self.ending(following[rows[tokens]])
            for tokens in whole
        ]

    def extend(self, tokens: Sequence[int], parents: Sequence[int]) -> FloatArray:
        """Add each token after its parent's row (-1 for none). Gives what follows: (tokens, vocabulary)."""
        mask = np.full((len(tokens), len(self) + len(tokens)), _HIDDEN)
        for visible, parent in zip(mask, parents, strict=True):
            self._lineages.append([*(self._lineages[parent] if parent >= 0 else ()), len(self)])
            visible[self._lineages[-1]] = 0
        feed = {
            "tokens": np.array(tokens, np.float32),
            "depths": np.array([len(lineage) - 1 for lineage in self._lineages[-len(tokens) :]], np.float32),
            "mask": mask,
        }
        past = {f"past{i}": part for i, part in enumerate(self._past)}
        log_probabilities, *self._past = self._model.decoder.run(None, feed | past | self._sound)
        return log_probabilities


def load_whisper(name: str) -> Whisper:
    """The model of this hub name or folder, loaded once."""
    with _loading:
        return _loaded(name)


_loaded = lru_cache(maxsize=2)(Whisper)


def _sessions(weights_file: Path, config: dict[str, Any]) -> list[Any]:
    """The encoder and the decoder, converted on first use and whenever the cached ones are damaged."""
    stat = weights_file.stat()
    identity = f"{_GRAPH_VERSION} {weights_file.resolve()} {stat.st_size} {stat.st_mtime_ns}"
    key = hashlib.sha256(identity.encode()).hexdigest()[:16]
    paths = [cache_folder("speech") / f"{key}-{half}.onnx" for half in ("encoder", "decoder")]
    try:
        return [open_session(path) for path in paths]
    except Exception:  # The runtime's errors have no narrower base.
        from relook.speech import graphs

        weights = graphs.read_weights(weights_file)
        for path, build in zip(paths, (graphs.encoder_graph, graphs.decoder_graph), strict=True):
            with replacing(path) as scratch:
                scratch.write_bytes(build(weights, config))
        return [open_session(path) for path in paths]
