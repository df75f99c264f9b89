"""The tagger's network: a BERT-style encoder whose upper layers run on dish tokens alone.

The lower, full layers read every token and feed the begin/inside/outside head. Only about one token in ten
names a dish, so the layers above let just those tokens attend to the review, and feed the polarity head.
"""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

TAGS = 3
POLARITIES = 4
POSITIONS = 512


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    width: int
    heads: int
    inner: int
    layers: int
    full_layers: int
    epsilon: float
    head_width: int = 64


class Layer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        attended = shape.heads * shape.head_width
        self.query = nn.Linear(shape.width, attended)
        self.key = nn.Linear(shape.width, attended)
        self.value = nn.Linear(shape.width, attended)
        self.merge = nn.Linear(attended, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.expand = nn.Linear(shape.width, shape.inner)
        self.shrink = nn.Linear(shape.inner, shape.width)
        self.output_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.dropout = nn.Dropout(0.0)

    def forward(self, states: Tensor, context: Tensor, visible: Tensor) -> Tensor:
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(states), self.key(context), self.value(context))
        )
        # Spelt out, since torch's fused attention is several times slower to train on a CPU.
        affinity = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2)
        attended = (affinity - 1e4 * (~visible[:, None, None]).to(affinity.dtype)).softmax(-1) @ value
        states = self.attention_norm(states + self.dropout(self.merge(attended.transpose(1, 2).flatten(2))))
        return self.output_norm(states + self.dropout(self.shrink(functional.gelu(self.expand(states)))))


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.words = nn.Embedding(shape.vocabulary, shape.width)
        self.positions = nn.Embedding(POSITIONS, shape.width)
        self.input_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.tag_head = nn.Linear(shape.width, TAGS)
        self.polarity_head = nn.Linear(shape.width, POLARITIES)

    def judge(self, outputs: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Tag logits for every token, and polarity logits for the chosen ones."""
        return self.tag_head(outputs[self.shape.full_layers - 1]), self.polarity_head(outputs[-1])

    def encode(self, tokens: Tensor, visible: Tensor, chosen: Tensor) -> list[Tensor]:
        """Each layer's output: for every token, and above the full layers for the positions in `chosen`."""
        context, outputs = self.input_norm(self.words(tokens) + self.positions.weight[: tokens.shape[1]]), []
        for layer in self.layers[: self.shape.full_layers]:
            outputs.append(context := layer(context, context, visible))
        states = context.gather(1, chosen[..., None].expand(-1, -1, self.shape.width))
        for layer in self.layers[self.shape.full_layers :]:
            outputs.append(states := layer(states, context, visible))
        return outputs

    def set_dropout(self, rate: float) -> None:
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = rate

    def save(self, path: Path) -> None:
        partial = path.with_suffix(".partial")
        torch.save({"shape": asdict(self.shape), "weights": self.state_dict()}, partial)
        partial.replace(path)

    @classmethod
    def load(cls, path: Path) -> Network:
        stored = torch.load(path, map_location="cpu", weights_only=True)
        network = cls(Shape(**stored["shape"]))
        network.load_state_dict(stored["weights"])
        return network

    @classmethod
    def pretrained(cls, name: str, full_layers: int | None = None) -> Network:
        """Start from a BERT or RoBERTa encoder on the Hugging Face hub."""
        from transformers import AutoModel

        source = AutoModel.from_pretrained(name)
        config, embeddings = source.config, source.embeddings
        depth = config.num_hidden_layers
        network = cls(
            Shape(
                vocabulary=config.vocab_size,
                width=config.hidden_size,
                heads=config.num_attention_heads,
                inner=config.intermediate_size,
                layers=depth,
                full_layers=full_layers or depth - 1,
                epsilon=config.layer_norm_eps,
                head_width=config.hidden_size // config.num_attention_heads,
            )
        )
        network.words.load_state_dict(embeddings.word_embeddings.state_dict())
        # RoBERTa keeps two unused rows before its first position.
        positions = embeddings.position_embeddings.weight[-POSITIONS:] + embeddings.token_type_embeddings.weight[0]
        network.positions.load_state_dict({"weight": positions})
        network.input_norm.load_state_dict(embeddings.LayerNorm.state_dict())
        for layer, original in zip(network.layers, source.encoder.layer, strict=True):
            for ours, theirs in _LAYER_PARTS.items():
                layer.get_submodule(ours).load_state_dict(original.get_submodule(theirs).state_dict())
        return network


_LAYER_PARTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "merge": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "shrink": "output.dense",
    "output_norm": "output.LayerNorm",
}
