"""The default ranker: a linear blend of the evidence, tuned on the later part of the same reviews."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from fiducia.ranking.evidence import Evidence

# Where tuning starts, and what a small or undated file keeps.
BLEND = {
    "dish": 0.85,
    "own": 0.8,
    "own_stars": 0.0,
    "family": 0.1,
    "kitchen": 0.3,
    "stars": 0.15,
    "plain_stars": 0.2,
    "recent_stars": 0.0,
    "signature": 0.0,
    "menu_peers": 0.0,
    "peers_kitchens": 0.0,
    "peers_dish": 0.0,
    "audience_peers": 0.0,
    "age": 0.0,
    "sides": 0.05,
    "generosity": 0.7,
    "affinity": 0.3,
}
# Each period between these shares of the verdicts, in time order, is predicted from all that came before it.
TUNING_PERIODS = (0.35, 0.55, 0.75, 1.0)
# Most features describe a restaurant, so it takes many restaurants to learn their weights.
FEWEST_VERDICTS, FEWEST_RESTAURANTS = 20_000, 300
RIDGE = 20.0
# Scores bend smoothly towards 1 beyond this, so that the best places don't tie.
LINEAR_UP_TO = 0.7
# Fewer users' praise than this is thin evidence.
REAL_EVIDENCE = 3
NO_PAIRS = pd.DataFrame({"dish": [], "side": [], "strength": []})


class Ranker:
    """Predicts the next verdict on a dish at a restaurant."""

    evidence: Evidence
    blend: pd.Series

    def fit(self, verdicts: pd.DataFrame, reviews: pd.DataFrame, pairs: pd.DataFrame = NO_PAIRS) -> Self:
        """`verdicts` come from `find_verdicts`, and `pairs` from a `Pairing`."""
        self.blend = _tune(verdicts, reviews, pairs)
        self.evidence = Evidence(verdicts, reviews, pairs)
        return self

    def predict(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """`score`, `order` and `fallback` (no verdict on that dish there) for rows of `user, restaurant, dish`."""
        evidence = self.evidence
        score = self._score(_features(evidence, pairs))
        codes = evidence.names.get_indexer(pairs["dish"]), evidence.restaurants.get_indexer(pairs["restaurant"])
        return pd.DataFrame({"score": score, "order": score, "fallback": evidence.find(*codes) < 0}, pairs.index)

    def cells(self) -> pd.DataFrame:
        """Every dish and family at every restaurant, with `score`, `margin` (of a 90% interval), counts and `thin`."""
        evidence, cells = self.evidence, self.evidence.cells
        named = pd.DataFrame(
            {"dish": evidence.names[cells["name"]], "restaurant": evidence.restaurants[cells["restaurant"]]}
        )
        return named.assign(
            score=self._score(evidence.features(named["dish"], named["restaurant"])),
            margin=(1.645 * evidence.spread / np.sqrt(cells["weight"] + evidence.cell_prior)).round(2),
            thin=cells["trusted_praise"] < REAL_EVIDENCE,
            **cells[["praise", "mixed", "complaints", "trusted_complaints"]],
        )

    def personal_shifts(self) -> tuple[pd.Series, pd.Series]:
        """What to add to a score for each user, and further for each user and restaurant."""
        generosity, affinity = self.evidence.tastes()
        return self.blend["generosity"] * generosity, self.blend["affinity"] * affinity

    def _score(self, features: pd.DataFrame) -> np.ndarray:
        score = (self.evidence.mean + self.blend["offset"] + features @ self.blend[features.columns]).to_numpy()
        linear, room = score.clip(-LINEAR_UP_TO, LINEAR_UP_TO), 1 - LINEAR_UP_TO
        return (linear + room * np.tanh((score - linear) / room)).round(4)


def _features(evidence: Evidence, pairs: pd.DataFrame) -> pd.DataFrame:
    generosity, affinity = evidence.tastes()
    visits = pd.MultiIndex.from_frame(pairs[["user", "restaurant"]])
    return evidence.features(pairs["dish"], pairs["restaurant"]).assign(
        generosity=generosity.reindex(pairs["user"], fill_value=0).to_numpy(),
        affinity=affinity.reindex(visits, fill_value=0).to_numpy(),
    )


def _tune(verdicts: pd.DataFrame, reviews: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    """Ridge regression towards `BLEND`: predict later verdicts from the evidence that came before them."""
    start = pd.Series({**BLEND, "offset": 0.0})
    times = verdicts["time"]
    if times.count() < FEWEST_VERDICTS or verdicts["restaurant"].nunique() < FEWEST_RESTAURANTS:
        return start

    def period(edges: tuple[pd.Timestamp, pd.Timestamp]) -> pd.DataFrame:
        cutoff, end = edges
        evidence = Evidence(verdicts[times <= cutoff], reviews[reviews["time"] <= cutoff], pairs)
        later = verdicts[(times > cutoff) & (times <= end)]
        cases = _features(evidence, later).assign(offset=1.0, truth=later["verdict"].to_numpy() - evidence.mean)
        return cases.set_index(later["dish"].astype("str") + str(cutoff))

    with ThreadPoolExecutor(2) as pool:
        cases = pd.concat(pool.map(period, pairwise(times.quantile(TUNING_PERIODS))))
    # A ranking compares restaurants on one dish, so most weights come from the differences within each dish.
    levels = ["dish", "offset"]
    blend = _ridge(cases - cases.groupby(level=0).transform("mean"), start, list(start.index.drop(levels)))
    return _ridge(cases, blend, levels)


def _ridge(cases: pd.DataFrame, blend: pd.Series, free: list[str]) -> pd.Series:
    """`blend`, with its `free` weights moved to fit `truth`."""
    features, errors = cases[free].to_numpy(float), (cases["truth"] - cases[blend.index] @ blend).to_numpy(float)
    steps = np.linalg.solve(features.T @ features + RIDGE * np.eye(len(free)), features.T @ errors)
    return blend + pd.Series(steps, free).reindex(blend.index, fill_value=0)
