"""Reduced precision, where the hardware makes it quicker."""

from contextlib import AbstractContextManager

import torch


def quick_arithmetic(device: str) -> AbstractContextManager:
    """A block that runs in bfloat16 on hardware that has it, and in float32 on the rest."""
    kind = device.partition(":")[0]
    if kind == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = kind == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast("cuda" if kind == "cuda" else "cpu", torch.bfloat16, enabled=native)
