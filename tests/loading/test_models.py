import os
import socket
import subprocess
import sys

import pytest

from relook.core.errors import RelookError
from relook.loading.models import model_folder, pick_device
from relook.loading.onnx import thread_count
from tests.loading.hub import local_hub

FILES = {"config.json": b"{}", "preprocessor_config.json": b"{ }", "model.safetensors": bytes(24_500_000)}
FETCH = """import sys
from relook.loading.models import model_folder
try: print(model_folder(sys.argv[1], progress=lambda *report: print(*report, sep="|")))
except Exception as error: sys.exit(error)"""


def fetch(name, environment):
    command = [sys.executable, "-c", FETCH, name]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_a_download_reports_megabytes_and_is_not_repeated(tmp_path):
    with local_hub({"some/model": FILES}, tmp_path) as environment:
        *reports, folder = fetch("some/model", environment).stdout.splitlines()
    steps, done, totals = zip(*(report.split("|") for report in reports), strict=True)
    assert (set(steps), set(totals)) == ({"Downloading some/model (MB)"}, {"25"})
    assert list(done) == sorted(done, key=int) and done[0] == "0" and done[-1] == "25" and len(set(done)) > 3
    assert {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()} == FILES
    assert fetch("some/model", environment).stdout == f"{folder}\n"


@pytest.mark.parametrize(
    ("name", "cause"), [("some/typo", "no such model"), ("some/pickle", "it has no model.safetensors")]
)
def test_a_model_that_the_hub_lacks_gets_one_line_with_the_cause(name, cause, tmp_path):
    with local_hub({"some/pickle": dict(list(FILES.items())[:2])}, tmp_path) as environment:
        [line] = fetch(name, environment).stderr.splitlines()
    assert name in line and cause in line and "--encoder with a folder" in line


def test_no_network_gets_one_line_that_offers_a_folder(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        away = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "HF_HOME": str(tmp_path)}
        [line] = fetch("some/model", away).stderr.splitlines()
    assert "Check the network, or pass --encoder with a folder" in line


def test_a_mistyped_folder_is_not_taken_for_a_hub_name(tmp_path):
    with pytest.raises(RelookError, match="There is no folder"):
        model_folder(str(tmp_path / "typo"))


def test_a_device_that_is_not_there_is_refused():
    with pytest.raises(RelookError, match='no device "abacus"'):
        pick_device("abacus")


def test_the_thread_count_follows_openmps_setting(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3,1")
    assert thread_count() == 3
