"""What the speech benchmarks share: recordings split by speaker, 1,000 tags, noise, and the Sphinx peer."""

import csv
import json
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.common import DATA
from relook.loading.models import model_folder
from relook.speech import Heard
from relook.speech.audio import read_clip

NOISE = "_noise_"


class Clip(NamedTuple):
    word: str
    samples: np.ndarray


def _manifest(folder: str) -> list[dict[str, str]]:
    with (DATA / "speech" / folder / "manifest.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _split_of(row: dict[str, str]) -> str:
    source = row["file"] if row["word"] == NOISE else row["speaker"]
    return "report" if zlib.crc32(source.encode()) % 2 else "tune"


def recordings(split: str = "report") -> tuple[list[Clip], list[Clip]]:
    """The words and the noises of one half. Every setting was chosen on the half called "tune"."""
    rows = [row for row in _manifest("words") if _split_of(row) == split]
    clips = [Clip(row["word"], read_clip(DATA / "speech" / "words" / row["file"])) for row in rows]
    return [clip for clip in clips if clip.word != NOISE], [clip for clip in clips if clip.word == NOISE]


def phrases(split: str = "report") -> list[Clip]:
    """Every other clip, since these do not name their speakers."""
    rows = _manifest("phrases")[split == "report" :: 2]
    return [Clip(row["word"], read_clip(DATA / "speech" / "phrases" / row["file"])) for row in rows]


def thousand_tags(spoken: bool = True) -> list[str]:
    """All that is said in the recordings, or none of it, padded with ImageNet's class names."""
    said = sorted({row["word"] for row in _manifest("words") + _manifest("phrases")} - {NOISE})
    config = model_folder("google/vit-base-patch16-224", ["config.json"]) / "config.json"
    classes = json.loads(config.read_bytes())["id2label"].values()
    names = sorted({synonyms.split(",")[0].lower() for synonyms in classes} - set(said))
    return [*(said if spoken else []), *np.random.default_rng(0).permutation(names).tolist()][:1000]


def in_noise(clips: Sequence[Clip], noises: Sequence[Clip] | None, snr_db: float = 10) -> list[Clip]:
    """Each clip with one of the noises, or with white noise. Both powers are taken over the whole clip."""
    rng, mixed = np.random.default_rng(0), []
    for word, samples in clips:
        noise = rng.normal(size=len(samples)) if noises is None else noises[rng.integers(len(noises))].samples
        noise = np.resize(noise, len(samples))
        mixed.append(Clip(word, samples + noise * samples.std() / noise.std() / 10 ** (snr_db / 20)))
    return mixed


class Sphinx:
    """The paper's kind of recogniser: hidden Markov models, and a list of equally likely keywords.

    Tags with a word that its dictionary lacks are left out, which only makes its task easier.
    """

    def __init__(self, tags: Sequence[str]) -> None:
        from pocketsphinx import Decoder

        self._decoder = Decoder(lm=None, loglevel="FATAL")
        self.tags = [tag for tag in tags if all(map(self._decoder.lookup_word, tag.split()))]
        self._decoder.add_jsgf_string(
            "tags", f"#JSGF V1.0; grammar tags; public <tag> = {' | '.join(self.tags)};"
        )
        self._decoder.activate_search("tags")

    def hear(self, samples: np.ndarray, likely: Sequence[str] = ()) -> Heard:
        self._decoder.start_utt()
        self._decoder.process_raw((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes(), full_utt=True)
        self._decoder.end_utt()
        found = self._decoder.hyp()
        return Heard(found.hypstr if found and found.hypstr in self.tags else None)
