"""Time from a clip's end to its tag, among 1,000, beside plain whisper-tiny transcription and Sphinx."""

import base64
from collections.abc import Callable, Sequence

import httpx
import numpy as np
import soxr

from benchmarks.common import print_table, timed
from benchmarks.speech_clips import Clip, Sphinx, phrases, recordings, thousand_tags
from relook.speech import Recogniser
from relook.speech.audio import RATE_HZ
from relook.web.base import create_app
from relook.web.server import running
from relook.web.voice import VoiceOptions, voice_router

BROWSER_RATE_HZ = 48_000


def plain_whisper() -> Callable[[np.ndarray], object]:
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    processor = WhisperProcessor.from_pretrained("openai/whisper-tiny")
    model = WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")

    def transcribe(samples: np.ndarray) -> object:
        features = processor(samples, sampling_rate=RATE_HZ, return_tensors="pt").input_features
        return processor.batch_decode(model.generate(features, language="en", max_new_tokens=12))

    return transcribe


def row(name: str, hear: Callable[[np.ndarray], object], clips: Sequence[Clip]) -> list[object]:
    hear(clips[0].samples)
    ms = [1000 * timed(lambda clip=clip: hear(clip.samples))[1] for clip in clips]
    return [name, len(clips), *(f"{value:.0f}" for value in (np.mean(ms), *np.percentile(ms, [50, 95])))]


def main() -> None:
    tags, clips = thousand_tags(), recordings()[0] + phrases()
    recogniser, load_s = timed(lambda: Recogniser(tags))
    print(
        f"Loading: {load_s:.2f} s. Adding a tag: {timed(lambda: Recogniser([*tags, 'quokka']))[1]:.3f} s.\n"
    )
    rows = [row("Relook, in Python", recogniser.hear, clips)]
    app = create_app("review/index.html")
    app.include_router(voice_router(lambda: tags, VoiceOptions()))
    with running(app) as server, httpx.Client(trust_env=False, timeout=60) as client:

        def ask(samples: np.ndarray) -> object:
            pcm = (np.clip(soxr.resample(samples, RATE_HZ, BROWSER_RATE_HZ), -1, 1) * 32767).astype("<i2")
            body = {"samples": base64.b64encode(pcm).decode(), "rate_hz": BROWSER_RATE_HZ, "commands": True}
            return client.post(server.at("api/voice/hear"), json=body | {"tags": tags}).raise_for_status()

        rows.append(row("Relook, through the server, with commands", ask, clips[::2]))
    rows.append(row("whisper-tiny, plain transcription", plain_whisper(), clips[::10]))
    rows.append(row("pocketsphinx", Sphinx(tags).hear, clips[::10]))
    print_table(["recogniser", "clips", "mean ms", "median ms", "95th percentile ms"], rows)


if __name__ == "__main__":
    main()
