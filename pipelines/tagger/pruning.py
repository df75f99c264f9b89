"""Making a network thinner by dropping the attention heads and inner units that the task needs least."""

import random
from dataclasses import replace

import torch

from tagger.fitting import Window, batches, loss_of
from tagger.network import Network

MEASURED_BATCHES = 100


def prune(network: Network, windows: list[Window], keep: float) -> Network:
    """Importance is the first-order change in the loss from silencing a part, summed over batches."""
    shape = network.cpu().eval().shape
    head_use, unit_use = torch.zeros(shape.layers, shape.heads), torch.zeros(shape.layers, shape.inner)
    for batch in batches(windows, 512, random.Random(0))[:MEASURED_BATCHES]:
        network.zero_grad()
        torch.add(*loss_of(network, batch, "cpu")).backward()
        with torch.no_grad():
            for number, layer in enumerate(network.layers):
                merge, shrink = layer.merge.weight, layer.shrink.weight
                head_use[number] += (merge * merge.grad).sum(0).view(shape.heads, -1).sum(1).abs()
                unit_use[number] += (shrink * shrink.grad).sum(0).abs()

    thin = Network(replace(shape, heads=round(shape.heads * keep), inner=round(shape.inner * keep)))
    weights = network.state_dict()
    for number in range(shape.layers):
        heads = head_use[number].topk(thin.shape.heads).indices
        channels = (heads[:, None] * shape.head_width + torch.arange(shape.head_width)).flatten()
        units = unit_use[number].topk(thin.shape.inner).indices
        for part, kept in (("query", channels), ("key", channels), ("value", channels), ("expand", units)):
            for name in (f"layers.{number}.{part}.weight", f"layers.{number}.{part}.bias"):
                weights[name] = weights[name][kept]
        for name, kept in ((f"layers.{number}.merge.weight", channels), (f"layers.{number}.shrink.weight", units)):
            weights[name] = weights[name][:, kept]
    thin.load_state_dict(weights)
    return thin
