"""Spoken tags, recognised on this machine."""

from relook.speech.aliases import read_aliases
from relook.speech.decision import Heard
from relook.speech.recogniser import Recogniser

__all__ = ["Heard", "Recogniser", "read_aliases"]
