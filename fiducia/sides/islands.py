"""Setting labelled dots out as a map on which no two labels overlap. Lengths are in label heights."""

import numpy as np

LETTER_WIDTH = 0.56
DOT_AND_LABEL = 3.4
LABEL_GAP = 1.0
SHORE = 2.2
# Width over height, of an island and of the map.
SHAPE = np.array([1.6, 1])
_AROUND = np.array(
    [(x, y) for x in np.linspace(-1, 1, 5) for y in np.linspace(-1, 1, 5) if max(abs(x), abs(y)) == 1], float
)


def islands(letters: np.ndarray, communities: np.ndarray, ties: np.ndarray) -> tuple[np.ndarray, tuple[float, float]]:
    """Each dot's place, from 0 to 1, and the map's width and height. Earlier dots go nearer their island's middle."""
    if not len(letters):
        return np.empty((0, 2)), (1.0, 1.0)
    boxes = np.column_stack([np.maximum(letters, 4) * LETTER_WIDTH + LABEL_GAP, np.full(len(letters), DOT_AND_LABEL)])
    belongs = communities == np.unique(communities)[:, None]
    points, extents = np.zeros_like(boxes), np.zeros((len(belongs), 2))
    for number, own in enumerate(belongs):
        points[own], extents[number] = _pack(boxes[own], ties[own][:, own])
    largest = np.argsort(-extents.prod(axis=1), kind="stable")
    belongs = belongs[largest].astype(float)
    middles, size = _pack(extents[largest] + 2 * SHORE, belongs @ ties @ belongs.T, framed=True)
    return (points + belongs.T @ middles) / size + 0.5, (float(size[0]), float(size[1]))


def _pack(boxes: np.ndarray, ties: np.ndarray, framed: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Add each box beside an earlier one, near the middle and its ties. Return their centres and their extent.

    With `framed`, what counts most is that they fit a small frame of the same shape.
    """
    centres = np.zeros_like(boxes)
    for new in range(1, len(boxes)):
        placed, reach = centres[:new], (boxes[:new] + boxes[new]) / 2
        spots = (placed[:, None] + reach[:, None] * _AROUND).reshape(-1, 2)
        spots = spots[(np.abs(spots[:, None] - placed) >= reach - 1e-9).any(axis=2).all(axis=1)]
        pull = ties[new, :new] ** 2 + 1e-12
        cost = np.linalg.norm((spots - placed.mean(axis=0)) / SHAPE, ord=3, axis=1)
        cost += 0.4 * np.linalg.norm(spots[:, None] - placed, axis=2) @ (pull / pull.sum())
        if framed:
            low, high = _bounds(placed, boxes[:new])
            frames = np.maximum(high, spots + boxes[new] / 2) - np.minimum(low, spots - boxes[new] / 2)
            cost += 10 * (frames / SHAPE).max(axis=1)
        centres[new] = spots[np.argmin(cost.round(6))]
    low, high = _bounds(centres, boxes)
    return centres - (low + high) / 2, high - low


def _bounds(centres: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (centres - boxes / 2).min(axis=0), (centres + boxes / 2).max(axis=0)
