"""The default ranker: a linear blend of the evidence, tuned on the later part of the same reviews."""

from typing import Self

import numpy as np
import pandas as pd

from fiducia.ranking.evidence import CELL_PRIOR, Evidence

# Where tuning starts, and what a small or undated file keeps.
BLEND = {
    "dish": 1.0,
    "own": 0.8,
    "own_stars": 0.0,
    "family": 0.1,
    "kitchen": 0.4,
    "stars": 0.3,
    "lasting_stars": 0.1,
    "recent_stars": 0.1,
    "signature": 0.0,
    "sides": 0.05,
    "generosity": 0.5,
    "affinity": 0.3,
}
PERSONAL = ["generosity", "affinity"]
TUNING_SHARE = 0.3
FEWEST_TO_TUNE = 5_000
RIDGE = 100.0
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
            margin=(1.645 * evidence.spread / np.sqrt(cells["weight"] + CELL_PRIOR)).round(2),
            thin=cells["trusted_praise"] < REAL_EVIDENCE,
            **cells[["praise", "mixed", "complaints", "trusted_complaints"]],
        )

    def personal_shifts(self) -> tuple[pd.Series, pd.Series]:
        """What to add to a score for each user, and further for each user and restaurant."""
        generosity, affinity = self.evidence.tastes()
        return self.blend["generosity"] * generosity, self.blend["affinity"] * affinity

    def _score(self, features: pd.DataFrame) -> np.ndarray:
        offset = self.blend.get("offset", 0.0)
        return (self.evidence.mean + offset + features @ self.blend[features.columns]).clip(-1, 1).round(4).to_numpy()


def _features(evidence: Evidence, pairs: pd.DataFrame) -> pd.DataFrame:
    generosity, affinity = evidence.tastes()
    visits = pd.MultiIndex.from_frame(pairs[["user", "restaurant"]])
    return evidence.features(pairs["dish"], pairs["restaurant"]).assign(
        generosity=generosity.reindex(pairs["user"], fill_value=0).to_numpy(),
        affinity=affinity.reindex(visits, fill_value=0).to_numpy(),
    )


def _tune(verdicts: pd.DataFrame, reviews: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    """Ridge regression towards `BLEND`: predict the latest verdicts from the evidence that came before them."""
    start = pd.Series({**BLEND, "offset": 0.0})
    cutoff = verdicts["time"].quantile(1 - TUNING_SHARE)
    earlier, later = verdicts[verdicts["time"] < cutoff], verdicts[verdicts["time"] >= cutoff]
    if min(len(earlier), len(later)) < FEWEST_TO_TUNE:
        return start
    evidence = Evidence(earlier, reviews[reviews["time"] < cutoff], pairs)
    features = _features(evidence, later).assign(offset=1.0)[start.index].to_numpy()
    errors = later["verdict"].to_numpy() - evidence.mean - features @ start.to_numpy()
    return start + np.linalg.solve(features.T @ features + RIDGE * np.eye(len(start)), features.T @ errors)
