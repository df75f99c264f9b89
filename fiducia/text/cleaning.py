"""The paper's cleaning: emoticons to their sentiment class, slang to its meaning, and no stop words."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from fiducia.errors import FiduciaError
from fiducia.text.emoticons import SYMBOL, emoji_sentiment
from fiducia.text.words import read_rows, read_words

if TYPE_CHECKING:
    import pandas as pd

_WORD = re.compile(r"[\w\u0900-\u0963]+(?:['’]\w+)*")
_STRETCH = re.compile(r"([a-z])\1{2,}")
_CONTRACTION = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_NEGATED_STEMS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}


def clean(text: str) -> str:
    """The words of `clean_words`, joined by spaces.

    >>> clean("The fries weren't gr8 :( but the shake was yummm 😍")
    'fries not great emoji_negative but shake delicious emoji_positive'
    """
    return " ".join(clean_words(text))


def clean_words(text: str) -> list[str]:
    """A text's words in lower case, after all three steps."""
    return [word for typed in _WORD.findall(replace_emoticons(text).lower()) for word in _cleaned(typed)]


def clean_reviews(reviews: "pd.DataFrame", column: str = "text") -> "pd.DataFrame":
    """The reviews with a `cleaned` column, made from `column` and missing where that is."""
    if column not in reviews:
        raise FiduciaError(f"The reviews have no {column!r} column. Pass column= with one of {list(reviews.columns)}.")
    texts = reviews[column].astype("str")
    return reviews.assign(cleaned=texts.map({text: clean(text) for text in texts.dropna().unique()}).astype("str"))


def replace_emoticons(text: str) -> str:
    """Put `emoji_positive`, `emoji_negative` or `emoji_neutral`, between spaces, for each emoticon and emoji."""
    return SYMBOL.sub(lambda symbol: f" emoji_{emoji_sentiment(symbol[0])} ", text)


def replace_slang(text: str) -> str:
    """Put its meaning for each slang word, and spell out contracted negations and stretched words.

    >>> replace_slang("Tbh it wasn't that gooood")
    'to be honest it was not that good'
    """
    return _WORD.sub(lambda word: _meaning(word[0].lower()) or word[0], text)


def remove_stop_words(words: Iterable[str]) -> list[str]:
    """The words that carry meaning. Negations, contrasts (`but`) and degrees (`too`) are never stop words."""
    stop_words = read_words("stop_words.txt")
    return [word for word in words if _CONTRACTION.sub("", word.lower().replace("’", "'")) not in stop_words]


@lru_cache(maxsize=1 << 16)
def _cleaned(word: str) -> list[str]:
    return remove_stop_words((_meaning(word) or word).split())


def _meaning(word: str) -> str | None:
    slang = _slang()
    if word.endswith(("n't", "n’t")):
        return f"{_NEGATED_STEMS.get(word[:-3], word[:-3])} not".lstrip()
    if not _STRETCH.search(word):
        return slang.get(word)
    single, double = _STRETCH.sub(r"\1", word), _STRETCH.sub(r"\1\1", word)
    return double if double in read_words("doubled.txt") else slang.get(double) or slang.get(single, single)


@cache
def _slang() -> dict[str, str]:
    return {word: meaning for meaning, words in read_rows("slang.tsv") for word in words.split()}
