"""The paper's way to read reviews: find listed dishes, parse out each one's fragment, and classify it."""

import hashlib
import json
from collections.abc import Sequence

import pandas as pd

from fiducia.aspects.fragments import DishMatcher, english, mention_fragments, split
from fiducia.dishes.naming import name_mentions
from fiducia.sentiment.classifier import Classifier
from fiducia.sentiment.features import MIDDLING, opinions
from fiducia.sentiment.training import create, label_examples, star_examples
from fiducia.text.gloss import gloss

_RULES = 1  # Raise this when the fragments or the polarities change, so that stored mentions are read again.
_UNDECIDED = 0.1


class ParserReader:
    """Reads mentions of `dishes` (by default the shipped list) with a trained sentiment classifier."""

    def __init__(self, classifier: Classifier, dishes: Sequence[str] | None = None) -> None:
        self.classifier = classifier
        self._matcher = DishMatcher(dishes)
        model = english().meta
        settings = [
            _RULES,
            classifier.fingerprint,
            self._matcher.dishes,
            sorted(self._matcher.menu_words),
            model["name"],
            model["version"],
        ]
        self.fingerprint = "parser-" + hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:16]

    def read(self, texts: Sequence[str]) -> list[list[tuple[int, int, str, float]]]:
        """Each text's mentions, as start, end, polarity and score. A dish named twice is judged on both fragments."""
        spans = [[(start, end) for start, end, _ in self._matcher.find(text)] for text in texts]
        dishes = [list(zip(own, name_mentions(text, own), strict=True)) for text, own in zip(texts, spans, strict=True)]
        parts: dict[tuple[int, str], list[str]] = {}
        for source, fragments in enumerate(split(texts, spans)):
            for span, dish in dishes[source]:
                parts.setdefault((source, dish), []).append(fragments[span].said)
        said = [". ".join(own) for own in parts.values()]
        judged = dict(zip(parts, map(_judge, said, self.classifier.score(said).tolist()), strict=True))
        return [[(*span, *judged[source, dish]) for span, dish in own] for source, own in enumerate(dishes)]


def train_classifier(
    name: str, reviews: pd.DataFrame, mentions: pd.DataFrame | None = None, threshold: float = 3.0
) -> Classifier:
    """Train `nb`, `lr`, `dt` or `lstm` for a `ParserReader`.

    With `mentions`, it learns from the fragments of those labelled positive or negative, whose spans point into
    `reviews`. Without, it learns from whole reviews: positive where the stars are above `threshold`.
    """
    classifier = create(name)
    if mentions is None:
        examples = star_examples(reviews, threshold)
    else:
        examples = label_examples(mention_fragments(reviews, mentions))
    return classifier.fit([gloss(text).text for text in examples["text"]], examples["positive"])


def _judge(said: str, score: float) -> tuple[str, float]:
    """The classifiers know only two classes, so opinion words tell whether a fragment has a verdict at all."""
    found = opinions(said)
    if not found:
        return "none", 0.0
    if found.keys() == {MIDDLING} or abs(score) < _UNDECIDED:
        return "mixed", max(-_UNDECIDED, min(_UNDECIDED, score))
    return "positive" if score > 0 else "negative", score
