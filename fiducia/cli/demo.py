"""A tour of the four questions, on the made-up sample."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from fiducia.cli.terminal import say

USER = "u003"


def demo(
    out: Annotated[Path | None, Option(metavar="MODEL", help="Keep the sample's model in this folder.")] = None,
    serve: Annotated[bool, Option("--serve", help="Serve the page and the API on the sample.")] = False,
    port: Annotated[int, Option(help="The port for --serve.")] = 8000,
) -> None:
    """Build a model from made-up reviews and orders, and show what it can answer."""
    import fiducia
    from fiducia import sample
    from fiducia.cli import layouts
    from fiducia.model.filters import Filters
    from fiducia.model.recommending import DEFAULT

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = out or Path(scratch)
        say("Building a model from the sample. Its restaurants, reviews and orders are all made up.")
        model = fiducia.build(sample.REVIEWS, sample.ORDERS, sample.RESTAURANTS, out=folder)
        say(*model.report.splitlines())
        if serve:
            from fiducia.server.run import serve as run_server

            run_server(folder, port=port)
            return
        answers = model.answers
        tour = {
            'where {} "masala dosa" -n 2': answers.where("masala dosa", n=2),
            "menu {} seventh-minar -n 3": answers.menu("seventh-minar", 3),
            'sides {} "butter chicken" -n 3': answers.sides("butter chicken", n=3),
            f"recommend {{}} --user {USER} -n 3": answers.recommendations.rows(
                USER, None, 3, "discover", DEFAULT, Filters()
            ),
        }
        for command, rows in tour.items():
            print(f"\n$ fiducia {command.format(out or 'MODEL')}")
            layouts.show(layouts.TABLES[command.split()[0]](rows))
    say("", "Next: fiducia demo --serve, or fiducia build --reviews YOUR_FILE --out MODEL")
