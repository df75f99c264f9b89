"""Why a request was refused, as a status and a sentence."""

from dataclasses import dataclass, field
from typing import Any

import orjson
from fastapi import Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from fiducia.errors import FiduciaError, NotFoundError
from fiducia.server.schema import LONGEST_TEXT

REFUSALS = (FiduciaError, ValidationError, RequestValidationError, HTTPException)


def json_reply(content: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(orjson.dumps(content), status, headers, "application/json")


@dataclass(frozen=True)
class Refusal:
    status: int
    detail: str
    suggestions: tuple[str, ...] = ()
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        if isinstance(error, HTTPException):
            return cls(error.status_code, error.detail, headers=dict(error.headers or {}))
        if isinstance(error, ValidationError | RequestValidationError):
            return cls(422, " ".join(map(_fault, error.errors()[:3])))
        if isinstance(error, NotFoundError):
            return cls(404, str(error), error.suggestions)
        return cls(400, str(error))

    def reply(self) -> Response:
        return json_reply({"detail": self.detail, "suggestions": self.suggestions}, self.status, self.headers)


def _fault(error: Any) -> str:
    name = next((str(part)[:LONGEST_TEXT] for part in error["loc"] if part != "query"), "The body")
    if error["type"] == "extra_forbidden":
        return f"There is no parameter {name!r}."
    if error["type"] == "missing":
        return f"{name} is missing."
    return f"{name}: {error['msg']}."
