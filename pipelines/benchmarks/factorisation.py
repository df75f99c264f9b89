"""The factorisation machine beside Surprise's SVD: predict the Chicago stars of 2016 from the earlier years.

python pipelines/benchmarks/factorisation.py DATA/reviews/chicago_reviews.csv.gz
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from sklearn.metrics import root_mean_squared_error
from surprise import SVD, Dataset, Reader

from fiducia.ranking.factorisation import FactorisationMachine

IDS = ["user_id", "restaurant_id"]


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()

    reviews = pd.read_csv(options.reviews, usecols=[*IDS, "stars", "date"]).dropna()
    earlier, later = reviews[reviews["date"] < "2016"], reviews[reviews["date"] >= "2016"]
    # Surprise's time leaves out indexing the ids, and the machine's includes it. Compiling is left out.
    indexed = Dataset.load_from_df(earlier[[*IDS, "stars"]], Reader(rating_scale=(1, 5))).build_full_trainset()
    FactorisationMachine(passes=1).fit(earlier[IDS], earlier["stars"])

    runs = [("mean stars", 0.0, np.full(len(later), earlier["stars"].mean()))]
    for seed in range(options.seeds):
        machine, svd = FactorisationMachine(seed=seed), SVD(random_state=seed)
        seconds = cpu_seconds(machine.fit, earlier[IDS], earlier["stars"])
        runs.append(("factorisation machine", seconds, machine.predict(later[IDS])))
        seconds = cpu_seconds(svd.fit, indexed)
        runs.append(("Surprise SVD", seconds, np.array([svd.predict(*pair).est for pair in later[IDS].to_numpy()])))

    results = pd.DataFrame(
        [(name, seconds, root_mean_squared_error(later["stars"], stars)) for name, seconds, stars in runs],
        columns=["method", "seconds", "rmse"],
    )
    print(f"{len(earlier):,} ratings to learn from, {len(later):,} to predict, {options.seeds} seeds")
    summary = results.groupby("method").agg(
        lowest_rmse=("rmse", "min"), highest_rmse=("rmse", "max"), median_cpu_seconds=("seconds", median)
    )
    print(summary.round(4).to_string())


if __name__ == "__main__":
    main()
