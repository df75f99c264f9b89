"""Listening for requests."""

import os
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import uvicorn

from fiducia.errors import FiduciaError
from fiducia.server.app import create_app
from fiducia.server.guard import TOKEN_VARIABLE, Access
from fiducia.server.live import Live

# While another thread loads or fits a model, each request waits this long for the interpreter, several times over.
SWITCH_SECONDS = 0.0002
SHUTDOWN_SECONDS = 5
BACKLOG = 2048


class Server:
    """Listens from when it is made, and answers while `run` runs. Port 0 takes any free one."""

    def __init__(self, model_folder: str | Path, host: str, port: int, access: Access) -> None:
        self.live = Live(Path(model_folder).expanduser())
        self.socket = _listen(host, port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.socket.getsockname()[1]}"
        # An access log would hold customers' ids.
        config = uvicorn.Config(
            create_app(self.live, access),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            backlog=BACKLOG,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        self.uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        stopped = Event()
        Thread(target=self.live.follow, args=[stopped], daemon=True).start()
        try:
            self.uvicorn.run([self.socket])
        finally:
            stopped.set()


def serve(
    model_folder: str | Path, host: str = "127.0.0.1", port: int = 8000, allowed_hosts: Iterable[str] = ()
) -> None:
    """Serve a model until interrupted. The token, if any, comes from FIDUCIA_TOKEN."""
    server = Server(model_folder, host, port, Access.to(host, os.environ.get(TOKEN_VARIABLE), allowed_hosts))
    sys.setswitchinterval(SWITCH_SECONDS)
    print(f"Serving on {server.url} (the API's schema is at /openapi.json). Ctrl+C stops it.", file=sys.stderr)
    with suppress(KeyboardInterrupt):
        server.run()


@contextmanager
def running(model_folder: str | Path, token: str | None = None) -> Iterator[Server]:
    """Serve a model from a thread, on a free loopback port, for the length of the block."""
    server = Server(model_folder, "127.0.0.1", 0, Access.to("127.0.0.1", token))
    thread = Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        server.uvicorn.should_exit = True
        thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, OverflowError) as error:
        raise FiduciaError(f"Can't listen on {host}, port {port}: {error}. Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
