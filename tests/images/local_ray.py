"""A real Ray cluster of two cores, which talks to nothing beyond loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",  # Or it would report that reports are off.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this keeps Ray on loopback.
    "RAY_AUTH_MODE": "disabled",
}
"""The environment of the cluster. A process that connects to it needs the same, before it imports Ray."""


@contextmanager
def local_ray():
    """Gives the cluster's address and its process."""
    from huggingface_hub.constants import HF_HOME

    # Not pytest's folder: Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file Ray asks the clouds' metadata servers where it runs, even with usage reports off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        port, log = _free_port(), Path(home, "log")
        options = f"--head --block --num-cpus 2 --num-gpus 0 --port {port} --include-dashboard false"
        options += f" --disable-usage-stats --object-store-memory 100000000 --temp-dir {home}"
        command = [sys.executable, "-u", "-m", "ray.scripts.scripts", "start", *options.split()]
        environment = os.environ | PRIVATE | {"HOME": home, "HF_HOME": HF_HOME}
        with log.open("w") as output:
            head = subprocess.Popen(command, env=environment, stdout=output, stderr=output, process_group=0)
        try:
            while "Ray runtime started" not in log.read_text():
                assert head.poll() is None, log.read_text()
                time.sleep(0.2)
            yield f"127.0.0.1:{port}", head
        finally:
            if head.poll() is None:
                os.killpg(head.pid, signal.SIGKILL)
            head.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
