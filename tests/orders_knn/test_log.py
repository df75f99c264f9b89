import numpy as np
import pandas as pd
import pytest

from orders_knn.log import Log, _stable_order


def test_entries_are_merged_sorted_and_put_on_the_logs_clock():
    times = pd.to_datetime(["2024-01-03", "2030-01-01", None, "2024-01-01", "2024-01-03"])
    log = Log.of(pd.DataFrame({"user": list("babbb"), "restaurant": "r", "time": times, "orders": [1, 2, 3, 4, 5]}))
    assert (log.user.tolist(), log.day.tolist(), log.orders.tolist()) == ([0, 1, 1, 1], [33, 0, 0, 2], [2, 3, 4, 6])


@pytest.mark.parametrize("scale", [1, 2**50, 2**60])
def test_the_quick_sort_is_stable_at_any_size_of_key(scale):
    keys = np.random.default_rng(0).integers(8, size=1000) * scale
    assert _stable_order(keys).tolist() == keys.argsort(kind="stable").tolist()
