"""Making a network thinner by dropping the attention heads and inner units that the task needs least."""

import random
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from tagger.fitting import IGNORED, Loss, Window, batches, encode, loss_of, padded
from tagger.network import Network

MEASURED_BATCHES = 200
RIDGE = 1e-3
TEMPERATURE = 2.0


def prune(network: Network, windows: list[Window], head_share: float, unit_share: float) -> Network:
    """Keep these shares: the parts whose silencing would most change the loss, to first order."""
    # Frozen layers are pruned too, and so need their gradients.
    shape = network.cpu().eval().requires_grad_().shape
    head_use, unit_use = torch.zeros(shape.layers, shape.heads), torch.zeros(shape.layers, shape.inner)
    moments: dict[nn.Module, Tensor] = {}

    def record(part: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].detach().flatten(0, 1).float()
        with torch.autocast("cpu", enabled=False):
            moments[part] = moments.get(part, 0) + rows.T @ rows

    hooks = [part.register_forward_pre_hook(record) for layer in network.layers for part in (layer.merge, layer.shrink)]
    for batch in batches(windows, 512, random.Random(0))[:MEASURED_BATCHES]:
        network.zero_grad()
        torch.add(*loss_of(network, batch, "cpu")).backward()
        with torch.no_grad():
            for number, layer in enumerate(network.layers):
                merge, shrink = layer.merge.weight, layer.shrink.weight
                head_use[number] += (merge * merge.grad).sum(0).view(shape.heads, -1).sum(1).abs()
                unit_use[number] += (shrink * shrink.grad).sum(0).abs()
    for hook in hooks:
        hook.remove()

    thin = Network(replace(shape, heads=round(shape.heads * head_share), inner=round(shape.inner * unit_share)))
    weights = network.state_dict()
    for number in range(shape.layers):
        heads = head_use[number].topk(thin.shape.heads).indices
        channels = (heads[:, None] * shape.head_width + torch.arange(shape.head_width)).flatten()
        units = unit_use[number].topk(thin.shape.inner).indices
        for part, kept in (("query", channels), ("key", channels), ("value", channels), ("expand", units)):
            for name in (f"layers.{number}.{part}.weight", f"layers.{number}.{part}.bias"):
                weights[name] = weights[name][kept]
        for part, kept in (("merge", channels), ("shrink", units)):
            name = f"layers.{number}.{part}"
            weights[f"{name}.weight"] = _refit(weights[f"{name}.weight"], moments[network.get_submodule(name)], kept)
    thin.load_state_dict(weights)
    return thin


def _refit(weight: Tensor, moments: Tensor, kept: Tensor) -> Tensor:
    """The weights on the kept inputs that come nearest, by least squares, to what all the inputs gave."""
    moments = moments + RIDGE * moments.diagonal().mean() * torch.eye(len(moments))
    return torch.linalg.solve(moments[kept][:, kept], moments[kept] @ weight.T).T


def imitation(original: Network) -> Loss:
    """A loss that draws a pruned network back to the original: to its probabilities, and to its layers' outputs.

    Labels alone don't bring back what pruning took, since they say so little about each token.
    """

    def loss(network: Network, batch: list[Window], device: str) -> tuple[Tensor, Tensor]:
        with torch.no_grad():
            wanted = encode(original.to(device).eval(), batch, device)
            wanted_logits = original.judge(wanted)
        outputs, full = encode(network, batch, device), network.shape.full_layers
        tokens = padded((window.tokens for window in batch), IGNORED, device) != IGNORED
        mentions = padded((window.polarities for window in batch), 0, device).sum(-1)
        gaps = [(ours - theirs).square().mean(-1) / theirs.var() for ours, theirs in zip(outputs, wanted, strict=True)]
        tags, polarities = map(_divergence, network.judge(outputs), wanted_logits)
        return (
            ((tags + torch.stack(gaps[:full]).mean(0)) * tokens).sum(),
            ((polarities + gaps[-1]) * mentions).sum(),
        )

    return loss


def _divergence(ours: Tensor, theirs: Tensor) -> Tensor:
    ours, theirs = ((logits / TEMPERATURE).log_softmax(-1) for logits in (ours, theirs))
    return TEMPERATURE**2 * functional.kl_div(ours, theirs, reduction="none", log_target=True).sum(-1)
