"""The paper's Table 2, and how well each method ranks restaurants for a dish.

The truth is the verdict read from a held-out review, so the reader's mistakes are in it too.
"""

import numpy as np
import pandas as pd

from fiducia.ranking.collaborative import METHODS, DishFactorisation
from fiducia.ranking.ranker import Ranker
from fiducia.ranking.verdicts import find_verdicts
from fiducia.ranking.with_sides import with_sides
from fiducia.sides.pairing import Pairing, mention_groups

TEST_SHARE = 0.2
TOP_SHARE = 0.2
FEWEST_LATER_VERDICTS = 100
# Errors are given on the 1 to 5 scale, as 3 + 2 x verdict.
SCALE = 2
PERSONAL_DEFAULT = "default"
PLAIN_DEFAULT = "default, without the user"
PERSONAL = (PERSONAL_DEFAULT, "user-item", "item-item", "fm", "fm, without sides")


def random_split(reviews: pd.DataFrame, seed: int = 0) -> pd.Series:
    """Which reviews are held out: the paper's random fifth."""
    places = np.random.default_rng(seed).permutation(len(reviews))[reviews["review_id"].rank().astype(int) - 1]
    return pd.Series(places < TEST_SHARE * len(reviews), reviews.index)


class Study:
    """Fits every method on `training` reviews and predicts the verdicts of `testing` ones."""

    def __init__(self, training: pd.DataFrame, testing: pd.DataFrame, mentions: pd.DataFrame) -> None:
        known = mentions[mentions["review_id"].isin(training["review_id"])]
        verdicts = find_verdicts(known, training)
        ranker = Ranker().fit(verdicts, training, Pairing().fit(mention_groups(known)).pairs)
        verdicts = with_sides(verdicts, ranker.evidence)
        self.truth = with_sides(find_verdicts(mentions, testing), ranker.evidence)
        self.has_history = self.truth["user"].isin(verdicts["user"].dropna())
        asked = self.truth.drop(columns=["verdict", "polarity", "stars"])
        nobody = asked.assign(user=pd.Series(None, asked.index, "str"))

        mean = verdicts["verdict"].mean()
        stars = (asked["restaurant"].map(training.groupby("restaurant")["stars"].mean()).astype(float) - 3) / SCALE
        self.predictions = {
            "global mean": pd.DataFrame({"score": mean, "order": mean, "fallback": False}, asked.index),
            "mean stars": pd.DataFrame(
                {"score": stars.fillna(mean), "order": stars.fillna(mean), "fallback": stars.isna()}
            ),
        }
        for name, method in {**METHODS, "fm, without sides": lambda: DishFactorisation(sides=False)}.items():
            self.predictions[name] = method().fit(verdicts).predict(asked)
        self.predictions[PERSONAL_DEFAULT] = ranker.predict(asked)
        self.predictions[PLAIN_DEFAULT] = ranker.predict(nobody)

    def table_two(self) -> pd.DataFrame:
        """RMSE, MAE, precision and the share of fallbacks, for all users and for those with an earlier verdict."""
        rows = []
        for users, chosen in (("all", self.truth.index), ("with a history", self.truth.index[self.has_history])):
            truth = self.truth.loc[chosen]
            for method, predicted in self.predictions.items() if len(truth) else ():
                predicted = predicted.loc[chosen]
                errors = SCALE * (predicted["score"] - truth["verdict"])
                rows.append(
                    {
                        "users": users,
                        "method": method,
                        "verdicts": len(truth),
                        "rmse": np.sqrt((errors**2).mean()),
                        "mae": errors.abs().mean(),
                        "precision": precision(predicted["order"], truth["polarity"] == "positive"),
                        "fallbacks": predicted["fallback"].mean(),
                    }
                )
        return pd.DataFrame(rows)

    def ranking(self) -> pd.DataFrame:
        """The AUC with which earlier scores tell praise from complaint, per dish, averaged by count.

        Only dishes with many held-out verdicts at restaurants already known for them count. Personal methods are
        left out: a user's offset moves all restaurants alike, so it would raise the figure without reordering any.
        """
        judged = self.truth[~self.predictions[PLAIN_DEFAULT]["fallback"] & (self.truth["polarity"] != "mixed")]
        praised = judged["polarity"] == "positive"
        by_dish = praised.groupby(judged["dish"])
        judged = judged[(by_dish.transform("size") >= FEWEST_LATER_VERDICTS) & (by_dish.transform("nunique") == 2)]
        rows = [
            {
                "method": method.removesuffix(", without the user"),
                "auc": mean_auc(predicted["order"][judged.index], praised[judged.index], judged["dish"]),
                "dishes": judged["dish"].nunique(),
                "verdicts": len(judged),
            }
            for method, predicted in self.predictions.items()
            if method not in PERSONAL and len(judged)
        ]
        return pd.DataFrame(rows, columns=["method", "auc", "dishes", "verdicts"])


def precision(order: pd.Series, praised: pd.Series) -> float:
    """The share of praise in the top fifth. Rows that tie at its edge count in part.

    >>> precision(pd.Series([5, 4, 3, 2, 1]), pd.Series([True, False, False, False, False]))
    1.0
    """
    first, last = (order.rank(method=edge, ascending=False) for edge in ("min", "max"))
    inside = ((TOP_SHARE * len(order) - first + 1) / (last - first + 1)).clip(0, 1)
    return float(np.average(praised, weights=inside))


def mean_auc(order: pd.Series, praised: pd.Series, dishes: pd.Series) -> float:
    """Each dish's Mann-Whitney AUC, weighted by its number of verdicts."""
    count, praise = praised.groupby(dishes).size(), praised.groupby(dishes).sum()
    rank_sum = (order.groupby(dishes).rank() * praised).groupby(dishes).sum()
    return float(np.average((rank_sum - praise * (praise + 1) / 2) / (praise * (count - praise)), weights=count))
