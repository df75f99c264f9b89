"""The order recommenders beside implicit's, on the same cores; their peak memory; or their recall on public logs.

python pipelines/benchmarks/orders.py [--users 100000 --restaurants 5000 | --orders FILE.parquet]
python pipelines/benchmarks/orders.py --memory --users 1000000 --restaurants 50000
python pipelines/benchmarks/orders.py --recall DATA/orders

Both sides use NUMBA_NUM_THREADS threads, start from the same frame of text ids, and run once before they are timed.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numba
import numpy as np
import pandas as pd
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import CosineRecommender
from scipy import sparse
from threadpoolctl import threadpool_limits
from timing import FIDUCIA, run

import orders_knn
from fiducia.evaluation.orders import CONTENDERS
from fiducia.tables.orders import read_orders
from orders_knn.metrics import recall_after

THREADS = numba.config.NUMBA_NUM_THREADS
# Each log's cutoffs, and how many months each mode looks ahead.
PUBLIC_LOGS = {
    "torus_187.csv": (["2020-07", "2020-10", "2021-01", "2021-04"], {"discover": 3, "any": 1}),
    "akeed.csv": (["2020-01", "2020-02"], {"discover": 1, "any": 1}),
}


def made_up_orders(users: int, restaurants: int) -> pd.DataFrame:
    """A year of about 12 orders a user, at about 5 restaurants drawn from a Zipf law. It is for timing only."""
    random = np.random.default_rng(0)
    user = np.repeat(np.arange(users), 1 + random.negative_binomial(2, 0.3, users))
    weights = 1 / np.arange(1, restaurants + 1)
    restaurant = random.choice(restaurants, len(user), p=weights / weights.sum())
    pair = np.repeat(np.arange(len(user)), random.geometric(0.47, len(user)))
    times = np.datetime64("2025-01-01", "s") + random.integers(365 * 86400, size=len(pair))
    return pd.DataFrame({"user": user[pair], "restaurant": restaurant[pair], "time": times})


def matrix_of(orders: pd.DataFrame) -> sparse.csr_matrix:
    codes = tuple(pd.factorize(orders[column])[0].astype(np.int32) for column in ("user", "restaurant"))
    return sparse.csr_matrix((np.ones(len(orders), np.float32), codes))


def our_lists(method: str) -> Callable[[pd.DataFrame], object]:
    return lambda orders: sum(map(len, orders_knn.fit(orders, method=method).recommend_all()))


def cosine_neighbours(orders: pd.DataFrame) -> None:
    """Each user's five neighbours and the user itself. Making lists from them is left out, in implicit's favour."""
    CosineRecommender(K=6, num_threads=THREADS).fit(matrix_of(orders).T.tocsr(), show_progress=False)


def als_lists(orders: pd.DataFrame) -> None:
    matrix = matrix_of(orders)
    # implicit asks for one BLAS thread, since it runs its own.
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(64, iterations=15, num_threads=THREADS, random_state=0, use_gpu=False)
        model.fit(matrix, show_progress=False)
        model.recommend(np.arange(matrix.shape[0]), matrix, N=10)


def seconds(work: Callable[[pd.DataFrame], object], orders: pd.DataFrame, runs: int) -> tuple[float, float]:
    """The median wall and CPU time."""
    work(orders)
    walls, cpus = [], []
    for _ in range(runs):
        wall, cpu = time.perf_counter(), time.process_time()
        work(orders)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return median(walls), median(cpus)


def race(orders: pd.DataFrame, runs: int) -> None:
    orders = orders.astype({"user": "str", "restaurant": "str"})
    print(f"{len(orders):,} orders by {orders['user'].nunique():,} users; threads: {THREADS}; median of {runs}")
    for method, peer, work in (("knn", "cosine search", cosine_neighbours), ("default", "ALS", als_lists)):
        (wall, cpu), (peer_wall, peer_cpu) = seconds(our_lists(method), orders, runs), seconds(work, orders, runs)
        print(
            f"{method}: {wall:.2f} s ({cpu:.2f} s CPU); implicit's {peer}: {peer_wall:.2f} s ({peer_cpu:.2f} s CPU); "
            f"{peer_wall / wall:.1f} times as fast ({peer_cpu / cpu:.1f} by CPU)"
        )
    model = orders_knn.fit(orders).warm()
    users, start = model.users[:10_000], time.process_time()
    for user in users:
        model.recommend(user)
    print(f"one user's list: {(time.process_time() - start) / len(users) * 1e6:.0f} microseconds")


def peak_memory(orders: Path, folder: Path) -> None:
    model, lists = folder / "model", folder / "lists.parquet"
    commands: list[list] = [
        ["build", "--orders", orders, "--out", model],
        ["recommend", model, "--all", "--out", lists],
    ]
    for command in commands:
        result = run(*FIDUCIA, *command)
        print(f"{command[0]}: {result.seconds:.1f} s, at most {result.megabytes:,.0f} MB")


def recall(folder: Path) -> None:
    for name, (cutoffs, months) in PUBLIC_LOGS.items():
        orders = read_orders(folder / name)[0]
        recalls = {method: recall_after(orders, cutoffs, months, **options) for method, options in CONTENDERS.items()}
        print(f"recall@10 on {name}", pd.DataFrame(recalls).T.round(3), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--orders", type=Path, help="a Parquet file of user, restaurant and time; else one is made up")
    parser.add_argument("--users", type=int, default=100_000)
    parser.add_argument("--restaurants", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--memory", action="store_true", help="measure the commands' peak memory instead")
    parser.add_argument("--recall", type=Path, metavar="FOLDER", help="score the public logs in this folder instead")
    options = parser.parse_args()
    if options.recall:
        recall(options.recall)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = options.orders or Path(folder, "orders.parquet")
        if not options.orders:
            made_up_orders(options.users, options.restaurants).to_parquet(path)
        if options.memory:
            peak_memory(path, Path(folder))
        else:
            race(pd.read_parquet(path), options.runs)


if __name__ == "__main__":
    main()
