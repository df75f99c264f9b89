"""Made-up inputs of any size, for timing: python pipelines/benchmarks/inputs.py REVIEWS FOLDER

A review joins two of the sample's. There are ten orders for each review, and a restaurant for every fifty.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from fiducia import sample
from fiducia.tables.writing import write_table

FORMATS = ("csv", "jsonl", "json", "parquet", "xlsx")


def write_inputs(count: int, folder: Path) -> None:
    rng = np.random.default_rng(count)
    places = max(count // 50, 10)

    def people_and_places(rows: int) -> dict[str, np.ndarray]:
        weights = 1 / np.arange(1, places + 1)
        return {
            "user": np.char.add("u", rng.integers(0, count, rows).astype(str)),
            "restaurant": np.char.add("r", rng.choice(places, rows, p=weights / weights.sum()).astype(str)),
            "time": np.datetime64("2025-01-01") + rng.integers(0, 730 * 86400, rows).astype("timedelta64[s]"),
        }

    written = pd.read_csv(sample.REVIEWS)
    first, second = (written.sample(count, replace=True, random_state=rng).reset_index() for _ in range(2))
    reviews = pd.DataFrame(people_and_places(count)).assign(
        stars=first["stars"], text=first["text"] + " " + second["text"]
    )
    orders = pd.DataFrame(people_and_places(10 * count))
    reviews.loc[0, "user"] = orders.loc[0, "user"] = "u0"
    for ending in FORMATS:
        write_table([reviews], folder / f"reviews.{ending}")
    reviews.to_csv(folder / "reviews.csv.gz", index=False, compression={"method": "gzip", "compresslevel": 1})
    write_table([orders], folder / "orders.csv")


if __name__ == "__main__":
    write_inputs(int(sys.argv[1]), Path(sys.argv[2]))
