"""The figures of a study of orders."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from scipy.cluster.hierarchy import dendrogram

from fiducia.evaluation.report import COLOURS, Report
from orders_knn import views

AXIS_NAMES = {"hit": "hit rate", "length": "list length", "preferred": "preferred restaurants"}
LONGEST_LABEL = 18


def _label(text: str) -> str:
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def draw_sales(report: Report, orders: pd.DataFrame) -> None:
    sales = views.sales_over_time(orders)
    if len(sales) < 2:
        return
    period = "month" if sales.index.freqstr == "MS" else "week"
    with report.figure(f"Orders each {period} at the busiest restaurants. The last {period} may be partial.") as axes:
        lines = axes.plot(sales.index, sales.to_numpy())
        axes.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator()))
        axes.legend(lines, map(_label, sales.columns), title="restaurant", loc="upper left", bbox_to_anchor=(1, 1))


def draw_top_users(report: Report, orders: pd.DataFrame) -> None:
    table = views.top_users(orders)
    users = table.index.unique("user")
    caption = "The busiest users' orders from their favourite restaurants."
    with report.figure(caption, columns=len(users), height=2.4, sharex=True, squeeze=False) as (row,):
        for axes, user in zip(row, users, strict=True):
            own = table.loc[user]
            for year in own:
                axes.barh(range(len(own)), own[year], left=own.cumsum(axis=1)[year] - own[year], label=year)
            axes.set_yticks(range(len(own)), map(_label, own.index))
            axes.set_title(_label(user))
            axes.invert_yaxis()
        row[0].figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=8)


def draw_trees(report: Report, orders: pd.DataFrame, count: int, when: str = "") -> None:
    for column in ("user", "restaurant"):
        tree, leaves = views.ward_tree(orders, column, count)
        if len(tree) and tree[:, 2].max() > 0:
            with report.figure(f"The {len(leaves)} busiest {column}s{when}, grouped by Ward's method.") as axes:
                size = min(8, 520 / len(leaves))
                dendrogram(tree, labels=list(map(_label, leaves)), ax=axes, leaf_rotation=90, leaf_font_size=size)
                axes.set_ylabel("distance")


def draw_sweeps(
    report: Report,
    caption: str,
    sweeps: Mapping[str, pd.DataFrame],
    published: Mapping[str, pd.DataFrame] | None = None,
) -> None:
    """A panel for each measure, against the option in the first column. Published values are dashed."""
    option, *measures = next(iter(sweeps.values())).columns
    with report.figure(caption, columns=len(measures), height=2.7, squeeze=False) as (row,):
        for axes, measure in zip(row, measures, strict=True):
            for colour, (name, sweep) in zip(COLOURS, sweeps.items(), strict=False):
                axes.plot(sweep[option], sweep[measure], "o-", color=colour, label=name, markersize=4)
                if published:
                    axes.plot(published[name][option], published[name][measure], "x--", color=colour, linewidth=1)
            axes.set(xlabel=option, title=AXIS_NAMES[measure], ylim=(0, None))
        if len(sweeps) > 1:
            row[0].legend()


def draw_intervals(report: Report, caption: str, panels: Mapping[str, pd.DataFrame]) -> None:
    """Bars from frames of `mean`, `low` and `high` by method."""
    with report.figure(caption, columns=len(panels), height=2.4, sharey=True, squeeze=False) as (row,):
        for axes, (title, scores) in zip(row, panels.items(), strict=True):
            colours = [COLOURS[0] if method == "default" else "#c9c1b7" for method in scores.index]
            axes.barh(scores.index, scores["mean"], color=colours)
            axes.hlines(scores.index, scores["low"], scores["high"], color="#26211d")
            axes.set_title(title)
        row[0].invert_yaxis()
