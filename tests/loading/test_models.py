import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from relook.core.errors import RelookError
from relook.loading.models import model_folder, pick_device
from relook.loading.onnx import thread_count


def test_a_model_that_cannot_be_downloaded_gets_one_line_that_offers_a_folder(tmp_path):
    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(404)

    code = """from relook.loading.models import model_folder
try: model_folder("some/model")
except Exception as error: raise SystemExit(error)"""
    with HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        away = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        result = subprocess.run(
            [sys.executable, "-c", code], env=os.environ | away, capture_output=True, text=True
        )
        hub.shutdown()
    [line] = result.stderr.splitlines()
    assert "some/model" in line and "--encoder with a folder" in line


def test_a_mistyped_folder_is_not_taken_for_a_hub_name(tmp_path):
    with pytest.raises(RelookError, match="There is no folder"):
        model_folder(str(tmp_path / "typo"))


def test_a_device_that_is_not_there_is_refused():
    with pytest.raises(RelookError, match='no device "abacus"'):
        pick_device("abacus")


def test_the_thread_count_follows_openmps_setting(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3,1")
    assert thread_count() == 3
