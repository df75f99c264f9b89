import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import fiducia
from fiducia.model.generation import read_manifest
from fiducia.model.storing import replacing
from fiducia.server.live import Live
from fiducia.server.run import running


def wait_for(client, **health):
    for _ in range(3000):
        if health.items() <= client.get("/health").json().items():
            return
        time.sleep(0.02)
    pytest.fail(f"/health never showed {health}")


def test_no_request_is_dropped_while_builds_replace_the_model(models, connect, tmp_path):
    fiducia.load(models["reviews"]).save(tmp_path)
    done = Event()
    with running(tmp_path) as server, connect(server) as client, ThreadPoolExecutor(3) as pool:

        def best():
            return client.get("/api/where?dish=biryani").raise_for_status().json()[0]["restaurant"]

        def keep_asking():
            return [best() for _ in iter(lambda: done.wait(0.005), True)]

        assert best() == "gone"
        askers = [pool.submit(keep_asking) for _ in range(3)]
        try:
            for name in ("both", "reviews", "both"):
                fiducia.load(models[name]).save(tmp_path)
                wait_for(client, generation=read_manifest(tmp_path)["generation"])
        finally:
            done.set()
        assert {answer for asker in askers for answer in asker.result()} == {"gone", "minar"}
        assert best() == "minar"


@pytest.mark.parametrize("spoilt", ["verdicts.parquet", "restaurants.json", "dishes.cells.npy"])
def test_the_old_model_stays_until_a_new_one_opens(models, tmp_path, spoilt, capsys):
    model = fiducia.load(models["reviews"])
    model.save(tmp_path)
    live = Live(tmp_path)
    old, rows = live.served, live.served.answers.where("pizza")
    with replacing(tmp_path) as draft:
        for name, content in model.answers.generation.files.items():
            (draft.folder / name).write_bytes(b"spoilt" if name == spoilt else content)
    live.refresh()
    live.refresh()
    assert live.served is old
    assert old.answers.where("pizza") == rows
    assert capsys.readouterr().err.count("Keeping the old model") == 1
    model.save(tmp_path)
    live.refresh()
    assert live.served is not old
    assert live.trouble is None


def test_health_says_when_the_model_is_stale(models, connect, tmp_path):
    fiducia.load(models["orders"]).save(tmp_path)
    with running(tmp_path) as server, connect(server) as client:
        (tmp_path / "manifest.json").unlink()
        wait_for(client, status="stale")
        assert client.get("/api/recommend?user=c0").json()
