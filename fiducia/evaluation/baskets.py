"""How well the pairing recovers an item hidden from a basket."""

import pandas as pd

from fiducia.sides.pairing import Pairing

TOP = 5


def recover_hidden_items(earlier: pd.DataFrame, later: pd.DataFrame) -> dict[str, float]:
    """Hide each item of each later basket (`group`, `dish`) in turn, and count how often it is among five offers."""
    later = later[["group", "dish"]].drop_duplicates()
    hidden = later[later.duplicated("group", keep=False)].rename(columns={"dish": "side"}).reset_index(drop=True)
    rest = hidden.reset_index(names="case").merge(later, on="group").query("side != dish")
    shown = rest[["case", "dish"]].rename(columns={"case": "group"})
    popular = earlier.drop_duplicates(["group", "dish"])["dish"].value_counts()
    candidates = pd.DataFrame({"side": popular.index[: TOP + shown["group"].value_counts().max()]})
    offers = pd.DataFrame({"group": hidden.index}).merge(candidates, how="cross")
    absent = ~pd.MultiIndex.from_frame(offers).isin(pd.MultiIndex.from_frame(shown))
    lists = {
        "pairing": Pairing().fit(earlier).complete(shown, TOP),
        "popularity": offers[absent].groupby("group").head(TOP),
    }
    return {"cases": len(hidden)} | {
        name: (offered["side"].to_numpy() == hidden["side"].to_numpy()[offered["group"]]).sum() / len(hidden)
        for name, offered in lists.items()
    }
