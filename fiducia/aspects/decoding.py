"""From the tagger's probabilities for each token to mentions with a polarity."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from tokenizers import Encoding

from fiducia.tables.mentions import POLARITIES

IN_DISH = 0.5
# Nearer 0 than this, praise and complaint are about as likely, and to quote one as the other is the worst slip.
UNDECIDED = 0.2


class Candidate(NamedTuple):
    """A span, with the probability of each polarity."""

    start: int
    end: int
    weights: np.ndarray


def find_spans(text: str, encoding: Encoding, tags: np.ndarray, polarities: np.ndarray) -> list[Candidate]:
    """Join the words that lie in a dish into spans. A span never starts or ends inside a word, or on punctuation."""
    likely = np.flatnonzero(tags[:, 0] < 1 - IN_DISH).tolist()
    if not likely:
        return []
    outside, begin, inside = tags.T.tolist()
    groups: list[list[tuple[int, int]]] = []
    word_of, offsets = cast(list[int], encoding.word_ids), encoding.offsets
    for word in dict.fromkeys(word_of[token] for token in likely):
        first, last = bisect_left(word_of, word), bisect_right(word_of, word)
        if sum(outside[first:last]) / (last - first) >= 1 - IN_DISH:
            continue
        if groups and groups[-1][-1][1] == first and inside[first] > begin[first]:
            groups[-1].append((first, last))
        else:
            groups.append([(first, last)])
    spans = []
    for words in groups:
        places = [(offsets[first][0], offsets[last - 1][1]) for first, last in words]
        if worded := [(start, end) for start, end in places if text[start : start + 1].isalnum()]:
            weights = polarities[words[0][0] : words[-1][1]].sum(axis=0)
            spans.append(Candidate(worded[0][0], worded[-1][1], weights / weights.sum()))
    return spans


def pool(candidates: Sequence[Candidate], dishes: Sequence[str]) -> list[Candidate]:
    """Give all mentions of a dish one polarity, led by those that carry an opinion."""
    if len(set(dishes)) == len(dishes):
        return list(candidates)
    totals: dict[str, np.ndarray] = {}
    for candidate, dish in zip(candidates, dishes, strict=True):
        totals[dish] = totals.get(dish, 0) + candidate.weights * (1.1 - candidate.weights[-1])
    return [
        candidate._replace(weights=totals[dish] / totals[dish].sum())
        for candidate, dish in zip(candidates, dishes, strict=True)
    ]


def judge(weights: np.ndarray) -> tuple[str, float]:
    """The likeliest polarity, and the expected verdict given that there is one.

    >>> judge(np.array([0.6, 0.1, 0.1, 0.2]))
    ('positive', 0.625)
    >>> judge(np.array([0.5, 0.4, 0.1, 0.0]))
    ('mixed', 0.1)
    """
    positive, negative, mixed, none = chances = weights.tolist()
    if none > 0.5:
        return "none", 0.0
    score = round((positive - negative) / (positive + negative + mixed), 3)
    return "mixed" if abs(score) < UNDECIDED else POLARITIES[chances.index(max(chances[:3]))], score
