"""Readers against labelled mentions: the tagger, and the parser with each classifier."""

import time
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from fiducia.aspects.extraction import Extractor, make_reader
from fiducia.aspects.options import Reading
from fiducia.errors import FiduciaError
from fiducia.sentiment.training import CLASSIFIERS

LEAST_OVERLAP = 0.5


def match(labelled: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Pair spans one to one, best first, where they share half of the longer one."""
    pairs = labelled.reset_index(names="row").merge(
        predicted.reset_index(names="row"), on="review_id", suffixes=("", "_read")
    )
    shared = pairs[["end", "end_read"]].min(axis=1) - pairs[["start", "start_read"]].max(axis=1)
    longer = (pairs["end"] - pairs["start"]).clip(lower=pairs["end_read"] - pairs["start_read"])
    pairs = pairs.assign(overlap=shared / longer).query("overlap >= @LEAST_OVERLAP")
    return (
        pairs.sort_values("overlap", ascending=False, kind="stable").drop_duplicates("row").drop_duplicates("row_read")
    )


def score_mentions(labelled: pd.DataFrame, predicted: pd.DataFrame) -> dict[str, float]:
    """F1 of spans, of spans with the right verdict and of the grouping by name; and how many verdicts are reversed."""
    pairs = match(labelled, predicted)
    right = ((pairs["polarity"] == pairs["polarity_read"]) & (pairs["polarity"] != "none")).sum()
    wanted, given = ((table["polarity"] != "none").sum() for table in (labelled, predicted))
    opposite = pairs["polarity"].map({"positive": "negative", "negative": "positive"})
    both = pairs.groupby(["dish", "dish_read"])["row"].transform("size")
    recall, precision = ((both / pairs.groupby(name)["row"].transform("size")).mean() for name in ("dish", "dish_read"))
    return {
        "mention_f1": 2 * len(pairs) / max(len(labelled) + len(predicted), 1),
        "verdict_f1": 2 * right / max(wanted + given, 1),
        "verdict_recall": right / max(wanted, 1),
        "flipped": (pairs["polarity_read"] == opposite).sum() / max(opposite.count(), 1),
        "name_f1": 2 * recall * precision / (recall + precision),
    }


def compare_readers(reviews: pd.DataFrame, labelled: pd.DataFrame, tagger: Reading, parser: Reading) -> pd.DataFrame:
    """A row for each reader, beside the tagger's spans all called positive. The parser's learn from `parser.train`.

    Without that they learn from stars, and each half of the reviews is read by a classifier that saw only the other.
    """
    rows = []
    readings = {"tagger": tagger} | {f"parser + {name}": replace(parser, sentiment=name) for name in CLASSIFIERS}
    for name, reading in readings.items():
        try:
            found, seconds = zip(*_read_fairly(reviews, reading), strict=True)
        except FiduciaError as error:
            if reading is tagger:
                raise
            rows.append({"reader": name, "note": str(error)})
            continue
        predicted = pd.concat(found, ignore_index=True)
        rows.append({"reader": name, **score_mentions(labelled, predicted), "seconds": sum(seconds), "note": ""})
        if reading is tagger:
            trivial = score_mentions(labelled, predicted.assign(polarity="positive"))
            rows.append({"reader": "the tagger's spans, always positive", **trivial, "note": ""})
    return pd.DataFrame(rows)


def _read_fairly(reviews: pd.DataFrame, reading: Reading) -> Iterator[tuple[pd.DataFrame, float]]:
    first = pd.factorize(reviews["text"], sort=True)[0] % 2 == 0
    from_stars = reading.method == "parser" and reading.train is None
    for read, other in (
        ((reviews[first], reviews[~first]), (reviews[~first], reviews[first])) if from_stars else ((reviews, reviews),)
    ):
        extractor = Extractor(make_reader(reading, other.copy), reading)
        started = time.perf_counter()
        [(_, mentions)] = extractor.run([read])
        yield mentions, time.perf_counter() - started
