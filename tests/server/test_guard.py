import pytest
from typer import Typer
from typer.testing import CliRunner

from fiducia.cli.serving import serve
from fiducia.errors import FiduciaError
from fiducia.server.guard import Access
from fiducia.server.run import running

TOKEN = "s3cret:with-a-colon"


def run_serve(*arguments, token=None):
    app = Typer()
    app.command()(serve)
    return CliRunner().invoke(app, list(map(str, arguments)), env={"FIDUCIA_TOKEN": token}).exception


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000"])
def test_loopback_names_are_answered(client, host):
    assert client.get("/health", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test", "localhost:80@other.test", ""])
@pytest.mark.parametrize("path", ["/api/recommend?user=c0", "/", "/health"])
def test_other_names_are_refused(client, host, path):
    reply = client.get(path, headers={"Host": host})
    assert reply.status_code == 400
    assert "Host" in reply.json()["detail"]


@pytest.mark.parametrize("flags", [("--host", "0.0.0.0"), ("--host", ""), ("--allowed-host", "food.test")])
@pytest.mark.parametrize("token", [None, " "])
def test_serving_others_needs_a_token(tmp_path, flags, token):
    # The folder holds no model, so nothing would listen even if the check were gone.
    error = run_serve(tmp_path, *flags, token=token)
    assert isinstance(error, FiduciaError)
    assert "FIDUCIA_TOKEN" in str(error)


def test_a_port_in_use_is_named(server, models):
    error = run_serve(models["orders"], "--port", server.socket.getsockname()[1])
    assert isinstance(error, FiduciaError)
    assert "--port" in str(error)


def test_names_beyond_loopback():
    def answers(access, host):
        return access.refusal({"headers": [(b"host", host)], "path": "/health", "query_string": b""}) is None

    named = Access.to("0.0.0.0", TOKEN, ["Food.test:443"])
    assert answers(named, b"food.test")
    assert not answers(named, b"other.test")
    assert answers(Access.to("0.0.0.0", TOKEN), b"other.test")


def test_a_token_guards_all_but_health(models, connect):
    wrong = ["", "Bearer", f"Bearer {TOKEN}x", "Bearer é".encode(), "Basic a", f"Basic {TOKEN}", TOKEN]
    with running(models["orders"], TOKEN) as server, connect(server) as client:
        assert client.get("/health").status_code == 200
        for path in ("/api/recommend?user=c0", "/recommend?user=c0", "/openapi.json", "/static/page.css"):
            assert {client.get(path, headers={"Authorization": each}).status_code for each in wrong} == {401}
            assert client.get(path, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
            assert client.get(path, auth=("anyone", TOKEN)).status_code == 200
        assert client.post("/api/recommend", json={"user": "c0"}).status_code == 401
        assert client.get("/openapi.json", auth=("", TOKEN)).json()["security"] == [{"token": []}]
        assert "user=c" not in client.get("/recommend", auth=("", TOKEN)).text


def test_pages_load_nothing_from_elsewhere(client):
    for path in ("/", "/no-such-page"):
        headers = client.get(path).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["X-Content-Type-Options"] == "nosniff"
    assert client.get("/docs").status_code == client.get("/redoc").status_code == 404
