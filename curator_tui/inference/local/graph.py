"""Turns a BERT, XLM-R or DeBERTa-v3 checkpoint into an int8 ONNX graph for one unpadded text.

The graph takes the text's word vectors and segment ids, so that the large word table can stay on disk.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from curator_tui.inference.local.catalog import LABELS, TELLING_LAYERS, Model

Array = NDArray[Any]
Offsets = tuple[str, str, str]
_FUSED = {"DynamicQuantizeMatMul", "FusedMatMul", "Gelu"}


class Graph:
    def __init__(self, model: Model, config: Mapping[str, Any], weights: Mapping[str, Array]) -> None:
        self.model = model
        self.config = config
        self.weights = weights
        self.width: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self.head_size = self.width // self.heads
        self.relative = config["model_type"] == "deberta-v2"
        self.scale: float = (self.head_size * (3 if self.relative else 1)) ** -0.5
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def build(self) -> ModelProto:
        length = self.op("Shape", "segments")
        states = self.embeddings(length)
        offsets = self.offsets(length) if self.relative else None
        layers = self.config["num_hidden_layers"]
        outputs = []
        for index in range(layers):
            first_only = self.model.task != "embed" and index == layers - 1
            states = self.layer(f"encoder.layer.{index}", states, offsets, first_only)
            outputs.append(states)
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT16, ["tokens", self.width]),
            helper.make_tensor_value_info("segments", TensorProto.INT64, ["tokens"]),
        ]
        output = helper.make_tensor_value_info(self.head(outputs), TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, self.model.name, inputs, [output], self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def op(self, kind: str, *inputs: str | Array | list[int] | int, **attributes: Any) -> str:
        return self.ops(1, kind, *inputs, **attributes)[0]

    def ops(
        self, count: int, kind: str, *inputs: str | Array | list[int] | int, **attributes: Any
    ) -> list[str]:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"n{len(self.nodes)}.{index}" for index in range(count)]
        domain = "com.microsoft" if kind in _FUSED else ""
        self.nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs

    def constant(self, value: Array | list[int] | int) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def affine(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def dense(self, states: str, *names: str) -> str:
        """One int8 product for the named layers side by side, with a scale for each output."""
        weight, bias = (np.concatenate(parts) for parts in zip(*map(self.affine, names), strict=True))
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / 127
        rounded = np.round(weight.T / scale).astype(np.int8)
        if not self.model.spiky:
            return self.op("DynamicQuantizeMatMul", states, rounded, scale, "", bias)
        peaks = self.op("ReduceMax", self.op("Abs", states), axes=[1])
        product = self.op("DynamicQuantizeMatMul", self.op("Div", states, peaks), rounded, scale)
        return self.op("Add", self.op("Mul", product, peaks), bias)

    def exact_dense(self, states: str, name: str) -> str:
        weight, bias = self.affine(name)
        return self.op("Add", self.op("MatMul", states, weight.T), bias)

    def norm(self, states: str, name: str) -> str:
        epsilon = self.config["layer_norm_eps"]
        return self.op("LayerNormalization", states, *self.affine(name), epsilon=epsilon)

    def embeddings(self, length: str) -> str:
        states = self.op("Cast", "words", to=TensorProto.FLOAT)
        if not self.relative:
            first = 2 if self.config["model_type"] == "xlm-roberta" else 0
            positions = self.weights["embeddings.position_embeddings.weight"][first:][: self.model.max_tokens]
            states = self.op("Add", states, self.op("Slice", positions, [0], length))
            # A model with one kind of segment uses it for both texts of a pair.
            segments = self.weights["embeddings.token_type_embeddings.weight"][[0, -1]]
            states = self.op("Add", states, self.op("Gather", segments, "segments"))
        return self.norm(states, "embeddings.LayerNorm")

    def layer(self, name: str, states: str, offsets: Offsets | None, first_only: bool) -> str:
        """Plain operators: on a CPU they beat the runtime's fused attention and skip-normalisation."""
        mixed = self.attention(f"{name}.attention.self", states, offsets)
        if first_only:
            # A classifier reads only the first token of the last layer.
            mixed, states = (self.op("Slice", whole, [0], [1]) for whole in (mixed, states))
        states = self.op("Add", states, self.dense(mixed, f"{name}.attention.output.dense"))
        states = self.norm(states, f"{name}.attention.output.LayerNorm")
        inner = self.op("Gelu", self.dense(states, f"{name}.intermediate.dense"))
        states = self.op("Add", states, self.dense(inner, f"{name}.output.dense"))
        return self.norm(states, f"{name}.output.LayerNorm")

    def attention(self, name: str, states: str, offsets: Offsets | None) -> str:
        names = [f"{name}.{part}{'_proj' if self.relative else ''}" for part in ("query", "key", "value")]
        by_token = self.op("Reshape", self.dense(states, *names), [-1, 3 * self.heads, self.head_size])
        query, key, value = self.ops(3, "Split", self.op("Transpose", by_token, perm=[1, 0, 2]))
        scores = self.op("FusedMatMul", query, key, transB=1, alpha=self.scale)
        if offsets:
            scores = self.op("Add", scores, self.position_scores(query, key, names, offsets))
        mixed = self.op("MatMul", self.op("Softmax", scores), value)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), [-1, self.width])

    def offsets(self, length: str) -> Offsets:
        """The range of relative positions that a text needs, and where `i - j` lies within that range."""
        most = self.model.max_tokens
        steps = self.op("Slice", np.arange(most), [0], length)
        gaps = self.op("Sub", self.op("Unsqueeze", steps, [1]), steps)
        index = self.op("Expand", self.op("Add", gaps, length), [self.heads, 1, 1])
        return self.op("Sub", [most], length), self.op("Add", [most], length), index

    def position_scores(self, query: str, key: str, names: list[str], offsets: Offsets) -> str:
        """DeBERTa's content-to-position and position-to-content scores, their tables projected ahead."""
        start, end, index = offsets
        most = self.model.max_tokens
        table = self.weights["encoder.rel_embeddings.weight"]
        table = table[len(table) // 2 - most : len(table) // 2 + most]
        gain, shift = self.affine("encoder.LayerNorm")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        table = (table - table.mean(axis=1, keepdims=True)) / spread * gain + shift

        def scores(content: str, projection: str) -> str:
            weight, bias = self.affine(projection)
            projected = (table @ weight.T + bias) * self.scale
            positions = projected.reshape(-1, self.heads, self.head_size).transpose(1, 2, 0)
            return self.op("MatMul", content, self.op("Slice", positions, start, end, [2]))

        to_position = self.op("GatherElements", scores(query, names[1]), index, axis=2)
        by_position = self.op("Transpose", scores(key, names[0]), perm=[0, 2, 1])
        to_content = self.op("GatherElements", by_position, index, axis=1)
        return self.op("Add", to_position, to_content)

    def head(self, outputs: list[str]) -> str:
        pooled = self.op("ReduceMean", outputs[-1], axes=[0])
        if self.model.task == "embed":
            return self.op("LpNormalization", pooled, axis=1)
        roberta = self.config["model_type"] == "xlm-roberta"
        inner = self.exact_dense(pooled, "classifier.dense" if roberta else "pooler.dense")
        inner = self.op("Gelu" if self.relative else "Tanh", inner)
        logits = self.exact_dense(inner, "classifier.out_proj" if roberta else "classifier")
        if self.model.task == "rerank":
            return logits
        order = [self.config["label2id"][label] for label in LABELS]
        chances = self.op("Gather", self.op("Softmax", logits), order, axis=1)
        return self.op(
            "Concat", chances, self.op("ReduceMean", outputs[TELLING_LAYERS - 1], axes=[0]), axis=1
        )
