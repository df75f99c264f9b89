"""The paper's Table 1: F-scores of the four sentiment classifiers, against stars and against labels.

Every function returns a row for each truth and classifier, with the columns:

- `truth`: `rated 2.0` (a review is positive when its own stars are above 2.0) and so on, or `labelled`
- `classifier`: `always positive`, `nb`, `lr`, `dt` or `lstm`
- `f_score`: F1 of the positive class; `macro_f_score`: its mean with that of the negative class
- `paper_f_score`: the paper's figure for that cell, which comes from other data
- `scored`: `whole reviews` or `fragments`; `train`, `test`: how many of them
- `note`: why the scores are missing, where they are
"""

import hashlib
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from fiducia.aspects.fragments import mention_fragments
from fiducia.errors import FiduciaError
from fiducia.sentiment.training import CLASSIFIERS, label_examples, star_examples, train
from fiducia.text.gloss import gloss

ALWAYS_POSITIVE = "always positive"
THRESHOLDS = (2.0, 2.5, 3.0)
_NAMES = tuple(CLASSIFIERS)
_TEST_SHARE = 0.2
_PAPER = {
    "rated 2.0": {"nb": 0.77, "lr": 0.81, "dt": 0.86, "lstm": 0.81},
    "rated 2.5": {"nb": 0.76, "lr": 0.82, "dt": 0.82, "lstm": 0.84},
    "rated 3.0": {"nb": 0.74, "lr": 0.79, "dt": 0.81, "lstm": 0.83},
    "labelled": {"nb": 0.80, "lr": 0.84, "dt": 0.86, "lstm": 0.90},
}


def table_one(
    reviews: pd.DataFrame,
    labelled: tuple[pd.DataFrame, pd.DataFrame] | None = None,
    classifiers: Sequence[str] = _NAMES,
    seed: int = 0,
) -> pd.DataFrame:
    """The rated rows for `reviews`, and the labelled row for the reviews and mentions that `read_labelled` returns."""
    reviews = reviews.reindex(columns=["text", "stars"]).dropna()
    reviews = reviews.assign(text=_glossed(reviews["text"])).reset_index(drop=True)
    testing = held_out(reviews["text"], seed)
    rows = []
    for threshold in THRESHOLDS:
        try:
            examples = star_examples(reviews, threshold)
        except FiduciaError:
            rows.append(_unscored(f"rated {threshold}", "whole reviews", classifiers, "No review has text and stars."))
        else:
            test = testing[examples.index]
            rows.append(_row(f"rated {threshold}", "whole reviews", examples[~test], examples[test], classifiers, seed))
    if labelled is not None:
        try:
            fragments = mention_fragments(*labelled)
        except FiduciaError as error:
            rows.append(_unscored("labelled", "fragments", classifiers, str(error)))
        else:
            test = held_out(fragments["review_id"].map(labelled[0].set_index("review_id")["text"]), seed)
            rows.append(labelled_row(fragments[~test], fragments[test], classifiers, seed))
    return pd.concat(rows, ignore_index=True)


def labelled_row(
    training: pd.DataFrame, test: pd.DataFrame, classifiers: Sequence[str] = _NAMES, seed: int = 0
) -> pd.DataFrame:
    """The labelled row for fragments that are already split, each with a `polarity`: positive against negative."""
    training, test = (label_examples(part.assign(said=_glossed(part["said"]))) for part in (training, test))
    return _row("labelled", "fragments", training, test, classifiers, seed)


def held_out(texts: pd.Series, seed: int = 0) -> np.ndarray:
    """Which texts are for testing: about a fifth, drawn by a hash of their words, so that repeats stay together."""
    keys = (str(seed) + re.sub(r"\W", "", text.casefold()) for text in texts)
    draws = [int.from_bytes(hashlib.sha256(key.encode(errors="replace")).digest()[:4]) for key in keys]
    return np.array(draws) < _TEST_SHARE * 2**32


def _row(
    truth: str, scored: str, training: pd.DataFrame, test: pd.DataFrame, classifiers: Sequence[str], seed: int
) -> pd.DataFrame:
    row = _unscored(truth, scored, classifiers, "").assign(train=len(training), test=len(test))
    if test["positive"].nunique() < 2:
        return row.assign(note=f"The {len(test)} held-out texts are not of both classes. Give more of each.")
    for place, name in enumerate(row["classifier"]):
        try:
            scores = np.ones(len(test)) if name == ALWAYS_POSITIVE else train(name, training, seed).score(test["text"])
        except FiduciaError as error:
            row.loc[place, "note"] = str(error)
        else:
            negative, positive = f1_score(test["positive"], scores > 0, average=None)
            row.loc[place, ["f_score", "macro_f_score"]] = positive, (negative + positive) / 2
    return row


def _unscored(truth: str, scored: str, classifiers: Sequence[str], note: str) -> pd.DataFrame:
    names = [ALWAYS_POSITIVE, *classifiers]
    return pd.DataFrame({"truth": truth, "classifier": names, "f_score": np.nan, "macro_f_score": np.nan}).assign(
        paper_f_score=[_PAPER[truth].get(name, np.nan) for name in names], scored=scored, train=0, test=0, note=note
    )


def _glossed(texts: pd.Series) -> pd.Series:
    return texts.map({text: gloss(text).text for text in texts.unique()})
