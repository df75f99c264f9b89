"""The stage from reviews to mentions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from fiducia.aspects.memory import NO_DISH, UNREAD, Memory, as_rows, text_keys
from fiducia.aspects.options import Reading
from fiducia.aspects.reading import Reader, fingerprint, read_batch
from fiducia.aspects.workers import Workers, cluster_workers, process_workers, thread_workers, usable_cores
from fiducia.dishes.aliases import Aliases
from fiducia.progress import counting
from fiducia.tables.lists import read_aliases, read_list
from fiducia.tables.mentions import COLUMNS, read_labelled
from fiducia.tables.options import ReadOptions

MENTION_COLUMNS = list(COLUMNS)
BATCH_TEXTS = {"tagger": 32, "parser": 256}
CLUSTER_BATCH_TEXTS = 256
JOURNAL_TEXTS = 1024


def make_aliases(reading: Reading, options: ReadOptions) -> Aliases:
    if reading.aliases is None or isinstance(reading.aliases, Mapping):
        return Aliases(reading.aliases or {})
    return Aliases(read_aliases(reading.aliases, ReadOptions(encoding=options.encoding)))


def make_reader(reading: Reading, reviews: Callable[[], pd.DataFrame], options: ReadOptions | None = None) -> Reader:
    """`reviews` is called only where a classifier has to learn from their stars."""
    if reading.method == "tagger":
        from fiducia.aspects.tagger import Tagger

        return Tagger(reading.tagger, reading.device)
    from fiducia.aspects.parser import ParserReader, train_classifier
    from fiducia.sentiment.classifier import Classifier
    from fiducia.sentiment.training import CLASSIFIERS

    sentiment = str(reading.sentiment or "lr")
    if sentiment not in CLASSIFIERS and Path(sentiment).is_dir():
        classifier = Classifier.load(sentiment)
    elif reading.train is not None:
        classifier = train_classifier(sentiment, *read_labelled(reading.train))
    else:
        classifier = train_classifier(sentiment, reviews(), threshold=reading.threshold)
    dishes = read_list(reading.dishes, options) if isinstance(reading.dishes, str | Path) else reading.dishes
    return ParserReader(classifier, dishes)


class Extractor:
    """Finds the mentions in chunks of reviews. `counts` tallies the reviews by what became of them."""

    def __init__(self, reader: Reader, reading: Reading, aliases: Aliases | None = None) -> None:
        self.reading = reading
        self.aliases = aliases or Aliases({})
        self.memory = Memory()
        self.counts: Counter[str] = Counter()
        glossing = reading.translate != "none"
        self._read = partial(read_batch, reader=reader, glossing=glossing)
        self._fingerprint = fingerprint(reader, glossing)

    def run(self, chunks: Iterable[pd.DataFrame], progress: bool = True) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Yield each chunk with its mentions. Spans point into a review's `translation` if it has one, else `text`."""
        reading = self.reading
        if reading.scheduler:
            place = cluster_workers(self._read, reading.scheduler)
        else:
            local_workers = process_workers if reading.method == "parser" else thread_workers
            place = local_workers(self._read, reading.threads or usable_cores())
        with place as workers, counting("Reviews read", progress) as advance:
            for chunk in chunks:
                chunk = self._translated(chunk)
                yield chunk, self._mentions(chunk, workers, advance)

    def notes(self) -> list[str]:
        return [f"{count:,} {what}" for what, count in self.counts.items() if count]

    def _translated(self, reviews: pd.DataFrame) -> pd.DataFrame:
        if self.reading.translate in ("offline", "none"):
            return reviews.assign(translation=pd.Series(None, reviews.index, "str"))
        from fiducia.text.translation import translate

        cache = self.reading.translation_cache
        reviews, counts = translate(reviews, self.reading.translate, Path(cache) if cache else None)
        self.counts["reviews translated"] += counts.translated
        # Only the kind of failure, since its message may hold a key or a review, and these notes are stored.
        failure = (counts.last_error or "").partition(":")[0]
        self.counts[f"reviews left untranslated ({failure})"] += counts.untranslated
        return reviews

    def _mentions(self, reviews: pd.DataFrame, workers: Workers, advance: Callable[[int], None]) -> pd.DataFrame:
        texts = reviews["translation"].fillna(reviews["text"]).tolist()
        keys = text_keys(texts, self._fingerprint)
        new = {int(keys[at]): texts[at] for at in np.flatnonzero(self.memory.lacks(keys))}
        advance(len(texts) - len(new))
        self._learn(new, workers, advance)
        rows = reviews[["review_id", "restaurant", "user"]].assign(key=keys).merge(self.memory.recall(keys), on="key")
        mentions = rows.loc[~rows["polarity"].isin([NO_DISH, UNREAD]), MENTION_COLUMNS].reset_index(drop=True)
        self.counts["texts newly read"] += len(new)
        self.counts["dish mentions found"] += len(mentions)
        self.counts["reviews unread: not in English or Hindi"] += int((rows["polarity"] == UNREAD).sum())
        return mentions.assign(dish=self.aliases.rename_all(mentions["dish"]))

    def _learn(self, new: dict[int, str], workers: Workers, advance: Callable[[int], None]) -> None:
        keys, texts = list(new), list(new.values())
        size = CLUSTER_BATCH_TEXTS if self.reading.scheduler else BATCH_TEXTS[self.reading.method]
        saved, waiting = 0, []
        for results in workers([texts[start : start + size] for start in range(0, len(texts), size)]):
            advance(len(results))
            waiting += results
            if len(waiting) >= JOURNAL_TEXTS or saved + len(waiting) == len(keys):
                self.memory.add(as_rows(keys[saved : saved + len(waiting)], waiting))
                saved, waiting = saved + len(waiting), []
