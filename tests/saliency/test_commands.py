import json
import shutil

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from relook import RelookError, saliency
from relook.cli.saliency import app
from tests.saliency.study import TOKENS, mass_near


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


@pytest.fixture
def folder(tmp_path, monkeypatch, study, cohort):
    monkeypatch.chdir(tmp_path)
    study.save(tmp_path / "images")
    cohort.save("cohort")
    saliency.write_fixations("cohort.csv", study.cohort())
    return tmp_path


def test_select_calibrate_predict_and_drift_work_together(folder, study):
    common = ("--images", "images", "--cohort", "cohort")
    chosen = run("select", "-n", 6, *common).splitlines()
    saliency.write_fixations("ann.csv", study.view("ann", 0.95, offset=(0, 25), images=chosen))
    header, row = (line.split(",") for line in run("drift", "ann.csv", *common).splitlines())
    assert header == ["observer", "dx", "dy"] and np.float64(row[1:]) == pytest.approx((0, 25), abs=4)
    run("calibrate", "ann.csv", "--out", "ann", "--panel", "cohort.csv", *common)
    run(
        "predict",
        "images/0-07.png",
        "--out",
        "maps",
        "--person",
        "ann",
        "--cohort",
        "cohort",
        "--panel",
        "cohort.csv",
    )
    density = np.load("maps/0-07.npy")
    assert density.shape == (225, 400) and Image.open("maps/0-07.png").size == (400, 225)
    assert mass_near(density, study.discs["0-07.png"]) > 0.6


def test_train_writes_a_cohort_with_the_papers_optimiser(folder, study):
    saliency.write_fixations("few.csv", study.cohort().among(["m1", "m4"], ["0-00.png", "0-01.png"]))
    run("train", "few.csv", "--images", "images", "--out", "new", "--epochs", 2, "--preset", "paper")
    trained = saliency.load_cohort("new")
    assert trained.members == ["m1", "m4"] and trained.decoders["out2"].any()


def test_no_output_replaces_a_file_of_the_users(folder):
    shutil.copy("images/0-00.png", "0-00.jpg")
    for arguments, message in (
        (("predict", "images/0-00.png", "--out", "images"), "would replace the image"),
        (("predict", "0-00.jpg", "--out", "images"), "would replace the image"),
        (("predict", "0-00.jpg", "images/0-00.png", "--out", "maps"), "would both be"),
        (("train", "cohort.csv", "--images", "images", "--out", "cohort.csv"), "is not a cohort"),
        (("calibrate", "cohort.csv", "--images", "images", "--out", "cohort"), "is not a person"),
    ):
        with pytest.raises(RelookError, match=message):
            run(*arguments)
    assert not list(folder.rglob("*.npy"))


def test_a_mistake_gives_one_line(cli, tmp_path):
    result = cli("saliency", "predict", tmp_path / "gone.jpg", "--out", tmp_path, check=False)
    assert (result.returncode, result.stderr) == (1, f"{tmp_path / 'gone.jpg'}: there is no such file.\n")


def test_evaluate_ranks_the_methods_and_the_swap_loses_the_gain(folder, study, monkeypatch):
    from relook.saliency import evaluation, training

    monkeypatch.setattr(
        evaluation, "train", lambda *given, **options: training.train(*given, **options, tokens=TOKENS)
    )
    people = [study.view(f"p{number}", liking) for number, liking in enumerate([0.05, 0.95] * 3)]
    saliency.write_fixations("all.csv", saliency.Fixations.joined(people))
    (folder / "oracle").mkdir()
    for name, image in study.images.items():
        rows, columns = np.indices(image.size[::-1])
        blobs = (
            np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 300)
            for x, y in (study.discs[name], study.squares[name])
        )
        np.save(folder / "oracle" / name.replace(".png", ".npy"), sum(blobs))
    command = [
        "evaluate",
        "all.csv",
        "--images",
        "images",
        "--method",
        "likelihood",
        "--maps",
        "oracle",
        "--epochs",
        "20",
        "--shots",
        "8",
    ]
    found = {(row["setting"], row["method"]): row for row in json.loads(run(*command, "--json"))}
    gain = {key: row["IG"]["mean"] for key, row in found.items()}
    assert gain["cold", "centre bias"] == 0 and gain["cold", "oracle"] > gain["cold", "gbvs"] > 0
    for setting in ("cold", "panel"):
        assert gain[setting, "likelihood"] > gain[setting, "universal"] > gain[setting, "likelihood, swapped"]
    cell = "{mean:.3f} [{low:.3f}, {high:.3f}]".format(**found["panel", "panel mean"]["CC"])
    assert cell in run(*command).split("Panel:")[1]
