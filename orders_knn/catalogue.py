"""What is known of each restaurant apart from tastes: its name, place, cuisines, and whether it is still trading."""

import numpy as np
import pandas as pd
from scipy import sparse

from orders_knn.arrays import starts_of
from orders_knn.kernel import Catalogue
from orders_knn.log import Log
from orders_knn.methods.baselines import popularity

EARTH_RADIUS_KM = 6371.0
SHORTEST_DROUGHT_DAYS = 28
DROUGHT_BY_CHANCE = 0.001
DRIED_UP_VIGOUR = 0.001


def describe(log: Log, restaurants: pd.DataFrame | None, paper: bool) -> tuple[Catalogue, list[str], list[str]]:
    """The catalogue, the display names and the names of the cuisines. For the `paper`, all restaurants are alike."""
    facts = pd.DataFrame({"restaurant": []}) if restaurants is None else restaurants
    facts = facts.set_index(facts["restaurant"].astype("str"))
    facts = facts[~facts.index.duplicated()].reindex(log.restaurants)
    names = facts.reindex(columns=["name"])["name"].astype("str").replace("", None).fillna(log.restaurants.to_series())
    facts = facts[[] if paper else facts.columns].reindex(
        columns=["city", "cuisines", "latitude", "longitude", "closed"]
    )

    new = (log.per_restaurant() == 0) & (not paper)
    served, cuisine_names = _cuisines(facts["cuisines"])
    newcomers = sparse.csc_array(served.multiply(new[:, None]))
    newcomers.eliminate_zeros()
    city, position = _places(log, facts)
    catalogue = Catalogue(
        closed=facts["closed"].astype("boolean").fillna(False).to_numpy(bool),
        vigour=np.where(dried_up(log) & (not paper), DRIED_UP_VIGOUR, 1.0),
        new=new,
        popularity=popularity(log),
        city=city,
        position=position,
        cuisine_starts=served.indptr.astype(np.int64),
        cuisines=served.indices.astype(np.int32),
        # A label that every place has, such as "restaurants", says little.
        cuisine_rarity=np.log((1 + len(facts)) / served.sum(axis=0)),
        newcomer_starts=starts_of(np.diff(newcomers.indptr)),
        newcomers=newcomers.indices.astype(np.int32),
    )
    return catalogue, names.tolist(), cuisine_names


def dried_up(log: Log) -> np.ndarray:
    """The restaurants whose silence is too long to be chance, had they kept their share of the log's orders."""
    oldest, newest = log.lifetimes()
    ages = np.sort(log.age)
    since_first, since_last = np.searchsorted(ages, oldest, "right"), np.searchsorted(ages, newest)
    later_orders = np.bincount(log.restaurant, minlength=len(oldest)) - 1
    chance = (1 - since_last / since_first).clip(0) ** later_orders.clip(0)
    return (newest >= SHORTEST_DROUGHT_DAYS) & (chance < DROUGHT_BY_CHANCE)


def _cuisines(lists: pd.Series) -> tuple[sparse.csr_array, list[str]]:
    served = lists.reset_index(drop=True).explode().dropna()
    codes, names = pd.factorize(served.astype("str"), sort=True)
    matrix = sparse.csr_array((np.ones(len(codes), bool), (served.index, codes)), shape=(len(lists), len(names)))
    return matrix, names.tolist()


def _places(log: Log, facts: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    cities = facts["city"].astype("str").str.strip().str.casefold().replace("", None)
    city = pd.factorize(cities, sort=True)[0].astype(np.int32)
    latitude, longitude = np.radians(
        facts[["latitude", "longitude"]].astype("Float64").to_numpy(float, na_value=np.nan)
    ).T
    position = EARTH_RADIUS_KM * np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )
    # Exports write 0, 0 for an address that they could not find.
    position[(latitude == 0) & (longitude == 0)] = np.nan
    located = ~np.isnan(position[:, 0])
    return city[_stand_ins(log, city >= 0)], position[_stand_ins(log, located, wanting=~located & (city < 0))]


def _stand_ins(log: Log, known: np.ndarray, wanting: np.ndarray | None = None) -> np.ndarray:
    """Each restaurant itself or, where it wants a fact, the `known` one with which it shares most customers."""
    stand_ins = np.arange(len(known))
    unknown = np.flatnonzero(~known if wanting is None else wanting)
    if known.any() and len(unknown):
        starts, restaurants = log.histories[:2]
        visits = sparse.csr_array(
            (np.ones(len(restaurants)), restaurants, starts), (len(log.users), len(known))
        ).tocsc()
        shared = sparse.csr_array(visits[:, unknown].T @ visits[:, known])
        shared.sort_indices()
        found = np.diff(shared.indptr) > 0
        stand_ins[unknown[found]] = np.flatnonzero(known)[shared.argmax(axis=1)[found]]
    return stand_ins
