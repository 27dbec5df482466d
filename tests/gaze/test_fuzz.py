"""Damaged copies of good files must give a sound result or one clear line."""

import gzip
import io
import json
import random
import re
from contextlib import suppress

import numpy as np
import pytest

from relook.core.errors import RelookError
from relook.gaze import RelevanceModel, image_fixations, read_recording, read_viewings
from relook.gaze.output import write_rows
from tests.gaze.files.test_tabular import FIXATIONS, OTHER_PICTURES, SAMPLES, SCREEN

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROUNDS = 25
ODD = (
    *("", " ", ".", "-", "0", "-1", "-0", "1e-320", "1e15", "1e308", "-1e308", "1e999", "9" * 15, "9" * 400),
    *("nan", "inf", "null", "true", "[]", "{}", '"', "'", ",", ";", "\t", "\n", "\r", "<", ">", "é", "٣"),
)
EYELINK = (
    "MSG\t1 GAZE_COORDS 0.00 0.00 999.00 799.00\nMSG\t2 TRIALID one\nSTART\t10 \tLEFT\tRIGHT\tSAMPLES\n"
    "MSG\t11 2 !V IMGLOAD CENTER a.png 400 300 200 100\n"
    + "".join(f"{t}\t  100.0\t  200.0\t  900.0\t  110.0\t  220.0\t  700.0\t.....\n" for t in (10, 50, 90))
    + "END\t91 \tRES\t 40.00\t 42.00\nSTART\t100 \tLEFT\nMSG\t101 !V IMGLOAD FILL a.png\n101\t1\t2\t3"
)
TARGET = {"#a": {"x": 10, "y": 20, "width": 300, "height": 200}}
POINTS = [{"t": t, "x": 5, "y": 6} for t in (0, 50, 100)]
EXPORTS = {
    **SAMPLES,
    **OTHER_PICTURES,
    **{f"{name} fixations": text for name, text in FIXATIONS.items()},
    "EyeLink": EYELINK,
    "EyeLink events": "START\t10 \tRIGHT\nEFIX R 20\t220\t202\t324.7\t236\t50\nEFIX R 230\t290\t9\t1\t2\t3",
    "jsPsych, with a target": json.dumps(
        [{"stimulus": "a.png", "webgazer_data": POINTS, "webgazer_targets": TARGET}]
    ),
}


def damaged(text, rng):
    """The text with a few of its words, numbers or marks replaced, repeated or swapped, or cut short."""
    parts = re.findall(r"[\w.-]+|.", text, re.DOTALL)
    for _ in range(rng.randint(1, 3)):
        numbers = [place for place, part in enumerate(parts) if part[:1].isdigit()]
        place = rng.choice(numbers) if numbers and rng.random() < 0.6 else rng.randrange(len(parts))
        parts[place] = rng.choice([*ODD, parts[place] * 2, rng.choice(parts)])
    return "".join(parts[: rng.randrange(len(parts))] if rng.random() < 0.1 else parts)


def check_recording(path):
    with suppress(RelookError):
        recording = read_recording(path, SCREEN)
        for trial in recording.trials:
            samples, found = trial.samples, recording.fixations(trial)
            assert np.isfinite(samples.t_ms).all() and (np.diff(samples.t_ms) >= 0).all()
            assert (np.isnan(samples.x) == np.isnan(samples.y)).all()
            assert np.isfinite([found.start_ms, found.x, found.y]).all() and not (found.duration_ms < 0).any()
            for table in (samples, found):
                write_rows(io.StringIO(), [trial.name], list(vars(table).values()))
        if any(trial.stimuli for trial in recording.trials):
            rows = image_fixations(path, lambda name: (name, 100, 80), SCREEN)
            assert np.isfinite([(row.x, row.y) for row in rows]).all()


@pytest.mark.parametrize("format", EXPORTS)
def test_a_damaged_export(tmp_path, format):
    rng = random.Random(format)
    for _ in range(ROUNDS):
        (tmp_path / "export").write_text(damaged(EXPORTS[format], rng), "utf-8")
        check_recording(tmp_path / "export")


def test_a_damaged_bids_sidecar(tmp_path):
    rng, path = random.Random(0), tmp_path / "sub-1_physio.tsv.gz"
    path.write_bytes(gzip.compress(b"1\t250\t600\n1.01\tn/a\tn/a\n1.02\t500\t200\n"))
    sidecar = {
        "Columns": ["timestamp", "x_coordinate", "y_coordinate"],
        "timestamp": {"Units": "s"},
        "StimulusPresentation": {"ScreenOrigin": ["bottom", "left"], "ScreenResolution": SCREEN},
    }
    for _ in range(4 * ROUNDS):
        (tmp_path / "sub-1_physio.json").write_text(damaged(json.dumps(sidecar), rng), "utf-8")
        check_recording(path)


def test_damaged_relevance_tables(tmp_path):
    tables = (
        "observer,trial,start_ms,duration_ms,x,y,pupil\na,1,0,200,5,5,3\na,1,250,90,15,5,4\na,1,400,90,16,6,4",
        "observer,trial,item,left,top,width,height\na,1,0,0,0,10,10\na,1,1,10,0,10,10",
        "observer,trial,t_ms,x,y\na,1,0,5,5\na,1,100,6,5\na,1,300,15,5",
    )
    rng, paths = random.Random(0), [tmp_path / f"{number}.csv" for number in range(3)]
    for _ in range(4 * ROUNDS):
        for path, text in zip(paths, tables, strict=True):
            path.write_text(damaged(text, rng) if rng.random() < 0.4 else text, "utf-8")
        with suppress(RelookError):
            for viewing in read_viewings(*paths[: rng.randint(2, 3)]):
                relevance = RelevanceModel().predict(viewing.features())
                assert ((relevance >= 0) & (relevance <= 1)).all()
