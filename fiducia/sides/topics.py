"""The paper's topic modelling: LDA on one restaurant's reviews. Dishes in one topic are liked together."""

from collections.abc import Sequence

import pandas as pd
from gensim.corpora import Dictionary
from gensim.models import LdaModel

from fiducia.dishes.families import families
from fiducia.text.cleaning import clean_words

TOPICS = 10
WORDS = 10
# Marks a dish's name, which stays one word.
_DISH = "@"


def document(text: str, mentions: Sequence[tuple[int, int, str]]) -> list[str]:
    """A review's cleaned words, each mention (start, end, dish) as its dish's name."""
    words, position = [], 0
    for start, end, dish in sorted(mentions):
        words += [*clean_words(text[position:start]), _DISH + dish]
        position = end
    return words + clean_words(text[position:])


def topics(reviews: pd.DataFrame, mentions: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Ten topics of ten words, as `topic`, `word`, `weight` and `is_dish`; none from fewer than two worded reviews.

    `reviews` has `review_id` and `text`; `mentions` has `review_id`, `start`, `end` and `dish`.
    """
    spans: dict[str, list[tuple[int, int, str]]] = {}
    for review, start, end, dish in mentions[["review_id", "start", "end", "dish"]].itertuples(index=False):
        spans.setdefault(review, []).append((start, end, dish))
    texts = zip(reviews["review_id"], reviews["text"], strict=True)
    documents = sorted(filter(None, (document(text, spans.get(review, [])) for review, text in texts)))
    rows = []
    if len(documents) >= 2:
        words = Dictionary(documents)
        corpus = [words.doc2bow(each) for each in documents]
        model = LdaModel(corpus, TOPICS, words, passes=5, random_state=seed, eval_every=None)
        rows = [
            (topic + 1, word.removeprefix(_DISH), round(float(weight), 4), word.startswith(_DISH))
            for topic in range(TOPICS)
            for word, weight in model.show_topic(topic, WORDS)
        ]
    return pd.DataFrame(rows, columns=["topic", "word", "weight", "is_dish"]).astype({"is_dish": bool})


def companions(found: pd.DataFrame, dish: str) -> dict[str, float]:
    """The dishes that share a topic with a dish or a family's members, and their summed weights there."""
    dishes = found[found["is_dish"]]
    own = [dish == word or dish in families(word) for word in dishes["word"]]
    shared = dishes[dishes["topic"].isin(dishes.loc[own, "topic"])]
    return shared.groupby("word")["weight"].sum().to_dict()
