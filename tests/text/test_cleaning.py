import subprocess
import sys

import pandas as pd
import pytest

from fiducia.errors import FiduciaError
from fiducia.text.cleaning import clean, clean_reviews, clean_words, remove_stop_words, replace_emoticons, replace_slang
from fiducia.text.emoticons import emoji_sentiment


@pytest.mark.parametrize("negation", ["no", "not", "never", "nor", "neither", "nothing", "without", "hardly", "nahi"])
def test_negations_stay(negation):
    assert clean_words(f"It was {negation} good") == [negation, "good"]


@pytest.mark.parametrize("negation", ["wasn't", "wasn’t", "wasnt", "can't", "won't", "cannot", "AIN'T"])
def test_contractions_keep_their_negation(negation):
    assert clean(f"{negation} good") == "not good"


@pytest.mark.parametrize(
    ("symbol", "sentiment"),
    [(":)", "positive"), (":-D", "positive"), ("<3", "positive"), ("❤️", "positive"), ("👎🏿", "negative"),
     ("🤦‍♀️", "negative"), (":'(", "negative"), ("</3", "negative"), (":|", "neutral"), ("👨‍🍳", "neutral")],
)  # fmt: skip
def test_a_symbol_becomes_one_class(symbol, sentiment):
    assert emoji_sentiment(symbol) == sentiment
    assert clean(f"dosa {symbol}") == f"dosa emoji_{sentiment}"


@pytest.mark.parametrize(
    "text", ["https://example.com", "at 8:30", "Menu:Dosa", "waited <30 min", "Pros:(1) quick", "Food:Poor"]
)
def test_punctuation_is_no_emoticon(text):
    assert replace_emoticons(text) == text
    assert emoji_sentiment(text) is None


def test_each_step_alone():
    assert replace_slang("Awsm Dosa, sooo gud") == "awesome Dosa, so good"
    assert remove_stop_words(["The", "dosa", "it's", "not", "too", "hot"]) == ["dosa", "not", "too", "hot"]


def test_stage_keeps_rows_and_gaps():
    reviews = pd.DataFrame({"text": ["It was gr8", None, "it was the"]}, index=[7, 7, 2])
    assert clean_reviews(reviews)["cleaned"].fillna("?").tolist() == ["great", "?", ""]
    assert list(reviews) == ["text"]
    with pytest.raises(FiduciaError, match="'body'"):
        clean_reviews(reviews, "body")


def test_no_pandas_is_imported():
    code = "import sys; from fiducia.text import cleaning, gloss, language; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
