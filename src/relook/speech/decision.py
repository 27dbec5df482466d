"""From the scores of the likeliest meanings to an answer, a choice between sound-alikes, or a refusal."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import expit, softmax

from relook.speech.search import Meaning

Refusal: TypeAlias = Literal["silence", "no tag", "alike"]

PRIOR_WEIGHT = 0.4
"""How much of Whisper's own liking for common words is taken back, so that tags start out level."""
_LEAST_SCORE = -0.7
"""Below this, a noise or some other word is likelier than the best match."""
_SUGGESTED = np.log(3)
_CLOSE_CALL = np.log(1.5)
_MOST_OFFERED = 4


@dataclass(frozen=True)
class Heard:
    """What a clip said."""

    tag: str | None = None
    """None if the clip was refused, or held only a command."""
    confidence: float = 0.0
    """Roughly the probability that the best match is what was said."""
    candidates: list[str] = field(default_factory=list)
    """The tags that sounded alike, best first, when that is why none was chosen."""
    command: str | None = None
    refusal: Refusal | None = None


def decide(scores: Mapping[Meaning, float], likely: Collection[str] = ()) -> Heard:
    """`likely` tags win a close call, but never make a refused clip pass."""
    if not scores:
        return Heard(refusal="no tag")
    spoken = float(expit(max(scores.values()) - _LEAST_SCORE))
    tipped = {meaning: score + _SUGGESTED * (meaning.tag in likely) for meaning, score in scores.items()}
    best = max(tipped, key=tipped.__getitem__)
    confidence = spoken * float(softmax(list(tipped.values())).max())
    if spoken < 0.5:
        return Heard(confidence=confidence, refusal="no tag")
    close = sorted(
        (each for each in tipped if tipped[each] > tipped[best] - _CLOSE_CALL), key=lambda each: -tipped[each]
    )
    command = None if best.command == "tag" else best.command
    if len(close) == 1:
        return Heard(best.tag, confidence, command=command)
    tags = list(dict.fromkeys(each.tag for each in close if each.tag))[:_MOST_OFFERED]
    if len(tags) < 2 or best.tag is None:
        # A command is in doubt, and there is no choice of tags that would settle it.
        return Heard(confidence=confidence, refusal="no tag")
    return Heard(None, confidence, tags, command, "alike")
