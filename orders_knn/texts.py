"""Many strings in two plain arrays, which can be memory-mapped and searched without being decoded."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

import numpy as np


class Texts:
    """UTF-8 bytes and the offset of each string in them. Unlike a fixed-width array, one long id costs only itself.

    >>> texts = Texts.of(["007", "7", "é"])
    >>> texts.find("7"), texts.find("07"), texts[2]
    (1, -1, 'é')
    """

    def __init__(self, data: np.ndarray, starts: np.ndarray) -> None:
        self.data, self.starts = data, starts
        self._data, self._starts = data.data, starts.data

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        encoded = [text.encode() for text in texts]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)], dtype=np.int64))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: int) -> str:
        return self._encoded(index).decode()

    def _encoded(self, index: int) -> bytes:
        return self._data[self._starts[index] : self._starts[index + 1]].tobytes()

    @cached_property
    def decoded(self) -> list[str]:
        return [self[index] for index in range(len(self))]

    def find(self, text: str) -> int:
        """The position of `text` among sorted texts, or -1."""
        wanted = text.encode(errors="surrogatepass")
        index = bisect_left(range(len(self)), wanted, key=self._encoded)
        return index if index < len(self) and self._encoded(index) == wanted else -1
