"""The command that serves a model over HTTP."""

from typing import Annotated

from typer import Option

from fiducia.cli.options import ModelFolder


def serve(
    model: ModelFolder,
    *,
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on; 0 takes a free one.")] = 8000,
    host: Annotated[str, Option(help="The address to listen on. Any but loopback needs FIDUCIA_TOKEN.")] = "127.0.0.1",
    allowed_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name that clients reach the server by, as through a proxy. Repeat for several."),
    ] = None,
) -> None:
    """Serve the page and the API, moving to each new model that a build writes."""
    from fiducia.server import run

    run.serve(model, host, port, allowed_host or ())
