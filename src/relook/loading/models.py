"""The one way to get a model's files and a device to run it on."""

import os
from collections.abc import Sequence
from pathlib import Path

from relook.core.errors import RelookError

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

WEIGHTS = ("config.json", "preprocessor_config.json", "model.safetensors")


def model_folder(name: str, files: Sequence[str] = WEIGHTS, option: str = "--encoder") -> Path:
    """The folder that holds a model's `files`, given a folder or a hub name.

    A model that is already downloaded needs no network. `option` is the flag that takes a folder.
    """
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        for file in files:
            found = try_to_load_from_cache(name, file)
            path = found if isinstance(found, str) else hf_hub_download(name, file)
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        raise RelookError(
            f'Could not download the model "{name}" ({type(error).__name__}). '
            f"Check the name and the network, or pass {option} with a folder that holds the model."
        ) from error
    return Path(path).parents[len(Path(file).parts) - 1]


def pick_device(device: str = "auto") -> str:
    """PyTorch's name for the device to use: for "auto", CUDA or Apple's MPS if present, else the CPU."""
    if device == "cpu":
        return device
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if device == "auto":
        return next(name for name, there in present.items() if there)
    if not present.get(device.partition(":")[0]):
        raise RelookError(f'There is no device "{device}" here. Pass --device auto or --device cpu.')
    return device
