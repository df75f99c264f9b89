"""What the four sentiment classifiers share."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import ClassVar, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike

from fiducia.errors import FiduciaError

FORMAT = 1  # Raise this when the features or the arrays change their meaning.
FEWEST_OF_A_CLASS = 5
_MANIFEST, _ARRAYS = "classifier.json", "classifier.npz"


class Classifier(ABC):
    """Learns to tell positive texts from negative. All that it learns is a vocabulary and some plain arrays."""

    name: ClassVar[str]

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self.vocabulary: dict[str, int] = {}
        self.arrays: dict[str, np.ndarray] = {}

    def fit(self, texts: Iterable[str], positive: ArrayLike) -> Self:
        """Learn from texts and whether each is positive. Their order makes no difference."""
        texts, labels = list(texts), np.asarray(positive)
        if (
            labels.shape != (len(texts),)
            or not np.isin(labels, (0, 1)).all()
            or not all(isinstance(t, str) for t in texts)
        ):
            raise FiduciaError("A classifier learns from texts, each with one label that is True or False.")
        positives = int(labels.sum())
        if min(positives, len(texts) - positives) < FEWEST_OF_A_CLASS:
            raise FiduciaError(
                f"A classifier needs at least {FEWEST_OF_A_CLASS} positive and {FEWEST_OF_A_CLASS} negative texts to "
                f"learn from, and has {positives} and {len(texts) - positives}. Give it more of both kinds."
            )
        order = sorted(range(len(texts)), key=lambda row: (texts[row], labels[row]))
        self._fit([texts[row] for row in order], labels[order].astype(bool))
        return self

    def score(self, texts: Iterable[str]) -> np.ndarray:
        """Each text's sentiment, from -1 to 1. Above 0 is positive."""
        self._check_fitted()
        texts = list(texts)
        # Rounding hides the last bits, which can depend on the other texts in a batch.
        return self._score(texts).round(6) if texts else np.empty(0)

    @property
    def fingerprint(self) -> str:
        """The same for two classifiers only if they have learned the same."""
        self._check_fitted()
        digest = hashlib.sha256(json.dumps([FORMAT, self.name, list(self.vocabulary)]).encode())
        for name in sorted(self.arrays):
            digest.update(self.arrays[name].tobytes())
        return f"{self.name}-{digest.hexdigest()[:16]}"

    def save(self, folder: str | Path) -> None:
        """Write `classifier.json` and `classifier.npz` in the folder."""
        manifest = {
            "format": FORMAT,
            "name": self.name,
            "fingerprint": self.fingerprint,
            "vocabulary": [*self.vocabulary],
        }
        Path(folder).mkdir(parents=True, exist_ok=True)
        np.savez_compressed(Path(folder, _ARRAYS), allow_pickle=False, **self.arrays)
        Path(folder, _MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")

    @classmethod
    def load(cls, folder: str | Path) -> "Classifier":
        """Open what `save` wrote, whichever classifier it was."""
        from fiducia.sentiment.training import create  # Imported late, since it imports the subclasses.

        remedy = "Train it and save it again."
        try:
            manifest = json.loads(Path(folder, _MANIFEST).read_text(encoding="utf-8"))
            version, fingerprint, classifier = manifest["format"], manifest["fingerprint"], create(manifest["name"])
            classifier.vocabulary = {term: number for number, term in enumerate(manifest["vocabulary"])}
            with Path(folder, _ARRAYS).open("rb") as file:
                classifier.arrays = dict(np.load(file, allow_pickle=False))
        except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
            raise FiduciaError(f"{folder} holds no whole classifier ({error}). {remedy}") from error
        if version != FORMAT:
            raise FiduciaError(f"The classifier in {folder} has format {version}, not {FORMAT}. {remedy}")
        if classifier.fingerprint != fingerprint:
            raise FiduciaError(f"The classifier's files in {folder} do not belong together. {remedy}")
        return classifier

    def _learn_vocabulary(self, bags: Iterable[Iterable[str]]) -> None:
        """Keep the terms that are in at least two texts."""
        counts = Counter(chain.from_iterable(map(set, bags)))
        self.vocabulary = {term: n for n, term in enumerate(sorted(term for term in counts if counts[term] > 1))}
        if not self.vocabulary:
            raise FiduciaError("No word but stop words is in two of the training texts. Give more or longer texts.")

    def _check_fitted(self) -> None:
        if not self.arrays:
            raise FiduciaError(f"The {self.name} classifier has learned nothing yet. Call fit first.")

    @abstractmethod
    def _fit(self, texts: list[str], positive: np.ndarray) -> None: ...

    @abstractmethod
    def _score(self, texts: list[str]) -> np.ndarray: ...
