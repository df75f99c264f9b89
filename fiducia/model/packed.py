"""Lists of lists and of strings as flat arrays, which open from disk with no parsing."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping

import numpy as np

Arrays = dict[str, np.ndarray]


def pack_lists(name: str, owners: np.ndarray, values: np.ndarray, count: int) -> Arrays:
    """`count` lists, where each value goes, in order, to the list that its owner numbers."""
    order = np.argsort(owners, kind="stable")
    starts = np.searchsorted(owners[order], np.arange(count + 1))
    return {name: values[order].astype(np.int32), f"{name}_starts": starts.astype(np.int64)}


def pack_bytes(name: str, items: Iterable[bytes]) -> Arrays:
    items = list(items)
    starts = np.cumsum([0, *map(len, items)], dtype=np.int64)
    return {name: np.frombuffer(b"".join(items), np.uint8), f"{name}_starts": starts}


class Packed:
    """Reads what `pack_lists` or `pack_bytes` wrote. Memory views index several times faster than arrays."""

    def __init__(self, arrays: Mapping[str, np.ndarray], name: str) -> None:
        self.values = arrays[name].data
        self.starts = arrays[f"{name}_starts"].data

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, at: int) -> memoryview:
        return self.values[self.starts[at] : self.starts[at + 1]]

    def text(self, at: int) -> str:
        return str(self.values[self.starts[at] : self.starts[at + 1]], "utf-8")

    def find(self, text: str) -> int | None:
        """The position of a string among sorted ones."""
        at = bisect_left(range(len(self)), text, key=self.text)
        return at if at < len(self) and self.text(at) == text else None
