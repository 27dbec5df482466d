import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from relook.core.errors import RelookError
from relook.images.indexer import Indexer
from relook.images.settings import IndexSettings
from tests.images.samples import digits


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def cluster(monkeypatch):
    """The address and the process of a real Ray with two cores, which talks to nothing beyond loopback."""
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_REPORT_URL", "")  # Or it would report that reports are off.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # On any system, this keeps Ray on loopback.
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    pytest.importorskip("ray")
    # Not tmp_path: Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file Ray asks the clouds' metadata servers where it runs, even with usage reports off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        port, log = free_port(), Path(home, "log")
        options = f"--head --block --num-cpus 2 --num-gpus 0 --port {port} --include-dashboard false"
        options += f" --disable-usage-stats --object-store-memory 100000000 --temp-dir {home}"
        command = [sys.executable, "-u", "-m", "ray.scripts.scripts", "start", *options.split()]
        with log.open("w") as output:
            environment = os.environ | {"HOME": home}
            head = subprocess.Popen(
                command, env=environment, stdout=output, stderr=output, start_new_session=True
            )
        try:
            while "Ray runtime started" not in log.read_text():
                assert head.poll() is None, log.read_text()
                time.sleep(0.2)
            yield f"127.0.0.1:{port}", head
        finally:
            if head.poll() is None:
                os.killpg(head.pid, signal.SIGKILL)
            head.wait()


def test_killing_a_worker_loses_no_image_and_vectors_match_one_machines(cluster, tmp_path, monkeypatch):
    import psutil  # Ray brings its own copy.

    address, head = cluster
    collection = digits(tmp_path / "digits", 600)
    collection.path(7).write_bytes(b"not an image")
    killed = []

    def kill_a_worker(step, done, total):
        if done and not killed:
            processes = psutil.Process(head.pid).children(recursive=True)
            worker = next(each for each in processes if "ray::MapWorker" in " ".join(each.cmdline()))
            worker.kill()
            killed.append(done)

    monkeypatch.setenv("RELOOK_CACHE", str(tmp_path / "one"))
    spread = Indexer(collection, IndexSettings("pixels", None, ray=address))
    spread.first_pass(kill_a_worker)
    monkeypatch.setenv("RELOOK_CACHE", str(tmp_path / "another"))
    alone = Indexer(collection, IndexSettings("pixels", None))
    alone.first_pass()

    assert killed[0] < 599
    assert (spread.first_done, list(spread.unreadable)) == (599, [7])
    np.testing.assert_array_equal(spread.evidence([]).looks.values, alone.evidence([]).looks.values)


def test_an_address_where_nothing_listens_is_refused_in_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RELOOK_CACHE", str(tmp_path / "cache"))
    pytest.importorskip("ray")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        settings = IndexSettings("pixels", None, ray=f"127.0.0.1:{reserved.getsockname()[1]}")
        with pytest.raises(RelookError, match="No Ray cluster answers"):
            Indexer(digits(tmp_path, 2), settings).first_pass()
