"""Whisper's weights as two ONNX graphs with 8-bit weights, written without loading PyTorch.

They differ from the usual export in two ways. The encoder takes any set of frames, each with a weight, so
that a few can stand for the silence that pads a word to 30 s. The decoder takes a tree of tokens.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from safetensors.numpy import load_file

from relook.core.arrays import FloatArray
from relook.images.encoders.graph import Affine, Graph


class _Half(Graph):
    """The encoder or the decoder, whose layers are known by their names in the weights."""

    def __init__(self, weights: Mapping[str, FloatArray], heads: int) -> None:
        super().__init__()
        self.weights, self.heads = weights, heads
        self.head_width = len(weights["encoder.layer_norm.weight"]) // heads

    def rows(self, table: str | np.ndarray, indices: str) -> str:
        return self("Gather", table, self("Cast", indices, to=TensorProto.INT64))

    def project(self, x: str, name: str, scale: float = 1.0) -> str:
        weight = self.weights[f"{name}.weight"]
        bias = self.weights.get(f"{name}.bias", np.zeros(len(weight), np.float32))
        return self.linear_int8(x, Affine(weight * scale, bias * scale))

    def normed(self, x: str, name: str) -> str:
        return self("LayerNormalization", x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def by_head(self, x: str, name: str, scale: float = 1.0) -> str:
        """A projection of (rows, width), as (heads, rows, head width)."""
        shaped = self("Reshape", self.project(x, name, scale), np.array([0, self.heads, -1]))
        return self("Transpose", shaped, perm=[1, 0, 2])

    def attention(self, x: str, name: str, keys: str, values: str, bias: str) -> str:
        queries = self.by_head(x, f"{name}.q_proj", self.head_width**-0.5)
        scores = self("Add", self("MatMul", queries, self("Transpose", keys, perm=[0, 2, 1])), bias)
        mixed = self("Transpose", self("MatMul", self("Softmax", scores), values), perm=[1, 0, 2])
        return self.project(self("Reshape", mixed, np.array([0, -1])), f"{name}.out_proj")

    def feed_forward(self, x: str, layer: str) -> str:
        hidden = self("Gelu", self.project(self.normed(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        # A few rows fire far harder than the rest, so each is scaled to use all 8 bits.
        peak = self("Max", self("ReduceMax", hidden, np.array([-1])), np.array(1, np.float32))
        weight = self.weights[f"{layer}.fc2.weight"]
        narrowed = self.linear_int8(self("Div", hidden, peak), Affine(weight, np.zeros_like(weight[:, 0])))
        return self("Add", self("Add", x, self("Mul", narrowed, peak)), self.weights[f"{layer}.fc2.bias"])


def read_weights(file: Path) -> dict[str, FloatArray]:
    stored = load_file(file)
    return {
        name.removeprefix("model."): values.astype(np.float32, copy=False) for name, values in stored.items()
    }


def encoder_graph(weights: Mapping[str, FloatArray], config: Mapping[str, Any]) -> bytes:
    """From `mel` (1, bands, steps) to each decoder layer's keys and values.

    Row i takes the sound of frame `frames[i]` and the place `places[i]` in the window, and counts
    `exp(log_counts[i])` times in attention.
    """
    half = _Half(weights, config["encoder_attention_heads"])
    x = "mel"
    for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        kernel, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        x = half("Gelu", half("Conv", x, kernel, bias, pads=[1, 1], strides=[stride]))
    x = half("Transpose", half("Squeeze", x, np.array([0])), perm=[1, 0])
    x = half.rows(x, "frames")
    x = half("Add", x, half.rows(weights["encoder.embed_positions.weight"], "places"))
    for layer in (f"encoder.layers.{i}" for i in range(config["encoder_layers"])):
        normed = half.normed(x, f"{layer}.self_attn_layer_norm")
        keys, values = (half.by_head(normed, f"{layer}.self_attn.{part}_proj") for part in "kv")
        x = half("Add", x, half.attention(normed, f"{layer}.self_attn", keys, values, "log_counts"))
        x = half.feed_forward(x, layer)
    x = half.normed(x, "encoder.layer_norm")
    outputs = [
        half.by_head(x, f"decoder.layers.{i}.encoder_attn.{part}_proj")
        for i in range(config["decoder_layers"])
        for part in "kv"
    ]
    inputs = {
        "mel": ["one", "bands", "steps"],
        "frames": ["rows"],
        "places": ["rows"],
        "log_counts": ["rows"],
    }
    return half.model(inputs, outputs)


def decoder_graph(weights: Mapping[str, FloatArray], config: Mapping[str, Any]) -> bytes:
    """From new `tokens` at `depths` to the log-probabilities of what follows each, and the longer past.

    `mask` (new, past + new) is 0 where a token may attend: to itself and its ancestors. `sound{i}` are the
    encoder's outputs, and `past{i}` the keys and values of the tokens so far, in the same order.
    """
    half = _Half(weights, config["decoder_attention_heads"])
    # Whisper's weights were published in half precision, so this loses nothing.
    embeddings = weights["decoder.embed_tokens.weight"].astype(np.float16)
    x = half("Cast", half.rows(embeddings, "tokens"), to=TensorProto.FLOAT)
    x = half("Add", x, half.rows(weights["decoder.embed_positions.weight"], "depths"))
    past: list[str] = []
    for i in range(config["decoder_layers"]):
        layer = f"decoder.layers.{i}"
        normed = half.normed(x, f"{layer}.self_attn_layer_norm")
        for part in "kv":
            new = half.by_head(normed, f"{layer}.self_attn.{part}_proj")
            past.append(half("Concat", f"past{len(past)}", new, axis=1))
        x = half("Add", x, half.attention(normed, f"{layer}.self_attn", past[-2], past[-1], "mask"))
        normed = half.normed(x, f"{layer}.encoder_attn_layer_norm")
        sound = f"sound{2 * i}", f"sound{2 * i + 1}"
        x = half("Add", x, half.attention(normed, f"{layer}.encoder_attn", *sound, "log_counts"))
        x = half.feed_forward(x, layer)
    logits = half.project(half.normed(x, "decoder.layer_norm"), "decoder.embed_tokens")
    inputs = {"tokens": ["new"], "depths": ["new"], "mask": ["new", "all"], "log_counts": ["sound"]}
    inputs |= {f"{name}{i}": ["heads", name, "width"] for name in ("sound", "past") for i in range(len(past))}
    return half.model(inputs, [half("LogSoftmax", logits), *past])
