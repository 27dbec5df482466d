import csv
import io
import json
import subprocess
import sys

import pytest

from relook.study.demo import write_digits
from tests.samples import write_tags

PIXELS = ("--encoder", "pixels", "--text-encoder", "none")


@pytest.fixture
def run(cli, sample):
    def command(name, *arguments, **options):
        source = (sample.folder / "tags.csv", "--features", sample.folder / "features.npy")
        return cli(name, *source, *arguments, **options)

    return command


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_help_loads_no_numerical_or_model_library():
    code = (
        "import sys, relook.cli.app; print({'numpy', 'torch', 'onnxruntime', 'fastapi'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_suspects_lists_the_mistakes_likeliest_first(run, sample):
    found = rows(run("suspects", "--top", 9).stdout)
    assert list(found[0]) == ["file", "tag", "problem", "probability", "suggestion"]
    assert {row["file"]: [row["suggestion"]] for row in found} == {f: sample.truth[f] for f in sample.wrong}
    chances = [float(row["probability"]) for row in found]
    assert chances == sorted(chances, reverse=True)


def test_simulate_reports_wasted_looks_and_saves_nothing(run, sample):
    outcome = json.loads(run("simulate", "--truth", sample.folder / "truth.csv", "--json").stdout)
    assert (outcome["reviewer"], outcome["errors"], outcome["wasted_looks"]) == ("simulated", 9, 0)
    assert not (sample.folder / ".relook").exists()


def test_status_and_export_show_what_the_review_did(run, cli, sample, tmp_path):
    with sample.open() as project:
        project.revise("000.png", ["=cat"], reviewer="ana")
    status = json.loads(run("status", "--json", "--report", tmp_path / "report.html").stdout)
    assert status["errors_fixed"] == 1
    assert status["errors_left"]["low"] <= 8 <= status["errors_left"]["high"]
    assert "=cat" in (tmp_path / "report.html").read_text()
    [change] = rows(cli("export", sample.folder / "tags.csv", "--changes").stdout)
    assert [change[name] for name in ("file", "before", "after", "reviewer")] == [
        "000.png",
        "dog",
        "'=cat",
        "ana",
    ]


def test_a_list_of_changes_never_replaces_a_tag_file(run, sample):
    before = (sample.folder / "tags.csv").read_bytes()
    assert run("export", "--changes", "--to", sample.folder / "tags.csv", check=False).returncode == 1
    assert (sample.folder / "tags.csv").read_bytes() == before


def test_rename_then_export_writes_the_new_name(run, sample, tmp_path):
    assert '"barn owl": 30.' in run("rename", "--from", "owl", "--to", " barn owl ").stdout
    run("export", "--to", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == (sample.folder / "tags.csv").read_text().replace(
        "owl", "barn owl"
    )


def test_index_lists_a_broken_image_and_tag_fills_in_the_untagged(cli, tmp_path):
    truth = write_digits(tmp_path, 120)
    write_tags(tmp_path, truth | {"images/0110.jpg": []})
    (tmp_path / "images/0003.jpg").write_bytes(b"")
    indexed = cli("index", tmp_path / "tags.csv", *PIXELS)
    assert "119 of 120" in indexed.stdout
    assert "0003.jpg" in indexed.stderr
    tagged = rows(cli("tag", tmp_path / "tags.csv", *PIXELS).stdout)
    assert tagged == [{"file": "images/0110.jpg", "tags": truth["images/0110.jpg"][0]}]


@pytest.mark.parametrize("arguments", [("status", "nowhere.csv"), ("suspects", ".", "--top", "many")])
def test_a_mistake_gets_one_line_and_a_failing_status(cli, tmp_path, arguments):
    result = cli(*arguments, check=False, cwd=tmp_path)
    assert result.returncode != 0
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
