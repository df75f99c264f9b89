"""From the orders paper's workbook to its Tables 2 to 6 and its figures, each beside the published values.

python pipelines/orders_paper.py --out FOLDER [--workbook food_delivery_data.xlsx]

The paper and its data are by Sánchez, Domínguez-Soberanes, Arreola and Graff (2023).
"""

import argparse
import hashlib
import io
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pandas as pd

from fiducia.evaluation import order_figures as figures
from fiducia.evaluation.report import Report
from orders_knn import fit, metrics
from orders_knn.methods.knn import distance

ADDRESS = (
    "https://raw.githubusercontent.com/ClaudiaSanchez/DeliveryFoodApplication_RecommendationSystem/"
    "b96d3ae2ed3f244af717d1d02b18f708b2dd2385/food_delivery_data.xlsx"
)
SHA256 = "026ee3108924328e2f7ab8252cef6a8e7f873a757e5738276ef5b11ec45e415a"
YEARS = ("2019", "2020", "2021")

# Table 2's normalised vectors, in hundredths, and its distances from x.
EXAMPLE = pd.DataFrame(
    [[19, 1, 80, 0], [3, 3, 91, 3], [6, 9, 50, 35], [29, 5, 21, 45], [30, 15, 15, 40], [0, 92, 3, 5]],
    index=list("xopqrs"),
    columns=list("abcd"),
)
EXAMPLE_DISTANCES = [0.135, 0.215, 0.345, 0.380, 0.480]

# By table: the method, the option swept, and each measure's published values, a row a year.
PUBLISHED = {
    3: ("knn", "pmin", {
        "preferred": [[5.55, 2.70, 1.59, 1.01, 0.63, np.nan, 0.29],
                      [5.54, 2.63, 1.43, 0.81, 0.54, np.nan, 0.29],
                      [4.54, 2.48, 1.70, 1.21, 0.93, np.nan, 0.62]]}),
    4: ("knn", "pmin", {
        "hit": [[0.39, 0.27, 0.25, 0.24, 0.27, 0.22, 0.19],
                [0.33, 0.25, 0.22, 0.19, 0.25, 0.16, 0.16],
                [0.31, 0.21, 0.17, 0.17, 0.19, 0.18, 0.18]],
        "length": [[16.31, 7.58, 3.77, 1.79, 0.85, 0.57, 0.39],
                   [16.83, 7.74, 3.58, 1.31, 0.74, 0.45, 0.28],
                   [15.57, 7.78, 4.89, 2.69, 1.77, 1.16, 0.90]]}),
    5: ("knn", "k", {
        "hit": [[0.16, 0.20, 0.26, 0.30, 0.33, 0.36],
                [0.19, 0.22, 0.25, 0.28, 0.29, 0.32],
                [0.14, 0.16, 0.21, 0.24, 0.29, 0.30]],
        "length": [[4.55, 6.07, 7.60, 8.98, 10.36, 11.89],
                   [4.72, 6.09, 7.71, 9.25, 10.55, 11.97],
                   [4.66, 6.23, 7.74, 9.34, 10.89, 12.34]]}),
    6: ("mf", "pmin", {
        "hit": [[0.45, 0.37, 0.19, 0.09, 0.03, 0.02, 0.00],
                [0.44, 0.32, 0.17, 0.05, 0.02, 0.01, 0.01],
                [0.39, 0.32, 0.24, 0.14, 0.06, 0.03, 0.01]],
        "length": [[86.68, 73.42, 38.20, 17.93, 5.51, 2.43, 0.00],
                   [85.00, 62.04, 32.03, 10.06, 4.02, 1.05, 0.30],
                   [74.38, 64.27, 45.83, 24.85, 11.75, 4.87, 1.71]]}),
}  # fmt: skip
TOLERANCE = {"preferred": 1e-9, "hit": 0.03, "length": 0.3}
TITLES = {
    3: "preferred restaurants by pmin",
    4: "knn by pmin, with k = 5",
    5: "knn by k, with pmin = 0.1",
    6: "matrix factorisation by pmin",
}


def workbook_bytes(local: Path | None, address: str = ADDRESS) -> bytes:
    if local:
        content = local.read_bytes()
    else:
        with urlopen(address, timeout=60) as response:
            content = response.read()
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise ValueError(f"{local or address} is not the published workbook: its checksum differs.")
    return content


def read_workbook(content: bytes) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The 100 users' orders at the 187 branches that both sheets have, and those branches' sales to everyone."""
    sheets = pd.read_excel(io.BytesIO(content), sheet_name=None, header=None, engine="calamine", dtype=object)
    users, business = sheets["Users"], sheets["Business"]
    months = users.iloc[1].astype("str").str.fullmatch(r"\d{4}-\d\d").to_numpy(bool)
    counts = users.iloc[2:-1, months].astype(float).fillna(0).to_numpy(int)
    row, column = np.nonzero(counts)
    orders = pd.DataFrame(
        {
            "user": users.iloc[2:-1, 0].astype("str").to_numpy()[row],
            "restaurant": users.iloc[0].ffill().astype("str").to_numpy()[months][column],
            "time": pd.to_datetime(users.iloc[1, months]).to_numpy()[column],
            "orders": counts[row, column],
        }
    )
    sales = business.iloc[2:, 2:-1].astype(int).set_axis(business.iloc[2:, 1].astype("str").rename("restaurant"))
    sales.columns = pd.date_range("2019-01", periods=sales.shape[1], freq="MS", name="time")
    sales = sales.clip(lower=0).stack().rename("orders").reset_index()
    orders = orders[orders["restaurant"].isin(sales["restaurant"])]
    return orders, sales[sales["restaurant"].isin(orders["restaurant"])]


def by_year(orders: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {year: orders[orders["time"].dt.year == int(year)] for year in YEARS}


def table_2() -> tuple[pd.DataFrame, list[str]]:
    """The distances from x, and what its three nearest neighbours recommend."""
    vectors = EXAMPLE / 100
    ours = [distance(vectors.loc["x"].to_numpy(), vectors.loc[user].to_numpy(), 0.1) for user in "opqrs"]
    orders = EXAMPLE.stack().rename_axis(["user", "restaurant"]).rename("orders").reset_index()
    rows = fit(orders, method="knn", paper=True, k=3, skip_preferred=True).recommend("x", mode="any")
    table = pd.DataFrame({"user": list("opqrs"), "distance": ours, "published": EXAMPLE_DISTANCES})
    return table.assign(matches=np.isclose(ours, EXAMPLE_DISTANCES)), [row["restaurant"] for row in rows]


def compare(orders: pd.DataFrame, number: int) -> pd.DataFrame:
    """One of Tables 3 to 6, a row for each published value: `year`, the option, `measure`, ours and theirs."""
    method, option, published = PUBLISHED[number]
    users, restaurants = pd.Index(orders["user"].unique()), orders[["restaurant"]].drop_duplicates()
    parts = []
    for at, (year, own) in enumerate(by_year(orders).items()):
        sweep = metrics.sweep(own, users, option, method, restaurants)
        for measure, values in published.items():
            columns = {option: sweep[option], "measure": measure, "ours": sweep[measure], "published": values[at]}
            parts.append(pd.DataFrame({"year": year, **columns}))
    table = pd.concat(parts, ignore_index=True).dropna()
    return table.assign(matches=(table["ours"] - table["published"]).abs() <= table["measure"].map(TOLERANCE))


def beside_the_default(orders: pd.DataFrame, dated: bool = True) -> pd.DataFrame:
    """Algorithm 2's hit rate each year, with every list as long as knn's."""
    users, rows = pd.Index(orders["user"].unique()), []
    for year, own in by_year(orders).items():
        counts = own.drop(columns="time")
        knn = metrics.algorithm_2(fit(counts, method="knn", paper=True), metrics.hidden_cases(counts))
        scored = {
            "knn": knn,
            "popular": metrics.algorithm_2_refitted(counts, knn, method="popular"),
            "default": metrics.algorithm_2_refitted(counts, knn),
            **({"default, given dates": metrics.algorithm_2_refitted(own, knn)} if dated else {}),
        }
        hits = {method: metrics.per_user(cases, users)["hit"].mean() for method, cases in scored.items()}
        rows.append({"year": year, "list length": metrics.per_user(knn, users)["length"].mean(), **hits})
    return pd.DataFrame(rows)


def add_table(report: Report, number: int, table: pd.DataFrame) -> str:
    """Show a table as the paper lays it out, with its figure. Returns one line on how well it matches."""
    option, missed = table.columns[1], table[~table["matches"]]
    verdict = f"{len(table) - len(missed)} of {len(table)} values match."
    for measure, rows in missed.groupby("measure"):
        values, gap = (
            ", ".join(f"{value:g}" for value in sorted(set(rows[option]))),
            (rows["ours"] - rows["published"]).abs().max(),
        )
        verdict += f" The {figures.AXIS_NAMES[measure]} is off by up to {gap:.2f}, at {option} = {values}."
    report.section(f"Table {number}: {TITLES[number]}")
    report.note(verdict, warning=len(missed) > 0)
    cells = [f"{row.ours:.2f} ({row.published:.2f}){'' if row.matches else '✗'}" for row in table.itertuples()]
    laid_out = table.assign(cell=cells).pivot(index=["measure", "year"], columns=option, values="cell")
    report.table(laid_out.reset_index(), f"By {option}. Published values are in brackets; ✗ marks a mismatch.")
    report.data[f"table_{number}"] = table.to_dict("records")
    ours, theirs = (
        {
            year: rows.pivot(index=option, columns="measure", values=side).reset_index()
            for year, rows in table.groupby("year")
        }
        for side in ("ours", "published")
    )
    figures.draw_sweeps(report, "Solid lines are ours; dashed ones are published.", ours, theirs)
    return f"Table {number}: {verdict}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--workbook", type=Path, help="a local copy; without it, the workbook is downloaded")
    parser.add_argument("--out", type=Path, required=True, help="the folder for report.html and report.json")
    options = parser.parse_args()
    try:
        orders, sales = read_workbook(workbook_bytes(options.workbook))
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\nDownload {ADDRESS} and pass it as --workbook.\n")

    report = Report(
        "The orders paper, reproduced",
        "Sánchez, Domínguez-Soberanes, Arreola and Graff (2023), on their own data. Tables 2 and 3 must match exactly; "
        f"elsewhere a hit rate matches within {TOLERANCE['hit']}, and a list length within {TOLERANCE['length']}.",
    )
    report.facts(
        {
            "orders": int(orders["orders"].sum()),
            "users": orders["user"].nunique(),
            "restaurants": orders["restaurant"].nunique(),
        }
    )
    example, recommended = table_2()
    verdict = (
        f"{example['matches'].sum()} of 5 distances match. x is recommended {', '.join(recommended)} (published: d)."
    )
    report.section("Table 2: the worked example", verdict)
    report.table(example, key="table_2")
    print("Table 2:", verdict)
    for number in PUBLISHED:
        print(add_table(report, number, compare(orders, number)))

    report.section(
        "Beside a popularity list and the default",
        "Algorithm 2's hit rate, with every list as long as knn's. The other methods are refitted in ten folds, so "
        "that none sees a hidden order. Given dates, the default looks for the next orders, not for the past year's.",
    )
    rivals = beside_the_default(orders)
    report.table(rivals, key="algorithm_2")
    print(rivals.round(3).to_string(index=False))

    report.section("Figures 1 to 5: the data")
    figures.draw_sales(report, sales)
    figures.draw_top_users(report, orders)
    for year, own in by_year(orders).items():
        figures.draw_trees(report, own, len(own), f" of {year}")
    report.write(options.out)
    print("Wrote", options.out / "report.html")


if __name__ == "__main__":
    main()
