"""Reviews, whole or in chunks.

Both ways make two passes. The first takes a few numbers from each row, and settles what only the whole file can
tell: the date format, the scale of the stars, and which rows are repeats. The second joins them to the text.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd

from fiducia.errors import FiduciaError
from fiducia.tables import limits
from fiducia.tables.cells import as_text, read_ids, read_labels, refuse_nested
from fiducia.tables.dates import INSTANT, read_times
from fiducia.tables.options import ReadOptions
from fiducia.tables.stars import read_stars
from fiducia.tables.summary import Summary
from fiducia.tables.table import Source, Table, column, join

COLUMNS = ("review_id", "restaurant", "name", "user", "text", "stars", "time")

_LONG_ID = 8  # Shorter ids may count from 1 again at each restaurant.
_DISTINCTIVE_LENGTH = 100  # Two strangers may both write "Good food", but not the same paragraph.


def read_reviews(
    source: Source, options: ReadOptions | None = None, *, need_restaurant: bool = True
) -> tuple[pd.DataFrame, Summary]:
    """All the reviews, with the columns `review_id, restaurant, name, user, text, stars, time`.

    >>> reviews, _ = read_reviews(pd.DataFrame({"Restaurant": [7], "Review": ["Fine dal"], "Rating": ["FIVE"]}))
    >>> reviews[["restaurant", "text", "stars"]].to_dict("records")
    [{'restaurant': '7', 'text': 'Fine dal', 'stars': 5.0}]
    """
    table = _open(source, options, None, need_restaurant)
    chunks = [_typed(table, table.read())]
    return next(_reviews(table, lambda: chunks, need_restaurant)).reset_index(drop=True), table.summary


def iter_reviews(
    source: Source,
    options: ReadOptions | None,
    summary: Summary,
    *,
    need_restaurant: bool = True,
    chunk_rows: int = 20_000,
) -> Iterator[pd.DataFrame]:
    """The rows of `read_reviews`, at most `chunk_rows` at a time, without holding all their text.

    Any error is raised, and `summary` is complete, before the first chunk. With no reviews there is one empty chunk.
    """
    table = _open(source, options, summary, need_restaurant)
    held, done = None, 0
    for chunk in _reviews(table, lambda: (_typed(table, raw) for raw in table.chunks()), need_restaurant):
        held = chunk if held is None else pd.concat([held, chunk])
        while len(held) >= chunk_rows:
            yield held.iloc[:chunk_rows].set_axis(pd.RangeIndex(done, done + chunk_rows))
            held, done = held.iloc[chunk_rows:], done + chunk_rows
    if held is not None and (len(held) or not done):
        yield held.set_axis(pd.RangeIndex(done, done + len(held)))


def _open(source: Source, options: ReadOptions | None, summary: Summary | None, need_restaurant: bool) -> Table:
    return Table(source, "reviews", ("restaurant", "text") if need_restaurant else ("text",), options, summary)


def read_texts(table: Table, cells: pd.Series) -> pd.Series:
    """Reviews exactly as typed, "" where blank, and within the limit."""
    refuse_nested(table, cells)
    texts = as_text(cells).fillna("")
    problem = f"is longer than the limit of {limits.REVIEW_CHARACTERS:,} characters. Split or shorten it."
    table.refuse(texts.str.len() > limits.REVIEW_CHARACTERS, texts, problem)
    return texts.mask(texts.str.isspace(), "")


def _typed(table: Table, raw: pd.DataFrame) -> pd.DataFrame:
    """Convert the fields that need no other row."""
    ids = {name: read_ids(table, column(raw, name)) for name in ("review_id", "restaurant", "user")}
    return raw.assign(**ids, name=read_labels(column(raw, "name")), text=read_texts(table, raw["text"]))


def _fingerprints(frame: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(frame.fillna(""), index=False, categorize=False)


def _facts(chunk: pd.DataFrame) -> pd.DataFrame:
    return chunk.filter(["stars", "time", "clock"]).assign(
        given=_fingerprints(chunk[["review_id"]]),
        place=_fingerprints(chunk[["restaurant"]]),
        words=_fingerprints(chunk[["user", "text"]]),
        claim=_fingerprints(chunk[["review_id", "user"]]),
        long_id=chunk["review_id"].str.len() >= _LONG_ID,
        has_id=chunk["review_id"].notna(),
        has_user=chunk["user"].notna(),
        place_length=chunk["restaurant"].str.len(),
        length=chunk["text"].str.len(),
    )


def _reviews(
    table: Table, chunks: Callable[[], Iterable[pd.DataFrame]], need_restaurant: bool
) -> Iterator[pd.DataFrame]:
    kept = _settle(table, join([_facts(chunk) for chunk in chunks()]), need_restaurant)
    rows = kept.index.to_numpy()
    for chunk in chunks():
        start, stop = np.searchsorted(rows, [chunk.index[0], chunk.index[-1] + 1]) if len(chunk) else (0, 0)
        facts = kept.iloc[start:stop]
        chunk = chunk if len(facts) == len(chunk) else chunk.loc[facts.index]
        chunk = chunk.assign(review_id=_ids(chunk["review_id"], facts), stars=facts["stars"], time=facts["time"])
        yield chunk[list(COLUMNS)]


def _settle(table: Table, facts: pd.DataFrame, need_restaurant: bool) -> pd.DataFrame:
    """The facts of the rows to keep, in the file's order."""
    if need_restaurant:
        facts = table.leave_out(facts, facts["place_length"].isna(), "no restaurant")
    facts = facts.assign(stars=read_stars(table, column(facts, "stars")))
    facts = table.leave_out(facts, (facts["length"] == 0) & facts["stars"].isna(), "neither text nor stars")
    try:
        facts["time"] = read_times(table, facts)
    except FiduciaError:
        if need_restaurant:
            raise
        facts["time"] = pd.Series(pd.NaT, facts.index, INSTANT)
        table.summary.note("the dates can't be read as they are, and only the text is needed")

    # Sorted, so that which copy stays and how ids are numbered doesn't depend on the order of the rows.
    keys = ["has_id", "given", "time", "place_length", "place", "stars", "words"]
    facts = facts.sort_values(keys, ascending=[key != "has_id" for key in keys])
    facts = table.leave_out(facts, _is_repeat(facts, need_restaurant), "a repeat of another row")
    facts = facts.assign(
        shared_id=facts["has_id"] & facts.duplicated("given"),
        content=facts["words"] ^ facts["place"],
        copy=facts.groupby(["given", "place", "words"]).cumcount(),
    ).sort_index()

    table.note(facts["length"] == 0, "stars but no text")
    table.note(facts["shared_id"], "the id of a different review, so it got a suffix")
    for name, absent, remark in (
        ("stars", facts["stars"].isna(), "text but no stars"),
        ("user", ~facts["has_user"], "no user, or a shared name such as Anonymous; each counts by itself"),
        ("time", facts["time"].isna(), "no date"),
        ("review_id", ~facts["has_id"], "no review id, so one was made"),
    ):
        if name in table.columns:
            table.note(absent, remark)
    return facts[["content", "copy", "shared_id", "stars", "time"]]


def _is_repeat(facts: pd.DataFrame, across_ids: bool) -> pd.Series:
    same = ["words", "stars", "time"]
    traceable = facts["has_user"] | (facts["length"] >= _DISTINCTIVE_LENGTH)
    repeat = facts["has_id"] & facts.duplicated(["given", "place", *same])
    # Merged exports hold one review under two spellings of its restaurant. The garbled one is the longer, and goes.
    repeat |= facts["long_id"] & facts["has_user"] & facts["time"].notna() & facts.duplicated(["claim", "time"])
    return repeat | (traceable & facts.duplicated(["place", *same]) & (across_ids | ~facts["has_id"]))


def _ids(given: pd.Series, facts: pd.DataFrame) -> pd.Series:
    """The input's ids, with a hash of the restaurant, user and text where one is absent or not unique."""
    facts = facts[given.isna().to_numpy() | facts["shared_id"].to_numpy(np.bool_)]
    hashes = [
        f"r{content:016x}" + (f"-{copy + 1}" if copy else "")
        for content, copy in zip(facts["content"].tolist(), facts["copy"].tolist(), strict=True)
    ]
    made = pd.Series(hashes, facts.index, "str").reindex(given.index)
    return (given + "~" + made).fillna(given).fillna(made)
