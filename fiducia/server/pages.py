"""The page's views. Every one is a plain GET, so each state has its own URL and works without scripts."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import BaseModel, ConfigDict, model_validator

from fiducia.model.recommending import DEFAULT
from fiducia.server import schema, showing
from fiducia.server.live import Served, live_model
from fiducia.server.problems import Refusal

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}
LISTED = 6

router = APIRouter()
_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= showing.FILTERS
_templates.globals |= {"link": showing.link, "MOST_ROWS": schema.MOST_ROWS}


class Form(BaseModel):
    """A form sends its empty fields, and links gather parameters on their travels. Both are passed over."""

    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def filled(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value not in ("", [""])}


class WhereForm(schema.Filtered, Form):
    model_config = Form.model_config
    dish: schema.Text = ""
    user: schema.Text | None = None
    n: schema.Count = 10


class RestaurantsForm(schema.Filtered, Form):
    model_config = Form.model_config
    q: schema.Text = ""
    n: schema.Count = 24


class MenuForm(Form):
    restaurant: schema.Text
    dish: schema.Text = ""


class CustomerForm(RestaurantsForm):
    user: schema.Text | None = None
    history: schema.Labels = []
    n: schema.Count = 18


def _page(request: Request, served: Served, name: str, form: BaseModel | None = None, **shown: Any) -> Response:
    asked = form.model_dump(exclude_defaults=True) if form else {}
    filters = {key: value for key, value in asked.items() if key in schema.Filtered.model_fields}
    common = {"answers": served.answers, "directory": served.directory, "path": request.scope["path"]}
    html = _templates.get_template(f"{name}.html").render(**common, **shown, form=form, asked=asked, filters=filters)
    return HTMLResponse(html, headers=HEADERS)


def _lacking(request: Request, served: Served, what: str) -> Response:
    return _page(request, served, "lacking", what=what)


def _described(served: Served, rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return [served.directory.describe(row["restaurant"]) | row for row in rows]


def refused(request: Request, refusal: Refusal) -> Response:
    served = live_model(request).served
    page = _page(request, served, "refused", refusal=refusal, given=request.query_params)
    page.status_code = refusal.status
    page.headers.update(refusal.headers)
    return page


@router.get("/")
def home(request: Request) -> Response:
    served = live_model(request).served
    if not served.answers.has_reviews:
        return recommend(request, CustomerForm())
    return _page(request, served, "home", dishes=served.directory.favourite_dishes(12))


@router.get("/where")
def where(request: Request, form: Annotated[WhereForm, Query()]) -> Response:
    served = live_model(request).served
    answers, filters = served.answers, form.filters()
    if not answers.has_reviews:
        return _lacking(request, served, "reviews")
    if not form.dish.strip():
        return home(request)
    dish = answers.dish_name(form.dish)
    rows = answers.where(dish, form.user, form.n + 1, filters=filters)
    kinds = Counter(kind for row in rows for kind in row["dishes"][:LISTED] if kind != dish)
    shown = {"rows": _described(served, rows[: form.n]), "more": len(rows) > form.n, "kinds": kinds}
    return _page(request, served, "where", form, dish=dish, sides=answers.sides(dish, filters=filters), **shown)


@router.get("/restaurants")
def restaurants(request: Request, form: Annotated[RestaurantsForm, Query()]) -> Response:
    served = live_model(request).served
    rows = served.directory.search(form.q, form.n + 1, form.filters())
    return _page(request, served, "restaurants", form, rows=rows[: form.n], more=len(rows) > form.n)


@router.get("/menu")
def menu(request: Request, form: Annotated[MenuForm, Query()]) -> Response:
    served = live_model(request).served
    answers = served.answers
    place = served.directory.find(form.restaurant)
    rows = answers.menu(place["restaurant"], schema.MOST_ROWS) if answers.has_reviews else []
    judged = sorted(rows, key=lambda row: -showing.votes(row))[:LISTED]
    chosen = judged[0] if judged else None
    if form.dish and answers.has_reviews:
        chosen = served.directory.dish_at(form.dish, place["restaurant"]) or chosen
    trend = served.trends.of(place["restaurant"], chosen["dishes"]) if chosen else None
    return _page(request, served, "menu", form, place=place, rows=rows, judged=judged, chosen=chosen, trend=trend)


@router.get("/recommend")
def recommend(request: Request, form: Annotated[CustomerForm, Query()]) -> Response:
    served = live_model(request).served
    if not served.answers.has_orders:
        return _lacking(request, served, "orders")
    lists, directory, filters = served.answers.recommendations, served.directory, form.filters()
    history = list(dict.fromkeys(form.history))
    unknown = lists.unknown(history)
    picked = [directory.describe(each) for each in history if each in served.answers.catalogue.positions]

    def listed(mode: str, n: int) -> list[dict[str, Any]]:
        return _described(served, lists.rows(form.user, history or None, n, mode, DEFAULT, filters))

    known = form.user is not None and not history and lists.knows(form.user)
    again = listed("reorder", LISTED) if known else []
    return _page(
        request,
        served,
        "recommend",
        form,
        known=known,
        again=[row for row in again if row["source"] == "personal"],
        next=listed("discover", LISTED) if form.user or history else [],
        picked=picked,
        unknown=unknown,
        choices=[row for row in directory.search(form.q, form.n, filters) if row["restaurant"] not in history],
        # A real customer's id is offered only where the server can't be reached from another machine.
        example=None if request.app.state.has_token else directory.regular,
    )


@router.get("/map")
def dish_map(request: Request) -> Response:
    served = live_model(request).served
    if not served.answers.has_reviews:
        return _lacking(request, served, "reviews")
    return _page(request, served, "map", map=served.dish_map)
