"""Small helpers for tuples of arrays."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

Arrays = TypeVar("Arrays", bound=tuple)


def frozen(arrays: Arrays) -> Arrays:
    """Make the arrays read-only, as memory-mapped ones are, so that numba compiles one kernel for both."""
    for array in arrays:
        array.setflags(False)
    return arrays


def named(prefix: str, arrays: Any) -> dict[str, np.ndarray]:
    """A named tuple's arrays, under names that can be file names."""
    return {f"{prefix}_{field}": array for field, array in arrays._asdict().items()}


def regrouped(prefix: str, kind: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """The reverse of `named`."""
    return frozen(kind(*(arrays[f"{prefix}_{field}"] for field in kind._fields)))


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where each run begins, and where the last ends.

    >>> starts_of(np.array([2, 0, 1])).tolist()
    [0, 2, 2, 3]
    """
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
