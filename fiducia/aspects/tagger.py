"""The default reader: a small encoder that marks every dish in a review, with its polarity, in one pass."""

from __future__ import annotations

import hashlib
import json
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from fiducia.aspects.decoding import Candidate, find_spans, judge, pool
from fiducia.aspects.scouting import stop_tokens, worth_reading
from fiducia.aspects.windows import windows
from fiducia.dishes.naming import name_mentions
from fiducia.errors import FiduciaError

SHIPPED = Path(__file__).parent / "weights"
GRAPH_FILES = {"cpu": "cpu.onnx", "cuda": "cuda.onnx"}
SCOUT_FILE = "scout.onnx"
WEIGHTS_FILE = "weights.bin"
TOKENIZER_FILE = "tokenizer.json"
SETTINGS_FILE = "tagger.json"
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
# Phones curl their quotes and lengthen their dashes. One letter for one, so that spans hold.
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")
_loading = threading.Lock()


class Settings(NamedTuple):
    """A window's size in tokens, and the context that it has on each side of the part that is kept.

    A sentence is read when the scout gives one of its tokens a chance of at least `doubt` of naming a dish.
    """

    window: int = 192
    margin: int = 20
    doubt: float = 0.0


class Tagger:
    """Reads with the shipped weights, or with a folder written by `pipelines/train_tagger.py`.

    Threads can share one, and it can be sent to a cluster: each process opens the weights once, on first use.
    """

    def __init__(self, folder: str | Path | None = None, device: str = "cpu") -> None:
        if device not in PROVIDERS:
            raise FiduciaError(f"There is no device {device!r}. Choose cpu or cuda.")
        self.folder = Path(folder).resolve() if folder else None
        self.device = device
        self.fingerprint = _fingerprint(self.folder or SHIPPED, device)

    def candidates(self, texts: Sequence[str]) -> list[list[Candidate]]:
        """Each text's mentions, with the probabilities of all four polarities."""
        with _loading:
            network = _open(self.folder or SHIPPED, self.device, self.fingerprint)
        return network.candidates(texts)

    def read(self, texts: Sequence[str]) -> list[list[tuple[int, int, str, float]]]:
        """Each text's mentions, as start, end, polarity and score."""
        return [[(start, end, *judge(weights)) for start, end, weights in found] for found in self.candidates(texts)]


class _Network:
    def __init__(self, folder: Path, device: str) -> None:
        self.session = _session(folder / GRAPH_FILES[device], PROVIDERS[device])
        self.scout = _session(folder / SCOUT_FILE, PROVIDERS["cpu"])
        self.settings = Settings(**json.loads((folder / SETTINGS_FILE).read_text(encoding="utf-8")))
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self.stops = stop_tokens(self.tokenizer)
        self.opening, self.closing = self.tokenizer.encode("").ids
        self.tokenizer.encode_special_tokens = True

    def candidates(self, texts: Sequence[str]) -> list[list[Candidate]]:
        # Stage by stage, since each run of the network sweeps the processor's caches.
        encodings = [self.tokenizer.encode(text.translate(_STRAIGHT), add_special_tokens=False) for text in texts]
        tokens = [encoding.ids for encoding in encodings]
        positions = list(map(self._scout, tokens))
        outputs = list(map(self._run, tokens, positions))
        found = [find_spans(text, each, *output) for text, each, output in zip(texts, encodings, outputs, strict=True)]
        return [
            pool(own, name_mentions(text, [span[:2] for span in own])) for text, own in zip(texts, found, strict=True)
        ]

    def _scout(self, tokens: list[int]) -> list[int]:
        """The positions of the tokens that the encoder has to read."""
        if not tokens:
            return []
        [chances] = self.scout.run(None, {"tokens": np.array(tokens, np.int64)})
        return worth_reading(tokens, chances.ravel().tolist(), self.stops, self.settings.doubt)

    def _run(self, tokens: list[int], positions: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Every token's probabilities. Those that are not read lie outside any dish."""
        tags, polarities = np.zeros((len(tokens), 3), np.float32), np.zeros((len(tokens), 4), np.float32)
        tags[:, 0] = 1
        # One window a call: int8 scales come from the input, so in a batch one review would sway another.
        for read, kept in windows(len(positions), self.settings.window, self.settings.margin):
            window = np.array([self.opening, *(tokens[at] for at in positions[read]), self.closing], np.int64)
            window_tags, window_polarities = self.session.run(("tags", "polarities"), {"tokens": window})
            places = np.array(positions[read][kept])
            tags[places], polarities[places] = window_tags[1:][kept], window_polarities[1:][kept]
        return tags, polarities


def _fingerprint(folder: Path, device: str) -> str:
    digest = hashlib.sha256()
    for name in (GRAPH_FILES[device], SCOUT_FILE, WEIGHTS_FILE, TOKENIZER_FILE, SETTINGS_FILE):
        if not (folder / name).is_file():
            raise FiduciaError(f"{folder} has no {name}. Give --tagger a folder written by pipelines/train_tagger.py.")
        digest.update((folder / name).read_bytes())
    return digest.hexdigest()


@cache
def _open(folder: Path, device: str, fingerprint: str) -> _Network:
    if _fingerprint(folder, device) != fingerprint:
        raise FiduciaError(f"The tagger in {folder} differs from the one this run began with. Use the same everywhere.")
    try:
        return _Network(folder, device)
    except FiduciaError:
        raise
    except Exception as error:  # Neither onnxruntime nor tokenizers raises anything narrower.
        raise FiduciaError(f"The tagger in {folder} is damaged. Train or copy it again. ({error})") from error


def _session(graph: Path, provider: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Cores are better spent on separate reviews than on one small matrix.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    if provider in onnxruntime.get_available_providers():
        session = onnxruntime.InferenceSession(graph, options, [provider])
        # ONNX Runtime only warns when it falls back to the CPU.
        if provider in session.get_providers():
            return session
    raise FiduciaError(
        f"ONNX Runtime can't use {provider} here. Install onnxruntime-gpu and CUDA, or use --device cpu."
    )
