from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orders_knn import fit


def shares(history):
    total = sum(history.values())
    return Counter({restaurant: Fraction(count, total) for restaurant, count in history.items()})


def plain_neighbours(vectors, user, k, pmin):
    """Algorithm 1's search as a scan of everyone, in exact fractions."""
    x = vectors[user]
    liked = [restaurant for restaurant, share in x.items() if share > Fraction(str(pmin))]

    def distance(other):
        return sum(abs(x[restaurant] - vectors[other][restaurant]) for restaurant in liked or x | vectors[other])

    return sorted(vectors.keys() - {user}, key=lambda other: (distance(other), other))[:k]


def check_against_a_scan(orders, histories, k, pmin, every=1):
    model = fit(orders, method="knn", paper=True, k=k, pmin=pmin)
    vectors = {user: shares(history) for user, history in histories.items()}
    found = model.method.neighbours(model.histories, np.arange(len(model.users)))
    for user, numbers in list(zip(model.users, found, strict=True))[::every]:
        neighbours = plain_neighbours(vectors, user, k, pmin)
        assert [model.users[number] for number in numbers if number >= 0] == neighbours
        support = Counter(
            restaurant
            for other in neighbours
            for restaurant, share in vectors[other].items()
            if share > Fraction(str(pmin)) and restaurant not in histories[user]
        )
        rows = model.recommend(user, n=999)
        assert [(row["restaurant"], row["score"]) for row in rows] == sorted(
            support.items(), key=lambda p: (-p[1], p[0])
        )
        assert rows == model.recommend(user, histories[user], n=999)


COUNTS = st.integers(1, 3) | st.sampled_from([7, 120, 239, 9001, 5_000_000, 5_000_001])
HISTORY = st.dictionaries(st.sampled_from("abcdefg"), COUNTS, min_size=1)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.dictionaries(st.integers(0, 120).map(str), HISTORY, min_size=1, max_size=20),
    st.integers(1, 6),
    st.sampled_from([0, 0.1, 0.25, 0.5, 0.9]),
)
def test_the_search_equals_a_plain_scan(orders_of, histories, k, pmin):
    check_against_a_scan(orders_of(histories), histories, k, pmin)


@pytest.mark.parametrize("pmin", [0.1, 0.35])
def test_the_search_is_exact_across_blocks_and_shared_sketch_rows(orders_of, pmin):
    random, weights = np.random.default_rng(0), 1 / np.arange(1, 201) ** 1.2
    histories = {
        str(user): Counter(map(str, random.choice(200, random.integers(1, 14), p=weights / weights.sum())))
        for user in range(1200)
    }
    check_against_a_scan(orders_of(histories), histories, 5, pmin, every=25)


def test_a_share_of_exactly_pmin_is_not_preferred(orders_of):
    orders = orders_of({"x": {"a": 1}, "y": {"a": 7, "tenth": 1, "fifth": 2}})
    rows = fit(orders, method="knn").recommend("x")
    assert [(row["restaurant"], row["source"]) for row in rows] == [("fifth", "personal"), ("tenth", "popular")]
    assert len(fit(orders, method="knn", paper=True).recommend("x")) == 1


def test_algorithm_1_to_the_letter_leaves_out_only_the_preferred(orders_of):
    orders = orders_of({"x": {"a": 19, "b": 1}, "y": {"a": 1, "b": 1}})
    model = fit(orders, method="knn", paper=True, skip_preferred=True)
    assert [row["restaurant"] for row in model.recommend("x", mode="any")] == ["b"]
    assert model.recommend("x") == []


def test_the_window_limits_learning_but_not_what_counts_as_ordered():
    rows = [("x", "old", "2019-05"), ("x", "a", "2020-01"), ("y", "a", "2020-02"), ("y", "old", "2020-03")]
    rows += [("y", "b", "2020-12-31 23:59"), ("y", "late", "2021-01")]
    orders = pd.DataFrame([(*row[:2], pd.Timestamp(row[2])) for row in rows], columns=["user", "restaurant", "time"])
    for paper, expected in ((False, ["b"]), (True, ["b", "old"])):
        rows = fit(orders, method="knn", since="2020", until="2020", paper=paper).recommend("x")
        assert [row["restaurant"] for row in rows if row["source"] == "personal"] == expected
