from math import sqrt

import numpy as np
import pandas as pd
import pytest

from fiducia.errors import FiduciaError
from fiducia.ranking import collaborative
from fiducia.ranking.collaborative import METHODS, DishFactorisation, ItemItem, MostPositive, UserItem


def verdicts_of(*rows):
    return pd.DataFrame(rows, columns=["user", "restaurant", "verdict"]).assign(dish="dosa")


def pairs_of(*rows):
    return pd.DataFrame(rows, columns=["user", "restaurant"]).assign(dish="dosa")


WORKED = verdicts_of(
    *[("k", "p", 1), ("k", "q", -0.5)],
    *[("a", "p", 1), ("a", "q", -1), ("a", "m", 0.5)],
    *[("b", "p", -1), ("b", "m", 0)],
)


@pytest.fixture(scope="module")
def crowd():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "user": random.integers(0, 25, 150).astype(str),
            "restaurant": random.integers(0, 12, 150).astype(str),
            "dish": random.choice(["dosa", "idli", "vada"], 150),
            "verdict": random.choice([-1, -0.5, 0, 0.5, 1], 150),
        }
    )
    return rows.drop_duplicates(["user", "restaurant", "dish"])


def test_equation_1_on_a_worked_case():
    like_a, like_b = 1.5 / (sqrt(1.25) * 1.5), -1 / sqrt(1.25)
    expected = 0.25 + (like_a * (0.5 - 0.5 / 3) + like_b * (0 + 0.5)) / (like_a - like_b)
    answer = UserItem().fit(WORKED).predict(pairs_of(("k", "m")))
    assert answer["score"].item() == pytest.approx(expected) == pytest.approx(1 / 6)
    assert not answer["fallback"].item()


def test_equation_2_on_a_worked_case():
    like_p, like_q = 0.5 / (0.5 * sqrt(3)), -0.5 / (0.5 * sqrt(1.25))
    expected = (like_p * 1 + like_q * -0.5) / (like_p - like_q)
    assert ItemItem().fit(WORKED).predict(pairs_of(("k", "m")))["score"].item() == pytest.approx(expected)


@pytest.mark.parametrize("method", [UserItem, ItemItem])
def test_sparse_equations_match_dense_loops(method, crowd, monkeypatch):
    monkeypatch.setattr(collaborative, "_PAIRS_AT_ONCE", 50)
    table = crowd.pivot(index="user", columns=["restaurant", "dish"], values="verdict")
    ratings = table.to_numpy() if method is UserItem else table.to_numpy().T
    means = np.nanmean(ratings, axis=1) * (method is UserItem)
    filled = np.nan_to_num(ratings)
    units = filled / np.maximum(np.linalg.norm(filled, axis=1, keepdims=True), 1e-9)
    expected = np.full(ratings.shape, np.nan)
    for row, column in np.ndindex(ratings.shape):
        others = [other for other in np.flatnonzero(~np.isnan(ratings[:, column])) if other != row]
        weights = units[others] @ units[row]
        if np.abs(weights).sum() > 1e-9:
            expected[row, column] = means[row] + weights @ (ratings[others, column] - means[others]) / sum(abs(weights))
    expected = (expected if method is UserItem else expected.T).ravel().clip(-1, 1)

    pairs = pd.DataFrame([(user, *item) for user in table.index for item in table], columns=crowd.columns[:3])
    answer = method().fit(crowd).predict(pairs)

    np.testing.assert_allclose(answer["score"].mask(answer["fallback"]), expected, atol=1e-9)


def test_baseline_counts_praise_and_states_its_fallbacks():
    verdicts = verdicts_of((None, "busy", 1), (None, "busy", 1), ("a", "busy", -1), ("a", "quiet", 1))
    pairs = pairs_of(("a", "busy"), ("a", "quiet"), ("a", "busy"), ("a", "new")).assign(
        dish=["dosa"] * 2 + ["idli"] * 2
    )
    answer = MostPositive().fit(verdicts).predict(pairs)
    assert answer["order"].tolist() == [2, 1, 0, 0]
    assert answer["score"].tolist() == pytest.approx([1 / 3, 1, 1 / 3, 0.5])
    assert answer["fallback"].tolist() == [False, False, True, True]


def test_a_later_verdict_replaces_an_earlier():
    verdicts = verdicts_of(("a", "p", -1), ("a", "p", 1)).assign(time=pd.to_datetime(["2020-01-01", "2019-01-01"]))
    assert MostPositive().fit(verdicts).predict(pairs_of(("a", "p")))["score"].item() == -1


def test_side_quality_reaches_the_machine():
    quality = np.linspace(-1, 1, 600)
    verdicts = verdicts_of(*[(None, str(place), value) for place, value in enumerate(quality)])
    verdicts = verdicts.assign(side="sambar", side_quality=quality)
    pairs = pairs_of(("a", "new"), ("a", "new")).assign(side="sambar", side_quality=[-0.8, 0.8])
    assert np.diff(DishFactorisation().fit(verdicts).predict(pairs)["score"]) > 1
    assert np.diff(DishFactorisation(sides=False).fit(verdicts).predict(pairs)["score"]) == 0


@pytest.mark.parametrize("name", METHODS)
class TestEveryMethod:
    def test_row_order_makes_no_difference(self, name, crowd):
        shuffled = crowd.sample(frac=1, random_state=1)
        first, second = (METHODS[name]().fit(rows).predict(crowd) for rows in (crowd, shuffled))
        pd.testing.assert_frame_equal(first, second, check_exact=True)
        assert first.index.equals(crowd.index)

    def test_strangers_get_a_fallback(self, name, crowd):
        answer = METHODS[name]().fit(crowd).predict(pairs_of(("new", "new"), (None, "new")))
        assert answer["fallback"].all()
        assert answer["score"].between(-1, 1).all()

    @pytest.mark.parametrize("users", [("a", "b"), (None, None)])
    @pytest.mark.parametrize("value", [0, 1])
    def test_constant_verdicts_give_that_verdict(self, name, users, value):
        verdicts = verdicts_of(*[(user, place, value) for user in users for place in "pq"])
        assert METHODS[name]().fit(verdicts).predict(pairs_of(("a", "p")))["score"].item() == pytest.approx(value)

    def test_no_pairs(self, name, crowd):
        assert METHODS[name]().fit(crowd).predict(crowd.head(0)).shape == (0, 3)

    def test_bad_verdicts_are_explained(self, name):
        for verdicts, message in [
            (WORKED.head(0), "no verdicts"),
            (WORKED.drop(columns="dish"), "no column 'dish'"),
            (WORKED.assign(verdict=5), "from -1 to 1"),
        ]:
            with pytest.raises(FiduciaError, match=message):
                METHODS[name]().fit(verdicts)
