"""The training loop."""

from __future__ import annotations

import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from tagger.network import Network

IGNORED = -100
FEWEST_TO_CALIBRATE = 50
TEMPERATURES = (0.85, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0, 2.5)


@dataclass(frozen=True)
class Window:
    """One window of a labelled review. `polarities` has a row of weights for each position in `chosen`."""

    tokens: np.ndarray
    tags: np.ndarray
    chosen: np.ndarray
    polarities: np.ndarray


@dataclass(frozen=True)
class Recipe:
    passes: int
    rate: float
    dropout: float = 0.1
    frozen_layers: int = 0
    batch_tokens: int = 1536
    seed: int = 0


Loss = Callable[[Network, list[Window], str], tuple[Tensor, Tensor]]


def batches(windows: Iterable[Window], batch_tokens: int, rng: random.Random) -> list[list[Window]]:
    """Group windows of like length, so that little work goes to padding."""
    groups: list[list[Window]] = [[]]
    longest = 0
    for window in sorted(windows, key=lambda window: len(window.tokens) * rng.uniform(0.95, 1.05)):
        longest = max(longest, len(window.tokens))
        if groups[-1] and longest * (len(groups[-1]) + 1) > batch_tokens:
            groups.append([])
        groups[-1].append(window)
    rng.shuffle(groups)
    return groups


def padded(arrays: Iterable[np.ndarray], filler: int, device: str) -> Tensor:
    return pad_sequence([torch.from_numpy(array) for array in arrays], True, filler).to(device)


def _has_bfloat16(device: str) -> bool:
    """Where it has to be emulated, it is many times slower than 32 bits."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu.get_capabilities().get("avx512_bf16", False)


def encode(network: Network, batch: list[Window], device: str) -> list[Tensor]:
    tokens = padded((window.tokens for window in batch), IGNORED, device)
    chosen = padded((window.chosen for window in batch), 0, device)
    with torch.autocast(device, torch.bfloat16, enabled=_has_bfloat16(device)):
        outputs = network.encode(tokens.clamp(min=0), tokens != IGNORED, chosen)
    return [output.float() for output in outputs]


def loss_of(network: Network, batch: list[Window], device: str, temperature: float = 1.0) -> tuple[Tensor, Tensor]:
    """Summed losses of the two heads, so that each token and each mention weighs the same in any batch."""
    tags, polarities = network.judge(encode(network, batch, device))
    true_tags = padded((window.tags for window in batch), IGNORED, device)
    true_polarities = padded((window.polarities for window in batch), 0, device)
    return (
        functional.cross_entropy(tags.flatten(0, 1), true_tags.flatten(), reduction="sum"),
        -(true_polarities * (polarities / temperature).log_softmax(-1)).sum(),
    )


def fit(
    network: Network, windows_of_pass: Callable[[int], Iterable[Window]], recipe: Recipe, loss: Loss = loss_of
) -> Iterator[int]:
    """Train in place, yielding the number of each finished pass."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(recipe.seed)
    rng = random.Random(recipe.seed)
    network.to(device).train().set_dropout(recipe.dropout)
    if recipe.frozen_layers:
        for part in (network.words, network.positions, network.input_norm, network.layers[: recipe.frozen_layers]):
            part.requires_grad_(False)
    trained = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(trained, recipe.rate, (0.9, 0.98), weight_decay=0.01, fused=True)
    for number in range(recipe.passes):
        steps = batches(windows_of_pass(number), recipe.batch_tokens, rng)
        started, losses = time.monotonic(), np.zeros(2)
        for step, batch in enumerate(steps, 1):
            progress = (number + (step - 0.5) / len(steps)) / recipe.passes
            optimiser.param_groups[0]["lr"] = recipe.rate * min(progress / 0.06, (1 - progress) / 0.94)
            tag_loss, polarity_loss = loss(network, batch, device)
            ((0.5 * tag_loss + polarity_loss) * 30 / recipe.batch_tokens).backward()
            torch.nn.utils.clip_grad_norm_(trained, 5.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            losses += tag_loss.item(), polarity_loss.item()
            if step % 20 == 0 or step == len(steps):
                print(
                    f"pass {number + 1}/{recipe.passes}, step {step}/{len(steps)}: tag loss {losses[0] / step:.1f}, "
                    f"polarity loss {losses[1] / step:.1f}, {time.monotonic() - started:.0f} s",
                    file=sys.stderr,
                )
        yield number + 1


@torch.no_grad()
def calibrate(network: Network, held_out: list[Window]) -> None:
    """Scale the polarity head so that its probabilities fit reviews that it didn't train on."""
    if len(held_out) < FEWEST_TO_CALIBRATE:
        return
    network.cpu().eval()
    groups = batches(held_out, 2048, random.Random(0))
    temperature = min(
        TEMPERATURES, key=lambda trial: sum(loss_of(network, batch, "cpu", trial)[1].item() for batch in groups)
    )
    print(f"temperature {temperature}", file=sys.stderr)
    for weight in network.polarity_head.parameters():
        weight /= temperature
