"""Time every feature through Python, the command line and HTTP, with peak memory, and print a Markdown table.

python pipelines/benchmarks/everything.py [--sizes 1000 100000] [--only TEXT]
"""

import argparse
import http.client
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from timing import FIDUCIA, run

INPUTS = Path(__file__).resolve().with_name("inputs.py")
# The median of repeats that follow a first call, or the first alone where that takes over two seconds.
IN_PYTHON = """
import sys, time, statistics, fiducia
from fiducia.tables.reviews import read_reviews
from fiducia.tables.orders import read_orders
call, times = compile(sys.argv[1], "feature", "eval"), []
model = fiducia.load("model") if "model." in sys.argv[1] else None
while len(times) < 50 and sum(times) < 2:
    started = time.perf_counter(); eval(call); times.append(time.perf_counter() - started)
print(statistics.median(times[1:] or times))
"""


class Feature(NamedTuple):
    name: str
    command: str = ""
    python: str = ""
    path: str = ""


def query(command: str, subject: str, argument: str, method: str) -> Feature:
    typed = f"--user {argument}" if subject == "user" else argument
    user = command == "where"
    return Feature(
        f"`{command}`, {method}",
        f"{command} model {typed} --method {method}" + " --user u0" * user,
        f"model.{command}({argument!r}, method={method!r}" + ", user='u0'" * user + ")",
        f"/api/{command}?{subject}={argument}&method={method}" + "&user=u0" * user,
    )


FEATURES = [
    Feature("`--help`", "--help"),
    *(
        Feature(f"reading reviews, {each}", python=f"read_reviews('reviews.{each}')")
        for each in ("csv", "csv.gz", "json", "jsonl", "parquet", "xlsx")
    ),
    Feature("reading orders, csv", python="read_orders('orders.csv')"),
    Feature("`extract`", "extract reviews.csv --out mentions.parquet", "fiducia.extract('reviews.csv')"),
    Feature("`extract`, parser", "extract reviews.csv --method parser --out parsed.parquet"),
    Feature(
        "`build` from mentions and orders",
        "build --reviews reviews.csv --mentions mentions.parquet --orders orders.csv --out model",
        "fiducia.build('reviews.csv', 'orders.csv', mentions='mentions.parquet')",
    ),
    Feature("`load`", python="fiducia.load('model')"),
    *(query("where", "dish", "biryani", method) for method in ("default", "baseline", "user-item", "item-item", "fm")),
    Feature("`menu`", "menu model r0", "model.menu('r0')", "/api/menu?restaurant=r0"),
    *(query("sides", "dish", "biryani", method) for method in ("pairing", "lda", "louvain")),
    Feature("dish completion", python="model.dishes('biriy')", path="/api/dishes?q=biriy"),
    *(query("recommend", "user", "u0", method) for method in ("default", "popular", "history", "knn", "mf")),
    Feature("`recommend --all`", "recommend model --all --out lists.csv", "model.recommend(all=True)"),
    Feature("`evaluate reviews`", "evaluate reviews reviews.csv --mentions mentions.parquet --out reviews-report"),
    Feature("`evaluate orders`", "evaluate orders orders.csv --out orders-report"),
]
FIRST_RUNS = [
    "demo",
    "recommend model --all --out lists.csv",
    "recommend model --user u0 --method knn",
    "where model biryani --method fm",
]


def shown(seconds: float) -> str:
    return f"{seconds * 1000:.2g} ms" if seconds < 0.1 else f"{seconds:.{1 + (seconds < 1)}f} s"


@contextmanager
def server() -> Iterator[http.client.HTTPConnection]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*FIDUCIA, "serve", "model", "--port", str(port)], stderr=subprocess.DEVNULL) as process:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
        try:
            while process.poll() is None:
                try:
                    connection.connect()
                    break
                except ConnectionRefusedError:
                    time.sleep(0.1)
            yield connection
        finally:
            process.terminate()


def fetch(connection: http.client.HTTPConnection, path: str) -> float:
    started = time.perf_counter()
    connection.request("GET", path)
    reply = connection.getresponse()
    body = reply.read()
    if reply.status != 200:
        sys.exit(f"{path} gave {reply.status}: {body!r}")
    return time.perf_counter() - started


def measure(features: list[Feature]) -> Iterator[list[str]]:
    """Each feature's three cells, for the inputs in the working folder."""
    cells = []
    for feature in features:
        command = python = ""
        if feature.command:
            result = run(*FIDUCIA, *shlex.split(feature.command))
            command = f"{shown(result.seconds)}, {result.megabytes:,.0f} MB"
        if feature.python:
            result = run(sys.executable, "-c", IN_PYTHON, feature.python)
            python = f"{shown(float(result.output))}, {result.megabytes:,.0f} MB"
        print(feature.name, command, python, sep=" | ", file=sys.stderr)
        cells.append([python, command])
    with server() as connection:
        for feature, own in zip(features, cells, strict=True):
            yield [*own, shown(median(fetch(connection, feature.path) for _ in range(9))) if feature.path else ""]


def first_runs() -> None:
    """Each command with no compiled code cached, as after installing, and then again."""
    print("| command | first run | later |\n| --- | --- | --- |")
    for number, command in enumerate(FIRST_RUNS):
        runs = (run(*FIDUCIA, *command.split(), NUMBA_CACHE_DIR=f"{Path.cwd()}/compiled{number}") for _ in range(2))
        print(f"| `{command}` | {' | '.join(shown(each.seconds) for each in runs)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 100_000], help="numbers of reviews")
    parser.add_argument("--only", default="", help="just the features whose names hold this, and what they need")
    arguments = parser.parse_args()
    features = [
        f for f in FEATURES if arguments.only in f.name or f.name.startswith("`build`") or f.name == "`extract`"
    ]
    columns: list[list[list[str]]] = []
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            run(sys.executable, INPUTS, size, scratch)
            columns.append(list(measure(features)))
            if len(columns) == 1:
                first_runs()
    headers = [f"{face}, {size:,}" for size in arguments.sizes for face in ("Python", "command", "HTTP")]
    print(f"| feature | {' | '.join(headers)} |\n|{' --- |' * (len(headers) + 1)}")
    for feature, *cells in zip(features, *columns, strict=True):
        print(f"| {feature.name} | {' | '.join(cell for size in cells for cell in size)} |")


if __name__ == "__main__":
    main()
