"""The report on labelled mentions: the tagger, and the parser with each classifier."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fiducia.aspects.extraction import Extractor, make_reader
from fiducia.aspects.options import Reading
from fiducia.errors import FiduciaError
from fiducia.evaluation.mentions import score_mentions
from fiducia.evaluation.report import Report
from fiducia.sentiment.training import CLASSIFIERS
from fiducia.tables.mentions import read_labelled


def evaluate_mentions(source: Any, out: Path, tagger: Reading, parser: Reading) -> dict[str, Any]:
    """Write report.html and report.json to `out`, and return what the JSON holds."""
    reviews, labelled = read_labelled(source)
    if labelled.empty:
        raise FiduciaError("The labelled reviews hold no mention to score against. Label some first.")
    scores = compare_readers(reviews, labelled, tagger, parser)
    report = Report("Who reads reviews best?", "Each way of finding dishes and verdicts, against your labels.")
    report.facts({"reviews": len(reviews), "mentions": len(labelled)}, key="labels")
    report.section(
        "Scores",
        "A span matches a labelled one when they share half of the longer. Verdict F1 counts spans with the right "
        "verdict: positive, negative or mixed. Flipped is the share of praise read as complaint, or the reverse. "
        "Name F1 is the B-cubed F1 of the grouping by dish name.",
        "The classifiers learned from the separate labels that you gave."
        if parser.train is not None
        else "The classifiers learned from stars. Each half of the reviews was read by one that saw the other half.",
    )
    report.table(scores, key="readers")
    scored = scores.dropna(subset="verdict_f1")[::-1]
    with report.figure("Verdict F1; higher is better.", height=2.6) as axes:
        axes.bar_label(axes.barh(scored["reader"], scored["verdict_f1"]), fmt=" %.3f")
    return report.write(out)


def compare_readers(reviews: pd.DataFrame, labelled: pd.DataFrame, tagger: Reading, parser: Reading) -> pd.DataFrame:
    """A row for each reader, beside the tagger's spans all called positive. The parser's learn from `parser.train`.

    Without that they learn from stars, and each half of the reviews is read by a classifier that saw only the other.
    """
    rows: list[dict[str, Any]] = []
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
