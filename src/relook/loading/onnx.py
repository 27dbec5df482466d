"""The one way to open an ONNX Runtime session."""

import os
from pathlib import Path
from typing import Any

# ONNX Runtime reads this once, as it loads. Its own switch comes too late to stop the first report.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def thread_count() -> int:
    """How many threads to compute on: OMP_NUM_THREADS if set, else the cores this process may use."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_session(model: Path | bytes, threads: int | None = None) -> Any:
    """A CPU session for a model's file or bytes. Several threads may run it at once."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or thread_count()
    options.log_severity_level = 4  # Failures arrive as exceptions; the log would repeat them on stderr.
    # Idle threads that spin would take the cores from decoding and from page turns.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
