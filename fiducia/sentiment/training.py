"""Choosing a classifier by name, and what it learns from: stars or labels."""

import pandas as pd

from fiducia.errors import FiduciaError
from fiducia.sentiment.bag_of_words import DecisionTree, LogisticRegression, NaiveBayes
from fiducia.sentiment.classifier import Classifier
from fiducia.sentiment.lstm import Lstm

CLASSIFIERS: dict[str, type[Classifier]] = {
    kind.name: kind for kind in (NaiveBayes, LogisticRegression, DecisionTree, Lstm)
}


def create(name: str, seed: int = 0) -> Classifier:
    """An untrained `nb`, `lr`, `dt` or `lstm`.

    >>> texts = ["fresh and tasty"] * 5 + ["cold and stale"] * 5
    >>> classifier = create("nb").fit(texts, [True] * 5 + [False] * 5)
    >>> (classifier.score(["so tasty", "not tasty"]) > 0).tolist()
    [True, False]
    """
    if name not in CLASSIFIERS:
        raise FiduciaError(f"There is no sentiment classifier {name!r}. Choose one of {', '.join(CLASSIFIERS)}.")
    return CLASSIFIERS[name](seed)


def star_examples(reviews: pd.DataFrame, threshold: float = 3.0) -> pd.DataFrame:
    """`text` and `positive` for each review that has text and `stars`. Positive means above the threshold."""
    rated = reviews.reindex(columns=["text", "stars"]).dropna()
    rated = rated[rated["text"].astype("str").str.strip() != ""]
    if rated.empty:
        raise FiduciaError("No review has both text and stars to learn from. Add stars, or give labels with --train.")
    return pd.DataFrame({"text": rated["text"], "positive": (rated["stars"] > threshold).astype(bool)})


def label_examples(fragments: pd.DataFrame) -> pd.DataFrame:
    """`text` and `positive` for each fragment whose `polarity` is positive or negative. The text is its `said`."""
    judged = fragments[fragments["polarity"].isin(["positive", "negative"])]
    return pd.DataFrame({"text": judged["said"], "positive": (judged["polarity"] == "positive").astype(bool)})


def train(name: str, examples: pd.DataFrame, seed: int = 0) -> Classifier:
    """Fit a classifier on what `star_examples` or `label_examples` gives."""
    return create(name, seed).fit(examples["text"], examples["positive"])
