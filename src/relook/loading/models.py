"""The one way to get a model's files and a device to run it on."""

import ctypes
import logging
import os
import platform
from collections.abc import Sequence
from pathlib import Path

from relook.core.errors import RelookError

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
    return Path(str(paths[0])).parents[len(Path(files[0]).parts) - 1]


def model_folder(name: str, files: Sequence[str] = WEIGHTS, option: str = "--encoder") -> Path:
    """The folder that holds a model's `files`, given a folder or a hub name.

    A model that is already downloaded needs no network. `option` is the flag that takes a folder.
    """
    if folder := downloaded_folder(name, files):
        return folder
    if name.startswith((".", "~")) or Path(name).is_absolute() or Path(name).exists():
        raise RelookError(f'There is no folder "{name}". Pass {option} a model\'s folder or its hub name.')
    from huggingface_hub import hf_hub_download

    # The client logs each of its retries, and the one line below says all that matters.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        paths = [hf_hub_download(name, file) for file in files]
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        raise RelookError(
            f'Could not download the model "{name}" ({type(error).__name__}). '
            f"Check the name and the network, or pass {option} with a folder that holds the model."
        ) from error
    return Path(paths[0]).parents[len(Path(files[0]).parts) - 1]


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
