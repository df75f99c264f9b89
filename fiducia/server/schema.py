"""What the API takes and gives, and its limits."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from fiducia.model.answers import NO_FILTERS
from fiducia.model.filters import Filters, parse_point
from fiducia.model.recommending import DEFAULT, Method

BODY_BYTES = 4_000_000
QUERY_BYTES = 16_000
MOST_ROWS = 100
MOST_IDS = 50_000
MOST_LABELS = 100
MOST_NEIGHBOURS = 100
LONGEST_TEXT = 200

_OneOrMore = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]
Day = Annotated[str, Field(pattern=r"^[0-9]{4}(-[0-9]{2}){0,2}$", examples=["2025-07"])]
Count = Annotated[int, Field(ge=1, le=MOST_ROWS, description="How many rows.")]
Labels = Annotated[list[Text], Field(max_length=MOST_LABELS, fail_fast=True), _OneOrMore]
Ids = Annotated[list[Text], Field(max_length=MOST_IDS, fail_fast=True), _OneOrMore]
Dish = Annotated[Text, Field(description="A dish or a family of dishes, in any spelling.", examples=["biryani"])]


class Asked(BaseModel):
    """A mistyped filter must not pass for no filter, so unknown names are refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Filtered(Asked):
    city: Labels | None = Field(default=None, description="Only in these cities.")
    cuisine: Labels | None = Field(default=None, description="Only these cuisines.")
    min_cost: float | None = None
    max_cost: float | None = None
    near: Text | None = Field(default=None, description="A latitude and a longitude, as in 17.44,78.35.")
    within_km: float | None = Field(default=None, ge=0, description="How near: 5 km unless given.")
    allow: Ids | None = Field(default=None, description="Only these restaurants. An empty list allows none.")
    deny: Ids | None = Field(default=None, description="Never these restaurants.")

    def filters(self) -> Filters:
        if self.model_fields_set.isdisjoint(_FILTERS):
            return NO_FILTERS
        given: dict[str, Any] = {name: getattr(self, name) for name in _FILTERS}
        given["near"] = parse_point(self.near)
        return Filters(**given)


_FILTERS = frozenset(Filtered.model_fields)


class WhereQuery(Filtered):
    dish: Dish
    user: Text | None = Field(default=None, description="Rank for this reviewer.")
    n: Count = 10
    method: Literal["default", "baseline", "user-item", "item-item", "fm"] = "default"


class MenuQuery(Filtered):
    restaurant: Text = Field(description="Its id or its name.")
    n: Count = 10


class SidesQuery(Filtered):
    dish: Dish
    restaurant: Text | None = Field(default=None, description="Only what is liked at this restaurant.")
    n: Count = 5
    method: Literal["pairing", "lda", "louvain"] = "pairing"


class DishesQuery(Asked):
    q: Text = Field(default="", description="The start of a dish's name, in any spelling.")
    n: Count = 10


class Recommending(Filtered):
    n: Count = 10
    mode: Literal["discover", "reorder", "any"] = "discover"
    method: Literal["default", "popular", "history", "knn", "mf"] = "default"
    k: int | None = Field(default=None, ge=1, le=MOST_NEIGHBOURS, description="knn's neighbours: 5 unless given.")
    pmin: float | None = Field(default=None, ge=0, le=1, description="The share of orders that makes a favourite.")
    since: Day | None = Field(default=None, description="Learn only from this year, month or day on.")
    until: Day | None = Field(default=None, description="Learn only up to the end of this year, month or day.")
    paper: bool = Field(default=False, description="Exactly the paper's lists: no filling, areas or new places.")

    def chosen_method(self) -> Method:
        method = Method(self.method, self.k, self.pmin, self.since, self.until, self.paper)
        return DEFAULT if method == DEFAULT else method


class RecommendQuery(Recommending):
    user: Text = Field(description="A customer in the order log.")


class RecommendBody(Recommending):
    user: Text | None = Field(default=None, description="A customer in the order log.")
    history: Annotated[dict[Text, int], Field(max_length=MOST_IDS)] | Ids | None = Field(
        None, description="Restaurants ordered from, or their order counts. It replaces the user's own history."
    )


class Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Quote(Reply):
    text: str
    start: int = Field(description="Where the dish starts in the text, in code points.")
    end: int
    polarity: Literal["positive", "negative"]
    date: str | None
    translated: bool


class Judged(Reply):
    rank: int
    restaurant: str
    name: str
    dish: str
    score: float = Field(description="The verdict to expect, from -1 to 1.")
    margin: float = Field(description="Half the width of the default score's 90% interval.")
    evidence: Literal["thin", "fair", "strong"]
    praise: int
    mixed: int
    complaints: int
    dishes: list[str] = Field(description="The dishes that the row covers, the most judged first.")
    sides: list[str]
    quotes: list[Quote]


class WhereRow(Judged):
    city: str | None
    source: Literal["personal", "popular"]
    branches: int = Field(description="How many branches of the chain have an answer. The row is the best one's.")


class MenuRow(Judged):
    advice: Literal["order", "maybe", "divided", "skip"]


class SidesRow(Reply):
    rank: int
    side: str
    score: float
    source: str
    dish: str
    together: int | None
    praise: int
    complaints: int


class DishRow(Reply):
    dish: str
    verdicts: int


class RecommendRow(Reply):
    user: str | None
    rank: int
    restaurant: str
    score: float
    source: Literal["personal", "popular", "new"]
    reason: str
    name: str
    dishes: list[str] = Field(description="The restaurant's best-liked dishes.")


class Health(Reply):
    status: Literal["ok", "stale"] = Field(description="stale: the folder's model doesn't open, so an older answers.")
    generation: str
    reviews: bool
    orders: bool


class Problem(Reply):
    detail: str
    suggestions: list[str] = Field(description="The nearest names or ids that the model knows.")
