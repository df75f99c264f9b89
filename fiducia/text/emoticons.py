"""The sentiment of emoticons and emoji."""

import re
from functools import cache
from typing import Literal, cast

from fiducia.text.words import read_rows

Sentiment = Literal["positive", "negative", "neutral"]

_PICTURE = r"[\u203c\u2049\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
_STYLE = r"[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]"
_EMOJI = rf"{_PICTURE}{_STYLE}*(?:\u200d{_PICTURE}{_STYLE}*)*"
_FACES: dict[Sentiment, str] = {
    "positive": r"[:;=][-^']?(?:\)+|\]|D+|[pP*])|(?<!\w)(?:[xX]D+|\(-?:(?!\))|<3+|\^[_.-]*\^|\\o/)",
    "negative": r">?[:;=]['-]?(?:\(+|\[|/(?!/)|\\|@|S)|(?<!\w)(?:</3|-_+-|T_+T|>[_.]<)",
    "neutral": r"[:=]-?[|oO]|(?<!\w)[oO]_[oO]",
}
# The opening test is only for speed. A face stands apart from what follows: "menu:Dosa" and "1:(2)" hold none.
SYMBOL = re.compile(rf"(?=[^a-zA-Z\s,.]|[xXT]\S|[oO]_)(?:{_EMOJI}|(?:{'|'.join(_FACES.values())})(?![\w(]))")


def emoji_sentiment(symbol: str) -> Sentiment | None:
    """The class of one emoji or emoticon, in any skin tone. A picture of a thing is neutral; other text gives None.

    >>> [emoji_sentiment(symbol) for symbol in ["👍🏽", ":-(", "🍕", "pizza"]]
    ['positive', 'negative', 'neutral', None]
    """
    if re.fullmatch(_EMOJI, symbol):
        return _classes().get(re.sub(_STYLE, "", symbol)) or _classes().get(symbol[0], "neutral")
    return next((sentiment for sentiment, faces in _FACES.items() if re.fullmatch(faces, symbol)), None)


@cache
def _classes() -> dict[str, Sentiment]:
    rows = read_rows("emoji.tsv")
    return {symbol: cast(Sentiment, sentiment) for sentiment, symbols in rows for symbol in symbols.split()}
