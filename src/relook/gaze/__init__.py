"""Eye trackers' files and live streams, fixations, and relevance from gaze."""

from relook.gaze.features import FEATURES, gaze_features, locate
from relook.gaze.files import Recording, Trial, read_recording
from relook.gaze.fixations import FixationDetector, Thresholds, detect_fixations
from relook.gaze.relevance import RelevanceModel
from relook.gaze.samples import Fixations, Samples
from relook.gaze.stimuli import ImageFixation, image_fixations
from relook.gaze.viewings import Viewing, read_viewings

__all__ = [
    "FEATURES",
    "FixationDetector",
    "Fixations",
    "ImageFixation",
    "Recording",
    "RelevanceModel",
    "Samples",
    "Thresholds",
    "Trial",
    "Viewing",
    "detect_fixations",
    "gaze_features",
    "image_fixations",
    "locate",
    "read_recording",
    "read_viewings",
]
