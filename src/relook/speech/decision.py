"""From the scores of the likeliest meanings to an answer, a choice between sound-alikes, or a refusal."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import expit, softmax

from relook.speech.search import Meaning

Refusal: TypeAlias = Literal["silence", "no tag", "alike"]

# Scores are log-probabilities. These were chosen on one half of the speakers in benchmarks/speech.py.
_LEAST_SCORE = -3.5
_CLOSE_CALL = 0.25
_SUGGESTED = np.log(3)
_MOST_OFFERED = 4


@dataclass(frozen=True)
class Heard:
    """What a clip said."""

    tag: str | None = None
    """None if the clip was refused, or held only a command."""
    confidence: float = 0.0
    """From 0 to 1: how surely the best match is what was said."""
    candidates: list[str] = field(default_factory=list)
    """The tags that sounded alike, best first, when that is why none was chosen."""
    command: str | None = None
    refusal: Refusal | None = None


def decide(scores: Mapping[Meaning, float], likely: Collection[str] = ()) -> Heard:
    """`likely` tags win a close call, but never make a refused clip pass."""
    if not scores:
        return Heard(refusal="no tag")
    listed = float(expit(max(scores.values()) - _LEAST_SCORE))
    tipped = {meaning: score + _SUGGESTED * (meaning.tag in likely) for meaning, score in scores.items()}
    confidence = listed * float(softmax(list(tipped.values())).max())
    if listed < 0.5:
        return Heard(confidence=confidence, refusal="no tag")
    best, *others = sorted(tipped, key=tipped.__getitem__, reverse=True)
    close = [each for each in others if tipped[each] > tipped[best] - _CLOSE_CALL]
    command = None if best.command == "tag" else best.command
    if not close:
        return Heard(best.tag, confidence, command=command)
    tags = list(dict.fromkeys(each.tag for each in (best, *close) if each.tag))[:_MOST_OFFERED]
    if len(tags) < 2 or best.tag is None:
        # A command is in doubt, and no choice of tags would settle it.
        return Heard(confidence=confidence, refusal="no tag")
    return Heard(None, confidence, tags, command, "alike")
