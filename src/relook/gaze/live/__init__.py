"""Gaze as it happens: sources, the mapping from screen to cards, and what gaze adds to a review."""

from relook.gaze.live.buffer import SampleBuffer
from relook.gaze.live.calibration import Check, Dot
from relook.gaze.live.layout import Layout
from relook.gaze.live.screen import Screen
from relook.gaze.live.sources import SOURCES
from relook.gaze.live.tracker import Tracker, open_tracker
from relook.gaze.live.watcher import Recording, Verdict, Watcher

__all__ = [
    "SOURCES",
    "Check",
    "Dot",
    "Layout",
    "Recording",
    "SampleBuffer",
    "Screen",
    "Tracker",
    "Verdict",
    "Watcher",
    "open_tracker",
]
