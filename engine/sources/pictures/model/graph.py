"""DINOv2-small as an ONNX graph, built from its published weights, so that running it needs no PyTorch.

The network is the ViT-S/14 of Oquab et al. 2023, "DINOv2: Learning Robust Visual Features without Supervision".
"""

from collections.abc import Mapping
from math import isqrt
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ....base.arrays import Floats
from .network import SIDE

PATCH, WIDTH, HEADS, BLOCKS = 14, 384, 6, 12
GRID = SIDE // PATCH
# The middle of the network keeps the texture that its end has abstracted away, and a specimen is usually near the
# center. Both were chosen on the blood and eurosat pictures. The blocks count from 1, and the spread is in patches.
TEXTURE_BLOCKS, CENTER_SPREAD = (7, 8, 9), 4
_MEAN, _SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_EPSILON = 1e-6
# Seven bits and no more: on processors without VNNI, sums of products of full bytes saturate.
_LARGEST_WEIGHT = 63
# The slope in Keys's cubic kernel that PyTorch's bicubic resizing uses.
_CUBIC_SLOPE = -0.75
_RUNTIME = "com.microsoft"


def build_graph(weights: Mapping[str, Floats]) -> onnx.ModelProto:
    """From `pixels`, 224 × 224 × 3 bytes, to 768 `features`: the class token, then the middle blocks' patches."""
    graph = _Graph(weights)
    tokens, textures = graph.embed("pixels"), []
    for number in range(1, BLOCKS + 1):
        tokens = graph.block(tokens, f"encoder.layer.{number - 1}", only_class_token=number == BLOCKS)
        if number in TEXTURE_BLOCKS:
            textures.append(graph.node("MatMul", center_weights()[None], graph.norm(tokens, "layernorm")))
    features = graph.node("Concat", graph.norm(tokens, "layernorm"), graph.node("Mean", *textures), axis=2)
    whole = helper.make_graph(
        graph.nodes,
        "dinov2-small",
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, [SIDE, SIDE, 3])],
        [helper.make_tensor_value_info(features, TensorProto.FLOAT, [1, 1, 2 * WIDTH])],
        graph.constants,
    )
    versions = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(whole, ir_version=9, opset_imports=versions)


def center_weights() -> Floats:
    """A weight per token, summing to 1: none for the class token, and a bell over the patches."""
    bell = np.exp(-0.5 * ((np.arange(GRID) - (GRID - 1) / 2) / CENTER_SPREAD) ** 2)
    return np.append(0, np.outer(bell, bell)) / bell.sum() ** 2


class _Graph:
    """Each method adds nodes, and returns the name of its result. Tokens are 1 × tokens × width."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is a name, or the values of a constant."""
        names = [one if isinstance(one, str) else self._constant(np.asarray(one)) for one in inputs]
        output = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def embed(self, pixels: str) -> str:
        values = self.node("Cast", pixels, to=TensorProto.FLOAT)
        cut = self.node("Transpose", self.node("Reshape", values, [GRID, PATCH, GRID, PATCH * 3]), perm=[0, 2, 1, 3])
        patches = self.node("Reshape", cut, [1, GRID**2, -1])
        kernel, bias = self._parameters("embeddings.patch_embeddings.projection")
        # The pixels' normalization is linear, so the kernel takes it in.
        kernel = kernel.transpose(0, 2, 3, 1) / _SPREAD
        positions = self._weights["embeddings.position_embeddings"][0]
        offset = bias - (kernel * _MEAN).sum(axis=(1, 2, 3)) + _resampled(positions[1:])
        embedded = self.node("Add", self.node("MatMul", patches, kernel.reshape(WIDTH, -1).T / 255), offset)
        return self.node("Concat", self._weights["embeddings.cls_token"] + positions[0], embedded, axis=1)

    def block(self, tokens: str, name: str, only_class_token: bool) -> str:
        """Of the last block only the class token is used, so the other tokens' results are not computed."""
        normed = asking = self.norm(tokens, f"{name}.norm1")
        if only_class_token:
            tokens, asking = (self.node("Slice", one, [0], [1], [1]) for one in (tokens, normed))
        inputs = {"query": asking, "key": normed, "value": normed}
        projected = [self._linear(one, f"{name}.attention.attention.{role}") for role, one in inputs.items()]
        mixed = self.node("MultiHeadAttention", *projected, domain=_RUNTIME, num_heads=HEADS)
        tokens = self.node("Add", tokens, self._linear(mixed, f"{name}.attention.output.dense", f"{name}.layer_scale1"))
        hidden = self.node("Gelu", self._linear(self.norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1"))
        return self.node("Add", tokens, self._linear(hidden, f"{name}.mlp.fc2", f"{name}.layer_scale2"))

    def norm(self, tokens: str, name: str) -> str:
        return self.node("LayerNormalization", tokens, *self._parameters(name), epsilon=_EPSILON)

    def _linear(self, tokens: str, name: str, layer_scale: str = "") -> str:
        """In integers, with a scale per output. The inputs are rounded to bytes as the graph runs."""
        weight, bias = self._parameters(name)
        gain = self._weights[f"{layer_scale}.lambda1"] if layer_scale else 1
        weight, bias = weight.T * gain, bias * gain
        step = np.maximum(np.abs(weight).max(axis=0) / _LARGEST_WEIGHT, 1e-20)
        rounded = np.rint(weight / step).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", tokens, rounded, step, "", bias, domain=_RUNTIME)

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _constant(self, values: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        values = values.astype(np.float32) if values.dtype.kind == "f" else values
        self.constants.append(numpy_helper.from_array(values, name))
        return name


def _resampled(positions: Floats) -> Floats:
    """The position embeddings, learned on a finer grid, on this one."""
    side, slope = isqrt(len(positions)), _CUBIC_SLOPE
    gap = np.abs((np.arange(GRID)[:, None] + 0.5) * side / GRID - 0.5 - np.arange(-1, side + 1))
    near, far = ((slope + 2) * gap - (slope + 3)) * gap**2 + 1, slope * (((gap - 5) * gap + 8) * gap - 4)
    # Past the edge, the cubic reads the outermost position again.
    kernel = np.select([gap <= 1, gap < 2], [near, far]) @ np.pad(np.eye(side), ((1, 1), (0, 0)), mode="edge")
    return np.kron(kernel, kernel) @ positions
