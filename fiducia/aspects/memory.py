"""What has been read already, so that no text is read twice: in one run, after a kill, or in a later build."""

import hashlib
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from fiducia.aspects.reading import Mention

COLUMNS = {"key": "int64", "start": "int32", "end": "int32", "dish": "str", "polarity": "str", "score": "float64"}
# A text with no mention has one row, with one of these in place of a polarity.
NO_DISH, UNREAD = "no dish", "unread"


def text_keys(texts: Iterable[str], fingerprint: bytes) -> np.ndarray:
    digests = (hashlib.blake2b(text.encode(), digest_size=8, key=fingerprint).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<i8")


def as_rows(keys: Sequence[int], results: Sequence[list[Mention] | None]) -> pd.DataFrame:
    rows = [
        (key, *mention)
        for key, mentions in zip(keys, results, strict=True)
        for mention in mentions or [(0, 0, "", UNREAD if mentions is None else NO_DISH, 0.0)]
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


class Memory:
    """Raw mentions by the key of their text. With a `journal` folder, each addition is on disk before work goes on."""

    def __init__(self, earlier: pd.DataFrame | None = None, journal: Path | None = None) -> None:
        self.journal = journal
        self._parts = [as_rows([], []) if earlier is None else earlier]
        self._used: list[np.ndarray] = [np.empty(0, np.int64)]
        for path in sorted(journal.glob("*.parquet")) if journal else []:
            try:
                part = pd.read_parquet(path)
            except ValueError:  # Cut short by a kill or a full disk: those texts are read again.
                continue
            self._parts.append(part[self.lacks(part["key"].to_numpy())])

    def lacks(self, keys: np.ndarray) -> np.ndarray:
        return ~pd.Series(keys).isin(np.concatenate([part["key"].to_numpy() for part in self._parts])).to_numpy()

    def add(self, rows: pd.DataFrame) -> None:
        self._parts.append(rows)
        if self.journal:
            self.journal.mkdir(exist_ok=True)
            rows.to_parquet(self.journal / f"{uuid.uuid4().hex}.parquet", index=False)

    def recall(self, keys: np.ndarray) -> pd.DataFrame:
        self._used.append(keys)
        self._parts = [pd.concat(self._parts, ignore_index=True)]
        return self._parts[0][self._parts[0]["key"].isin(keys)]

    def used(self) -> pd.DataFrame:
        """The rows of the texts that this run met, and no others."""
        return self.recall(np.concatenate(self._used)).sort_values(["key", "start"])
