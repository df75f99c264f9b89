"""Overlapping windows, so that no review is too long for the tagger."""

from itertools import pairwise
from math import ceil


def windows(length: int, size: int, margin: int) -> list[tuple[slice, slice]]:
    """Cover `length` tokens with as few, equal windows of at most `size` as will do.

    Each window is a pair: the tokens to read, and the part of those to keep. A kept token has at least `margin`
    tokens of context on each side that the text has any.

    >>> windows(10, size=8, margin=2)
    [(slice(0, 7, None), slice(0, 5, None)), (slice(3, 10, None), slice(2, 7, None))]
    """
    if length <= size:
        return [(slice(0, length), slice(0, length))] if length else []
    inner = length - 2 * margin
    count = ceil(inner / (size - 2 * margin))
    cuts = [0, *(margin + inner * number // count for number in range(1, count)), length]
    found = []
    for first, last in pairwise(cuts):
        start = max(first - margin, 0)
        found.append((slice(start, min(last + margin, length)), slice(first - start, last - start)))
    return found
