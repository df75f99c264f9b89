import sys
from importlib.util import find_spec

import pandas as pd
import pytest

from fiducia.evaluation.classifiers import held_out, labelled_row, table_one

needs_model = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs spaCy's English model")

REVIEWS = pd.DataFrame(
    [(f"The dosa was {word} on day {day}", stars) for day in range(40) for word, stars in [("tasty", 5), ("stale", 1)]],
    columns=["text", "stars"],
).reset_index(names="review_id")


def test_repeated_texts_stay_on_one_side():
    texts = pd.Series([f"Good dosa {number}" for number in range(1000)])
    assert held_out(texts).mean() == pytest.approx(0.2, abs=0.04)
    assert (held_out(texts) == held_out(texts.str.upper() + " !")).all()
    assert (held_out(texts) != held_out(texts, seed=1)).any()


def test_always_positive_on_a_worked_case():
    test = pd.DataFrame({"said": "tasty", "polarity": ["positive"] * 3 + ["negative", "mixed"]})
    row = labelled_row(test, test, classifiers=[]).iloc[0]
    assert (row["f_score"], row["macro_f_score"], row["test"]) == pytest.approx((6 / 7, 3 / 7, 4))


def test_missing_torch_skips_only_the_lstm(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    table = table_one(REVIEWS).set_index("classifier")
    assert table["truth"].unique().tolist() == ["rated 2.0", "rated 2.5", "rated 3.0"]
    assert (table.loc[["nb", "lr", "dt"], "macro_f_score"] == 1).all()
    assert table.loc["lstm", "f_score"].isna().all()
    assert table.loc["lstm", "note"].str.contains("torch").all()


@pytest.mark.parametrize(
    ("reviews", "reason"),
    [(REVIEWS.assign(stars=5), "both classes"), (REVIEWS[["text"]], "stars"), (REVIEWS.head(0), "stars")],
)
def test_a_row_that_cannot_be_computed_says_why(reviews, reason):
    table = table_one(reviews, classifiers=["nb"])
    assert len(table) == 6
    assert table["f_score"].isna().all()
    assert table["note"].str.contains(reason).all()


@needs_model
def test_labelled_reviews_add_a_row_of_fragments():
    polarity = REVIEWS["stars"].map({5: "positive", 1: "negative"})
    mentions = REVIEWS[["review_id"]].assign(start=4, end=8, polarity=polarity)
    row = table_one(REVIEWS, (REVIEWS, mentions), classifiers=["lr"]).iloc[-1]
    assert row[["truth", "scored", "macro_f_score"]].tolist() == ["labelled", "fragments", 1]
    assert row["train"] + row["test"] == len(mentions)


@needs_model
def test_semeval_reaches_the_papers_best(public_data):
    from semeval_table import read_fragments

    folder = public_data / "benchmarks/semeval14"
    parts = [read_fragments(folder / f"Restaurants_{part}.xml") for part in ("Train_v2", "Test_Gold")]
    row = labelled_row(*parts, classifiers=["nb"]).iloc[-1]
    assert row["f_score"] >= 0.9
    assert row["macro_f_score"] >= 0.75
