"""The scout: a small convolution that finds the sentences which may name a dish."""

from __future__ import annotations

import random
import sys
from collections.abc import Callable, Iterable, Set

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fiducia.aspects.scouting import sentences
from tagger.fitting import IGNORED, Window, batches, padded

WIDTH = 64
KERNEL = 5
LAYERS = 2
RATE = 3e-3
BATCH_TOKENS = 4096
# With fewer held-out mentions than this, nothing shows what the scout would miss, so every sentence is read.
FEWEST_TO_TRUST = 500


class Scout(nn.Module):
    """A word starts from the encoder's own embedding, so that the scout knows foods that no label names."""

    def __init__(self, words: Tensor) -> None:
        super().__init__()
        self.known = functional.layer_norm(words.detach().cpu(), words.shape[1:])
        self.project = nn.Sequential(nn.Linear(words.shape[1], 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))
        self.layers = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, KERNEL, padding="same") for _ in range(LAYERS))
        self.head = nn.Conv1d(WIDTH, 1, 1)

    def table(self) -> Tensor:
        return self.project(self.known)

    def forward(self, tokens: Tensor) -> Tensor:
        """The log-odds that each token is part of a dish's name."""
        distinct, places = tokens.clamp(min=0).unique(return_inverse=True)
        visible = (tokens != IGNORED)[:, None]
        words = self.project(functional.dropout(self.known[distinct], 0.1, self.training))
        states = functional.embedding(places, words).transpose(1, 2)
        for layer in self.layers:
            states = states + layer(states * visible).relu()
        return self.head(states)[:, 0]


def _unframed(arrays: Iterable[np.ndarray]) -> Tensor:
    return padded((array[1:-1] for array in arrays), IGNORED, "cpu")


def fit_scout(words: Tensor, windows_of_pass: Callable[[int], Iterable[Window]], passes: int) -> Scout:
    torch.manual_seed(0)
    scout = Scout(words)
    optimiser = torch.optim.AdamW(scout.parameters(), RATE, weight_decay=0.05)
    for number in range(passes):
        steps = batches(windows_of_pass(number), BATCH_TOKENS, random.Random(number))
        for step, batch in enumerate(steps):
            optimiser.param_groups[0]["lr"] = RATE * (1 - (number + step / len(steps)) / passes)
            tags = _unframed(window.tags for window in batch)
            odds = scout(_unframed(window.tokens for window in batch))[tags != IGNORED]
            functional.binary_cross_entropy_with_logits(odds, (tags[tags != IGNORED] > 0).float()).backward()
            optimiser.step()
            optimiser.zero_grad()
        print(f"scout: pass {number + 1}/{passes}", file=sys.stderr)
    return scout.eval()


@torch.no_grad()
def least_doubt(scout: Scout, held_out: Iterable[Window], stops: Set[int], misses: float) -> float:
    """The chance below which sentences can be passed over, at the cost of this share of held-out mentions."""
    peaks = []
    for window in (window for window in held_out if window.tags.any()):
        chances, starts = scout(_unframed([window.tokens]))[0].sigmoid().numpy(), window.tags[1:-1] == 1
        for sentence in sentences(window.tokens[1:-1].tolist(), stops):
            peaks += [chances[sentence].max()] * starts[sentence].sum()
    return round(float(np.quantile(peaks, misses)), 4) if misses and len(peaks) >= FEWEST_TO_TRUST else 0.0
