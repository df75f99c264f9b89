"""Schemathesis makes up requests from the schema, sound and unsound, and checks the replies against it."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
# Made-up names are nearly always unknown, so half the requests get known ones, and reach the model.
KNOWN = {
    ("/api/where", "GET"): {"dish": "biryani"},
    ("/api/menu", "GET"): {"restaurant": "minar"},
    ("/api/sides", "GET"): {"dish": "pizza"},
    ("/api/dishes", "GET"): {"q": "b"},
    ("/api/recommend", "GET"): {"user": "c0"},
    ("/api/recommend", "POST"): {"history": ["minar"]},
    ("/health", "GET"): {},
}


@pytest.fixture(scope="module")
def described(client):
    return schemathesis.openapi.from_dict(client.get("/openapi.json").json())


def test_every_operation_is_tried(described):
    assert {(path, method.upper()) for path, item in described.raw_schema["paths"].items() for method in item} == set(
        KNOWN
    )


@pytest.mark.parametrize(("path", "method"), KNOWN)
def test_replies_fit_the_schema(server, described, path, method):
    operation, known, part = described[path][method], KNOWN[path, method], "body" if method == "POST" else "query"
    assert operation.Case(**{part: known}).call_and_validate(server.url, checks=CHECKS).json()
    modes = list(schemathesis.GenerationMode) if known else [schemathesis.GenerationMode.POSITIVE]

    @seed(0)
    @settings(
        max_examples=30, deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]), st.booleans())
    def ask(case, with_known_names):
        if with_known_names and isinstance(made_up := getattr(case, part), dict):
            kept = {name: value for name, value in made_up.items() if name not in ("city", "cuisine", "restaurant")}
            setattr(case, part, kept | known)
        case.call_and_validate(server.url, checks=CHECKS)

    ask()
