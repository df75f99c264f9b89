"""Calling the API's endpoints without FastAPI's dispatch, which costs more than answering does.

FastAPI checks each declared parameter in Python, given or not. Here the same pydantic model checks a whole request in
one call. The endpoints are still FastAPI's routes, from which it writes the schema and refuses wrong methods.
"""

from collections.abc import Callable
from typing import Any, get_type_hints
from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Request
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from fiducia.server.live import SCOPE_KEY, Live
from fiducia.server.problems import REFUSALS, Refusal
from fiducia.server.schema import BODY_BYTES


class Direct:
    """Answers the router's endpoints that take a `query`, and passes all else to `app`."""

    def __init__(self, app: ASGIApp, router: APIRouter, live: Live) -> None:
        self.app, self.live = app, live
        self.endpoints: dict[tuple[str, str], tuple[Callable[..., Any], Any]] = {
            (method, route.path): (route.endpoint, model)
            for route in router.routes
            if isinstance(route, APIRoute) and (model := get_type_hints(route.endpoint).get("query"))
            for method in route.methods or ()
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope[SCOPE_KEY] = self.live
        if (found := self.endpoints.get((scope["method"], scope["path"]))) is None:
            return await self.app(scope, receive, send)
        (endpoint, model), request = found, Request(scope, receive)
        try:
            if scope["method"] == "POST":
                query = model.model_validate_json(await _body(request))
            else:
                query = model.model_validate(_parameters(scope["query_string"]))
            reply = await endpoint(request, query)
        except REFUSALS as error:
            reply = Refusal.of(error).reply()
        except ClientDisconnect:
            return None
        return await reply(scope, receive, send)


def _parameters(query: bytes) -> dict[str, Any]:
    """A name that is repeated has a list of values.

    >>> _parameters(b"dish=dal+fry&city=Pune&city=Goa")
    {'dish': 'dal fry', 'city': ['Pune', 'Goa']}
    """
    found: dict[str, list[str]] = {}
    for name, value in parse_qsl(query.decode(errors="replace"), keep_blank_values=True):
        found.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}


async def _body(request: Request) -> bytearray:
    if request.scope["query_string"]:
        raise HTTPException(422, "A POST takes its parameters in the JSON body. Move them there from the URL.")
    body = bytearray()
    if int(request.headers.get("content-length", 0)) <= BODY_BYTES:
        async for part in request.stream():
            body += part
            if len(body) > BODY_BYTES:
                break
        else:
            return body
    raise HTTPException(413, f"The body is over {BODY_BYTES:,} bytes. Send shorter lists.")
