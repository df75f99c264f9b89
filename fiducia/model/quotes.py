"""Short quotes that show why a dish was praised or criticised."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache

import numpy as np
import pandas as pd

LONGEST = 150
SHORTEST = 45
# A line break, or a stop before a space or between two words: not the point in "4.5" or "a.m".
_BREAK = re.compile(r"[.!?।\r\n]+(?:(?<=[\r\n])|(?=\s)|(?<=[a-z]{2}.)(?=[A-Za-z]{2}))")
_SPACE = re.compile(r"\s+")
_CUES = {
    "positive": re.compile(
        r"good|great|best|delici|amaz|awesome|love|tasty|excellent|perfect|yum|fantastic|fresh|recommend|must.try|"
        r"favou?rite|outstanding|superb|tender|juicy|flavou?rful|wonderful|nice|incredible|to die for|liked|enjoyed"
    ),
    "negative": re.compile(
        r"not |n't|bad|worst|bland|dry|cold|stale|soggy|awful|terrible|horrible|pathetic|less|too |overcook|"
        r"undercook|oily|greasy|salty|burnt|disappoint|tough|rubber|poor|avoid|lack|overpriced|smell"
    ),
}


@lru_cache(maxsize=1)
def _sentence_edges(text: str) -> list[int]:
    return [0, *(found.end() for found in _BREAK.finditer(text)), len(text)]


def _on_one_line(text: str) -> str:
    return text if text.isprintable() and "  " not in text else _SPACE.sub(" ", text)


def cut(text: str, start: int, end: int) -> tuple[str, int, int]:
    """The sentence around a span, with the next if that is short, and where the span is in it.

    >>> cut("We came at noon. Ordered the haleem. It was stone cold.", 29, 35)
    ('Ordered the haleem. It was stone cold.', 12, 18)
    """
    edges = _sentence_edges(text)
    left = edges[bisect_right(edges, start) - 1]
    right = edges[min(bisect_left(edges, max(end, left + SHORTEST)), len(edges) - 1)]
    before = _on_one_line(text[max(left, start - 2 * LONGEST) : start]).lstrip()
    after = _on_one_line(text[end : min(right, end + 2 * LONGEST)]).rstrip()
    room = max(LONGEST - (end - start), 20)
    kept = min(len(before), max(room // 3, room - len(after)))
    if kept < len(before):
        before = "…" + before[-kept:].partition(" ")[2]
    if len(after) > room - kept:
        after = after[: room - kept].rpartition(" ")[0] + "…"
    return before + text[start:end] + after, len(before), len(before) + end - start


def add_quotes(mentions: pd.DataFrame, texts: pd.Series) -> pd.DataFrame:
    """The mentions that praise or criticise gain `quote`, `quote_start`, `quote_end` and `telling`, from 0 to 1.

    `texts`, by review id, are what the spans point into. A telling quote has an opinion close to the dish.
    """
    text_of = dict(zip(texts.index.tolist(), texts.tolist(), strict=True))
    rows = []
    for review, start, end, polarity in zip(
        *(mentions[c].tolist() for c in ("review_id", "start", "end", "polarity")), strict=True
    ):
        text = text_of.get(review, "")
        if polarity not in _CUES or not 0 <= start < end <= len(text):
            rows.append(("", 0, 0, 0.0))
            continue
        quote, start, end = cut(text, int(start), int(end))
        close = quote[max(start - 25, 0) : end + 45].lower()
        telling = 0.6 * bool(_CUES[polarity].search(close)) + 0.1 * (len(quote) >= 30) + 0.15 * ("…" not in quote)
        rows.append((quote, start, end, telling + 0.15 / (1 + quote.count(","))))
    columns = {"quote": "str", "quote_start": np.int32, "quote_end": np.int32, "telling": float}
    return mentions.join(pd.DataFrame(rows, mentions.index, list(columns)).astype(columns))
