"""What the tags' names mean to the image-text model."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.progress import Progress
from relook.images.cache import Cache
from relook.images.encoders.pretrained import PretrainedEncoder

LONGEST_NAME = 500
STEP = "Reading the tags' names"


def readable(tag: str) -> str:
    """A tag as a caption would have it: `n02085620-Shih_Tzu` is "shih tzu", `animal/dog` "dog, animal"."""
    tag = unicodedata.normalize("NFC", tag[:LONGEST_NAME].encode(errors="replace").decode())
    levels = []
    for level in re.split(r"[/|\\>]", tag):
        level = re.sub(r"^(n\d{8}[-_. ]+|\d+[._]+)(?=[^\W\d])", "", level.strip())  # A class's number.
        level = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", level)
        levels.append(" ".join(level.replace("_", " ").lower().split()))
    return ", ".join(filter(None, reversed(levels)))


def caption(tag: str) -> str:
    name = readable(tag)
    return f"a photo of {'an' if name.startswith(tuple('aeiou')) else 'a'} {name}."


def name_vectors(
    encoder: PretrainedEncoder, tags: Sequence[str], progress: Progress
) -> dict[str, FloatArray]:
    """Each tag's vector, at unit length. The text model is loaded only for captions that are not cached."""
    cache = Cache("features", f"{encoder.checkpoint.digest}-names")
    captions = {tag: caption(tag).encode() for tag in tags}
    known = dict(cache.get(set(captions.values())))
    if new := sorted(set(captions.values()) - set(known)):
        progress(STEP, 0, len(new))
        vectors = encoder.encode_texts([text.decode() for text in new])
        for done, (text, vector) in enumerate(zip(new, vectors, strict=True), 1):
            known[text] = (vector / np.linalg.norm(vector)).astype("<f4").tobytes()
            cache.put([(text, known[text])])
            progress(STEP, done, len(new))
    return {tag: np.frombuffer(known[text], "<f4") for tag, text in captions.items()}
