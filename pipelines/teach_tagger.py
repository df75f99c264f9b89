"""Label reviews with a large tagger, so that a small one can learn from them (`train_tagger.py --taught`).

python pipelines/teach_tagger.py reviews.csv --teacher large_tagger --leave-out dev.jsonl --out taught.jsonl
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from fiducia.aspects.tagger import Tagger
from fiducia.aspects.workers import usable_cores
from fiducia.tables.reviews import read_reviews
from fiducia.text.gloss import gloss
from fiducia.text.language import is_readable

LONGEST = 1100
# Most reviews are glowing, and a student learns more from the others.
CHANCE_BY_STARS = {1: 2.0, 2: 4.0, 3: 4.0, 4: 1.5, 5: 1.0}


def choose(reviews: pd.DataFrame, left_out: pd.DataFrame, count: int) -> list[str]:
    """Draw texts from restaurants that none of the left-out reviews is about."""
    fresh = ~reviews.restaurant.isin(left_out.restaurant) & ~reviews.text.isin(left_out.text)
    reviews = reviews[fresh & reviews.text.str.len().between(15, LONGEST)].drop_duplicates("text")
    chances = reviews.stars.round().map(CHANCE_BY_STARS).fillna(1.0).to_numpy()
    order = np.argsort(np.random.default_rng(0).exponential(1 / chances))
    return list(filter(is_readable, reviews.text.iloc[order[:count]]))


def label(teacher: Tagger, text: str) -> str:
    glossed, mentions = gloss(text), []
    for start, end, weights in teacher.candidates([glossed.text])[0]:
        start, end = glossed.source_span(start, end)
        mentions.append({"start": start, "end": end, "weights": [round(weight, 3) for weight in weights.tolist()]})
    return json.dumps({"text": text, "mentions": mentions})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--teacher", required=True, type=Path)
    parser.add_argument("--leave-out", nargs="+", required=True, type=Path, help="labelled sets used for scoring")
    parser.add_argument("--count", type=int, default=30_000)
    parser.add_argument("--out", required=True, type=Path)
    arguments = parser.parse_args()
    left_out = pd.concat(pd.read_json(path, lines=True) for path in arguments.leave_out)
    teacher = Tagger(arguments.teacher)
    texts = choose(read_reviews(arguments.reviews)[0], left_out, arguments.count)
    with arguments.out.open("w", encoding="utf-8") as file, ThreadPoolExecutor(usable_cores()) as pool:
        for line in pool.map(partial(label, teacher), texts):
            print(line, file=file, flush=True)


if __name__ == "__main__":
    main()
