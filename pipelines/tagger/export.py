"""Write a trained network as a tagger folder: ONNX graphs that read one window a call, with int8 weights.

The graphs are laid out by hand from ONNX Runtime's fused operators, which a traced export doesn't reach. The one for
processors multiplies in int8. Those operators have no CUDA kernels, so a second multiplies the same weights as floats.
"""

from __future__ import annotations

import json
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data
from tokenizers import Tokenizer
from torch import Tensor, nn

from fiducia.aspects.tagger import GRAPH_FILES, SCOUT_FILE, SETTINGS_FILE, TOKENIZER_FILE, WEIGHTS_FILE, Settings
from tagger.network import POLARITIES, TAGS, Layer, Network
from tagger.scout import KERNEL, Scout

RUNTIME_DOMAIN = "com.microsoft"
# Processors without VNNI add pairs of u8 x s8 products in 16 bits. 2 x 255 x 63 fits; 2 x 255 x 127 saturates.
WEIGHT_LIMIT = 63
# Polarity is worked out for each token that is at most this likely to lie outside every dish.
OUTSIDE_LIMIT = 0.8


def array(weight: Tensor) -> np.ndarray:
    return weight.detach().cpu().numpy()


def quantise(weights: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Round each row to int8 on a scale of its own."""
    scales = np.maximum(np.abs(weights).max(axis=1), 1e-8) / limit
    return np.round(weights / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class Weights:
    """The file of large constants, which the graphs share."""

    def __init__(self) -> None:
        self.offsets: dict[bytes, int] = {}
        self.size = 0

    def constant(self, value: np.ndarray, name: str) -> onnx.TensorProto:
        tensor = numpy_helper.from_array(value, name)
        data = tensor.raw_data
        if len(data) > 1024:
            if data not in self.offsets:
                self.offsets[data] = self.size
                self.size += len(data)
            set_external_data(tensor, WEIGHTS_FILE, self.offsets[data], len(data))
            tensor.ClearField("raw_data")
        return tensor


class Graph:
    def __init__(self, prefix: str, weights: Weights, int8: bool) -> None:
        self.weights, self.int8 = weights, int8
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.names = (f"{prefix}{number}" for number in count())

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Append a node; arrays among its inputs become constants."""
        names = []
        for value in inputs:
            if isinstance(value, np.ndarray):
                self.constants.append(self.weights.constant(value, next(self.names)))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [next(self.names)], **attributes))
        return self.nodes[-1].output[0]

    def finish(self, inputs: list[onnx.ValueInfoProto], **outputs: tuple[str, int]) -> onnx.GraphProto:
        described = []
        for name, (value, width) in outputs.items():
            self.nodes.append(helper.make_node("Identity", [value], [name]))
            described.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, width]))
        return helper.make_graph(self.nodes, next(self.names), inputs, described, self.constants)

    def linear(self, states: str, part: nn.Linear) -> str:
        weights, scales = quantise(array(part.weight), WEIGHT_LIMIT)
        bias = array(part.bias)
        if self.int8:
            return self.add("DynamicQuantizeMatMul", states, weights.T, scales, "", bias, domain=RUNTIME_DOMAIN)
        floats = self.add("Mul", self.add("Cast", weights.T, to=TensorProto.FLOAT), scales)
        return self.add("Add", self.add("MatMul", states, floats), bias)

    def norm(self, states: str, skipped: str, part: nn.LayerNorm) -> str:
        total = self.add("Add", states, skipped)
        return self.add("LayerNormalization", total, array(part.weight), array(part.bias), epsilon=part.eps)

    def layer(self, states: str, context: str, layer: Layer) -> str:
        parts = self.linear(states, layer.query), self.linear(context, layer.key), self.linear(context, layer.value)
        attended = self.add("MultiHeadAttention", *parts, num_heads=layer.heads, domain=RUNTIME_DOMAIN)
        states = self.norm(self.linear(attended, layer.merge), states, layer.attention_norm)
        inner = self.add("Gelu", self.linear(states, layer.expand))
        return self.norm(self.linear(inner, layer.shrink), states, layer.output_norm)

    def head(self, states: str, part: nn.Linear) -> str:
        rows = self.add("Squeeze", states, np.array([0]))
        logits = self.add("Gemm", rows, array(part.weight), array(part.bias), transB=1)
        return self.add("Softmax", logits)


def look_up(graph: Graph, table: Tensor) -> str:
    words, scales = quantise(array(table), 127)
    rows = graph.add("Cast", graph.add("Gather", words, "tokens"), to=TensorProto.FLOAT)
    return graph.add("Mul", rows, graph.add("Gather", scales[:, None], "tokens"))


def embed(graph: Graph, network: Network) -> str:
    rows = look_up(graph, network.words.weight)
    positions = graph.add("Slice", array(network.positions.weight), np.array([0]), graph.add("Shape", "tokens"))
    return graph.norm(graph.add("Unsqueeze", rows, np.array([0])), positions, network.input_norm)


def polarity_branch(graph: Graph, network: Network, context: str, chosen: str, blank: str) -> onnx.GraphProto:
    states = graph.add("Gather", context, graph.add("Squeeze", chosen, np.array([1])), axis=1)
    for layer in network.layers[network.shape.full_layers :]:
        states = graph.layer(states, context, layer)
    found = graph.add("ScatterND", blank, chosen, graph.head(states, network.polarity_head))
    return graph.finish([], found=(found, POLARITIES))


def build_model(network: Network, weights: Weights, int8: bool) -> onnx.ModelProto:
    """The graph takes `tokens` and gives, per token, the probabilities `tags` and `polarities` (0 far from dishes)."""
    graph = Graph("tag", weights, int8)
    context = embed(graph, network)
    for layer in network.layers[: network.shape.full_layers]:
        context = graph.layer(context, context, layer)
    tags = graph.head(context, network.tag_head)
    in_dish = graph.add("Less", graph.add("Gather", tags, np.array(0), axis=1), np.array(OUTSIDE_LIMIT, np.float32))
    chosen = graph.add("Transpose", graph.add("NonZero", in_dish))
    blank = graph.add("MatMul", tags, np.zeros((TAGS, POLARITIES), np.float32))
    polarities = graph.add(
        "If",
        graph.add("Greater", graph.add("Size", chosen), np.array(0)),
        then_branch=polarity_branch(Graph("polarity", weights, int8), network, context, chosen, blank),
        else_branch=Graph("exit", weights, int8).finish([], nothing=(blank, POLARITIES)),
    )
    return as_model(graph, tags=(tags, TAGS), polarities=(polarities, POLARITIES))


def build_scout(scout: Scout, weights: Weights) -> onnx.ModelProto:
    """The graph takes any number of `tokens`, and gives each one's `chances` of being in a dish's name."""
    graph = Graph("scout", weights, int8=False)
    states = graph.add("Unsqueeze", graph.add("Transpose", look_up(graph, scout.table())), np.array([0]))
    for layer in scout.layers:
        mixed = graph.add("Conv", states, array(layer.weight), array(layer.bias), pads=[KERNEL // 2] * 2)
        states = graph.add("Add", states, graph.add("Relu", mixed))
    odds = graph.add("Conv", states, array(scout.head.weight), array(scout.head.bias))
    return as_model(graph, chances=(graph.add("Reshape", graph.add("Sigmoid", odds), np.array([-1, 1])), 1))


def as_model(graph: Graph, **outputs: tuple[str, int]) -> onnx.ModelProto:
    return helper.make_model(
        graph.finish([helper.make_tensor_value_info("tokens", TensorProto.INT64, ["length"])], **outputs),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME_DOMAIN, 1)],
        ir_version=9,
    )


def export(network: Network, scout: Scout, tokenizer: Tokenizer, settings: Settings, folder: Path) -> None:
    weights = Weights()
    for device, name in GRAPH_FILES.items():
        (folder / name).write_bytes(build_model(network, weights, int8=device == "cpu").SerializeToString())
    (folder / SCOUT_FILE).write_bytes(build_scout(scout, weights).SerializeToString())
    (folder / WEIGHTS_FILE).write_bytes(b"".join(weights.offsets))
    tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    (folder / SETTINGS_FILE).write_text(json.dumps(settings._asdict(), indent=2) + "\n", encoding="utf-8")
