"""Writes a transformer as an ONNX graph with 8-bit weights, straight from its tensors.

This needs neither PyTorch nor sample images, and takes under a second for DINOv2-small.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from relook.core.arrays import FloatArray

RUNTIME_DOMAIN = "com.microsoft"
STEEP_NEURONS = 32


class Affine(NamedTuple):
    """A linear layer, with `weight` of shape (outputs, inputs), or a layer norm's scale and shift."""

    weight: FloatArray
    bias: FloatArray


class Block(NamedTuple):
    """One pre-norm transformer layer."""

    attention_norm: Affine
    query: Affine
    key: Affine
    value: Affine
    mix: Affine
    mlp_norm: Affine
    widen: Affine
    narrow: Affine
    delicate: bool = False
    """The layers that read its tokens stay float32."""


class Shape(NamedTuple):
    width: int
    heads: int
    epsilon: float
    gelu: str
    """ONNX's name for the approximation: "none" or "tanh"."""


class Graph:
    """Each call adds nodes and returns the name of their result. Arrays become constants."""

    def __init__(self) -> None:
        import onnx

        self._onnx = onnx
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        result = f"node{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operator, names, [result], **attributes))
        return result

    def constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name

    def linear(self, tokens: str, layer: Affine) -> str:
        return self("Add", self("MatMul", tokens, layer.weight.T), layer.bias)

    def linear_int8(self, tokens: str, layer: Affine) -> str:
        steps, scales = quantise(layer.weight)
        return self("DynamicQuantizeMatMul", tokens, steps.T, scales, "", layer.bias, domain=RUNTIME_DOMAIN)

    def norm(self, tokens: str, norm: Affine, shape: Shape) -> str:
        return self("LayerNormalization", tokens, *norm, epsilon=shape.epsilon)

    def attend(self, query: str, key: str, value: str, shape: Shape) -> str:
        return self("MultiHeadAttention", query, key, value, num_heads=shape.heads, domain=RUNTIME_DOMAIN)

    def model(self, inputs: Mapping[str, Sequence[int | str]], outputs: Sequence[str]) -> bytes:
        """The finished model, given its inputs' shapes by name. All inputs and outputs are float32."""
        helper, real = self._onnx.helper, self._onnx.TensorProto.FLOAT
        ins = [helper.make_tensor_value_info(name, real, shape) for name, shape in inputs.items()]
        outs = [helper.make_tensor_value_info(name, real, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "encoder", ins, outs, self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()


def quantise(weight: FloatArray) -> tuple[np.ndarray, FloatArray]:
    """Each output's weights as int8 steps, and the size of its step.

    x86 CPUs without VNNI add the products of two neighbouring weights with inputs of up to 255 in 16 bits,
    and clip the sum. No two neighbours here add up to more than 128, so every CPU gives the same answer.
    """
    pairs = np.abs(weight[:, 1:] + weight[:, :-1]).max(axis=1)
    scales = np.maximum(np.maximum(pairs, np.abs(weight).max(axis=1)) / 127, np.float32(1e-20))
    return np.rint(weight / scales[:, None]).astype(np.int8), scales


def transformer(
    graph: Graph, tokens: str, blocks: Iterable[Block], shape: Shape, layers: Sequence[int]
) -> list[str]:
    """The tokens after each of `layers`, counted from 1, less their means, which a layer norm ignores.

    A few channels of a trained transformer are far larger than the rest, and would take up all 8 bits. So the
    blocks run in a rotated basis, which spreads those over all channels; the weights absorb the rotation.
    """
    basis = _centring_basis(shape.width)
    ones = graph.constant(np.ones(shape.width, np.float32))

    def reading(layer: Affine, norm: Affine) -> Affine:
        bias = layer.bias + layer.weight @ norm.bias.astype(float)
        return _single((layer.weight * norm.weight) @ basis, bias)

    def writing(layer: Affine) -> Affine:
        return _single(basis.T @ layer.weight, layer.bias @ basis)

    def normed(tokens: str) -> str:
        return graph("SimplifiedLayerNormalization", tokens, ones, epsilon=shape.epsilon, axis=-1)

    rotation = basis.astype(np.float32)
    tokens, after = graph("MatMul", tokens, rotation), []
    for block in blocks:
        inputs, read = normed(tokens), graph.linear if block.delicate else graph.linear_int8
        query, key, value = (
            read(inputs, reading(layer, block.attention_norm))
            for layer in (block.query, block.key, block.value)
        )
        attended = graph.attend(query, key, value, shape)
        tokens = graph("Add", tokens, graph.linear_int8(attended, writing(block.mix)))
        widen, narrow = reading(block.widen, block.mlp_norm), writing(block.narrow)
        tokens = graph("Add", tokens, _mlp(graph, read, normed(tokens), widen, narrow, shape))
        after.append(tokens)
    return [graph("MatMul", after[layer - 1], rotation.T) for layer in layers]


def _centring_basis(width: int) -> FloatArray:
    """The cosine transform without its constant term: it subtracts the mean, then rotates.

    In float32 the last bits of its products, and so the 8-bit weights, would vary with the thread count.
    """
    basis = np.cos(np.pi / width * np.outer(np.arange(width) + 0.5, np.arange(width))) * np.sqrt(2 / width)
    basis[:, 0] = 0
    return basis


def _single(weight: FloatArray, bias: FloatArray) -> Affine:
    return Affine(weight.astype(np.float32), bias.astype(np.float32))


def _mlp(
    graph: Graph, read: Callable[[str, Affine], str], tokens: str, widen: Affine, narrow: Affine, shape: Shape
) -> str:
    # The neurons with the largest weights fire hundreds of times as hard as the rest, so they stay float32.
    order = np.argsort(-np.linalg.norm(widen.weight, axis=1), kind="stable")
    steep, rest = order[:STEEP_NEURONS], order[STEEP_NEURONS:]
    few = graph.linear(tokens, Affine(widen.weight[steep], widen.bias[steep]))
    few = graph("Gelu", few, approximate=shape.gelu)
    few = graph.linear(few, Affine(narrow.weight[:, steep], narrow.bias))

    many = read(tokens, Affine(widen.weight[rest], widen.bias[rest]))
    many = graph("Gelu", many, approximate=shape.gelu)
    # Each token gets its own scale, or the loudest one would leave the others a few steps each.
    peak = graph("Max", graph("ReduceMax", many, np.array([-1])), np.array(1, np.float32))
    unbiased = Affine(narrow.weight[:, rest], np.zeros_like(narrow.bias))
    many = graph.linear_int8(graph("Mul", many, graph("Reciprocal", peak)), unbiased)
    return graph("Add", graph("Mul", many, peak), few)
