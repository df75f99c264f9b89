import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def orders_of():
    """Orders from {user: {restaurant: count}}, with no dates."""

    def orders_of(histories):
        rows = [(user, *pair) for user, history in histories.items() for pair in history.items()]
        return pd.DataFrame(rows, columns=["user", "restaurant", "orders"]).assign(time=pd.NaT)

    return orders_of


@pytest.fixture(scope="session")
def two_tastes():
    """A made-up year: even users keep to the restaurants a00 to a14, and odd ones to b00 to b14."""
    random = np.random.default_rng(0)
    weights = 1 / np.arange(2, 17)
    rows = [
        (f"user{user}", f"{'ab'[user % 2]}{restaurant:02}", pd.Timestamp("2024") + pd.Timedelta(hours=hour), 1)
        for user in range(120)
        for restaurant in random.choice(15, 4, p=weights / weights.sum())
        for hour in random.integers(366 * 24, size=random.integers(1, 4))
    ]
    return pd.DataFrame(rows, columns=["user", "restaurant", "time", "orders"])
