"""The `fiducia` command and its subcommands."""

from typing import Annotated

from typer import Exit, Option, Typer

from fiducia.cli import demo, evaluating, learning, queries, serving

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"fiducia {version('fiducia')}")
        raise Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def fiducia(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Where a dish is best, what to order, what goes with it, and where a customer should order next."""


for command in (
    demo.demo,
    learning.extract,
    learning.build,
    queries.where,
    queries.menu,
    queries.sides,
    queries.recommend,
    serving.serve,
):
    app.command()(command)
app.add_typer(evaluating.evaluate, name="evaluate")
