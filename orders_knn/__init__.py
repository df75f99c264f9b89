"""Orders in, the next restaurant out.

>>> import pandas as pd
>>> orders = pd.DataFrame({"user": ["ann", "ann", "bo"], "restaurant": ["dosa", "idli", "dosa"]})
>>> [(row["restaurant"], row["reason"]) for row in fit(orders).recommend("bo")]
[('idli', 'Popular with other customers')]
"""

from orders_knn.errors import OrdersError
from orders_knn.fitting import METHODS, fit
from orders_knn.recommender import COLUMNS, MODES, Recommender

__all__ = ["COLUMNS", "METHODS", "MODES", "OrdersError", "Recommender", "fit"]
