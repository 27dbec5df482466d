import csv
import io

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from relook.cli.gaze import app


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return list(csv.DictReader(io.StringIO(result.stdout)))


def numbers(row):
    return [float(cell) if cell else None for cell in list(row.values())[1:]]


@pytest.fixture
def table(tmp_path):
    rows = [f"=1+1,cat.png,{t},{300 if t < 250 else 700},400" for t in range(0, 500, 10)]
    (tmp_path / "ann.csv").write_text("\n".join(["trial,image,t_ms,x,y", *rows, "=1+1,cat.png,500,0,0"]))
    return tmp_path / "ann.csv"


def test_samples_are_printed_with_losses_empty_and_no_formula(table):
    rows = run("samples", table)
    assert list(rows[0]) == ["trial", "t_ms", "x", "y", "pupil"] and rows[0]["trial"] == "'=1+1"
    assert [numbers(rows[0]), numbers(rows[-1])] == [[0, 300, 400, None], [500, None, None, None]]


def test_fixations_are_printed_on_the_screen_or_in_the_image(table, tmp_path):
    rows = run("fixations", table)
    assert list(rows[0]) == ["trial", "start_ms", "end_ms", "x", "y"]
    assert list(map(numbers, rows)) == [[0, 240, 300, 400], [260, 490, 700, 400]]
    Image.new("RGB", (100, 80)).save(tmp_path / "cat.png")
    rows = run("fixations", table, "--images", tmp_path, "--screen", "1000x800", "--shown", "fit")
    assert rows[1] == {
        "image": "cat.png",
        "observer": "ann",
        "x": "70.0",
        "y": "40.0",
        "duration_ms": "230.0",
    }


@pytest.mark.parametrize(
    ("options", "cause"), [(["--screen", "wide"], "1920x1080"), (["--shown", "fit"], "--images")]
)
def test_a_mistake_gives_one_line_and_a_failing_status(cli, table, options, cause):
    result = cli("gaze", "fixations", table, *options, check=False)
    assert result.returncode and not result.stdout
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1


def test_relevance_ignores_labels_until_a_model_is_trained_on_them(tmp_path):
    # The relevant item is always the one looked at for less time.
    looks, items, model = tmp_path / "looks.csv", tmp_path / "items.csv", tmp_path / "model"
    looks.write_text(
        "observer,trial,duration_ms,x,y\n" + "".join(f"a,{n},600,5,5\na,{n},200,15,5\n" for n in range(40))
    )
    boxes = "".join(f"a,{n},left,0,0,10,10,0\na,{n},right,10,0,10,10,1\n" for n in range(41))
    items.write_text("observer,trial,item,left,top,width,height,relevant\n" + boxes)
    rows = run("relevance", looks, "--items", items)
    assert list(rows[0]) == ["observer", "trial", "item", "relevance"] and len(rows) == 82
    assert float(rows[0]["relevance"]) > float(rows[1]["relevance"]) > float(rows[-1]["relevance"])
    run("train", looks, "--items", items, "--out", model)
    rows = run("relevance", looks, "--items", items, "--model", model)
    assert float(rows[0]["relevance"]) < 0.2 and float(rows[1]["relevance"]) > 0.8


# Counted from the files with awk, and worked out from their first gaze rows: trials, rows, lost rows, x, y.
EXPORTS = {
    "tobii_prolab_decimal_comma.tsv": (1, 588, None, 783, 314),
    "tobii_sdk_dump.csv": (1, 453, 1, (0.137554 + 0.109979) * 500, (0.636543 + 0.644181) * 500),
    "smi_begaze_samples.txt": (1, 15, 0, 858.16, 516.11),
    "eyelink_binocular.asc": (1, None, None, 962.4, 540.15),
    "eyelink_monocular_2khz.asc": (None, None, None, 138.1, 132.8),
    "eyelink_250hz_trials.asc": (None, None, None, 325.6, 232.6),
    "gazepoint_all_gaze.csv": (1, 1030, 30, 453.1, 567.13),
    "gazepoint_opengaze_log.tsv": (1, 312, 0, 582.49, 424.88),
    "gazepoint_wire_stream.txt": (1, 312, 0, 582.49, 424.88),
    "pupil_core_gaze_positions.csv": (1, None, None, 303.009, 650.409),
    "pupil_cloud_surface_gaze.csv": (1, 1430, 341, 349.798, 936.336),
    "pupil_cloud_invisible_gaze.csv": (1, None, None, 629.146, 647.936),
    "bids/sub-EP10_ses-01_task-dots_run-01_recording-eye1_physio.tsv.gz": (1, 51, 0, 85.093, 81.89),
    "jspsych_webgazer.csv": (114, None, 0, 517, 325),
    "jspsych_webgazer_rebuilt.json": (114, None, 0, 517, 325),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_real_exports_give_their_samples(data, name):
    rows = run("samples", data / "gaze" / "formats" / name, "--screen", "1000x1000")
    found = (
        len({r["trial"] for r in rows}),
        len(rows),
        sum(not r["x"] for r in rows),
        *numbers(rows[0])[1:3],
    )
    for value, expected in zip(found, EXPORTS[name], strict=True):
        assert expected is None or value == pytest.approx(expected, abs=0.01)


def test_a_real_lost_track_has_no_position_and_no_fixation(data):
    file = data / "gaze" / "formats" / "tobii_studio2_all_data_lost_track.tsv"
    assert [row["x"] for row in run("samples", file)] == [""] * 8 and run("fixations", file) == []


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("smi_begaze_events.txt", 229, [167531377.718, 167531619.504, 951.83, 791.4]),
        ("tobii_studio2_fixations.tsv", None, [154, 704, 550, 453]),
    ],
)
def test_real_fixation_reports_give_each_fixation_once(data, name, count, first):
    rows = run("fixations", data / "gaze" / "formats" / name)
    assert numbers(rows[0]) == pytest.approx(first, abs=0.001) and count in (None, len(rows))


def test_fixations_in_a_real_eyelink_file_agree_with_the_trackers_own(data):
    file = data / "gaze" / "formats" / "eyelink_250hz_trials.asc"
    theirs = np.array(
        [line.split()[2:7] for line in file.read_text().splitlines() if line.startswith("EFIX")], float
    )
    ours = np.array(list(map(numbers, run("fixations", file))))
    middles_ms = theirs[:, :2].mean(axis=1)
    same = ours[np.searchsorted(ours[:, 0], middles_ms) - 1]
    assert np.mean(np.hypot(*(same[:, 2:] - theirs[:, 3:]).T) < 11) > 0.9
