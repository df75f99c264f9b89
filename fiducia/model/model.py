"""The Python interface: `build`, `load`, `extract`, and a `Model` whose queries return DataFrames."""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fiducia.aspects.options import Reading
from fiducia.errors import FiduciaError
from fiducia.model.answers import Answers, check_count
from fiducia.model.dish_index import MENU_COLUMNS, WHERE_COLUMNS
from fiducia.model.filters import Filters
from fiducia.model.generation import Generation
from fiducia.model.recommending import RECOMMEND_COLUMNS, History, Method, count_history
from fiducia.model.sides import SIDES_COLUMNS
from fiducia.tables.lists import as_id
from fiducia.tables.options import ReadOptions
from fiducia.tables.table import Source


class Model:
    """What was learned from reviews and orders. Every query takes the fields of `Filters` as keywords."""

    def __init__(self, folder: str | Path) -> None:
        self.answers = Answers(Generation(Path(folder).expanduser()))

    @property
    def report(self) -> str:
        """What the build read, what it left out, and why."""
        return "\n".join(self.answers.generation.built["report"])

    def where(self, dish: str, user: Any = None, n: int = 10, method: str = "default", **filters: Any) -> pd.DataFrame:
        """The best restaurants for a dish or a family of dishes."""
        return pd.DataFrame(self.answers.where(dish, user, n, method, Filters(**filters)), columns=WHERE_COLUMNS)

    def menu(self, restaurant: Any, n: int = 10, **filters: Any) -> pd.DataFrame:
        """What to order at a restaurant, given by id or name, and what to skip."""
        return pd.DataFrame(self.answers.menu(restaurant, n, Filters(**filters)), columns=MENU_COLUMNS)

    def sides(
        self, dish: str, restaurant: Any = None, n: int = 5, method: str = "pairing", **filters: Any
    ) -> pd.DataFrame:
        """What goes with a dish. An empty result has its reason in `.attrs["reason"]`."""
        rows = self.answers.sides(dish, restaurant, n, method, Filters(**filters))
        frame = pd.DataFrame(rows, columns=SIDES_COLUMNS)
        if not rows:
            frame.attrs["reason"] = self.answers.why_no_sides(dish, restaurant, Filters(**filters))
        return frame

    def recommend(
        self,
        user: Any = None,
        history: History | None = None,
        n: int = 10,
        mode: str = "discover",
        method: str = "default",
        *,
        all: bool = False,
        k: int | None = None,
        pmin: float | None = None,
        since: str | None = None,
        until: str | None = None,
        paper: bool = False,
        **filters: Any,
    ) -> pd.DataFrame:
        """Where to order next, for a `user`, for a `history` of restaurants or of their order counts, or for `all`."""
        check_count(n)
        lists, request = (
            self.answers.recommendations,
            (n, mode, Method(method, k, pmin, since, until, paper), Filters(**filters)),
        )
        if all:
            if user is not None or history is not None:
                raise FiduciaError("With all=True, leave out the user and the history.")
            return lists.everyone_at_once(*request)
        history = None if history is None else count_history(history)
        if unknown := lists.unknown(history):
            warnings.warn(f"Left out of the history, being unknown: {', '.join(unknown)}", stacklevel=2)
        return pd.DataFrame(lists.rows(user, history, *request), columns=RECOMMEND_COLUMNS)

    def dishes(self, typed: str = "", n: int = 10) -> pd.DataFrame:
        """The dishes whose names `typed` may be the start of, the most judged first."""
        return pd.DataFrame(self.answers.dishes(typed, n), columns=["dish", "verdicts"])

    def topics(self, restaurant: Any) -> pd.DataFrame:
        """A restaurant's ten LDA topics of ten words."""
        catalogue = self.answers.index.catalogue
        return self.answers.side_finder.topics(catalogue.ids[catalogue.find(as_id(restaurant), catalogue.open)]).copy()

    def communities(self) -> pd.DataFrame:
        """The Louvain communities of dishes that are named together. Their modularity is in `.attrs`."""
        found = self.answers.communities()
        members = found.members.reset_index(drop=True)
        members.attrs["modularity"] = found.modularity
        return members

    def verdicts(self) -> pd.DataFrame:
        """Each user's verdict on each dish at each restaurant."""
        return self.answers.verdicts.copy()

    def save(self, folder: str | Path) -> None:
        from fiducia.model.storing import replacing

        with replacing(Path(folder).expanduser()) as draft:
            draft.built = self.answers.generation.built
            for name, content in self.answers.generation.files.items():
                (draft.folder / name).write_bytes(content)


def load(folder: str | Path) -> Model:
    """Open a model that `build` or `Model.save` wrote."""
    return Model(folder)


def build(
    reviews: Source | None = None,
    orders: Source | None = None,
    restaurants: Source | None = None,
    mentions: Source | None = None,
    *,
    out: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    date_format: str | None = None,
    progress: bool = True,
    **reading: Any,
) -> Model:
    """Learn from paths or DataFrames. Further keywords are the fields of `Reading`.

    With `out`, the model is stored there, and what an earlier build there has read is not read again.
    """
    from fiducia.model.building import Inputs, build_into

    inputs, options = Inputs(reviews, mentions, orders, restaurants), ReadOptions(columns or {}, encoding, date_format)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(out or scratch).expanduser()
        build_into(folder, inputs, options, Reading(**reading), progress)
        return Model(folder)


def extract(
    reviews: Source | Sequence[str],
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    date_format: str | None = None,
    progress: bool = True,
    **reading: Any,
) -> pd.DataFrame:
    """Every dish mention in the reviews, with its polarity. Texts in a list or Series get their index as ids.

    What was read and left out is in `.attrs["report"]`.
    """
    from fiducia.model.extracting import extract_chunks

    if isinstance(reviews, list | tuple | pd.Series):
        reviews = pd.Series(reviews, name="text").rename_axis("review_id").reset_index()
    report: list[str] = []
    options = ReadOptions(columns or {}, encoding, date_format)
    mentions = pd.concat(extract_chunks(reviews, options, Reading(**reading), report, progress), ignore_index=True)
    mentions.attrs["report"] = "\n".join(report)
    return mentions
