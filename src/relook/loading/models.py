"""The one way to get a model's files and a device to run it on."""

import ctypes
import logging
import math
import os
import platform
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from relook.core.errors import RelookError
from relook.core.progress import Progress, silent

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

WEIGHTS = ("config.json", "preprocessor_config.json", "model.safetensors")


def downloaded_folder(name: str, files: Sequence[str] = WEIGHTS) -> Path | None:
    """The folder that holds a model's `files` if they are on this machine already, else None."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    from huggingface_hub import try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(name, file) for file in files]
    except ValueError:  # It cannot be a hub name.
        return None
    if not all(isinstance(path, str) for path in paths):
        return None
    return _root(str(paths[0]), files[0])


def model_folder(
    name: str, files: Sequence[str] = WEIGHTS, option: str = "--encoder", progress: Progress = silent
) -> Path:
    """The folder that holds a model's `files`, given a folder or a hub name.

    A model that is already downloaded needs no network. `option` is the flag that takes a folder. With no
    `progress`, a download draws the hub's own bar on a terminal.
    """
    if folder := downloaded_folder(name, files):
        return folder
    if name.startswith((".", "~")) or Path(name).is_absolute() or Path(name).exists():
        raise RelookError(f'There is no folder "{name}". Pass {option} a model\'s folder or its hub name.')
    try:
        return _download(name, files, progress)
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        raise RelookError(
            f'Could not download the model "{name}": {_cause(error)}, '
            f"or pass {option} with a folder that holds the model."
        ) from error


def _download(name: str, files: Sequence[str], progress: Progress) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.utils import tqdm

    # The client logs each of its retries, and one line at the end says all that matters.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    # Unlike a download, this does not spend half a minute on retries when there is no network.
    sizes = [get_hf_file_metadata(hf_hub_url(name, file)).size or 0 for file in files]
    step, total = f"Downloading {name} (MB)", sum(sizes)
    done = 0

    def report(received: int) -> None:
        nonlocal done
        done = min(max(done, received), total)  # A file may have two bars: for the network, and the disk.
        progress(step, math.ceil(done / 1e6), math.ceil(total / 1e6))

    class Reporting(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})
            self._before = done

        def update(self, n: Any = 1) -> None:
            self.n += n
            report(self._before + self.n)

    report(0)
    for file, end in zip(files, accumulate(sizes), strict=True):
        path = hf_hub_download(name, file, tqdm_class=None if progress is silent else Reporting)
        report(end)
    return _root(path, file)


def _root(path: str, file: str) -> Path:
    return Path(path).parents[len(Path(file).parts) - 1]


def _cause(error: Exception) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.RemoteEntryNotFoundError):
        return f"it has no {Path(error.response.url.path).name}. Choose one in transformers' format"
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return "the hub has no such model that is open to you. Check the name"
    if isinstance(error, errors.HfHubHTTPError):
        return f"the hub answered with status {error.response.status_code}. Check the name, try again later"
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set. Unset it"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror.lower()}. Set HF_HOME to another folder"
    return "the hub cannot be reached. Check the network"


def pick_device(device: str = "auto") -> str:
    """PyTorch's name for the device to use: for "auto", CUDA or Apple's MPS if present, else the CPU."""
    if device == "cpu" or (device == "auto" and not _has_gpu_driver()):
        return "cpu"
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if device == "auto":
        return next(name for name, there in present.items() if there)
    if not present.get(device.partition(":")[0]):
        raise RelookError(f'There is no device "{device}" here. Pass --device auto or --device cpu.')
    return device


def _has_gpu_driver() -> bool:
    """Whether it is worth the seconds that importing PyTorch takes, to ask it about GPUs."""
    if platform.system() == "Darwin" or Path("/dev/kfd").exists():  # AMD's GPUs are "cuda" to PyTorch.
        return True
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True
