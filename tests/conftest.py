import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Keeps tests out of the user's own cache, unless RELOOK_CACHE names one."""
    if "RELOOK_CACHE" not in os.environ:
        # Parallel workers share the parent folder, so each model is converted once.
        base = tmp_path_factory.getbasetemp()
        os.environ["RELOOK_CACHE"] = str(
            (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
        )
    return Path(os.environ["RELOOK_CACHE"])


@pytest.fixture(scope="session")
def data():
    """The folder of real data. A test that asks for it skips when it is absent."""
    folder = Path(os.environ.get("RELOOK_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("RELOOK_DATA is not there")
    return folder.resolve()


@pytest.fixture(scope="session")
def cli():
    """Runs the real command in its own process, and checks its status unless `check=False`."""

    def run(*arguments, check=True, **options):
        command = [sys.executable, "-m", "relook", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
        assert not check or result.returncode == 0, result.stderr
        return result

    return run


@pytest.fixture
def sample(tmp_path):
    from tests.samples import Sample

    return Sample(tmp_path / "sample")
