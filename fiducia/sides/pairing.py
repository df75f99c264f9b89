"""The default way to find sides: dishes that complement this one, and come up with it more than chance explains."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from fiducia.dishes.aliases import Aliases
from fiducia.dishes.families import families
from fiducia.dishes.spelling import spell_item
from fiducia.sides.complements import fit_as_side

KEPT = 25
BORROWED = 12
FEWEST_TOGETHER = 2
# A rare dish borrows this many orders' worth of habits from its family.
FAMILY_PRIOR = 8.0
LARGEST_LIFT = 6.0


def mention_groups(mentions: pd.DataFrame) -> pd.DataFrame:
    """Each review as a group of dishes. They are numbered below 0, so that they can be joined to baskets."""
    return pd.DataFrame({"group": -1 - pd.factorize(mentions["review_id"], sort=True)[0], "dish": mentions["dish"]})


def basket_groups(baskets: pd.DataFrame, aliases: Aliases) -> pd.DataFrame:
    """Each order (`order`, `item`) as a group of dishes."""
    groups = pd.DataFrame({"group": baskets["order"], "dish": aliases.rename_all(baskets["item"], spell_item)})
    return groups[groups["dish"] != ""]


def incidence(groups: pd.DataFrame) -> tuple[sparse.csr_array, pd.Index]:
    """Which group names which dish, as a matrix of ones, and the dishes in its column order."""
    rows, _ = pd.factorize(groups["group"], sort=True)
    columns, dishes = pd.factorize(groups["dish"].astype("str"), sort=True)
    shape = (rows.max(initial=-1) + 1, len(dishes))
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape).sign(), dishes


def coverage(dishes: pd.Index) -> tuple[sparse.csr_array, pd.Index]:
    """Which names cover each dish (its own, and its families'), and those names in column order."""
    covering = [(row, name) for row, dish in enumerate(dishes.tolist()) for name in (dish, *families(dish))]
    pairs = pd.DataFrame(covering, columns=["row", "name"]).astype({"row": int, "name": "str"})
    columns, names = pd.factorize(pairs["name"], sort=True)
    return sparse.csr_array((np.ones(len(pairs)), (pairs["row"], columns)), shape=(len(dishes), len(names))), names


class Pairing:
    """Learns from `groups` of dishes, reviews or baskets alike, in the columns `group` and `dish`.

    `pairs` has the best sides of each dish and family: `dish`, `side`, `strength`, and `together`, the number of
    groups with both. Where that is 0, the side comes from the dish's family.
    """

    pairs: pd.DataFrame

    def fit(self, groups: pd.DataFrame) -> Self:
        named, dishes = incidence(groups)
        covers, names = coverage(dishes)
        covered = (named @ covers).sign()
        # A review of a whole buffet says little about any one pair.
        weights = 1 / np.sqrt(np.maximum(named.sum(axis=1) - 1, 1))
        weighted = sparse.diags_array(weights) @ named
        together = (covered.T @ named).tocsr()
        repeated = (covered.T @ weighted).multiply(together >= FEWEST_TOGETHER).tocsr()
        exposure = covered.T @ weights
        usual = weighted.sum(axis=0) / max(weights.sum(), 1)
        name_list, dish_list = names.tolist(), dishes.tolist()

        def best(counts: sparse.csr_array, totals: np.ndarray, n: int) -> pd.DataFrame:
            found = counts.tocoo()
            chance = found.data / totals[found.row]
            fit = [
                fit_as_side(name_list[r], dish_list[c])
                for r, c in zip(found.row.tolist(), found.col.tolist(), strict=True)
            ]
            strength = (chance * np.sqrt(np.minimum(chance / usual[found.col], LARGEST_LIFT)) * fit).round(6)
            rows = pd.DataFrame({"dish": found.row, "side": found.col, "strength": strength, "chance": chance})
            rows = rows[strength > 0].sort_values(["dish", "strength", "side"], ascending=[True, False, True])
            return rows.groupby("dish").head(n).reset_index(drop=True)

        lent = best(repeated, exposure, BORROWED)
        habits = sparse.csr_array((lent["chance"], (lent["dish"], lent["side"])), shape=repeated.shape)
        family = names.get_indexer([(*families(name), name)[0] for name in name_list])
        family = np.where(family >= 0, family, np.arange(len(names)))
        pairs = best(repeated + FAMILY_PRIOR * habits[family], exposure + FAMILY_PRIOR, KEPT)
        together.sum_duplicates()
        self.pairs = pd.DataFrame(
            {
                "dish": pd.Categorical.from_codes(pairs["dish"], names),
                "side": pd.Categorical.from_codes(pairs["side"], dishes),
                "strength": pairs["strength"],
                "together": together[pairs["dish"].to_numpy(), pairs["side"].to_numpy()].astype(int)
                if len(pairs)
                else 0,
            }
        )
        return self

    def complete(self, baskets: pd.DataFrame, n: int = 5) -> pd.DataFrame:
        """The `n` best additions to each basket (`group`, `dish`), as `group`, `side` and `strength`."""
        offers = baskets[["group", "dish"]].drop_duplicates().merge(self.pairs.astype({"dish": "str", "side": "str"}))
        totals = offers.groupby(["group", "side"], as_index=False)["strength"].sum()
        present = pd.MultiIndex.from_frame(totals[["group", "side"]]).isin(
            pd.MultiIndex.from_frame(baskets[["group", "dish"]])
        )
        return totals[~present].sort_values("strength", ascending=False, kind="stable").groupby("group").head(n)
