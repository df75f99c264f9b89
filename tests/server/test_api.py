import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest
from typer.testing import CliRunner

from fiducia.cli.app import app
from fiducia.server import schema, slow_lane
from fiducia.server.run import running


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("where?dish=Biriyanis", "where Biriyanis"),
        ("where?dish=biryani&user=u3&n=1", "where biryani --user u3 -n 1"),
        ("where?dish=biryani&method=baseline", "where biryani --method baseline"),
        ("where?dish=biryani&max_cost=500&min_cost=100", "where biryani --max-cost 500 --min-cost 100"),
        ("where?dish=pizza&city=Goa&city=Pune&cuisine=italian", "where pizza --city Goa --city Pune --cuisine italian"),
        ("where?dish=pizza&near=15.5,73.8&within_km=9", "where pizza --near 15.5,73.8 --within-km 9"),
        ("where?dish=biryani&deny=minar", "where biryani --deny minar"),
        ("menu?restaurant=Twin&city=Goa", "menu Twin --city Goa"),
        ("sides?dish=biryani&restaurant=minar", "sides biryani --restaurant minar"),
        ("sides?dish=pizza&method=louvain", "sides pizza --method louvain"),
        ("recommend?user=c0&mode=reorder", "recommend --user c0 --mode reorder"),
        ("recommend?user=nobody&allow=007&allow=minar", "recommend --user nobody --allow 007 --allow minar"),
        ("recommend?user=c0&method=popular&since=2025-03", "recommend --user c0 --method popular --since 2025-03"),
    ],
)
def test_rows_are_the_commands(client, models, path, command):
    name, *arguments = command.split()
    printed = json.loads(CliRunner().invoke(app, [name, str(models["both"]), *arguments, "--json"]).stdout)
    assert printed
    assert client.get(f"/api/{path}").json() == printed


def test_completion_forgives_spelling(client):
    assert "chicken biryani" in [row["dish"] for row in client.get("/api/dishes?q=briyan").json()]


def test_a_history_gives_a_personal_list_and_names_its_unknowns(client):
    reply = client.post("/api/recommend", json={"history": {"twin-2": 3, "né,ant": 1, "7": 1}})
    assert (reply.json()[0]["restaurant"], reply.json()[0]["source"]) == ("007", "personal")
    assert list(map(unquote, reply.headers["Fiducia-Unknown-Restaurants"].split(","))) == ["né,ant", "7"]
    assert "Fiducia-Unknown-Count" not in client.post("/api/recommend", json={"history": ["twin-2"]}).headers


def test_many_unknowns_fit_in_a_header(client):
    headers = client.post("/api/recommend", json={"history": list(range(1000, 6000))}).headers
    assert headers["Fiducia-Unknown-Count"] == "5000"
    assert len(headers["Fiducia-Unknown-Restaurants"]) <= 2000
    assert {len(each) for each in headers["Fiducia-Unknown-Restaurants"].split(",")} == {4}


def test_allow_lists(client):
    long = [*map(str, range(schema.MOST_IDS - 2)), "007", "gone"]
    rows = client.post("/api/recommend", json={"user": "c0", "allow": long}).json()
    assert [row["restaurant"] for row in rows] == ["007"]
    assert client.post("/api/recommend", json={"user": "c0", "allow": []}).json() == []
    assert client.get("/api/where?dish=biryani&allow=").json() == []


def test_no_sides_come_with_the_reason(client):
    reply = client.get("/api/sides?dish=pizza&restaurant=007")
    assert reply.json() == []
    assert "too few reviews" in reply.headers["Fiducia-Reason"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("where", 422, "dish is missing"),
        ("where?dish=pizza&n=101", 422, "n: Input should be less than or equal to 100"),
        ("where?dish=pizza&n=0", 422, "n: "),
        ("where?dish=pizza&citty=Goa", 422, "no parameter 'citty'"),
        ("where?dish=pizza&dish=raita", 422, "dish: "),
        ("where?dish=pizza&max_cost=nan", 422, "max_cost: "),
        ("where?dish=pizza&method=best", 422, "'item-item'"),
        ("where?dish=pizza&near=here", 400, "latitude"),
        ("where?dish=pizza&city=Gao", 404, "goa"),
        ("where?dish=%ff%00", 404, "No verdict"),
        pytest.param("where?dish=" + "a" * 201, 422, "200 characters", id="long name"),
        pytest.param("where?dish=pizza" + "&allow=x" * 2000, 414, "16,000 bytes", id="long query"),
        ("menu?restaurant=gone", 400, "closed"),
        ("recommend?user=c0&k=3", 400, "no option 'k'"),
        ("recommend?user=c0&until=2025-01-01T00:00:00.123456789012345678", 422, "until: "),
        ("nothing", 404, "Not Found"),
    ],
)
def test_a_bad_query_is_told_why(client, path, status, cause):
    reply = client.get(f"/api/{path}")
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{}", 400, "user or a history"),
        (b"", 422, "Invalid JSON"),
        (b'{"user": "\\ud800"}', 422, "Invalid JSON"),
        (b'{"history": {"minar": -1}}', 400, "-1 orders"),
        pytest.param(b"[" * 100_000, 422, "recursion limit", id="deep"),
        pytest.param(json.dumps({"user": "c0", "deny": ["x"] * 50_001}), 422, "at most 50000", id="long list"),
        pytest.param(b" " * (schema.BODY_BYTES + 1), 413, "4,000,000 bytes", id="large"),
        pytest.param([b" " * 100_000] * 41, 413, "4,000,000 bytes", id="large, of no stated length"),
    ],
)
def test_a_bad_body_is_told_why(client, body, status, cause):
    reply = client.post("/api/recommend", content=body)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_a_post_does_not_pass_over_filters_in_its_url(client):
    assert client.post("/api/recommend?city=Goa", json={"user": "c0"}).status_code == 422


def test_unknown_names_come_with_suggestions(client):
    assert client.get("/api/where?dish=noodlxxs soup").json()["suggestions"][0] == "noodles"
    assert client.get("/api/menu?restaurant=Twin").json()["suggestions"] == ["twin-1", "twin-2"]


@pytest.mark.parametrize(
    ("has", "lacks", "paths", "pages"),
    [
        ("reviews", "orders", ["recommend?user=c0"], ["recommend"]),
        (
            "orders",
            "reviews",
            ["where?dish=dal", "menu?restaurant=minar", "sides?dish=dal", "dishes"],
            ["map", "where"],
        ),
    ],
)
def test_half_a_model_says_what_it_lacks(models, connect, has, lacks, paths, pages):
    with running(models[has]) as server, connect(server) as client:
        health = client.get("/health").json()
        assert (health[has], health[lacks]) == (True, False)
        for path in paths:
            reply = client.get(f"/api/{path}")
            assert reply.status_code == 400
            assert f"--{lacks}" in reply.json()["detail"]
        for page in pages:
            assert f"--{lacks}" in client.get(f"/{page}").text
        for page in ("/", "/restaurants", "/menu?restaurant=minar&dish=pizza"):
            assert client.get(page).status_code == 200


def test_methods_being_fitted_hold_nothing_else_up(server, client, monkeypatch):
    finish = threading.Event()
    monkeypatch.setattr(server.live.served.answers, "sides", lambda *_: [finish.wait(60)])
    slow = "/api/sides?dish=pizza&method=lda"
    with ThreadPoolExecutor(slow_lane.PLACES) as pool:
        waiting = [pool.submit(client.get, slow) for _ in range(slow_lane.PLACES)]
        while server.live.slow_lane.taken < slow_lane.PLACES and not any(each.done() for each in waiting):
            time.sleep(0.01)
        refused, stored = client.get(slow), client.get("/api/where?dish=pizza")
        finish.set()
        assert (refused.status_code, refused.headers["Retry-After"], stored.status_code) == (429, "1", 200)
        assert [each.result().json() for each in waiting] == [[True]] * slow_lane.PLACES
    assert client.get(slow).status_code == 200
