"""The application: the guard, then the API, then the pages."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from fiducia.server import api, pages
from fiducia.server.direct import Direct
from fiducia.server.guard import Access, Guard
from fiducia.server.live import Live
from fiducia.server.problems import REFUSALS, Refusal


def create_app(live: Live, access: Access) -> ASGIApp:
    # FastAPI's documentation pages load scripts from other sites.
    app = FastAPI(
        title="Fiducia",
        version=version("fiducia"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(REFUSALS, _refuse),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.has_token = access.token is not None
    app.include_router(api.router)
    app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    if access.token:
        described = app.openapi()
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{"token": []}]
        described["paths"]["/health"]["get"]["security"] = []
    return Guard(Direct(app, api.router, live), access)


async def _refuse(request: Request, error: Exception) -> Response:
    refusal = Refusal.of(error)
    if request.scope["path"].startswith(("/api", "/health")):
        return refusal.reply()
    return pages.refused(request, refusal)
