import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from orders_knn import Recommender, fit, metrics
from orders_knn.methods import affinity
from orders_knn.methods.features import START


@pytest.fixture(scope="module")
def model(two_tastes):
    return fit(two_tastes)


def share_in_taste(model):
    rows = pd.concat(model.recommend_all(n=5))
    return (rows["restaurant"].str[0] == np.where(rows["user"].str[4:].astype(int) % 2, "b", "a")).mean()


@pytest.mark.parametrize(
    "times",
    [
        lambda time: time,
        lambda time: pd.NaT,
        lambda time: time.iloc[0],
        lambda time: time.mask(time.index % 20 == 0),
        lambda time: time.mask(time.index == 0, pd.Timestamp("2204")),
    ],
    ids=["dated", "undated", "one date", "some undated", "a mistyped year"],
)
def test_it_finds_the_tastes_that_popularity_misses(two_tastes, times):
    orders = two_tastes.assign(time=times(two_tastes["time"]))
    assert share_in_taste(fit(orders)) > 0.95
    assert share_in_taste(fit(orders, method="popular")) < 0.7


def test_it_finds_them_with_neighbours_pruned_in_blocks(two_tastes, monkeypatch):
    for name, value in {"FEWEST_NEIGHBOURS": 8, "MOST_LINKS": 0, "BLOCK_ROWS": 7, "EASE_RESTAURANTS": 10}.items():
        monkeypatch.setattr(affinity, name, value)
    model = fit(two_tastes)
    assert np.diff(model.method.table.starts).max() < 15 and share_in_taste(model) > 0.9


def test_scores_are_chances_and_a_short_list_is_the_top_of_the_whole(model):
    for user in model.users[:20]:
        rows = model.recommend(user, n=99, mode="any")
        assert sum(row["score"] for row in rows) == pytest.approx(1)
        assert model.recommend(user, n=7, mode="any") == rows[:7]


def test_a_history_gets_a_personal_list(model):
    for side in "ab":
        rows = model.recommend(history={f"{side}02": 2, f"{side}05": 1}, n=5)
        assert {(row["restaurant"][0], row["source"]) for row in rows} == {(side, "personal")}


def test_reasons_are_true(model, two_tastes):
    customers = two_tastes.groupby("restaurant")["user"].agg(set)
    kinds = set()
    for row in pd.concat(model.recommend_all(n=15, mode="any")).itertuples():
        kinds.add(kind := row.reason.split()[0])
        assert (kind == "You") == (row.user in customers[row.restaurant])
        if kind in ("People", "Because"):
            (named,) = set(row.reason.split()) & set(customers.index)
            assert row.user in customers[named]
            assert (kind == "People") == (len(customers[named] & customers[row.restaurant]) >= 5)
    assert {"You", "People", "Because"} <= kinds


def test_a_log_too_small_to_tune_on_keeps_sound_weights(orders_of):
    orders = orders_of({"ann": {"dosa": 1}, "bo": {"dosa": 1, "idli": 1}, "cy": {"burger": 1}})
    model = fit(orders, pd.DataFrame({"restaurant": ["dosa"], "name": ["Dosa {Hut}"]}))
    first = model.recommend("ann")[0]
    assert (first["restaurant"], first["reason"]) == ("idli", "Because you ordered from Dosa {Hut}")
    assert model.method.learned["discover"]["shared customers"] == pytest.approx(START["shared customers"], abs=0.2)


RESTORE = """
import json, pathlib, sys
import numpy as np
from orders_knn import Recommender
arrays = {path.stem: np.load(path, mmap_mode="r") for path in pathlib.Path(sys.argv[1]).glob("*.npy")}
rows = Recommender.restore(arrays, json.loads(sys.argv[2])).recommend("user1")
print(json.dumps([rows, sorted({"pandas", "scipy", "sklearn", "numba"} & sys.modules.keys())]))
"""


def test_it_is_restored_from_mapped_arrays_with_numpy_alone(model, tmp_path):
    arrays, settings = model.state()
    for name, array in arrays.items():
        np.save(tmp_path / name, array, allow_pickle=False)
    command = [sys.executable, "-c", RESTORE, tmp_path, json.dumps(settings)]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "1"})
    assert json.loads(output) == [model.recommend("user1"), []]

    restored = Recommender.restore({name: np.load(tmp_path / f"{name}.npy", "r") for name in arrays}, settings).warm()
    assert pd.concat(restored.recommend_all()).equals(pd.concat(model.recommend_all()))
    assert restored.recommend(history={"a01": 1}) == model.recommend(history={"a01": 1})


@pytest.mark.parametrize(
    ("name", "cutoffs", "months", "least"),
    [
        ("torus_187.csv", ["2020-07", "2020-10", "2021-01", "2021-04"], 3, {"discover": 0.24, "any": 0.73}),
        ("akeed.csv", ["2020-01", "2020-02"], 1, {"discover": 0.43, "any": 0.66}),
    ],
)
def test_recall_on_public_logs(public_data, name, cutoffs, months, least):
    orders = pd.read_csv(public_data / "orders" / name, dtype={"client": str, "restaurant": str})
    orders = orders.rename(columns={"client": "user", "month": "time", "created_at": "time"})
    orders["time"] = pd.to_datetime(orders["time"])
    recalls = metrics.recall_after(orders, cutoffs, {"discover": months, "any": 1})
    assert all(recalls[mode] >= least[mode] for mode in least), recalls
