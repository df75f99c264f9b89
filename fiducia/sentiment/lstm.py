"""The paper's LSTM (section 2, part iii, c): words are embedded and read in order, and the output is from -1 to 1."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

import numpy as np

from fiducia.errors import import_extra
from fiducia.sentiment.classifier import Classifier
from fiducia.sentiment.features import OPINIONS, Word, words

_WIDTH = 48
_BATCH = 32
_EPOCHS = 4
_STEPS = (150, 4000)  # Few texts are seen more often, and very many less.
_RATE = 0.005
_DROPOUT = 0.3
_WORD_DROPOUT = 0.2
_TRAINING_WORDS = 120  # A longer text is learned from by its two ends. Scoring reads all of it.
_SCORING_WORDS = 20_000  # In one batch.
_PADDING, _UNKNOWN, _FIRST_WORD = range(3)
_MARKS = {mark: number for number, mark in enumerate(product((False, True), (None, *OPINIONS)))}


class Lstm(Classifier):
    """One LSTM layer over the sum of two embeddings: of each word, and of its negation and opinion class."""

    name = "lstm"

    def _fit(self, texts: list[str], positive: np.ndarray) -> None:
        with _torch(self.seed) as torch:
            half = _TRAINING_WORDS // 2
            read = [found[:half] + found[half:][-half:] for found in map(words, texts)]
            self._learn_vocabulary([word.text for word in found] for found in read)
            sequences, labels = [self._encode(found) for found in read], torch.tensor(positive, dtype=torch.float32)
            steps = int(np.clip(_EPOCHS * len(texts) // _BATCH, *_STEPS))
            network = self._network(torch)
            optimiser = torch.optim.Adam(network.parameters(), _RATE, fused=True)
            schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
            batches = _shuffled_batches(np.array([len(found) for found in read]), np.random.default_rng(self.seed))
            for _ in range(steps):
                rows = next(batches)
                odds = _log_odds(torch, network, [sequences[row] for row in rows])
                optimiser.zero_grad()
                torch.nn.functional.binary_cross_entropy_with_logits(odds, labels[rows]).backward()
                optimiser.step()
                schedule.step()
            self.arrays = {name: tensor.numpy() for name, tensor in network.state_dict().items()}

    def _score(self, texts: list[str]) -> np.ndarray:
        sequences = [self._encode(words(text)) for text in texts]
        waiting = np.argsort([-len(sequence) for sequence in sequences])
        scores = np.empty(len(texts))
        with _torch(self.seed) as torch, torch.no_grad():
            network = self._network(torch).double().eval()
            network.load_state_dict({name: torch.tensor(array) for name, array in self.arrays.items()})
            while len(waiting):
                rows, waiting = np.split(waiting, [max(1, _SCORING_WORDS // len(sequences[waiting[0]]))])
                scores[rows] = np.tanh(_log_odds(torch, network, [sequences[row] for row in rows]).numpy() / 2)
        return scores

    def _encode(self, found: list[Word]) -> np.ndarray:
        """A row for each word: its number and its mark. A text without words reads as one unknown word."""
        rows = [
            (_FIRST_WORD + self.vocabulary[text] if text in self.vocabulary else _UNKNOWN, _MARKS[negated, opinion])
            for text, negated, opinion in found
        ]
        return np.array(rows or [(_UNKNOWN, 0)])

    def _network(self, torch: Any) -> Any:
        network = torch.nn.ModuleDict(
            {
                "words": torch.nn.Embedding(_FIRST_WORD + len(self.vocabulary), _WIDTH),
                "marks": torch.nn.Embedding(len(_MARKS), _WIDTH),
                "dropout": torch.nn.Dropout(_DROPOUT),
                "lstm": torch.nn.LSTM(_WIDTH, _WIDTH, batch_first=True),
                "output": torch.nn.Linear(2 * _WIDTH, 1),
            }
        )
        torch.nn.init.normal_(network.words.weight, std=0.05)
        torch.nn.init.normal_(network.marks.weight, std=0.3)
        return network


def _log_odds(torch: Any, network: Any, sequences: list[np.ndarray]) -> Any:
    """Read each sequence, and judge it by the mean and the maximum of the LSTM's states."""
    batch = torch.nn.utils.rnn.pad_sequence([torch.from_numpy(rows) for rows in sequences], True, _PADDING)
    numbers, marks = batch.unbind(-1)
    real = (numbers != _PADDING)[..., None]
    if network.training:
        numbers = numbers.masked_fill(torch.rand(numbers.shape) < _WORD_DROPOUT, _UNKNOWN)
    states, _ = network.lstm(network.dropout(network.words(numbers) + network.marks(marks)))
    pooled = torch.cat([(states * real).sum(1) / real.sum(1), states.masked_fill(~real, -1).amax(1)], 1)
    return network.output(network.dropout(pooled))[:, 0]


def _shuffled_batches(lengths: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Endless batches of row numbers. Texts of like length go together, so that little is padding."""
    while True:
        rows = np.argsort((lengths + 1) * random.uniform(0.8, 1.25, len(lengths)))
        for start in random.permutation(np.arange(0, len(rows), _BATCH)):
            yield rows[start : start + _BATCH]


@contextmanager
def _torch(seed: int) -> Iterator[Any]:
    """torch, seeded and on one thread so that results repeat. The caller's own settings come back afterwards."""
    torch = import_extra("torch", "lstm")
    threads = torch.get_num_threads()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        torch.set_num_threads(1)
        try:
            yield torch
        finally:
            torch.set_num_threads(threads)
