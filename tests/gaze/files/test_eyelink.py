import numpy as np
import pytest

from relook.core.errors import RelookError
from relook.gaze import read_recording
from relook.gaze.files.recording import Placement, Stimulus


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        (tmp_path / "session.txt").write_text("\r\n".join(lines))
        return read_recording(tmp_path / "session.txt")

    return read


def still(*times):
    return [f"{t}\t  100.0\t  200.0\t  900.0\t..." for t in times]


def test_two_eyes_are_averaged_and_one_serves_while_the_other_is_lost(read):
    recording = read(
        "MSG\t5 GAZE_COORDS 0.00 0.00 1919.00 1079.00",
        "MSG\t6 !CAL Cal coeff:(X=a+bx+cy+dxx+eyy,Y=f+gx+goaly+ixx+jyy)",
        "   6.1  130.5  12.2  0.3  0.1",
        "START\t10 \tLEFT\tRIGHT\tSAMPLES\tEVENTS",
        "10\t  100.0\t  200.0\t  900.0\t  110.0\t  220.0\t  700.0\t127.0\t.....",
        "11\t   .\t   .\t    0.0\t  110.0\t  220.0\t  700.0\t127.0\t.C...",
        "12\t   .\t   .\t    0.0\t   .\t   .\t    0.0\t127.0\t.C.C.",
        "END\t13 \tSAMPLES\tEVENTS\tRES\t  40.00\t  42.00",
    )
    found = recording.trials[0].samples
    np.testing.assert_allclose(
        [found.x, found.y, found.pupil], [[105, 110, np.nan], [210, 220, np.nan], [800, 700, np.nan]]
    )
    assert (recording.screen, recording.pixels_per_degree) == ((1920, 1080), 41)


def test_one_eyes_further_columns_are_not_a_second_eye(read):
    recording = read(
        "START\t10 \tLEFT\tSAMPLES", "10\t  100.0\t  200.0\t  900.0\t 3.0\t 4.0\t 35.0\t 35.0\t..."
    )
    assert recording.trials[0].samples.x.tolist() == [100]


def test_an_eye_that_edf2asc_left_out_is_not_read_from_the_next_columns(read):
    recording = read(
        "START\t10 \tLEFT\tRIGHT\tSAMPLES",
        "SAMPLES\tGAZE\tLEFT\tVEL\tRATE\t 500.00",
        "10\t  100.0\t  200.0\t  900.0\t 3.0\t 4.0\t...",
    )
    assert recording.trials[0].samples.x.tolist() == [100]


def test_at_2_khz_whole_milliseconds_are_halved(read):
    recording = read("START\t10 \tLEFT\tSAMPLES", *still(10, 10, 11, 11))
    assert recording.trials[0].samples.t_ms.tolist() == [10, 10.5, 11, 11.5]


def test_trials_are_named_wherever_the_script_sends_trialid(read):
    recording = read(
        *("MSG\t1 exp TRIALID before more words", "START\t2 \tLEFT", *still(2, 3), "END\t4"),
        *("START\t10 \tLEFT", *still(10), "MSG\t11 TRIALID after", *still(11)),
        *("MSG\t12 TRIALID within", *still(12, 13), "END\t14"),
        *("START\t20 \tLEFT", *still(20), "END\t21"),
    )
    found = {trial.name: trial.samples.t_ms.tolist() for trial in recording.trials}
    assert found == {"before": [2, 3], "after": [10, 11], "within": [12, 13], "4": [20]}


def test_each_loaded_image_has_its_place_and_its_time(read):
    recording = read(
        *("MSG\t1 DISPLAY_COORDS 0 0 799 599", "START\t100 \tLEFT", "MSG\t110 10 !V IMGLOAD FILL cross.png"),
        *(*still(100, 500), "MSG\t500 !V IMGLOAD CENTER my pics\\cat 2.jpg 400 300 200 100", *still(900)),
    )
    assert recording.trials[0].stimuli == (
        Stimulus("cross.png", Placement(0, 0, 800, 600), 100, 500),
        Stimulus("my pics\\cat 2.jpg", Placement(400, 300, 200, 100, centred=True), 500),
    )


@pytest.mark.parametrize("lead", [True, False])
def test_without_trialid_images_go_with_the_recording_that_they_precede_or_follow(read, lead):
    lines = []
    for t, name in ((1000, "a.png"), (2000, "b.png")):
        block = [f"START\t{t} \tLEFT", *still(t, t + 500), f"END\t{t + 501}"]
        load = f"MSG\t{t - 9 if lead else t + 509} !V IMGLOAD FILL {name}"
        lines += [load, *block] if lead else [*block, load]
    assert [[shown.name for shown in trial.stimuli] for trial in read(*lines).trials] == [
        ["a.png"],
        ["b.png"],
    ]


def test_a_file_of_events_alone_is_a_fixation_report(read):
    recording = read("START\t10 \tRIGHT\tEVENTS", "EFIX R   20\t220\t202\t  324.7\t  236.2\t   5093")
    found = recording.trials[0].fixations
    assert [found.start_ms, found.end_ms, found.x, found.y] == [20, 220, 324.7, 236.2]


def test_a_file_of_samples_alone_is_recognised(read):
    recording = read("10\t  100.0\t  200.0\t  900.0\t  110.0\t  220.0\t  700.0\t.....")
    assert recording.trials[0].samples.x.tolist() == [105]


def test_head_referenced_positions_are_refused(read):
    with pytest.raises(RelookError, match="not a screen's"):
        read("START\t10 \tLEFT", "SAMPLES\tHREF\tLEFT\tRATE\t 500.00", *still(10))
