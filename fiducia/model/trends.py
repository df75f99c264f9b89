"""How opinion of a dish at a restaurant has moved over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fiducia.ranking.verdicts import SIGNS, voters

MOST_PERIODS = 8
# The earlier and later halves differ when chance would part them this far about one time in twenty.
STANDARD_ERRORS = 1.96
FEWEST_IN_HALF = 4


@dataclass(frozen=True)
class Period:
    first: pd.Period
    last: pd.Period
    praise: int
    mixed: int
    complaints: int


@dataclass(frozen=True)
class Trend:
    """`earlier` and `later` are the shares of praise before the middle vote's month, `turn`, and from it on.

    `direction` is `up`, `down` or `steady`; None when either side has too few votes to say.
    """

    periods: list[Period]
    direction: str | None = None
    turn: pd.Period | None = None
    earlier: float = 0.0
    later: float = 0.0


class Trends:
    def __init__(self, verdicts: pd.DataFrame) -> None:
        dated = verdicts[verdicts["time"].notna()]
        self._rows = dated.groupby("restaurant", observed=True).indices
        self._dishes, self._voters = dated["dish"].array, voters(dated)
        self._months = dated["time"].to_numpy("datetime64[M]").astype(int)
        self._signs = dated["polarity"].map(SIGNS).to_numpy(float)

    def of(self, restaurant: str, dishes: Sequence[str]) -> Trend:
        """As in the rankings, a user has one vote on all of `dishes`. It falls at their latest verdict."""
        rows = self._rows.get(restaurant, np.empty(0, int))
        rows = rows[self._dishes[rows].isin(dishes)]
        if not len(rows):
            return Trend([])
        verdicts = pd.DataFrame({"month": self._months[rows], "sign": self._signs[rows]}).groupby(self._voters[rows])
        months, signs = verdicts["month"].max().to_numpy(), np.sign(verdicts["sign"].sum().to_numpy())
        periods, turn = _periods(months, signs), int(np.sort(months)[len(months) // 2])
        before, since = signs[months < turn] > 0, signs[months >= turn] > 0
        if min(len(before), len(since)) < FEWEST_IN_HALF:
            return Trend(periods)
        shift = since.mean() - before.mean()
        chance = STANDARD_ERRORS * np.std(signs > 0) * np.sqrt(1 / len(before) + 1 / len(since))
        direction = "steady" if abs(shift) <= chance else "up" if shift > 0 else "down"
        return Trend(periods, direction, _month(turn), float(before.mean()), float(since.mean()))


def _periods(months: np.ndarray, signs: np.ndarray) -> list[Period]:
    """Months, quarters, half-years or whole years: the shortest of which a few cover all the votes."""
    first, last = int(months.min()), int(months.max())
    lengths = (1, 3, 6, *range(12, last - first + 13, 12))
    length = next(each for each in lengths if last // each - first // each < MOST_PERIODS)
    return [
        Period(
            _month(number * length),
            _month((number + 1) * length - 1),
            *(int(np.sum(signs[months // length == number] == sign)) for sign in (1, 0, -1)),
        )
        for number in range(first // length, last // length + 1)
    ]


def _month(since_1970: int) -> pd.Period:
    return pd.Period(ordinal=since_1970, freq="M")
