"""Requests a second from `fiducia serve`, beside an empty FastAPI app, and while the model is replaced. Needs wrk.

python pipelines/benchmarks/serving.py REVIEWS_MODEL ORDERS_MODEL
"""

import argparse
import json
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil

import fiducia

CONNECTIONS = 16
QUERIES = 20_000
PATIENCE_SECONDS = 120
FIDUCIA = "import sys; from fiducia.server.run import serve; serve(sys.argv[2], port=int(sys.argv[1]))"
# With uvicorn's settings as in `serve`, and a coroutine, which is FastAPI's quickest kind of endpoint.
EMPTY = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()
@app.get("/health")
async def nothing():
    return {}
uvicorn.run(app, port=int(sys.argv[1]), log_level="warning", access_log=False, proxy_headers=False, server_header=False)
"""
WRK_SCRIPT = """
local requests, at = {}, 0
function init(arguments)
  for path in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("GET", path) end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
function done(summary, latency)
  local errors = 0
  for _, count in pairs(summary.errors) do errors = errors + count end
  print(summary.requests, summary.duration / 1e6, errors, latency:percentile(99) / 1e3)
end
"""


@dataclass(frozen=True)
class Load:
    requests: float
    seconds: float
    errors: float
    p99_ms: float
    cpu_seconds: float


class Target:
    """A server in its own process, and the paths to ask it for."""

    def __init__(self, process: psutil.Popen, port: int, paths: Path) -> None:
        self.process, self.url, self.paths = process, f"http://127.0.0.1:{port}", paths

    def health(self) -> dict[str, str]:
        with build_opener(ProxyHandler({})).open(f"{self.url}/health", timeout=PATIENCE_SECONDS) as reply:
            return json.load(reply)

    def wait_for(self, generation: str | None) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and self.process.poll() is None:
            with suppress(OSError):
                if self.health().get("generation") == generation:
                    return
            time.sleep(0.1)
        sys.exit(f"The server at {self.url} never served {generation or 'anything'}.")

    def start_load(self, seconds: int) -> subprocess.Popen[str]:
        self._cpu_before = sum(self.process.cpu_times()[:2])
        script = self.paths.with_name("paths.lua")
        script.write_text(WRK_SCRIPT)
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", str(script), self.url, str(self.paths)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    def finish_load(self, wrk: subprocess.Popen[str]) -> Load:
        figures = [float(figure) for figure in wrk.communicate()[0].splitlines()[-1].split()]
        figures.append(sum(self.process.cpu_times()[:2]) - self._cpu_before)
        return Load(*figures)


@contextmanager
def started(code: str, model: Path | None, paths: list[str], file: Path) -> Iterator[Target]:
    file.write_text("\n".join(paths))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-c", code, str(port), str(model)]
    process = psutil.Popen(command, env=os.environ | {"FIDUCIA_TOKEN": ""})
    try:
        target = Target(process, port, file)
        target.wait_for(generation_of(model) if model else None)
        yield target
    finally:
        process.terminate()
        process.wait()


def generation_of(folder: Path) -> str:
    return fiducia.load(folder).answers.generation.name


def where_paths(model: fiducia.Model, draw: random.Random) -> list[str]:
    """Dishes as often as they are judged, so most replies are full. A fifth have a reviewer, and a fifth a cuisine."""
    index, cuisines = model.answers.index, sorted(model.answers.catalogue.by_cuisine)
    paths = []
    for dish in draw.choices(*index.commonest, k=QUERIES):
        query, kind = {"dish": dish}, draw.randrange(5)
        if kind == 0 and len(index.users):
            query["user"] = index.users.text(draw.randrange(len(index.users)))
        if kind == 1 and cuisines:
            query["cuisine"] = draw.choice(cuisines)
        paths.append(f"/api/where?{urlencode(query)}")
    return paths


def recommend_paths(model: fiducia.Model, draw: random.Random) -> list[str]:
    users, modes = model.answers.recommendations.default.users, ("discover", "discover", "reorder", "any")
    queries = ({"user": user, "mode": draw.choice(modes)} for user in draw.choices(users, k=QUERIES))
    return [f"/api/recommend?{urlencode(query)}" for query in queries]


def replace_under_load(target: Target, model: fiducia.Model, folder: Path, times: int) -> Load:
    wrk = target.start_load(times * PATIENCE_SECONDS)
    try:
        for _ in range(times):
            time.sleep(0.5)
            model.save(folder)
            target.wait_for(generation_of(folder))
        time.sleep(0.5)
    finally:
        wrk.send_signal(signal.SIGINT)
    return target.finish_load(wrk)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews_model", type=Path)
    parser.add_argument("orders_model", type=Path)
    parser.add_argument("--seconds", type=int, default=5, help="of each turn")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each server takes, and replacements")
    options = parser.parse_args()
    endpoints = {"where": (options.reviews_model, where_paths), "recommend": (options.orders_model, recommend_paths)}

    with tempfile.TemporaryDirectory() as temporary, ExitStack() as stack:
        scratch, models = Path(temporary), {name: fiducia.load(folder) for name, (folder, _) in endpoints.items()}
        targets = {"empty app": stack.enter_context(started(EMPTY, None, ["/health"], scratch / "empty.txt"))}
        for name, (_, paths) in endpoints.items():
            models[name].save(scratch / name)
            server = started(FIDUCIA, scratch / name, paths(models[name], random.Random(0)), scratch / f"{name}.txt")
            targets[name] = stack.enter_context(server)
        loads: dict[str, list[Load]] = {name: [] for name in targets}
        for _ in range(options.rounds):
            for name, target in targets.items():
                loads[name].append(target.finish_load(target.start_load(options.seconds)))
        for name, model in models.items():
            loads[f"{name}, replaced"] = [replace_under_load(targets[name], model, scratch / name, options.rounds)]

    rates = {name: median(load.requests / load.seconds for load in runs) for name, runs in loads.items()}
    print(f"{CONNECTIONS} connections; medians of {options.rounds} turns of {options.seconds} s")
    print(f"{'':20}{'requests/s':>12}{'of empty':>10}{'CPU µs each':>13}{'p99 ms':>9}{'errors':>8}")
    for name, runs in loads.items():
        cpu = median(1e6 * load.cpu_seconds / load.requests for load in runs)
        p99, errors = median(load.p99_ms for load in runs), sum(load.errors for load in runs)
        print(
            f"{name:20}{rates[name]:12,.0f}{rates[name] / rates['empty app']:10.2f}{cpu:13.0f}{p99:9.1f}{errors:8.0f}"
        )
    if any(load.errors for runs in loads.values() for load in runs):
        sys.exit("Some requests failed.")


if __name__ == "__main__":
    main()
