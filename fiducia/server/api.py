"""The API's endpoints. Each returns the rows that the command of the same name prints with --json."""

from collections.abc import Callable
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from fiducia.model.recommending import DEFAULT
from fiducia.server import schema
from fiducia.server.live import live_model
from fiducia.server.problems import json_reply

UNKNOWN = "Fiducia-Unknown-Restaurants"
UNKNOWN_COUNT = "Fiducia-Unknown-Count"
REASON = "Fiducia-Reason"
# Proxies refuse replies whose headers pass about 4 kB.
HEADER_CHARACTERS = 2000
# Looking up more ids than this would hold other requests up.
LONG_LIST = 2000

router = APIRouter(responses={"4XX": {"model": schema.Problem, "description": "Refused, with the cause."}})


def _headers(described: dict[str, str]) -> dict[int | str, dict[str, Any]]:
    headers = {name: {"description": text, "schema": {"type": "string"}} for name, text in described.items()}
    return {200: {"headers": headers}}


async def _run(request: Request, stored: bool, answer: Callable[[], Response]) -> Response:
    """A stored method answers in microseconds. Any other may have to be fitted first."""
    return answer() if stored else await live_model(request).slow_lane.run(answer)


@router.get("/api/where", response_model=list[schema.WhereRow])
async def where(request: Request, query: Annotated[schema.WhereQuery, Query()]) -> Response:
    """Where is this dish best?"""
    answers = live_model(request).served.answers

    def answer() -> Response:
        return json_reply(answers.where(query.dish, query.user, query.n, query.method, query.filters()))

    return await _run(request, query.method == "default", answer)


@router.get("/api/recommend", response_model=list[schema.RecommendRow])
async def recommend(request: Request, query: Annotated[schema.RecommendQuery, Query()]) -> Response:
    """Where should this customer order next?"""
    return await _recommend(request, query, query.user, None)


@router.post(
    "/api/recommend",
    response_model=list[schema.RecommendRow],
    responses=_headers(
        {
            UNKNOWN: "The first restaurants left out of the history, being unknown: percent-encoded, between commas.",
            UNKNOWN_COUNT: "How many were left out in all.",
        }
    ),
)
async def recommend_from_body(request: Request, query: schema.RecommendBody) -> Response:
    """The same, for a history or a long list of restaurants."""
    return await _recommend(request, query, query.user, query.history)


async def _recommend(request: Request, query: schema.Recommending, user: str | None, history: Any) -> Response:
    lists, method = live_model(request).served.answers.recommendations, query.chosen_method()

    def answer() -> Response:
        rows = lists.rows(user, history, query.n, query.mode, method, query.filters())
        return json_reply(rows, headers=_unknown_headers(lists.unknown(history)) if history else None)

    if method is DEFAULT and len(history or ()) + len(query.allow or ()) + len(query.deny or ()) > LONG_LIST:
        return await run_in_threadpool(answer)
    return await _run(request, method is DEFAULT, answer)


def _unknown_headers(unknown: list[str]) -> dict[str, str]:
    listed = ",".join(quote(restaurant, safe="") for restaurant in unknown[:HEADER_CHARACTERS])
    if len(listed) > HEADER_CHARACTERS:
        listed = listed[:HEADER_CHARACTERS].rpartition(",")[0]
    return {UNKNOWN: listed, UNKNOWN_COUNT: str(len(unknown))} if unknown else {}


@router.get("/api/menu", response_model=list[schema.MenuRow])
async def menu(request: Request, query: Annotated[schema.MenuQuery, Query()]) -> Response:
    """What should I order here, and what should I skip?"""
    return json_reply(live_model(request).served.answers.menu(query.restaurant, query.n, query.filters()))


@router.get(
    "/api/sides",
    response_model=list[schema.SidesRow],
    responses=_headers({REASON: "Why there are no sides, percent-encoded."}),
)
async def sides(request: Request, query: Annotated[schema.SidesQuery, Query()]) -> Response:
    """What goes with this dish?"""
    answers, filters = live_model(request).served.answers, query.filters()

    def answer() -> Response:
        if rows := answers.sides(query.dish, query.restaurant, query.n, query.method, filters):
            return json_reply(rows)
        reason = answers.why_no_sides(query.dish, query.restaurant, filters)
        return json_reply([], headers={REASON: quote(reason[: schema.LONGEST_TEXT], safe=" ,")})

    return await _run(request, query.method == "pairing", answer)


@router.get("/api/dishes", response_model=list[schema.DishRow])
async def dishes(request: Request, query: Annotated[schema.DishesQuery, Query()]) -> Response:
    """Completions of a dish's name, the most judged first."""
    return json_reply(await run_in_threadpool(live_model(request).served.answers.dishes, query.q, query.n))


@router.get("/health", response_model=schema.Health)
async def health(request: Request) -> Response:
    """Which model is answering, and what it has. This needs no token."""
    live = live_model(request)
    answers = live.served.answers
    holds = {"reviews": answers.has_reviews, "orders": answers.has_orders}
    return json_reply({"status": "stale" if live.trouble else "ok", "generation": answers.generation.name, **holds})
