"""DINOv2's and SigLIP's tensors, wired up as ONNX graphs."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from relook.images.encoders.checkpoint import Checkpoint
from relook.images.encoders.graph import Affine, Block, Graph, Shape, transformer
from relook.images.encoders.grid import patch_layer

GELUS = {"gelu": "none", "gelu_pytorch_tanh": "tanh"}
SIGLIP_DEFAULTS: dict[str, Any] = {
    "hidden_size": 768,
    "num_attention_heads": 12,
    "num_hidden_layers": 12,
    "layer_norm_eps": 1e-6,
    "hidden_act": "gelu_pytorch_tanh",
}
"""What transformers assumes where SigLIP's config.json is silent."""

# Each in the order of Block's fields.
DINOV2_PARTS = (
    "norm1 attention.attention.query attention.attention.key attention.attention.value "
    "attention.output.dense norm2 mlp.fc1 mlp.fc2"
)
SIGLIP_PARTS = (
    "layer_norm1 self_attn.q_proj self_attn.k_proj self_attn.v_proj "
    "self_attn.out_proj layer_norm2 mlp.fc1 mlp.fc2"
)


def convertible(checkpoint: Checkpoint) -> bool:
    """Whether the graphs here describe this model, and it is small enough for one ONNX file."""
    config = SIGLIP_DEFAULTS | checkpoint.vision
    telling = {
        "dinov2": ["encoder.layer.0.attention.attention.query.bias", "encoder.layer.0.mlp.fc1.bias"],
        "siglip": ["vision_model.head.probe", "text_model.head.bias"],
    }.get(checkpoint.kind)
    return (
        telling is not None
        and config["hidden_act"] in GELUS
        and config["hidden_size"] <= 1200
        and all(map(checkpoint.holds, telling))
    )


def dinov2(checkpoint: Checkpoint, layers: Sequence[int]) -> bytes:
    """From `patches` and `positions` to each of `layers`' tokens after the final norm, class token first."""
    graph, shape = Graph(), _shape(checkpoint.config)
    tokens, inputs = _embedded(graph, checkpoint, "embeddings.patch_embeddings.projection")
    first = (
        checkpoint.tensor("embeddings.cls_token") + checkpoint.tensor("embeddings.position_embeddings")[:, :1]
    )
    tokens = graph("Concat", first, tokens, axis=1)
    outputs = transformer(graph, tokens, _dinov2_blocks(checkpoint, max(layers)), shape, layers)
    norm = _affine(checkpoint, "layernorm")
    return graph.model(inputs, [graph.norm(each, norm, shape) for each in outputs])


def siglip_vision(checkpoint: Checkpoint) -> bytes:
    """From `patches` and `positions` to the image's vector, followed by its patch tokens."""
    graph, config = Graph(), SIGLIP_DEFAULTS | checkpoint.vision
    shape = _shape(config)
    tokens, inputs = _embedded(graph, checkpoint, "vision_model.embeddings.patch_embedding")
    tokens = _siglip_layers(graph, tokens, checkpoint, "vision_model", config)
    tokens = graph.norm(tokens, _affine(checkpoint, "vision_model.post_layernorm"), shape)
    return graph.model(inputs, [graph("Concat", _pooled(graph, tokens, checkpoint, shape), tokens, axis=1)])


def siglip_text(checkpoint: Checkpoint) -> bytes:
    """From the padded text's embedded `words` to its vector."""
    graph, config = Graph(), SIGLIP_DEFAULTS | checkpoint.config.get("text_config", {})
    shape = _shape(config)
    tokens = graph("Add", "words", checkpoint.tensor("text_model.embeddings.position_embedding.weight"))
    tokens = _siglip_layers(graph, tokens, checkpoint, "text_model", config)
    last = graph("Gather", tokens, np.array(-1), axis=1)
    last = graph.norm(last, _affine(checkpoint, "text_model.final_layer_norm"), shape)
    vector = graph.linear(last, _affine(checkpoint, "text_model.head"))
    return graph.model({"words": [1, "tokens", shape.width]}, [vector])


def _shape(config: dict[str, Any]) -> Shape:
    sizes = config["hidden_size"], config["num_attention_heads"]
    return Shape(*sizes, config["layer_norm_eps"], GELUS[config["hidden_act"]])


def _affine(checkpoint: Checkpoint, name: str) -> Affine:
    return Affine(checkpoint.tensor(f"{name}.weight"), checkpoint.tensor(f"{name}.bias"))


def _block(checkpoint: Checkpoint, prefix: str, parts: str, delicate: bool = False) -> Block:
    return Block._make([*(_affine(checkpoint, prefix + part) for part in parts.split()), delicate])


def _embedded(graph: Graph, checkpoint: Checkpoint, name: str) -> tuple[str, dict[str, list[int | str]]]:
    """The patch tokens, and the shapes of the graph's inputs."""
    layer = patch_layer(_affine(checkpoint, name), *checkpoint.colour_scale)
    width, values = layer.weight.shape
    tokens = graph("Add", graph.linear("patches", layer), "positions")
    return tokens, {"patches": [1, "tokens", values], "positions": ["tokens", width]}


def _dinov2_blocks(checkpoint: Checkpoint, count: int) -> Iterator[Block]:
    def scaled(layer: Affine, name: str) -> Affine:
        scale = checkpoint.tensor(f"{name}.lambda1")
        return Affine(layer.weight * scale[:, None], layer.bias * scale)

    for number in range(count):
        prefix = f"encoder.layer.{number}."
        block = _block(checkpoint, prefix, DINOV2_PARTS)
        yield block._replace(
            mix=scaled(block.mix, prefix + "layer_scale1"),
            narrow=scaled(block.narrow, prefix + "layer_scale2"),
        )


def _siglip_layers(
    graph: Graph, tokens: str, checkpoint: Checkpoint, tower: str, config: dict[str, Any]
) -> str:
    def block(number: int) -> Block:
        # The first block's norms scale channels very unevenly. In 8 bits it would cause most of the error.
        delicate = number == 0 and tower == "vision_model"
        return _block(checkpoint, f"{tower}.encoder.layers.{number}.", SIGLIP_PARTS, delicate)

    count = config["num_hidden_layers"]
    return transformer(graph, tokens, map(block, range(count)), _shape(config), [count])[0]


def _pooled(graph: Graph, tokens: str, checkpoint: Checkpoint, shape: Shape) -> str:
    """SigLIP's head: one learnt query attends to the patches, and an MLP follows."""
    head = "vision_model.head."
    packed = (np.split(checkpoint.tensor(f"{head}attention.in_proj_{part}"), 3) for part in Affine._fields)
    query, key, value = map(Affine, *packed)
    probe = graph.constant(checkpoint.tensor(head + "probe") @ query.weight.T + query.bias)
    pooled = graph.attend(probe, graph.linear(tokens, key), graph.linear(tokens, value), shape)
    pooled = graph.linear(pooled, _affine(checkpoint, head + "attention.out_proj"))
    hidden = graph.norm(pooled, _affine(checkpoint, head + "layernorm"), shape)
    hidden = graph(
        "Gelu", graph.linear(hidden, _affine(checkpoint, head + "mlp.fc1")), approximate=shape.gelu
    )
    return graph("Add", pooled, graph.linear(hidden, _affine(checkpoint, head + "mlp.fc2")))
