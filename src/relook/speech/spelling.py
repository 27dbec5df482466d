"""From a tag to the ways it may be said, and from those to the ways Whisper may write them."""

import re
import unicodedata
from collections.abc import Callable

from relook.speech import dictionary

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_UNITS = _SMALL.split()
_NUMBERS = _UNITS + [f"{tens}-{unit}".strip("-") for tens in _TENS.split() for unit in ["", *_UNITS[1:10]]]
_DIGITS = {words.replace("-", " "): str(number) for number, words in enumerate(_NUMBERS)}
_SIGNS = {"&": " and ", "+": " plus ", "%": " percent "}
_JOINTS = re.compile(
    r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])"
)


def words_of(text: str, english: bool) -> tuple[str, ...]:
    """The words in a tag, in their own case: `diningTable`, `dining_table` and `c17` each have two."""
    text = _with_signs_as_words(text) if english else text
    text = _JOINTS.sub(" ", unicodedata.normalize("NFKC", text).replace("’", "'"))
    kept = (sign if unicodedata.category(sign)[0] in "LMN" or sign == "'" else " " for sign in text)
    return tuple(word.strip("'") for word in "".join(kept).split() if word.strip("'"))


def _with_signs_as_words(text: str) -> str:
    text = re.sub(r"^-(?=\d)", "minus ", text)
    return re.sub(r"(?<=\d)\.(?=\d)", " point ", text).translate(str.maketrans(_SIGNS))


def short_forms(tag: str) -> list[str]:
    """Parts of a tag that people say for all of it: a leaf, a synonym, or a name less its note or number."""
    leaf = re.split(r"[/|>:]", tag)[-1]
    bare = re.sub(r"\(.*?\)|^\s*[a-z]?\d{2,}[-_. ]+(?=[^\W\d])", "", leaf)
    return [form for form in dict.fromkeys([leaf, bare, *bare.split(",")]) if form != tag]


def _compounds(word: str, is_common: Callable[[str], bool]) -> list[str]:
    """The word as two. One that the dictionary knows is split only into common words, as "motor bike"."""
    return [
        " ".join(halves)
        for halves in dictionary.splits(word)
        if not dictionary.is_word(word) or all(len(half) > 2 and is_common(half) for half in halves)
    ]


def _english_readings(words: tuple[str, ...], is_common: Callable[[str], bool]) -> list[list[str]]:
    """The same sounds as other words: numbers in figures or in letters, compounds split, and homophones."""
    lower = [word.lower() for word in words]
    spelled = [_NUMBERS[int(word)] if word.isdecimal() and int(word) < 100 else word for word in lower]
    readings = [spelled, [_DIGITS.get(word, word) for word in lower], [_DIGITS.get(" ".join(lower), "")]]
    for place, word in enumerate(spelled):
        others = [other for other in dictionary.homophones(word) if len(words) == 1 or is_common(other)]
        others += [] if is_common(word) else _compounds(word, is_common)
        readings += [[*spelled[:place], other, *spelled[place + 1 :]] for other in others]
    return readings


def spellings(text: str, english: bool, is_common: Callable[[str], bool]) -> list[str]:
    """What Whisper may write on hearing this text. `is_common` tells whether a word is one token."""
    words = words_of(text, english)
    if not words:
        return []
    readings = [" ".join(words).lower()]
    if english:
        readings += [" ".join(reading) for reading in _english_readings(words, is_common)]
    written = {" ".join(words)}
    if text.isprintable():
        written.add(" ".join(text.replace("_", " ").split()))
    for reading in filter(None, readings):
        parts = reading.split()
        written |= {reading, reading.capitalize(), " ".join(part.capitalize() for part in parts)}
        # Initials are written in capitals: "TV monitor".
        written.add(" ".join(part.upper() if len(part) <= 2 else part for part in parts))
    own = readings[0]
    if len(own) <= 4:
        written.add(own.upper())
    if 2 <= len(words) <= 4:
        joined = [own.replace(" ", joint) for joint in ("", "-")]
        written |= {*joined, *map(str.capitalize, joined)}
    return sorted(written)
