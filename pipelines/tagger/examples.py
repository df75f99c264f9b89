"""Labelled reviews, and the windows that the network trains on."""

from __future__ import annotations

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from fiducia.aspects.scouting import stop_tokens, worth_reading
from fiducia.aspects.windows import windows
from fiducia.tables.mentions import POLARITIES
from fiducia.text.gloss import gloss
from tagger.fitting import Window

SHORT = 140
JOINED_SHARE = 0.35
# The chance that a token outside any dish draws its sentence in, as the scout's false alarms will.
FALSE_ALARMS = 0.01
MARKS = "+-~0"
MARKUP = re.compile(r"\[([^][|]+)\|([-+~0])\]")


@dataclass(frozen=True)
class Label:
    start: int
    end: int
    weights: np.ndarray


@dataclass(frozen=True)
class Example:
    text: str
    labels: list[Label]

    def glossed(self) -> Example:
        """The example as the tagger will meet it, with any Hindi words in English."""
        glossed = gloss(self.text)
        return Example(glossed.text, [Label(*glossed.glossed_span(x.start, x.end), x.weights) for x in self.labels])

    def phrases(self) -> list[str]:
        return [self.text[label.start : label.end] for label in self.labels]


def certain(index: int) -> np.ndarray:
    return np.eye(len(POLARITIES), dtype=np.float32)[index]


def from_markup(line: str) -> Example:
    """Parse `The [pho|+] saved the night.`"""
    text, *rest = MARKUP.split(line)
    labels = []
    for phrase, mark, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        labels.append(Label(len(text), len(text) + len(phrase), certain(MARKS.index(mark))))
        text += phrase + after
    return Example(text, labels)


def from_json(line: str) -> Example:
    """Parse a labelled review. A mention has a `polarity`, or a teacher's `weights` for all four."""
    review = json.loads(line)
    labels = [
        Label(
            mention["start"],
            mention["end"],
            np.array(mention["weights"], np.float32)
            if "weights" in mention
            else certain(POLARITIES.index(mention["polarity"])),
        )
        for mention in review["mentions"]
    ]
    return Example(review["text"], sorted(labels, key=lambda label: label.start))


def read_examples(path: Path) -> list[Example]:
    parse = from_markup if path.suffix == ".txt" else from_json
    with path.open(encoding="utf-8-sig") as lines:
        return [parse(line.rstrip("\n")).glossed() for line in lines if line.strip() and not line.startswith("#")]


def swap_dishes(example: Example, phrases: Sequence[str], rng: random.Random) -> Example:
    """Put other dishes in the same sentences, so that the network learns from context what a dish is."""
    swaps: dict[str, str] = {}
    text, labels, position = "", [], 0
    for label, phrase in zip(example.labels, example.phrases(), strict=True):
        other = swaps.setdefault(phrase.lower(), rng.choice(phrases) if rng.random() < 0.7 else phrase)
        text += example.text[position : label.start]
        labels.append(replace(label, start=len(text), end=len(text) + len(other)))
        text, position = text + other, label.end
    return Example(text + example.text[position:], labels)


def join_short(examples: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """Join some short reviews of different dishes in pairs, so that a verdict must be tied to its own dish."""
    waiting = None
    for example in examples:
        judged = example.labels and all(label.weights[-1] < 0.2 for label in example.labels)
        if not judged or len(example.text) > SHORT or rng.random() > JOINED_SHARE:
            yield example
        elif waiting is None:
            waiting = example
        elif _dish_words(waiting) & _dish_words(example):
            yield example
        else:
            text = waiting.text + (rng.choice(" \n") if waiting.text.endswith((".", "!")) else rng.choice([". ", "\n"]))
            moved = [replace(x, start=x.start + len(text), end=x.end + len(text)) for x in example.labels]
            yield Example(text + example.text, waiting.labels + moved)
            waiting = None
    if waiting:
        yield waiting


def _dish_words(example: Example) -> set[str]:
    return set(" ".join(example.phrases()).lower().split())


def windows_of(
    examples: Sequence[Example], tokenizer: Tokenizer, size: int, margin: int, skim: np.random.Generator | None = None
) -> Iterator[Window]:
    """With `skim`, only the sentences that the scout would pass to the encoder."""
    (opening, closing), stops = tokenizer.encode("").ids, stop_tokens(tokenizer)
    for example in examples:
        encoding = tokenizer.encode(example.text, add_special_tokens=False)
        tokens, offsets = encoding.ids, np.array(encoding.offsets).reshape(-1, 2)
        tags = np.zeros(len(tokens), np.int64)
        weights = np.zeros((len(tokens), len(POLARITIES)), np.float32)
        for label in example.labels:
            inside = np.flatnonzero((offsets[:, 1] > label.start) & (offsets[:, 0] < label.end))
            tags[inside], tags[inside[:1]] = 2, 1
            weights[inside] = label.weights / max(len(inside), 1)
        if skim:
            named = (tags > 0) | (skim.random(len(tokens)) < FALSE_ALARMS)
            kept = worth_reading(tokens, named.tolist(), stops, doubt=1)
            tokens, tags, weights = [tokens[at] for at in kept], tags[kept], weights[kept]
        for read, _ in windows(len(tokens), size, margin):
            window_tags = np.pad(tags[read], 1)
            # The opening token stands in, with no weight, where a window names no dish.
            chosen = np.append(0, np.flatnonzero(window_tags))
            window_weights = np.pad(weights[read], ((1, 1), (0, 0)))[chosen]
            yield Window(np.array([opening, *tokens[read], closing]), window_tags, chosen, window_weights)
