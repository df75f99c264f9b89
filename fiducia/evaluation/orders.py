"""The orders paper's study on a user's own log, and every method's lists against the orders placed later."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fiducia.errors import FiduciaError
from fiducia.evaluation import order_figures as figures
from fiducia.evaluation.report import Report
from orders_knn import MODES, fit, metrics

CONTENDERS: dict[str, dict[str, Any]] = {
    "default": {},
    "knn": {"method": "knn", "paper": True},
    "knn, filled": {"method": "knn"},
    "mf": {"method": "mf", "paper": True},
    "popular": {"method": "popular"},
    "popular, all time": {"method": "popular", "half_life": math.inf},
    "history": {"method": "history"},
}
BASELINES = ("popular", "popular, all time", "history")
MODE_MEANINGS = {
    "discover": "restaurants that the user had never ordered from",
    "reorder": "restaurants that the user had ordered from before",
    "any": "all restaurants",
}
FEW_CASES = 100
TREE_LEAVES = 60


def evaluate_orders(
    orders: pd.DataFrame, out: Path, *, n: int = 10, most_users: int = 2000, seed: int = 0
) -> dict[str, Any]:
    """Write report.html and report.json to `out`, and return what the JSON holds.

    Methods learn from the whole log; at most `most_users` users are scored in each period, drawn with `seed`.
    """
    orders = orders[orders["orders"] > 0].astype({"user": "str", "restaurant": "str"})
    if orders.empty:
        raise FiduciaError("There are no orders to study. Give a log with at least one.")
    random = np.random.default_rng(seed)
    report = Report("Where will they order next?", "Every way of recommending restaurants, measured on this order log.")
    times = orders["time"].dropna()
    dates = {} if times.empty else {"from": f"{times.min():%Y-%m-%d}", "to": f"{times.max():%Y-%m-%d}"}
    counts = {"users": orders["user"].nunique(), "restaurants": orders["restaurant"].nunique()}
    report.facts({"orders": int(orders["orders"].sum()), **counts, **dates}, key="log")

    _later_orders(report, orders, n, most_users, random)
    _hidden_favourites(report, orders, most_users // 4, random)
    report.section("The log")
    figures.draw_sales(report, orders)
    figures.draw_top_users(report, orders)
    figures.draw_trees(report, orders, TREE_LEAVES)
    return report.write(Path(out))


def _draw(users: Any, most: int, random: np.random.Generator) -> pd.Index:
    users = pd.Index(users).sort_values()
    return users[np.sort(random.permutation(len(users))[:most])]


def _with_interval(score: dict[str, float]) -> str:
    return "{mean:.3f} ({low:.3f} to {high:.3f})".format(**score)


def _score_period(
    past: pd.DataFrame, future: pd.DataFrame, n: int, most_users: int, random: np.random.Generator
) -> tuple[list[tuple], list[tuple]]:
    """The measures of each user's list, and the share of restaurants in anyone's, by mode and method."""
    wanted = metrics.wanted_later(past, future)
    users = _draw(list(wanted["any"]), most_users, random)
    cases, coverage = [], []
    for method, options in CONTENDERS.items() if len(users) else ():
        model = fit(past, **options)
        for mode in MODES:
            lists = {
                user: [row["restaurant"] for row in model.recommend(user, n=n, mode=mode)]
                for user in users
                if user in wanted[mode]
            }
            cases += [(user, mode, method, *metrics.measure(lists[user], wanted[mode][user], n)) for user in lists]
            if lists:
                coverage.append((mode, method, len(set().union(*lists.values())) / len(model.restaurants)))
    return cases, coverage


def _later_orders(report: Report, orders: pd.DataFrame, n: int, most_users: int, random: np.random.Generator) -> None:
    report.section("Orders placed later")
    periods = []
    rows: list[tuple] = []
    shares: list[tuple] = []
    for past, future in metrics.later_periods(orders):
        cases, coverage = _score_period(past, future, n, most_users, random)
        rows, shares = rows + cases, shares + coverage
        ends = {"from": f"{future['time'].min():%Y-%m-%d}", "to": f"{future['time'].max():%Y-%m-%d}"}
        sizes = {"orders before": past["orders"].sum(), "orders in it": future["orders"].sum()}
        periods.append({**ends, **sizes, "users scored": len({case[0] for case in cases})})
    report.data |= {"n": n, "periods": [], "later": {}}
    if not rows:
        report.note("This needs dated orders, and users who order both early and late in the log.", warning=True)
        return

    scores = pd.DataFrame(rows, columns=["user", "mode", "method", *metrics.MEASURES]).set_index("user")
    covered = (
        pd.DataFrame(shares, columns=["mode", "method", "coverage"]).groupby(["mode", "method"])["coverage"].mean()
    )
    later: dict[str, dict[str, Any]] = report.data["later"]
    for mode in (mode for mode in MODES if mode in covered.index):
        later[mode] = {}
        for method in CONTENDERS:
            own = scores[(scores["mode"] == mode) & (scores["method"] == method)]
            intervals = {measure: metrics.interval(own[measure]) for measure in metrics.MEASURES}
            later[mode][method] = {"cases": len(own), **intervals, "coverage": covered[mode, method]}

    report.note(
        f"Each method learns from the orders before a period, and its top {n} for each user is compared with where "
        "that user ordered in the period. Recall is the share of those restaurants that the list held; precision is "
        "the share of its places that were right; NDCG favours hits near the top; coverage is the share of all "
        "restaurants in some scored list. Brackets and lines are 95% bootstrap intervals over users. "
        "The baselines are popular (recent orders, or all) and history (the user's own restaurants, then popular ones)."
    )
    recalls = {mode: pd.DataFrame({name: own["recall"] for name, own in later[mode].items()}).T for mode in later}
    figures.draw_intervals(report, f"Recall at {n}, by mode.", recalls)
    for mode, methods in later.items():
        _verdict(report, mode, scores[scores["mode"] == mode])
        table = [
            {
                "method": method,
                **{name: _with_interval(own[name]) for name in metrics.MEASURES},
                "coverage": own["coverage"],
            }
            for method, own in methods.items()
        ]
        report.table(pd.DataFrame(table), f"{mode}: {MODE_MEANINGS[mode]}; {methods['default']['cases']:,} cases.")
    report.table(pd.DataFrame(periods), "The periods.", key="periods")


def _verdict(report: Report, mode: str, scores: pd.DataFrame) -> None:
    """Compare the default with the best baseline case by case, which is sharper than comparing their intervals."""
    # A list has room for most users' own restaurants, so in reorder only their order tells methods apart.
    measure, name = ("ndcg", "NDCG") if mode == "reorder" else ("recall", "recall")
    values = {method: own[measure] for method, own in scores.groupby("method")}
    rival = max(BASELINES, key=lambda method: values[method].mean())
    gain = metrics.interval(values["default"] - values[rival].to_numpy())
    report.data.setdefault("gain_over_best_baseline", {})[mode] = {"baseline": rival, "measure": measure, **gain}
    verb = "beats" if gain["low"] > 0 else "loses to" if gain["high"] < 0 else "can't be told apart from"
    few = len(values[rival]) < FEW_CASES
    report.note(
        f"In {mode}, the default {verb} the best baseline ({rival}): {name} differs by {_with_interval(gain)}."
        + " There are too few cases to rely on this." * few,
        warning=few,
    )


def _hidden_favourites(report: Report, orders: pd.DataFrame, most_users: int, random: np.random.Generator) -> None:
    everyone = orders["user"].unique()
    users = _draw(everyone, max(1, most_users), random)
    report.section(
        "The paper's measure",
        "Algorithm 2 of Sánchez et al. (2023) hides a restaurant that has over a tenth of a user's orders, and asks "
        f"whether the list finds it. It sees counts and no dates. The means are over {len(users):,} users; one with "
        "no such restaurant, or no other, counts as a miss. The other methods get a list as long as knn's, and are "
        "refitted without the hidden orders.",
    )
    counts = orders.groupby(["user", "restaurant"], as_index=False)["orders"].sum()
    cases, folds = metrics.hidden_cases(counts, users=users), metrics.FOLDS
    if len(everyone) > len(users) * folds:
        # One draw for each of so few users, as in the paper, hides little enough to need a single refit.
        cases, folds = cases.sample(frac=1, random_state=random).drop_duplicates("user").sort_index(), 1
    cases = metrics.algorithm_2(fit(counts, **CONTENDERS["knn"]), cases)
    results = {}
    for method in ("default", "knn", "mf", "popular"):
        scored = cases if method == "knn" else metrics.algorithm_2_refitted(counts, cases, folds, method=method)
        means = metrics.per_user(scored, users)
        results[method] = {"hit_rate": metrics.interval(means["hit"]), "list_length": means["length"].mean()}
    report.data["algorithm_2"] = results
    table = [(method, _with_interval(own["hit_rate"]), own["list_length"]) for method, own in results.items()]
    report.table(pd.DataFrame(table, columns=["method", "hit rate", "list length"]), digits=2)

    for option, caption in (("pmin", "knn by pmin, with k = 5."), ("k", "knn by k, with pmin = 0.1.")):
        sweep = metrics.sweep(counts, users, option)
        report.data[f"{option}_sweep"] = sweep.to_dict("records")
        figures.draw_sweeps(report, caption, {"knn": sweep if option == "pmin" else sweep.drop(columns="preferred")})
