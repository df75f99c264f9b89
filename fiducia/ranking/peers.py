"""What a restaurant's likes say of it: branches of a chain share a menu, and neighbours share reviewers."""

import numpy as np
from scipy import sparse

MOST_PEERS = 3000
ROWS_AT_ONCE = 2000
# The likeness, raised to its power, that counts as much as knowing nothing.
PRIOR = 0.01


def peer_means(
    restaurant: np.ndarray, trait: np.ndarray, values: np.ndarray, weights: np.ndarray, power: int
) -> np.ndarray:
    """The others' mean of `values` for each restaurant, weighted by a power of the cosine of their TF-IDF traits.

    `restaurant` and `trait` are codes that occur together. Only the best-described restaurants serve as peers.
    """
    shape = len(values), trait.max(initial=0) + 1
    counts = sparse.csr_array((np.ones(len(trait), np.float32), (restaurant, trait)), shape=shape)
    spread = counts.sign().sum(axis=0)
    profiles = counts.log1p() @ sparse.diags_array(np.log(len(values) / np.maximum(spread, 1)) * (spread > 1))
    profiles = (sparse.diags_array(1 / np.sqrt(profiles.multiply(profiles).sum(axis=1) + 1e-9)) @ profiles).tocsr()
    peers = np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_PEERS]
    known, means = profiles[peers].T.tocsr(), []
    for rows in np.split(np.arange(len(values)), range(ROWS_AT_ONCE, len(values), ROWS_AT_ONCE)):
        likeness = (profiles[rows] @ known).toarray() ** power * (rows[:, None] != peers)
        means.append(likeness @ (weights * values)[peers] / (likeness @ weights[peers] + PRIOR))
    return np.concatenate(means)
