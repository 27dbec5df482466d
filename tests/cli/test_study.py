import pytest
from typer.testing import CliRunner

from relook.cli.study import app
from relook.core.errors import RelookError
from tests.web.photos import make_photos, write_tags

SMALL = ("--pool", 8, "--pages", 2, "--page-size", 4)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def photos(tmp_path):
    photos = make_photos(tmp_path / "photos", 30)
    write_tags(photos.tags_file, photos.truth)
    return photos


def test_another_ranker_can_be_simulated_and_the_report_needs_only_the_study(photos, tmp_path):
    study = tmp_path / "study"
    run("new", photos.tags_file, "--out", study, "--ranker", "default", "--features", photos.features, *SMALL)
    printed = run("simulate", study, "--participants", 2)
    assert printed.startswith("2 simulated participants, ranker: default")
    photos.tags_file.unlink()
    assert run("report", study, "--out", tmp_path / "report") == printed
    assert (tmp_path / "report" / "table3d.csv").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "smaller --pool"),
        ((*SMALL, "--tag", "pink"), 'tagged "pink"'),
        (("--ranker", "best"), "no ranker"),
    ],
)
def test_a_study_that_cannot_be_run_is_not_set_up(photos, tmp_path, options, message):
    with pytest.raises(RelookError, match=message):
        run("new", photos.tags_file, "--out", tmp_path / "study", *options)
    assert not (tmp_path / "study").exists()


def test_a_study_is_never_overwritten_and_an_empty_one_has_no_report(photos, tmp_path):
    new = ("new", photos.tags_file, "--out", tmp_path / "study", *SMALL)
    run(*new)
    with pytest.raises(RelookError, match="already holds a study"):
        run(*new)
    with pytest.raises(RelookError, match="Nobody has finished"):
        run("report", tmp_path / "study")
