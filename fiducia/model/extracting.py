"""From a user's file of reviews to mentions, for `extract` and for `build`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pandas as pd

from fiducia.aspects.extraction import MENTION_COLUMNS, Extractor, make_aliases, make_reader
from fiducia.aspects.options import Reading
from fiducia.tables.options import ReadOptions
from fiducia.tables.reviews import iter_reviews, read_reviews
from fiducia.tables.summary import Summary


def open_reviews(source: Any, options: ReadOptions, summary: Summary, need_restaurant: bool) -> Iterator[pd.DataFrame]:
    """The reviews in chunks. The first is read now, so that a bad file is refused before anything is written."""
    chunks = iter_reviews(source, options, summary, need_restaurant=need_restaurant)
    return chain([next(chunks)], chunks)


def make_extractor(source: Any, options: ReadOptions, reading: Reading) -> Extractor:
    reader = make_reader(reading, lambda: read_reviews(source, options, need_restaurant=False)[0], options)
    return Extractor(reader, reading, make_aliases(reading, options))


def extract_chunks(
    source: Any, options: ReadOptions, reading: Reading, report: list[str], progress: bool
) -> Iterator[pd.DataFrame]:
    """Yield the mentions of each chunk of reviews, then add to `report` what was read and left out."""
    summary = Summary()
    chunks = open_reviews(source, options, summary, need_restaurant=False)
    extractor = make_extractor(source, options, reading)
    for reviews, mentions in extractor.run(chunks, progress):
        if reading.translate in ("offline", "none"):
            yield mentions[MENTION_COLUMNS]
        else:
            yield mentions.merge(reviews[["review_id", "translation"]], on="review_id")
    report += [*summary.lines(), *extractor.notes()]
