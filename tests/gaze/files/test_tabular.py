"""Small exports written to each maker's documented columns. Each holds the same gaze."""

import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relook.core.errors import RelookError
from relook.gaze import Samples, read_recording
from relook.gaze.files.cleaning import in_order, restarts

NAN = np.nan
SCREEN = (1000, 800)
GAZE = [[1000, 250, 200], [1010, NAN, NAN], [1020, 500, 600]]
SAMPLES = {
    "plain": "t_ms,x,y\n1000,250,200\n1010,,\n1020,500,600",
    "plain, lost as zeros": "My study\n\nT_MS;X;Y\n1000;250,0;200\n1010;0;0\n\n1020;500;600",
    "plain, in seconds and fractions": "time,x,y,valid\n1,.25,.25,1\n1.01,.25,.25,0\n1.02,.5,.75,1",
    "plain, each eye": "t_ms,left_x,left_y,right_x,right_y\n1000,240,200,260,200\n1010,,,,\n1020,,,500,600",
    "Pro Lab, in µs without units": (
        "Recording timestamp\tSensor\tGaze point X\tGaze point Y\tPupil diameter left\tValidity left\n"
        "1000000\tEye Tracker\t250\t200\t2,989\tValid\n1000000\tMouse\t\t\t\t\n"
        "1010000\tEye Tracker\t\t\t\tInvalid\n1020000\tEye Tracker\t500\t600\t3,001\tValid"
    ),
    "Studio 3": (
        "RecordingTimestamp\tGazePointX (MCSpx)\tGazePointX (ADCSpx)\tGazePointY (ADCSpx)\t"
        "ValidityLeft\tValidityRight\n"
        "1000\t1\t250\t200\t4\t0\n1005\t\t\t\t\t\n1010\t1\t7\t7\t4\t4\n1020\t1\t500\t600\t0\t0"
    ),
    "Studio 2, each eye": (
        "Recording resolution:\t 1000 x 800\n\nTimestamp\tGazePointXLeft\tGazePointYLeft\tValidityLeft\t"
        "GazePointXRight\tGazePointYRight\tValidityRight\t\n1000\t240\t190\t0\t260\t210\t0\t\n"
        "1010\t-1000\t-800\t4\t-1000\t-800\t4\t\n1020\t-1000\t-800\t4\t500\t600\t0\t"
    ),
    "Tobii SDK": (
        "device_time_stamp;left_gaze_point_on_display_area;left_gaze_point_validity\n"
        "1000000;(0.25, 0.25);1\n1010000;(nan, nan);0\n1020000;(0.5, 7.5e-1);1"
    ),
    "Tobii SDK, saved by a spreadsheet": (
        "device_time_stamp;system_time_stamp;left_gaze_point_on_display_area\n"
        ";1,000,000;(0.25, 0.25)\n;1,010,000;(nan, nan)\n;1,020,000;(0.5, 0.75)"
    ),
    "Gazepoint": (
        "TIME(2022/09/19 13:34:49.156),FPOGX,FPOGY,FPOGS,FPOGD,FPOGID,BPOGX,BPOGY,BPOGV,\n"
        "1,.1,.1,1,0,1,.25,.25,1,\n1.01,.1,.1,1,0,1,.25,.25,0,\n1.02,.1,.1,1,0,1,.5,.75,1,"
    ),
    "Open Gaze": "".join(
        f'<REC TIME="{t}" BPOGX="{x}" BPOGY="{y}" BPOGV="{v}" />\r\n'
        for t, x, y, v in ((1, 0.25, 0.25, 1), (1.01, 0.25, 0.25, 0), (1.02, 0.5, 0.75, 1))
    ),
    "SMI": (
        "## Calibration Area:\t1000\t800\n##\nTime\tType\tTrial\tR POR X [px]\tR POR Y [px]\tR Event Info\n"
        "999000\tMSG\t1\t# Message: a.bmp\n1000000\tSMP\t1\t250.00\t200.00\t-\n"
        "1010000\tSMP\t1\t31.00\t790.00\tBlink\n1020000\tSMP\t1\t500.00\t600.00\tFixation"
    ),
    "BeGaze": (
        "RecordingTime [ms],Category Group,Point of Regard Right X [px],Point of Regard Right Y [px]\n"
        "999,Information,-,-\n1000,Eye,250,200\n1010,Eye,0.0000,0.0000\n1020,Eye,500,600"
    ),
    "Data Viewer": (
        "TIMESTAMP\tLEFT_GAZE_X\tLEFT_GAZE_Y\tLEFT_IN_BLINK\tRIGHT_GAZE_X\tRIGHT_GAZE_Y\tRIGHT_IN_BLINK\n"
        "1000\t.\t.\t.\t250\t200\t0\n1010\t.\t.\t.\t.\t.\t1\n1020\t.\t.\t.\t500\t600\t0"
    ),
    "Pupil Core surface": (
        "world_timestamp,gaze_timestamp,x_norm,y_norm,on_surf,confidence\n"
        "1,1,.25,.75,True,.9\n1,1.01,.3,.3,True,.2\n1,1.02,.5,.25,True,1"
    ),
    "Pupil Cloud surface": (
        "timestamp [ns],gaze detected on surface,gaze position on surface x [normalized],"
        "gaze position on surface y [normalized]\n1000000000,true,.25,.25\n1010000000,false,.6,1.2\n"
        "1020000000,true,.5,.75"
    ),
    "jsPsych": json.dumps(
        [{"rt": 5}, {"webgazer_data": [{"t": t, "x": x, "y": y} for t, x, y in GAZE]}], indent=1
    ).replace("NaN", "null"),
}
OTHER_PICTURES = {
    "scene camera": "timestamp,confidence,norm_pos_x,norm_pos_y\n1,.9,.25,.75\n1.01,.1,.3,.3\n1.02,1,.5,.25",
    "stimulus": "Timestamp,GazePointX (MCSpx),GazePointY (MCSpx)\n1000,250,200\n1010,,\n1020,500,600",
    "reference image": (
        "timestamp [ns],gaze detected in reference image,gaze position in reference image x [px],"
        "gaze position in reference image y [px]\n1000000000,True,250,200\n1010000000,False,3,3\n"
        "1020000000,True,500,600"
    ),
}
FIXATIONS = {
    "plain": "trial,start_ms,end_ms,x,y\n1,1000,1200,250,200\n1,1300,1400,500,600",
    "Studio": (
        "FixationIndex\tTimestamp\tFixationDuration\tMappedFixationPointX\tMappedFixationPointY\n"
        "1\t1000\t200\t250\t200\n2\t1300\t100\t500\t600"
    ),
    "Pro Lab": (
        "Recording timestamp [ms]\tEye movement type\tGaze event duration\tEye movement type index\t"
        "Fixation point X\tFixation point Y\n1000\tFixation\t200\t1\t250\t200\n"
        "1100\tFixation\t200\t1\t250\t200\n"
        "1200\tSaccade\t100\t1\t\t\n1300\tFixation\t100\t2\t500\t600"
    ),
    "Studio 3": (
        "RecordingTimestamp\tFixationIndex\tGazeEventType\tGazeEventDuration\tFixationPointX (MCSpx)\t"
        "FixationPointY (MCSpx)\n1000\t1\tFixation\t200\t250\t200\n1100\t1\tFixation\t200\t250\t200\n"
        "1200\t\tSaccade\t100\t\t\n1300\t2\tFixation\t100\t500\t600"
    ),
    "Gazepoint": "TIME,FPOGX,FPOGY,FPOGS,FPOGD,FPOGID,FPOGV\n1.2,.25,.25,1,.2,1,1\n1.4,.5,.75,1.3,.1,2,1",
    "Data Viewer": (
        "CURRENT_FIX_START\tCURRENT_FIX_DURATION\tCURRENT_FIX_X\tCURRENT_FIX_Y\n1000\t200\t250\t200\n1300\t100\t500\t600"
    ),
    "SMI": (
        "[BeGaze]\nTable Header for Fixations:\n"
        "Event Type\tTrial\tNumber\tStart\tEnd\tDuration\tLocation X\tLocation Y\n"
        "\nTable Header for Blinks:\nEvent Type\tTrial\tNumber\tStart\tEnd\tDuration\n\n"
        "Fixation L\t1\t1\t1000000\t1200000\t200000\t250\t200\n"
        "Fixation R\t1\t1\t1000000\t1200000\t200000\t251\t201\n"
        "Blink L\t1\t1\t1200000\t1300000\t100000\nFixation L\t1\t2\t1300000\t1400000\t100000\t500\t600"
    ),
    "Pupil Core surface": (
        "fixation_id,start_timestamp,duration,norm_pos_x,norm_pos_y,on_surf\n"
        "1,1,200,.25,.75,True\n1,1,200,.26,.75,True\n2,1.2,90,2,2,False\n3,1.3,100,.5,.25,True"
    ),
    "Pupil Cloud surface": (
        "start timestamp [ns],end timestamp [ns],fixation x [normalized],fixation y [normalized]\n"
        "1000000000,1200000000,.25,.25\n1300000000,1400000000,.5,.75"
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(text, screen=SCREEN, encoding="utf-8"):
        (tmp_path / "export.dat").write_bytes(text.encode(encoding))
        return read_recording(tmp_path / "export.dat", screen)

    return read


def rows(samples):
    return np.column_stack([samples.t_ms, samples.x, samples.y])


@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_samples_come_in_screen_pixels_and_ms_with_losses_empty(read, format, encoding):
    (trial,) = read(SAMPLES[format], encoding=encoding).trials
    np.testing.assert_allclose(rows(trial.samples), GAZE)


@pytest.mark.parametrize("format", FIXATIONS)
def test_a_fixation_report_gives_each_fixation_once(read, format):
    found = read(FIXATIONS[format]).trials[0].fixations
    np.testing.assert_allclose(
        [found.start_ms, found.end_ms, found.x, found.y], [[1000, 1300], [1200, 1400], [250, 500], [200, 600]]
    )


def test_a_decimal_comma_is_never_taken_for_thousands(read):
    np.testing.assert_allclose(
        read(SAMPLES["Pro Lab, in µs without units"]).trials[0].samples.pupil, [2.989, NAN, 3.001]
    )


def test_a_spreadsheets_thousands_are_never_taken_for_decimals(read):
    assert read('t_ms,x,y\n0,"1,200.5",5\n10,900.5,5').trials[0].samples.x.tolist() == [1200.5, 900.5]
    with pytest.raises(RelookError, match="decimal comma or thousands"):
        read('t_ms,x,y\n0,"1,200",5\n10,900,5')
    with pytest.raises(RelookError, match="decimal comma or thousands"):
        read(FIXATIONS["Studio"].replace("1000", "1,000").replace("1300", "1,300"))


@pytest.mark.parametrize("format", ["Gazepoint", "Open Gaze", "Tobii SDK", "plain, in seconds and fractions"])
def test_fractions_need_the_screens_size(read, format):
    with pytest.raises(RelookError, match=r"fractions of the screen.*--screen"):
        read(SAMPLES[format], None)


@pytest.mark.parametrize("format", ["SMI", "Studio 2, each eye"])
def test_a_stated_screen_is_read(read, format):
    assert read(SAMPLES[format], None).screen == SCREEN


@pytest.mark.parametrize("picture", OTHER_PICTURES)
def test_positions_in_another_picture_are_refused_unless_its_size_is_given(read, picture):
    text = OTHER_PICTURES[picture]
    with pytest.raises(RelookError, match=f"{picture}.*not on a screen"):
        read(text, None)
    recording = read(text)
    np.testing.assert_allclose(rows(recording.trials[0].samples), GAZE)
    assert "not on a screen" in recording.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,tags\na.jpg,cat", "needs t_ms, x and y"),
        ("t_ms,x,y\n", "holds no gaze"),
        ("t_ms,x,y\n1,2,3\n2,left,3", 'row 3: "left"'),
        ("start_ms,end_ms,x,y\n300,200,1,2", "at 300 ms ends before it starts"),
        ("SR_RESEARCH_1000FILE\0\1", "edf2asc"),
        ('[{"webgazer_data": [{"x": 1}]}]', "records with t, x and y"),
    ],
)
def test_a_bad_file_gets_a_line_that_names_the_cause(read, text, message):
    with pytest.raises(RelookError, match=message):
        read(text)


def test_trials_stay_apart_by_name_observer_and_restart(read):
    lines = [f"{who},{trial},{t},{x},9" for t in (0, 10, 20) for who, trial, x in ("a11", "b12", "a23")]
    recording = read("\n".join(["observer,trial,t_ms,x,y", *lines, "a,1,0,4,9", "a,1,10,4,9"]))
    found = {trial.name: trial.samples.x.tolist() for trial in recording.trials}
    assert found == {"a/1": [1, 1, 1], "a/1#2": [4, 4], "a/2": [3, 3, 3], "b/1": [2, 2, 2]}


@pytest.mark.parametrize(
    ("t_ms", "expected"),
    [
        ([0, 10, 30, 20, 40, 50], []),
        ([10, 0, 20, 30, 40, 50], []),
        ([0, 10, 9000, 20, 30, 40], []),
        ([5000, 5010, 5020, 0, 5030, 5040], []),
        ([20, 30, 0, 10, 40, 50], []),
        ([50, 40, 30, 20, 10, 0], []),
        ([0, 10, 20, 0, 10, 20, 1, 11, 21], [3, 6]),
        ([97, 500, 900, 1165, 120, 300, 500], [4]),
    ],
)
def test_a_restart_is_told_from_rows_out_of_order(t_ms, expected):
    assert restarts(np.array(t_ms, float)).tolist() == expected


def test_a_duplicate_row_is_dropped_and_a_coarse_clock_is_spread():
    assert in_order(Samples.of([0, 4, 4, 8, 12], [1, 2, 2, 3, 4], [1] * 5)).t_ms.tolist() == [0, 4, 8, 12]
    assert in_order(Samples.of([0, 0, 1, 1, 2, 2], [1] * 6, [1] * 6)).t_ms.tolist() == [
        0,
        0.5,
        1,
        1.5,
        2,
        2.5,
    ]


@given(st.lists(st.integers(0, 30), min_size=1, max_size=40))
def test_any_times_come_out_rising_with_no_position_lost(t_ms):
    found = in_order(Samples.of(t_ms, range(len(t_ms)), np.ones(len(t_ms))))
    assert (np.diff(found.t_ms) > 0).all()
    assert found.x.tolist() == sorted(range(len(t_ms)), key=t_ms.__getitem__)


@pytest.fixture
def bids(tmp_path):
    def write(**about):
        folder = tmp_path / "sub-07" / "beh"
        folder.mkdir(parents=True)
        sidecar = {"Columns": ["timestamp", "x_coordinate", "y_coordinate"], "timestamp": {"Units": "s"}}
        (tmp_path / "task-a_physio.json").write_text(json.dumps(sidecar | about))
        display = {"ScreenOrigin": ["bottom", "left"], "ScreenResolution": SCREEN}
        (folder / "sub-07_task-a_events.json").write_text(json.dumps({"StimulusPresentation": display}))
        path = folder / "sub-07_task-a_recording-eye1_physio.tsv.gz"
        path.write_bytes(gzip.compress("\ufeff1\t250\t600\n1.01\tn/a\tn/a\n1.02\t500\t200\n".encode()))
        return path

    return write


def test_bids_takes_its_columns_units_and_origin_from_inherited_sidecars(bids):
    (trial,) = read_recording(bids()).trials
    np.testing.assert_allclose(rows(trial.samples), GAZE)
    assert trial.observer == "07"


def test_bids_gaze_in_the_world_is_refused(bids):
    with pytest.raises(RelookError, match="not a screen's pixels"):
        read_recording(bids(SampleCoordinateSystem="gaze-in-world"))
