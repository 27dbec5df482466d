"""A Whisper model: its tokens, its encoder, and its decoder's session."""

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
_STOPS = (".", "!", "?", "...", "。")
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
        self.stops = [tokens[0] for tokens in self.tokens(_STOPS) if len(tokens) == 1]
        self.end = self.tokens(["<|endoftext|>"])[0][0]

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
