"""A worked example. Samples come every 20 ms; A is at (0, 0) and B at (500, 0), both 400 px square."""

import math

import numpy as np
import pytest

from relook.gaze import FEATURES, Fixations, Samples, gaze_features, locate

RECTS = [(0, 0, 400, 400), (500, 0, 400, 400), (0, 500, 400, 400)]
#        ms, x, y, pupil, is a fixation
STEPS = [
    (200, 650, 50, 3.0, True),  # B
    (100, 50, 50, 3.1, True),  # A, first visit
    (20, 110, 130, 3.2, False),
    (160, 170, 210, 4.5, True),
    (120, 270, 210, 3.3, True),
    (100, 650, 250, 3.4, True),  # B: away for 100 ms
    (80, 270, 210, 3.5, True),  # A
    (700, 450, 450, 9.0, True),  # on nothing: away for 700 ms
    (40, 350, 350, 3.6, False),  # A
]
# A's 26 samples make 23 steps that stay on it. Three of them move, by 100 px each.
WORKED = {
    "numMeasurements": math.log(1 + 520),
    "numOutsideFix": 60,
    "ratioInsideOutside": 23 / 26,
    "speed": 300 / 23,
    "coverage": 5,
    "normCoverage": 5 / math.log(1 + 520),
    "pupil": 4.5,
    "nJumps1": 2,
    "nJumps2": 1,
    "numFix": 4,
    "meanFixLen": (80 + 140 + 100 + 60) / 4,
    "totalFixLen": 380,
    "fixPrct": 380 / 520,
    "nJumpsFix": 1,
    "maxAngle": math.degrees(math.atan2(160, 120)),
    "firstFixLen": 80,
    "firstFixNum": 3,
    "distPrev": 600,
    "durPrev": 180,
}


def page():
    rows, fixations, now_ms = [], [], 0
    for length_ms, x, y, pupil, fixed in STEPS:
        rows += [(t_ms, x, y, pupil) for t_ms in range(now_ms, now_ms + length_ms, 20)]
        fixations += [(now_ms, now_ms + length_ms - 20, x, y, pupil)] * fixed
        now_ms += length_ms
    return Fixations.of(*zip(*fixations, strict=True)), Samples.of(*zip(*rows, strict=True))


@pytest.mark.parametrize("name", WORKED)
def test_each_feature_matches_the_worked_example(name):
    fixations, samples = page()
    assert gaze_features(fixations, RECTS, samples)[0, FEATURES.index(name)] == pytest.approx(WORKED[name])


def test_features_are_in_the_order_of_table_2():
    assert tuple(WORKED) == FEATURES and len(FEATURES) == 19


def test_an_item_never_looked_at_is_all_zeros_and_the_first_has_no_previous_fixation():
    fixations, samples = page()
    _, first, unseen = gaze_features(fixations, RECTS, samples)
    assert not unseen.any()
    assert first[-2:].tolist() == [0, 0]


def test_without_samples_fixations_stand_in_for_measurements():
    found = dict(zip(FEATURES, gaze_features(page()[0], RECTS)[0], strict=True))
    assert found["numMeasurements"] == pytest.approx(math.log(1 + 380))
    assert (found["coverage"], found["pupil"], found["nJumps1"], found["totalFixLen"]) == (3, 4.5, 1, 380)


def test_a_gap_in_the_recording_is_not_viewing_time():
    samples = Samples.of([*range(0, 400, 20), *range(5000, 5400, 20)], [10] * 40, [10] * 40)
    assert math.expm1(gaze_features(Fixations.join([]), RECTS, samples)[0, 0]) == pytest.approx(840)


def test_points_on_no_item_and_lost_points_are_minus_one():
    assert locate([0, 400, 899, np.nan], [0, 0, 399, 5], RECTS).tolist() == [0, -1, 1, -1]
