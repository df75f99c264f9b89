import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage

from orders_knn import fit, metrics, views


def test_algorithm_2_by_hand(orders_of):
    orders = orders_of({"x": {"a": 1, "b": 1}, "y": {"a": 1, "b": 1, "c": 1}, "z": {"d": 1}})
    cases = metrics.algorithm_2(fit(orders, method="knn", paper=True, k=1), metrics.hidden_cases(orders))
    means = metrics.per_user(cases, pd.Index(["x", "y", "z", "absent"]))
    assert means["hit"].tolist() == pytest.approx([1, 2 / 3, 0, 0])
    assert means["length"].tolist() == pytest.approx([2, 2 / 3, 0, 0])


def test_no_hidden_order_is_in_a_refit(orders_of):
    orders = orders_of({f"user{at}": {"common": 1, f"only{at}": 9} for at in range(12)})
    cases = metrics.hidden_cases(orders).assign(length=99)
    assert metrics.algorithm_2(fit(orders, method="popular"), cases)["hit"].all()
    assert not metrics.algorithm_2_refitted(orders, cases, method="popular")["hit"].any()


def test_periods_follow_their_past_and_reach_the_end(two_tastes):
    periods = list(metrics.later_periods(two_tastes))
    assert len(periods) == 3 and all(past["time"].max() < future["time"].min() for past, future in periods)
    assert len(periods[0][0]) + sum(len(future) for _, future in periods) == len(two_tastes)
    assert list(metrics.later_periods(two_tastes.assign(time=pd.NaT))) == []


def test_what_is_wanted_later(orders_of):
    past, future = orders_of({"x": {"a": 1}}), orders_of({"x": {"a": 1, "opened": 1}, "newcomer": {"a": 1}})
    expected = {"discover": {"x": {"opened"}}, "reorder": {"x": {"a"}}, "any": {"x": {"a", "opened"}}}
    assert metrics.wanted_later(past, future) == expected


def test_intervals_resample_users_not_cases():
    values = pd.Series(np.arange(400) % 2)
    interval = metrics.interval(values)
    assert [interval[end] for end in ("low", "mean", "high")] == pytest.approx([0.451, 0.5, 0.549], abs=0.006)
    assert metrics.interval(pd.concat([values] * 9)) == pytest.approx(interval)


def test_views(two_tastes):
    assert views.sales_over_time(two_tastes, 30).to_numpy().sum() == len(two_tastes)
    counts = pd.crosstab(two_tastes["restaurant"], two_tastes["user"])
    for (user, restaurant), orders in views.top_users(two_tastes)["2024"].items():
        assert counts.loc[restaurant, user] == orders
    tree, leaves = views.ward_tree(two_tastes, "restaurant")
    assert leaves == counts.index.tolist()
    assert tree[:, 2] == pytest.approx(linkage(counts.div(counts.sum(axis=1), axis=0), "ward")[:, 2])
