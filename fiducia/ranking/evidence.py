"""What the reviews so far say of each restaurant, dish and user: the default ranker's features.

A cell is a name (a dish or a family) at a restaurant. Means are shrunk towards 0, which stands for no evidence.
"""

import numpy as np
import pandas as pd

from fiducia.dishes.families import families, root
from fiducia.ranking.peers import peer_means
from fiducia.ranking.verdicts import SIGNS, latest, voters
from fiducia.ranking.weights import ages, decay, present, trust
from fiducia.sides.pairing import coverage

HALF_LIFE_DAYS = 1095.0
RECENT_HALF_LIFE_DAYS = 150.0
# How many verdicts or ratings it takes to move a mean halfway from its prior.
CELL_PRIORS = (4.0, 12.0)
DISH_PRIOR = 15.0
RESTAURANT_PRIOR = 10.0
STARS_PRIOR = 3.0
USER_PRIOR = 4.0
PEER_ROOTS = 200


def shrunk(codes: np.ndarray, values: np.ndarray, weights: np.ndarray, prior: float, size: int) -> np.ndarray:
    """Each code's weighted mean, drawn towards 0. One more 0 follows, so that code -1 means "unknown"."""
    return np.bincount(codes, weights * values, size + 1) / (np.bincount(codes, weights, size + 1) + prior)


def cell_prior(cell: np.ndarray, surprise: np.ndarray, weights: np.ndarray) -> float:
    """Empirical Bayes: the more that users agree on a dish at a restaurant, the fewer it takes to believe them."""
    weighted, (least, most) = weights * surprise, CELL_PRIORS
    pairs = np.bincount(cell, weights) ** 2 - np.bincount(cell, weights**2)
    products = np.bincount(cell, weighted) ** 2 - np.bincount(cell, weighted**2)
    # Each cell counts by its votes, not its pairs, and the doubtful end of the range counts as fifty votes.
    votes = np.sqrt(pairs.clip(0))
    variance = (weighted @ surprise + 0.01) / (weights.sum() + 1)
    agreement = ((products / np.maximum(votes, 1e-9)).sum() / variance + 50 / (most + 1)) / (votes.sum() + 50)
    return float(1 / np.clip(agreement, 1 / (most + 1), 1 / (least + 1)) - 1)


class Evidence:
    """`cells` has a row for each cell, and `votes` links each verdict to the cells that it counts in."""

    def __init__(self, verdicts: pd.DataFrame, reviews: pd.DataFrame, pairs: pd.DataFrame) -> None:
        reviews = reviews.assign(trust=trust(reviews))
        self.now = present(reviews["time"])
        self.restaurants = pd.Index(reviews["restaurant"].unique(), dtype="str").sort_values()
        self.users = pd.Index(reviews["user"].dropna().unique(), dtype="str").sort_values()
        verdicts = verdicts.assign(trust=verdicts["review_id"].map(reviews.set_index("review_id")["trust"]))
        self._weigh_stars(latest(reviews.dropna(subset="stars"), "restaurant"))
        self._weigh_verdicts(verdicts)
        self._weigh_sides(pairs)
        self._weigh_company(verdicts, reviews)

    def _weigh_stars(self, rated: pd.DataFrame) -> None:
        restaurant, user, days = self.restaurants.get_indexer(rated["restaurant"]), voters(rated), self._ages(rated)
        trusted, size = rated["trust"].to_numpy(), len(self.restaurants)
        weights = trusted * decay(days, HALF_LIFE_DAYS)
        # Two stars span as much as one unit of verdict.
        stars = rated["stars"].to_numpy() / 2
        self.mean_stars = np.average(stars, weights=weights) if len(stars) else 0.0
        stars = stars - self.mean_stars
        self.plain_stars = shrunk(restaurant, stars, weights, STARS_PRIOR, size)
        surprise = stars - self.plain_stars[restaurant]
        generosity = shrunk(user, surprise, np.ones(len(user)), USER_PRIOR, len(rated))[user]
        self.stars = shrunk(restaurant, stars - generosity, weights, STARS_PRIOR, size)
        recent = trusted * decay(days, RECENT_HALF_LIFE_DAYS)
        self.recent_stars = shrunk(restaurant, stars - generosity - self.stars[restaurant], recent, STARS_PRIOR, size)
        self.star_surprises = rated[["user", "restaurant"]].assign(surprise=surprise).dropna()

    def _ages(self, rows: pd.DataFrame) -> np.ndarray:
        return ages(rows["time"], self.now)

    def _weigh_verdicts(self, verdicts: pd.DataFrame) -> None:
        dish, dishes = pd.factorize(verdicts["dish"].astype("str"), sort=True)
        covers, self.names = coverage(dishes)
        restaurant, voter = self.restaurants.get_indexer(verdicts["restaurant"]), voters(verdicts)
        verdict, trusted = verdicts["verdict"].to_numpy(float), verdicts["trust"].to_numpy(float)
        weights = trusted * decay(self._ages(verdicts), HALF_LIFE_DAYS)
        self.mean = (weights @ verdict + 0.3) / (weights.sum() + 1)
        self.spread = float(np.sqrt((weights @ (verdict - self.mean) ** 2 + 0.5) / (weights.sum() + 1)))

        row, name = covers[dish].tocoo().coords
        keys, cell = np.unique(self._keys(name, restaurant[row]), return_inverse=True)
        self.keys = pd.Index(keys)
        self.votes = pd.DataFrame({"verdict": row, "cell": cell, "weight": weights[row]})
        # A user who judges three biryanis still has one vote on "biryani".
        _, ballot, split = np.unique(cell * (len(voter) + 1) + voter[row], return_inverse=True, return_counts=True)
        share = 1 / split[ballot]
        counted = weights[row] * share

        family = self.names.get_indexer([(*families(each), "")[0] for each in self.names.tolist()])
        of_family = shrunk(name, verdict[row] - self.mean, counted, DISH_PRIOR, len(self.names))[family]
        own = shrunk(name, verdict[row] - self.mean - of_family[name], counted, DISH_PRIOR, len(self.names))
        self.dish = own + np.append(of_family, 0)
        surprise = verdict - self.mean - self.dish[self.names.get_indexer(dishes)][dish]
        self.cell_prior = cell_prior(pd.factorize(self._keys(dish, restaurant))[0], surprise, trusted)
        # The verdicts of one visit share a mood, so ten of them are not ten opinions of the kitchen.
        visit = pd.factorize(verdicts["review_id"])[0]
        damped = weights / np.sqrt(np.bincount(visit)[visit])
        self.kitchen = shrunk(restaurant, surprise, damped, RESTAURANT_PRIOR, len(self.restaurants))
        self.verdict_surprises = verdicts[["user", "restaurant"]].assign(surprise=surprise - self.kitchen[restaurant])

        sign = np.sign(np.bincount(ballot, verdicts["polarity"].map(SIGNS).to_numpy(float)[row]))[ballot]
        stars = np.nan_to_num(verdicts["stars"].to_numpy() / 2 - self.mean_stars - self.stars[restaurant])
        size = len(keys)
        self.cells = pd.DataFrame(
            {
                "name": keys // len(self.restaurants),
                "restaurant": keys % len(self.restaurants),
                "weight": np.bincount(cell, counted, size),
                "own": shrunk(cell, verdict[row] - self.mean - self.dish[name], counted, self.cell_prior, size)[:-1],
                "own_stars": shrunk(cell, stars[row], counted, self.cell_prior, size)[:-1],
                "trusted_praise": np.bincount(cell, (sign > 0) * share * trusted[row], size).round(6),
                "trusted_complaints": np.bincount(cell, (sign < 0) * share * trusted[row], size).round(6),
            }
            | {
                column: np.bincount(cell, (sign == value) * share, size).round().astype(np.int32)
                for column, value in (("praise", 1), ("mixed", 0), ("complaints", -1))
            }
        )
        self.talk = np.bincount(restaurant, weights, len(self.restaurants) + 1)

    def _weigh_sides(self, pairs: pd.DataFrame) -> None:
        """Find each cell's sides at its restaurant: `sides` lists them best first, and `side_quality` averages them."""
        coded = pd.DataFrame({part: self.names.get_indexer(pairs[part]) for part in ("dish", "side")})
        coded = coded.assign(strength=pairs["strength"].to_numpy(float)).rename(columns={"dish": "name"})
        offers = self.cells[["name", "restaurant"]].reset_index(names="cell").merge(coded, on="name")
        offers["side_cell"] = self.find(offers["side"].to_numpy(), offers["restaurant"].to_numpy())
        offers = offers[offers["side_cell"] >= 0]
        there = self.cells.iloc[offers["side_cell"]]
        strength = offers["strength"].to_numpy()
        self.side_quality = shrunk(offers["cell"].to_numpy(), there["own"].to_numpy(), strength, 0.05, len(self.cells))
        praise, complaints = there["praise"].to_numpy(), there["complaints"].to_numpy()
        offers["appeal"] = strength * (praise - complaints) / (praise + complaints + 2)
        self.sides = offers.sort_values(["cell", "appeal", "side"], ascending=[True, False, True])

    def _weigh_company(self, verdicts: pd.DataFrame, reviews: pd.DataFrame) -> None:
        """What is said of restaurants with a like menu or the same reviewers, and how long each has been known."""
        roots = self.names.map(root)
        totals = self.cells["weight"].groupby(roots[self.cells["name"]]).sum()
        self.common_roots = totals.nlargest(PEER_ROOTS).index
        column = self.common_roots.get_indexer(self.names)[self.cells["name"]]
        cells = self.cells[column >= 0]
        # A column for each common family, then the kitchen, the stars, and one of zeros for any other dish.
        values, weights = np.zeros((2, len(self.stars), len(self.common_roots) + 3))
        places = cells["restaurant"], column[column >= 0]
        values[places] = cells["own"] * (cells["weight"] + self.cell_prior) / cells["weight"]
        weights[places] = cells["weight"] / np.sqrt(cells["weight"] + 1)
        values[:, -3], values[:, -2], weights[:, -3:] = self.kitchen, self.stars, 1
        dishes = pd.factorize(verdicts["dish"], sort=True)[0]
        self.menu_peers = peer_means(self.restaurants.get_indexer(verdicts["restaurant"]), dishes, values, weights, 3)
        restaurant = self.restaurants.get_indexer(reviews["restaurant"])
        self.audience_peers = peer_means(restaurant, voters(reviews), self.stars, np.ones(len(self.stars)), 2)
        days = np.zeros(len(self.stars))
        np.maximum.at(days, restaurant, self._ages(reviews))
        self.age = np.log1p(days / 365) / 3

    def _keys(self, name: np.ndarray, restaurant: np.ndarray) -> np.ndarray:
        return name.astype(np.int64) * len(self.restaurants) + restaurant

    def find(self, name: np.ndarray, restaurant: np.ndarray) -> np.ndarray:
        """The cell of each pair of codes, or -1."""
        return self.keys.get_indexer(np.where((name >= 0) & (restaurant >= 0), self._keys(name, restaurant), -1))

    def features(self, dishes: pd.Series, restaurants: pd.Series) -> pd.DataFrame:
        """What is known of each dish at each restaurant. Priors fade as a cell's own verdicts gather."""
        dish, distinct = pd.factorize(dishes)
        name = self.names.get_indexer(distinct)[dish]
        family = self.names.get_indexer([(*families(each), "")[0] for each in distinct.tolist()])[dish]
        restaurant = self.restaurants.get_indexer(restaurants)
        cell, family_cell = self.find(name, restaurant), self.find(family, restaurant)
        weight, own, own_stars = (np.append(self.cells[column], 0) for column in ("weight", "own", "own_stars"))
        prior = self.cell_prior / (weight[cell] + self.cell_prior)
        return pd.DataFrame(
            {
                "dish": self.dish[np.where(name >= 0, name, family)],
                "own": own[cell],
                "own_stars": own_stars[cell],
                "family": prior * own[family_cell],
                "kitchen": prior * self.kitchen[restaurant],
                "stars": prior * self.stars[restaurant],
                "plain_stars": self.plain_stars[restaurant],
                "recent_stars": self.recent_stars[restaurant],
                "signature": np.log((weight[cell] + weight[family_cell] + 0.5) / (self.talk[restaurant] + 10)) / 4,
                "menu_peers": self.menu_peers[restaurant, -2],
                "peers_kitchens": self.menu_peers[restaurant, -3],
                "peers_dish": self.menu_peers[restaurant, self.common_roots.get_indexer(distinct.map(root))[dish]],
                "audience_peers": self.audience_peers[restaurant],
                "age": self.age[restaurant],
                "sides": self.side_quality[cell],
            }
        )

    def tastes(self) -> tuple[pd.Series, pd.Series]:
        """How much kinder than others each user is, and how much more than that each likes each place they know."""
        surprises = pd.concat([self.star_surprises, self.verdict_surprises.dropna()])
        visits = surprises.groupby(["user", "restaurant"], observed=True)["surprise"].mean()
        by_user = visits.groupby("user", observed=True)
        return by_user.sum() / (by_user.size() + USER_PRIOR), visits
