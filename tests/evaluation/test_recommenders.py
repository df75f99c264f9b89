import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from fiducia.evaluation.mentions import score_mentions
from fiducia.evaluation.recommenders import Study, mean_auc, precision, random_split


def test_precision_of_a_constant_is_the_share_of_praise():
    praised = pd.Series([True, True, True, False] * 5)
    assert precision(pd.Series([1.0] * 20), praised) == pytest.approx(0.75)
    assert precision(-praised.astype(float), praised) == 0


def test_auc_is_each_dishs_own_averaged_by_count():
    order = pd.Series([3, 1, 2, 2, 5, 9, 1, 4])
    praised = pd.Series([True, False, True, False, True, False, True, True])
    expected = (5 * roc_auc_score(praised[:5], order[:5]) + 3 * roc_auc_score(praised[5:], order[5:])) / 8
    assert mean_auc(order, praised, pd.Series(list("aaaaabbb"))) == pytest.approx(expected)


def test_held_out_reviews_reach_no_prediction(sample_model):
    generation = sample_model.answers.generation
    reviews, mentions = generation.table("reviews"), generation.table("mentions")
    held_out = random_split(reviews)
    secret = mentions["review_id"].isin(reviews["review_id"][held_out]) & (mentions["polarity"] != "none")
    altered = mentions.assign(polarity=mentions["polarity"].mask(secret, "negative"))
    plain = Study(reviews[~held_out], reviews[held_out], mentions)
    other = Study(reviews[~held_out], reviews[held_out].assign(stars=1.0), altered)
    for method, predicted in plain.predictions.items():
        pd.testing.assert_frame_equal(predicted, other.predictions[method])
    errors = plain.table_two().query("users == 'all'").set_index("method")["rmse"]
    assert errors["default"] < errors["global mean"]


def test_mention_scores_on_a_worked_case():
    columns = ["review_id", "start", "end", "dish", "polarity"]
    labelled = pd.DataFrame(
        [("a", 0, 4, "dosa", "positive"), ("a", 9, 13, "idli", "negative"), ("b", 0, 4, "vada", "none")],
        columns=columns,
    )
    predicted = pd.DataFrame([("a", 0, 5, "dosa", "positive"), ("a", 9, 13, "dosa", "positive")], columns=columns)
    expected = {"mention_f1": 0.8, "verdict_f1": 0.5, "verdict_recall": 0.5, "flipped": 0.5, "name_f1": 2 / 3}
    assert score_mentions(labelled, predicted) == pytest.approx(expected)
