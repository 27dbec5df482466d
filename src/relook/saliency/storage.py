"""Model files: safetensors, with a kind, a format version and a checksum in the header."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from relook.core.errors import RelookError
from relook.loading.files import replacing

FORMAT = 1

Arrays: TypeAlias = dict[str, np.ndarray]


def digest(arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any]) -> str:
    total = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for name, values in sorted(arrays.items()):
        total.update(f"{name} {values.dtype} {values.shape}".encode() + values.tobytes())
    return total.hexdigest()[:16]


def write_model(path: Path, kind: str, arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any]) -> None:
    header = {"kind": kind, "format": str(FORMAT), "facts": json.dumps(facts), "sum": digest(arrays, facts)}
    with replacing(path) as scratch:
        scratch.write_bytes(save({name: values.copy(order="C") for name, values in arrays.items()}, header))


def read_model(path: Path, kind: str, maker: str) -> tuple[Arrays, dict[str, Any]]:
    """The arrays and the facts of a `kind` of model, which the command `maker` writes."""
    advice = f"Pass a file that `relook saliency {maker}` wrote."
    if not path.is_file():
        raise RelookError(f"{path}: there is no such file. {advice}")
    try:
        with safe_open(path, "np") as file:
            header = file.metadata() or {}
            if header.get("kind") != kind:
                found = f"a {header['kind']}, " if header.get("kind") in ("cohort", "person") else ""
                raise RelookError(f"{path} is {found}not a {kind}. {advice}")
            if int(header["format"]) > FORMAT:
                raise RelookError(
                    f"{path} has format {header['format']}, and Relook reads up to {FORMAT}. Upgrade it."
                )
            arrays, facts = {name: file.get_tensor(name) for name in file.keys()}, json.loads(header["facts"])  # noqa: SIM118
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise RelookError(f"{path} is not a {kind}, or is damaged. {advice}") from error
    if digest(arrays, facts) != header.get("sum"):
        raise RelookError(f"{path} is damaged: its checksum does not match. {advice}")
    return arrays, facts


def check_replaceable(path: Path, kind: str) -> None:
    """Refuse, before any work is done, to write a model over anything but one of its own kind."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    with suppress(SafetensorError, OSError), safe_open(path, "np") as file:
        if (file.metadata() or {}).get("kind") == kind:
            return
    raise RelookError(f"{path} is there already, and is not a {kind}. Pass another name as --out.")


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {f"{prefix}/{name}": values for name, values in arrays.items()}


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The inverse of `prefixed`."""
    return {
        k.removeprefix(f"{prefix}/"): values for k, values in arrays.items() if k.startswith(f"{prefix}/")
    }
