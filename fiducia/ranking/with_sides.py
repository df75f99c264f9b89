"""The side-dish features of the paper's factorisation machine."""

import numpy as np
import pandas as pd

from fiducia.ranking.evidence import Evidence


def with_sides(rows: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    """Rows of `restaurant` and `dish` gain the dish's best `side` there, and its sides' `side_quality`."""
    cell = evidence.find(evidence.names.get_indexer(rows["dish"]), evidence.restaurants.get_indexer(rows["restaurant"]))
    best = evidence.sides.drop_duplicates("cell")
    side = pd.Series(evidence.names[best["side"]], best["cell"]).reindex(cell).set_axis(rows.index)
    return rows.assign(side=side, side_quality=np.where(side.notna(), evidence.side_quality[cell], np.nan))
