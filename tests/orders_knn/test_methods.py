"""What every method must do."""

import numpy as np
import pandas as pd
import pytest

from orders_knn import COLUMNS, METHODS, MODES, OrdersError, fit, recommender


@pytest.fixture(scope="module", params=METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="module")
def model(method, two_tastes):
    return fit(two_tastes, method=method)


def ids(rows):
    return [row["restaurant"] for row in rows]


def everyone(model, **options):
    return pd.concat(model.recommend_all(**options)).to_dict("records")


@pytest.mark.parametrize("mode", MODES)
def test_all_lists_equal_the_single_ones(model, mode, monkeypatch):
    monkeypatch.setattr(recommender, "CHUNK_ROWS", 170)
    assert everyone(model, mode=mode) == [row for user in model.users for row in model.recommend(user, mode=mode)]


def test_the_first_answer_is_interpreted_and_equals_the_compiled(method, two_tastes):
    model = fit(two_tastes, method=method)
    assert model.recommend("user3", mode="any") == model.recommend("user3", mode="any")


def test_lists_are_full_ranked_and_explained(model):
    for user in model.users:
        rows = model.recommend(user)
        assert [row["rank"] for row in rows] == list(range(1, 11))
        assert len(set(ids(rows))) == 10
        scores = [row["score"] for row in rows]
        assert np.isfinite(scores).all() and scores == sorted(scores, reverse=True)
        assert all(tuple(row) == COLUMNS and row["reason"] and "user" not in row["reason"] for row in rows)


def test_modes(model, two_tastes):
    own = set(two_tastes.loc[two_tastes["user"] == "user0", "restaurant"])
    listed = {mode: set(ids(model.recommend("user0", n=99, mode=mode))) for mode in MODES}
    assert listed == {"discover": set(model.restaurants) - own, "reorder": own, "any": set(model.restaurants)}


@pytest.mark.parametrize("mode", MODES)
def test_a_stranger_gets_the_popular_list(model, mode, two_tastes):
    rows = model.recommend("stranger", mode=mode)
    assert {row["source"] for row in rows} == {"popular"} and not model.knows("stranger")
    assert ids(rows) == ids(fit(two_tastes, method="popular").recommend()) == ids(model.recommend(history={"?": 1}))


def test_a_history_needs_no_refit(model):
    history = {"a00": 2, "a01": 1, "gone": 4}
    assert model.unknown(history) == ["gone"]
    assert set(ids(model.recommend(history=history, mode="reorder"))) == {"a00", "a01"}
    assert not {"a00", "a01"} & set(ids(model.recommend(history=history, n=99)))


@pytest.mark.parametrize("user", ["user0", "stranger"])
def test_the_allowed_mask(model, user):
    top = model.recommend(user)[0]["restaurant"]
    rows = model.recommend(user, allowed=np.array(model.restaurants) != top)
    assert len(rows) == 10 and top not in ids(rows)
    assert set(ids(model.recommend(user, mode="any", allowed=np.arange(30) < 3))) == {"a00", "a01", "a02"}
    assert model.recommend(user, allowed=np.zeros(30, bool)) == everyone(model, allowed=np.zeros(30, bool)) == []


def test_row_order_and_dtypes_do_not_matter(model, method, two_tastes):
    shuffled = two_tastes.sample(frac=1, random_state=1)
    for column in ("user", "restaurant"):
        shuffled[column] = pd.Categorical(shuffled[column], [*shuffled[column].unique(), "unused"])
    assert everyone(fit(shuffled, method=method), mode="any") == everyone(model, mode="any")


def test_ids_stay_apart_as_text(method, orders_of):
    users = ["007", "07", "7", "NA", "1" * 21, "1" * 20 + "2", "é", "7\0"]
    model = fit(orders_of({user: {f"r{at}": 1} for at, user in enumerate(users)}), method=method)
    assert [ids(model.recommend(user, mode="reorder")) for user in users] == [[f"r{at}"] for at in range(8)]
    assert model.recommend(7) == model.recommend("7")


@pytest.mark.parametrize(
    "histories",
    [
        {"ann": {"a": 1}},
        {"ann": {"a": 1}, "bo": {"b": 10**6}},
        {user: dict.fromkeys("abcdefghij", 1) for user in ("ann", "bo")},
    ],
)
def test_tiny_and_constant_logs(method, orders_of, histories):
    model = fit(orders_of(histories), method=method)
    rows = model.recommend("ann", mode="any") + model.recommend(history={"a": 10**7}, mode="any")
    assert len(rows) == 2 * len(model.restaurants) and np.isfinite([row["score"] for row in rows]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "Choose from: default, knn"),
        ({"k": 3}, "no option 'k'"),
        ({"method": "knn", "k": 0}, "at least 1 neighbour"),
        ({"method": "mf", "pmin": 10}, "share of orders"),
        ({"paper": True}, "not in the paper"),
        ({"since": "last week"}, "like 2020"),
        ({"until": "2023"}, "Widen it"),
    ],
)
def test_bad_options(two_tastes, options, message):
    with pytest.raises(OrdersError, match=message):
        fit(two_tastes, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 0}, "at least 1"),
        ({"mode": "all"}, "Choose from: discover"),
        ({"allowed": np.ones(3, bool)}, "each of the 30"),
        ({"history": {"a00": 0}}, "Give 1 to"),
    ],
)
def test_bad_requests(model, options, message):
    with pytest.raises(OrdersError, match=message):
        model.recommend("user0", **options)


def test_an_empty_log_is_refused(two_tastes):
    with pytest.raises(OrdersError, match="no orders"):
        fit(two_tastes.assign(orders=0))
