"""Mentions of dishes: the output of `extract`, and labelled reviews."""

from typing import Any

import numpy as np
import pandas as pd

from fiducia.errors import FiduciaError
from fiducia.tables.cells import as_text, is_filled, parse_amounts, read_ids, read_labels, read_numbers
from fiducia.tables.dates import read_times
from fiducia.tables.lists import plain_id
from fiducia.tables.options import ReadOptions
from fiducia.tables.reviews import COLUMNS as REVIEW_COLUMNS
from fiducia.tables.reviews import read_texts
from fiducia.tables.spelling import unguard
from fiducia.tables.stars import read_stars
from fiducia.tables.summary import Summary
from fiducia.tables.table import Source, Table, column

COLUMNS = ("review_id", "restaurant", "user", "start", "end", "dish", "polarity", "score")
POLARITIES = ("positive", "negative", "mixed", "none")

_SPELLINGS = {name: name for name in POLARITIES} | {"pos": "positive", "neg": "negative", "neutral": "mixed"}
_SPELLINGS |= {"+": "positive", "-": "negative", "~": "mixed", "0": "none"}


def read_mentions(source: Source, options: ReadOptions | None = None) -> tuple[pd.DataFrame, Summary]:
    """What `extract` wrote, perhaps corrected since. A row added by hand may lack its span, which is then 0 to 0.

    A corrected polarity outranks a score that contradicts it: that score is read as absent.
    """
    table = Table(source, "mentions", ("review_id", "dish", "polarity"), options)
    raw = table.read()
    raw = raw.assign(**{name: unguard(as_text(raw[name])) for name in raw if name not in ("start", "end", "score")})
    raw = table.leave_out(raw, read_labels(raw["dish"]).isna(), "no dish")
    mentions = _typed(table, raw)
    table.refuse(mentions["review_id"].isna(), raw["dish"], "has no review_id. Copy it from the review's other rows.")
    if "translation" in raw:
        mentions["translation"] = raw["translation"].where(is_filled(raw["translation"]))
    score, polarity = mentions["score"], mentions["polarity"]
    stale = ((polarity == "positive") & (score <= 0)) | ((polarity == "negative") & (score >= 0))
    table.note(stale, "a score that contradicts the polarity, read as absent")
    mentions["score"] = score.mask(stale)
    mentions = table.leave_out(mentions, mentions.duplicated(), "a repeat of another row")
    return mentions.reset_index(drop=True), table.summary


def _typed(table: Table, raw: pd.DataFrame) -> pd.DataFrame:
    mentions = pd.DataFrame({name: read_ids(table, column(raw, name)) for name in COLUMNS[:3]})
    for name in ("start", "end"):
        cells = column(raw, name)
        offsets = read_numbers(cells, parse_amounts)
        sound = offsets.between(0, 2**31) & (offsets % 1 == 0)
        table.refuse(~sound & is_filled(cells), cells, "is not a position in the text. Give a whole number from 0.")
        mentions[name] = offsets
    spanned = mentions["start"].notna() & mentions["end"].notna()
    table.refuse(mentions["end"] < mentions["start"], column(raw, "end"), "is before the start. Mend the span.")
    for name in ("start", "end"):
        mentions[name] = mentions[name].where(spanned, 0).astype(np.int64)
    mentions["dish"] = read_labels(raw["dish"])
    mentions["polarity"] = read_labels(raw["polarity"]).str.lower().fillna("none").map(_SPELLINGS).astype("str")
    table.refuse(mentions["polarity"].isna(), raw["polarity"], f"is not a polarity. Use {', '.join(POLARITIES)}.")
    scores = column(raw, "score")
    mentions["score"] = read_numbers(scores)
    unfit = ~mentions["score"].between(-1, 1) & is_filled(scores)
    table.refuse(unfit, scores, "is not a score from -1 to 1. Mend it, or leave it blank.")
    return mentions


def read_labelled(path: Source, options: ReadOptions | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Reviews and their mentions, from JSON Lines with `text` and `mentions` (`start, end, dish, polarity`).

    The frames have the columns of `read_reviews` and `read_mentions`. Every review is kept, in the file's order.
    """
    table = Table(path, "labelled", ("text", "mentions"), options)
    raw = table.read()
    reviews = pd.DataFrame({name: read_ids(table, column(raw, name)) for name in COLUMNS[:3]})
    reviews["review_id"] = reviews["review_id"].fillna(raw.index.to_series().astype("str"))
    table.refuse(reviews["review_id"].duplicated(), reviews["review_id"], "is used twice. Give each review its own id.")
    reviews = reviews.assign(
        name=column(raw, "name"),
        text=read_texts(table, raw["text"]),
        stars=read_stars(table, column(raw, "stars")),
        time=read_times(table, raw),
    )
    found = [
        (row, *_checked(table, row, text, mention))
        for row, text, cell in zip(raw.index, reviews["text"], raw["mentions"], strict=True)
        for mention in (cell if isinstance(cell, (list, np.ndarray)) else [cell])
    ]
    mentions = pd.DataFrame(found, columns=["row", *COLUMNS[3:7]]).join(reviews[list(COLUMNS[:3])], on="row")
    mentions = mentions.astype({"start": np.int64, "end": np.int64, "dish": "str", "polarity": "str"})
    return reviews[list(REVIEW_COLUMNS)].reset_index(drop=True), mentions.assign(score=np.nan)[list(COLUMNS)]


def _checked(table: Table, row: int, text: str, mention: Any) -> tuple[int, int, str, str]:
    if not isinstance(mention, dict):
        raise FiduciaError(f"{table.place(row)}: mentions must be a list of objects. Write [] for a review with none.")
    dish, polarity = mention.get("dish"), mention.get("polarity")
    offsets = [plain_id(mention.get(name)) for name in ("start", "end")]
    start, end = (int(at) if at.isdecimal() and len(at) < 10 else -1 for at in offsets)
    if not 0 <= start < end <= len(text):
        raise FiduciaError(
            f"{table.place(row)}: a mention's span is not inside its text of {len(text):,} characters. "
            "Give start and end in code points, with start before end."
        )
    if not isinstance(dish, str) or not dish.strip() or polarity not in POLARITIES:
        raise FiduciaError(
            f"{table.place(row)}: a mention needs a dish, and a polarity out of {', '.join(POLARITIES)}."
        )
    return start, end, dish, polarity
