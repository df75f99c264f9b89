"""Methods by name."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from importlib import import_module
from typing import TYPE_CHECKING, Any

from orders_knn.errors import OrdersError
from orders_knn.recommender import TEXTS, Recommender
from orders_knn.texts import Texts

if TYPE_CHECKING:
    import pandas as pd

# A method's module, and in it the frozen config whose `fit(window, log)` gives the method. They load only when used.
METHODS = {
    "default": ("tuning", "DefaultConfig"),
    "knn": ("knn", "KnnConfig"),
    "mf": ("mf", "MfConfig"),
    "popular": ("baselines", "PopularConfig"),
    "history": ("baselines", "OwnHistoryConfig"),
}


def configure(method: str, **options: Any) -> Any:
    """The config of a method. An option that is None keeps its default.

    >>> configure("knn", k=3, pmin=None).pmin
    0.1
    """
    if method not in METHODS:
        raise OrdersError(f"There is no method {method!r} for orders. Choose from: {', '.join(METHODS)}.")
    module, name = METHODS[method]
    config = getattr(import_module(f"orders_knn.methods.{module}"), name)
    given = {option: value for option, value in options.items() if value is not None}
    if unknown := sorted(given.keys() - {field.name for field in fields(config)}):
        raise OrdersError(
            f"The method {method!r} has no option {unknown[0]!r}. Leave it out, or choose another method."
        )
    return config(**given)


def fit(
    orders: "pd.DataFrame",
    restaurants: "pd.DataFrame | None" = None,
    method: str = "default",
    *,
    since: str | None = None,
    until: str | None = None,
    paper: bool = False,
    **options: Any,
) -> Recommender:
    """Fit a method to `orders`: `user`, `restaurant`, and optionally `time` and a count in `orders`.

    `restaurants` has `restaurant` and any of `name`, `city`, `cuisines`, `latitude`, `longitude` and `closed`.
    The method learns only from the start of `since` to the end of `until`, though `discover` still leaves out all
    that a user ever ordered from. With `paper`, nothing outside that window counts, lists are not filled, and no
    restaurant is held back for its area, for being closed or for having dried up. `options` go to the method's config.
    """
    from orders_knn.catalogue import describe
    from orders_knn.log import Log

    config = configure(method, **options)
    if paper and method not in ("knn", "mf"):
        raise OrdersError(f"The method {method!r} is not in the paper. Choose knn or mf.")
    log = Log.of(orders, None if restaurants is None else restaurants["restaurant"])
    window = log.window(since, until)
    if paper:
        log = window
    histories = log.histories
    with ThreadPoolExecutor(1) as pool:
        described = pool.submit(describe, log, restaurants, paper)
        fitted = config.fit(window, log)
    catalogue, names, cuisines = described.result()
    texts = map(Texts.of, (log.users.tolist(), log.restaurants.tolist(), names, cuisines))
    return Recommender(dict(zip(TEXTS, texts, strict=True)), catalogue, histories, fitted, not paper)
