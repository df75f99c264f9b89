import os
from pathlib import Path

import pandas as pd
import pytest

import fiducia
from fiducia import sample


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which the project may not hold."""
    folder = os.environ.get("FIDUCIA_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set FIDUCIA_DATA to the folder of public data sets (see data/README.md)")
    return Path(folder)


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    """A model of the made-up sample. Tests only read it."""
    folder = tmp_path_factory.mktemp("sample") / "model"
    fiducia.build(sample.REVIEWS, sample.ORDERS, sample.RESTAURANTS, out=folder)
    return folder


@pytest.fixture(scope="session")
def sample_model(sample_folder):
    return fiducia.load(sample_folder)


class Town:
    """Reviews whose mentions are known, for tests that should not depend on the tagger."""

    def __init__(self):
        self.reviews, self.mentions = [], []

    def add(self, restaurant, dishes, count=1, *, user=None, stars=None, time=None, apart_days=30, text=None):
        """`dishes` is such as "dosa+ idli-", with "_" for a space. Each review has a new user unless one is given."""
        for number in range(count):
            review_id, words = f"r{len(self.reviews)}", text or ""
            for entry in dishes.split():
                dish = entry[:-1].replace("_", " ")
                polarity, remark = {"+": ("positive", "great"), "-": ("negative", "bad"), "~": ("mixed", "okay")}[
                    entry[-1]
                ]
                words += "" if text else f"The {dish} was {remark}, says {review_id}. "
                start = words.rindex(dish)
                self.mentions.append(
                    {
                        "review_id": review_id,
                        "start": start,
                        "end": start + len(dish),
                        "dish": dish,
                        "polarity": polarity,
                    }
                )
            when = time and pd.Timestamp(time) + pd.Timedelta(days=apart_days * number)
            row = {"review_id": review_id, "restaurant": restaurant, "user": user or f"user-{review_id}"}
            self.reviews.append(row | {"text": words, "stars": stars, "time": when})
        return self

    def build(self, without=(), **options):
        reviews = pd.DataFrame(self.reviews).dropna(axis=1, how="all").drop(columns=list(without))
        return fiducia.build(reviews, mentions=pd.DataFrame(self.mentions), **options)


@pytest.fixture
def town():
    return Town()
