"""Conditional logistic regression: which of a case's options get chosen."""

from typing import NamedTuple

import numpy as np

from orders_knn.arrays import starts_of

# The pull towards the starting weights, worth some tens of cases. It is all that a log too small to tune on has.
SHRINKAGE = 10.0
MOST_STEPS = 20
SMALLEST_GAIN = 0.05


class Choices(NamedTuple):
    """The options of several cases, end to end: `sizes` of them in each. `offsets` adds to an option's log-odds."""

    sizes: np.ndarray
    features: np.ndarray
    offsets: np.ndarray
    chosen: np.ndarray


def fit_weights(parts: list[Choices], start: np.ndarray) -> np.ndarray:
    """The weights under which the choices are likeliest, by Newton's method with step halving.

    >>> options = Choices(np.full(500, 2), np.tile([[1.0], [0.0]], (500, 1)), np.zeros(1000), np.tile([1, 0], 500))
    >>> bool(fit_weights([options], np.zeros(1))[0] > 2)
    True
    """
    if not any(len(part.sizes) for part in parts):
        return start
    sizes, features, offsets, chosen = map(np.concatenate, zip(*parts, strict=True))
    firsts = starts_of(sizes)[:-1]
    # A user who chose nine restaurants counts three times, not nine.
    case_weights = np.sqrt(np.add.reduceat(chosen, firsts))
    option_weights = np.repeat(case_weights, sizes)
    targets = chosen / option_weights

    def assess(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = features @ weights + offsets
        logits -= np.repeat(np.maximum.reduceat(logits, firsts), sizes)
        logits -= np.repeat(np.log(np.add.reduceat(np.exp(logits), firsts)), sizes)
        return SHRINKAGE / 2 * np.sum((weights - start) ** 2) - targets @ logits, np.exp(logits) * option_weights

    weights = start
    loss, expected = assess(weights)
    for _ in range(MOST_STEPS):
        weighted = features * expected[:, None]
        sums = np.add.reduceat(weighted, firsts)
        gradient = (expected - targets) @ features + SHRINKAGE * (weights - start)
        hessian = weighted.T @ features - (sums.T / case_weights) @ sums + SHRINKAGE * np.eye(len(start))
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < SMALLEST_GAIN:
            break
        while (trial := assess(weights - step))[0] > loss:
            step /= 2
        weights, (loss, expected) = weights - step, trial
    # Rounding hides the last bits, which vary with the number of BLAS threads.
    return weights.round(4)
