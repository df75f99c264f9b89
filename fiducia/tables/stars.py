"""Ratings, however they are spelled, on a scale of 1 to 5."""

import math
import re
import unicodedata

import pandas as pd

from fiducia.tables.cells import convert, is_filled, remedy
from fiducia.tables.table import Table

_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_RATING = re.compile(
    r"(?:rated:? ?)?(-?[0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]{2})?)"
    r"(?: ?(?:/|out of|of) ?(5|10|100)(?:\.0)?)?[ _-]?(?:stars?|[★⭐*])?"
)


def _parse(value: str) -> float:
    """The number in a rating. One that states its scale, as in `8/10`, is put on ours."""
    value = unicodedata.normalize("NFKC", value.replace("½", ".5")).lower().replace(",", ".").replace("\ufe0f", "")
    if icons := re.fullmatch(r"([★⭐*]{1,5})(\.5)?☆*", value):
        return len(icons[1]) + float(icons[2] or 0)
    rating = _RATING.fullmatch(re.sub("|".join(_WORDS), lambda word: _WORDS[word[0]], value))
    if not rating:
        return math.nan
    return max(float(rating[1]) * 5 / int(rating[2]), 1) if rating[2] else float(rating[1])


def read_stars(table: Table, cells: pd.Series) -> pd.Series:
    """Stars from 1 to 5, or NaN. The whole column is needed, since its scale shows only there."""
    stars = convert(cells, lambda values: values.map(_parse).astype(float))
    rated, above = stars.count(), stars > 5
    if above.sum() >= max(rated / 5, 2):
        table.refuse(stars > 10, cells, f"is on a scale of neither 5 nor 10. Write it as in 80/100. {remedy(cells)}")
        table.summary.note("the ratings are out of 10, and were halved")
        stars /= 2
    elif (rated > 2 and 0 < stars.max() <= 1) or (stars < 0).sum() >= max(rated / 5, 2):
        table.refuse(stars < 1, cells, f"suggests a scale other than 1 to 5 stars. {remedy(cells)}")
    # Platforms write 0 for a review that gave no stars.
    stars = stars.where((stars > 0) & (stars <= 5)).clip(lower=1)
    table.note(stars.isna() & is_filled(cells), "a rating that is not 1 to 5 stars, read as none")
    return stars
