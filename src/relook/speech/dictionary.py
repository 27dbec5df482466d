"""What the CMU Pronouncing Dictionary knows of English words."""

from collections import defaultdict
from functools import cache
from pathlib import Path

from pocketsphinx import get_model_path


@cache
def _entries() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Each word's pronunciations, and each pronunciation's words."""
    sounds, words = defaultdict(list), defaultdict(list)
    for line in Path(get_model_path("en-us/cmudict-en-us.dict")).read_text("utf-8").splitlines():
        entry, _, sound = line.partition(" ")
        word = entry.partition("(")[0]
        sounds[word].append(sound)
        words[sound].append(word)
    return dict(sounds), dict(words)


def homophones(word: str) -> list[str]:
    """Other words that can be said just like this lower-case one."""
    sounds, words = _entries()
    alike = {other for sound in sounds.get(word, ()) for other in words[sound] if other.isalpha()}
    return sorted(alike - {word})


def splits(word: str) -> list[tuple[str, str]]:
    """The ways to read a word as two known ones: "tvmonitor" as "tv monitor"."""
    sounds, _ = _entries()
    halves = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 1))
    return [(first, last) for first, last in halves if first in sounds and last in sounds]


def is_word(word: str) -> bool:
    return word in _entries()[0]
