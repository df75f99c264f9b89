"""The report on a user's reviews: the Fiducia paper's two tables, the ranking of restaurants, and the dish graph."""

from pathlib import Path
from typing import Any

import pandas as pd

from fiducia.aspects.extraction import make_aliases
from fiducia.aspects.options import Reading
from fiducia.errors import FiduciaError
from fiducia.evaluation.classifiers import table_one
from fiducia.evaluation.recommenders import FEWEST_LATER_VERDICTS, TEST_SHARE, Study, random_split
from fiducia.evaluation.report import COLOURS, Report
from fiducia.model.building_reviews import with_given_mentions
from fiducia.model.extracting import make_extractor
from fiducia.ranking.verdicts import SIGNS
from fiducia.sides.communities import Communities
from fiducia.sides.pairing import mention_groups
from fiducia.tables.mentions import read_labelled, read_mentions
from fiducia.tables.options import ReadOptions
from fiducia.tables.reviews import read_reviews

# The LSTM's training time grows with the reviews, and its score hardly does.
MOST_REVIEWS_FOR_TABLE_ONE = 15_000
GRAPH_DISHES = 60
OTHER_DATA = "The paper's own figures come from other reviews, which are not public: compare the form, not the values."


def evaluate_reviews(
    source: Any,
    out: Path,
    *,
    mentions: Any = None,
    labels: Any = None,
    split: str | None = None,
    options: ReadOptions | None = None,
    reading: Reading | None = None,
) -> dict[str, Any]:
    """Write report.html and report.json to `out`, and return what the JSON holds."""
    options, reading = options or ReadOptions(), reading or Reading()
    reviews, summary = read_reviews(source, options)
    cutoff = _cutoff(reviews["time"], split)
    labelled = None if labels is None else read_labelled(labels)
    if reviews.empty:
        raise FiduciaError("The reviews have no rows to study. Check the export.")
    notes = summary.lines()
    if mentions is None:
        extractor = make_extractor(source, options, reading)
        [(_, found)] = extractor.run([reviews])
        notes += extractor.notes()
    else:
        reading.check_unused()
        given = read_mentions(mentions, options)[0]
        [(_, found)] = with_given_mentions([reviews], given, make_aliases(reading, options))

    report = Report(
        "What do these reviews say?", "Every method of the Fiducia paper, and the default, on your reviews."
    )
    once = (reviews["user"].value_counts() == 1).mean()
    counts = {"reviews": len(reviews), "restaurants": reviews["restaurant"].nunique(), "dish mentions": len(found)}
    report.facts(counts | {"share of users with one review": once}, key="reviews")
    report.note("; ".join(note.strip() for note in notes) + ".")
    report.data["input"] = notes
    _classifiers(report, reviews, labelled)
    _recommenders(report, reviews, found, cutoff)
    _dish_graph(report, found)
    return report.write(Path(out))


def _cutoff(times: pd.Series, split: str | None) -> pd.Timestamp:
    if split is None:
        return times.quantile(1 - TEST_SHARE)
    cutoff = pd.to_datetime(split, format="ISO8601", utc=True, errors="coerce").tz_localize(None)
    if not times.min() < cutoff <= times.max():
        raise FiduciaError(f"--split {split} must be a date such as 2016-01-01, with reviews before and after it.")
    return cutoff


def _classifiers(report: Report, reviews: pd.DataFrame, labelled: tuple[pd.DataFrame, pd.DataFrame] | None) -> None:
    drawn = reviews.sort_values("review_id").sample(min(len(reviews), MOST_REVIEWS_FOR_TABLE_ONE), random_state=0)
    table = table_one(drawn, labelled)
    report.section(
        "Table 1: sentiment classifiers",
        "Rated rows score whole reviews: one is positive when its own stars are above the threshold. The labelled row, "
        "where labels are given, scores each dish's fragment. A fifth of the texts is held out, and repeated texts "
        f"stay on one side. {len(drawn):,} of the {len(reviews):,} reviews were used.",
        OTHER_DATA,
    )
    report.table(table if table["note"].any() else table.drop(columns="note"), key="table_one")
    macro = table.pivot(index="truth", columns="classifier", values="macro_f_score")[table["classifier"].unique()]
    with report.figure("Macro F-score, which always answering positive can't inflate.") as axes:
        macro.plot.bar(ax=axes, rot=0, xlabel="", ylim=(0, 1.15)).legend(ncols=5, loc="upper center")


def _recommenders(report: Report, reviews: pd.DataFrame, mentions: pd.DataFrame, cutoff: pd.Timestamp) -> None:
    report.section(
        "Table 2: recommenders",
        "The truth is the verdict read from the held-out review, so the reader's mistakes are in it too. Errors are on "
        "the 1 to 5 scale, as 3 + 2 × verdict. Precision is the share of praise among the verdicts that a method ranks "
        "in its top fifth; the global mean's is chance. A fallback is a prediction for which the method had nothing of "
        "its own. The paper's baseline ranks by the count of praise, and is given the item's mean verdict as a rating.",
        OTHER_DATA,
    )
    judged = reviews["review_id"].isin(mentions.loc[mentions["polarity"].isin(SIGNS), "review_id"])
    held_out = random_split(reviews)
    splits = {
        "random": ("A random fifth of the reviews held out", ~held_out, held_out),
        "time": (f"Reviews from {str(cutoff)[:10]} on held out", reviews["time"] < cutoff, reviews["time"] >= cutoff),
    }
    studies = {}
    for name, (caption, training, testing) in splits.items():
        if min(judged[training].sum(), judged[testing].sum()) < 5:
            report.note(f"No {name} split: too few reviews with verdicts (or dates) fall on one side.", warning=True)
            continue
        studies[name] = Study(reviews[training], reviews[testing], mentions)
        table = studies[name].table_two()
        report.table(table, caption, key=f"table_two_{name}")
        _bars(report, f"{caption}: RMSE for all users; lower is better.", table[table["users"] == "all"], "rmse")
    report.section(
        "Ranking restaurants",
        f"For each dish with {FEWEST_LATER_VERDICTS} or more later verdicts at restaurants already known for it: "
        "the AUC with which earlier scores tell later praise from later complaint, averaged by count. Chance is 0.5. "
        "Personal offsets are left out, since they reorder nothing.",
    )
    if "time" in studies and len(ranking := studies["time"].ranking()):
        report.table(ranking, key="ranking")
        _bars(report, "AUC; higher is better.", ranking, "auc")
    else:
        report.note("No dish has that many later verdicts.", warning=True)


def _bars(report: Report, caption: str, table: pd.DataFrame, figure: str) -> None:
    with report.figure(caption, height=0.6 + 0.25 * len(table)) as axes:
        axes.scatter(table[figure], table["method"])
        axes.grid(axis="y", alpha=0.3)
        axes.invert_yaxis()


def _dish_graph(report: Report, mentions: pd.DataFrame) -> None:
    found = Communities(GRAPH_DISHES).fit(mention_groups(mentions))
    report.section("Dishes that are named together", f"Louvain communities among the {GRAPH_DISHES} commonest dishes.")
    report.facts({"communities": found.members["community"].nunique(), "modularity": found.modularity}, key="graph")
    report.data["communities"] = found.members.to_dict("records")
    if found.members.empty:
        return
    dishes, links = found.layout()
    width, height = dishes.attrs["size"]
    with report.figure(
        "Each dish with its strongest links; a colour is a community.", height=9 * height / width
    ) as axes:
        for link in links:
            axes.plot(*dishes.loc[list(link), ["x", "y"]].to_numpy().T, color="#d8d2ca", linewidth=0.6, zorder=0)
        colours = [COLOURS[(community - 1) % len(COLOURS)] for community in dishes["community"]]
        axes.scatter(dishes["x"], dishes["y"], 20 + 200 * dishes["mentions"] / dishes["mentions"].max(), colours)
        for dish in dishes.itertuples():
            axes.annotate(dish.dish, (dish.x, dish.y), (0, -14), textcoords="offset points", ha="center", fontsize=7.5)
        axes.set(xlim=(0, 1), ylim=(1, 0))
        axes.set_axis_off()
