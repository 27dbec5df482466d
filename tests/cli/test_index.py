import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from tests.images.samples import digits
from tests.samples import write_tags

COUNT = 100


@pytest.fixture
def tags(tmp_path):
    collection = digits(tmp_path / "digits", COUNT)
    write_tags(collection.root, dict(zip(collection.files, collection.tags, strict=True)))
    return collection.root / "tags.csv"


def kept(cache):
    """The first pass's rows in the cache. Writing one again would give it a new number."""
    for file in cache.glob("features/*-first-*.sqlite"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as database:
            return set(database.execute("SELECT rowid, key FROM kept WHERE length(key) = 16"))
    return set()


def test_ctrl_c_ends_quietly_and_the_next_run_does_only_the_rest(tags, tmp_path, cli):
    cache = tmp_path / "cache"
    environment = os.environ | {"RELOOK_CACHE": str(cache), "OMP_NUM_THREADS": "1"}
    with subprocess.Popen(
        [sys.executable, "-m", "relook", "index", tags, "--quick"],
        env=environment,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell ignores it.
    ) as process:
        while not kept(cache):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert process.returncode == 130 and "Traceback" not in said
    before = kept(cache)
    assert cli("index", tags, "--quick", env=environment).stdout == f"{COUNT} of {COUNT} images indexed.\n"
    assert before < kept(cache) and len(kept(cache)) == COUNT


def test_an_unreadable_image_is_listed_and_counted(tags, cli):
    (tags.parent / "3.png").write_bytes(b"")
    result = cli("index", tags, "--encoder", "pixels", "--text-encoder", "none")
    assert result.stdout == f"{COUNT - 1} of {COUNT} images indexed.\n"
    assert "3.png: the file is empty" in result.stderr
