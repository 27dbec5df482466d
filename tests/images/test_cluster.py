import socket

import numpy as np
import pytest

from relook.core.errors import RelookError
from relook.images.indexer import Indexer
from relook.images.settings import IndexSettings
from tests.images.local_ray import PRIVATE, local_ray
from tests.images.samples import digits


@pytest.fixture(autouse=True)
def private(monkeypatch):
    for name, value in PRIVATE.items():
        monkeypatch.setenv(name, value)
    pytest.importorskip("ray")


@pytest.fixture
def cluster():
    with local_ray() as started:
        yield started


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
    monkeypatch.setenv("RELOOK_CACHE", str(tmp_path / "cache"))
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        settings = IndexSettings("pixels", None, ray=f"127.0.0.1:{reserved.getsockname()[1]}")
        with pytest.raises(RelookError, match="No Ray cluster answers"):
            Indexer(digits(tmp_path, 2), settings).first_pass()
