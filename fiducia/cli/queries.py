"""The commands that ask a model something."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fiducia.cli.options import Count, ModelFolder, Output, filter_flags, output_flags, outside_models, sharing
from fiducia.cli.terminal import say
from fiducia.errors import FiduciaError

Dish = Annotated[str, Argument(help="A dish or a family of dishes, in any spelling.", show_default=False)]
query = sharing(output=output_flags, filters=filter_flags)
_paper = partial(Option, rich_help_panel="Methods")
NONE_ALLOWED = "No open restaurant that the filters allow has an answer. Try fewer filters."


def open_model(folder: Path) -> Any:
    from fiducia.model.answers import Answers
    from fiducia.model.generation import Generation

    return Answers(Generation(folder))


def present(
    rows: list[dict[str, Any]], columns: Sequence[str], layout: str, output: Output, filters: Any, empty: str
) -> None:
    if not rows:
        say(empty)
    if output.path:
        import pandas as pd

        if "quotes" in columns and output.path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            rows = [row | {"quotes": list(map(_in_a_cell, row["quotes"]))} for row in rows]
        _write([pd.DataFrame(rows, columns=columns)], output.path, filters)
    elif output.json:
        import json

        print(json.dumps(rows, indent=2))
    elif rows:
        from fiducia.cli import layouts

        layouts.show(layouts.TABLES[layout](rows))


def _in_a_cell(quote: dict[str, Any]) -> str:
    from fiducia.cli.layouts import quote_line

    return quote_line(quote, signs=("Praise: ", "Complaint: ")).plain


def _write(chunks: Iterable[Any], path: Path, filters: Any) -> None:
    from fiducia.tables.writing import write_table

    lists = [*(filters.allow or []), *(filters.deny or [])]
    write_table(chunks, outside_models(path), inputs=[each for each in lists if isinstance(each, Path)])


@query
def where(
    model: ModelFolder,
    dish: Dish,
    *,
    user: Annotated[str | None, Option(help="Rank for this reviewer.")] = None,
    n: Count = 10,
    method: Annotated[str, Option(help="default, or the paper's baseline, user-item, item-item or fm.")] = "default",
    output: Output,
    filters: Any,
) -> None:
    """Where is this dish best?"""
    from fiducia.model.dish_index import WHERE_COLUMNS

    rows = open_model(model).where(dish, user, n, method, filters)
    if user is not None and rows and all(row["source"] != "personal" for row in rows):
        say(f"Nothing in the reviews makes this ranking personal to {user}.")
    present(rows, WHERE_COLUMNS, "where", output, filters, NONE_ALLOWED)


@query
def menu(
    model: ModelFolder,
    restaurant: Annotated[str, Argument(help="Its id or its name.", show_default=False)],
    *,
    n: Count = 10,
    output: Output,
    filters: Any,
) -> None:
    """What should I order here, and what should I skip?"""
    from fiducia.model.dish_index import MENU_COLUMNS

    empty = "Its reviews judge too few dishes, or the filters leave this restaurant out."
    present(open_model(model).menu(restaurant, n, filters), MENU_COLUMNS, "menu", output, filters, empty)


@query
def sides(
    model: ModelFolder,
    dish: Dish,
    *,
    restaurant: Annotated[str | None, Option(help="Only what is liked at this restaurant.")] = None,
    n: Count = 5,
    method: Annotated[str, Option(help="pairing, or the paper's lda or louvain.")] = "pairing",
    output: Output,
    filters: Any,
) -> None:
    """What goes with this dish?"""
    from fiducia.model.sides import SIDES_COLUMNS

    answers = open_model(model)
    rows = answers.sides(dish, restaurant, n, method, filters)
    present(
        rows, SIDES_COLUMNS, "sides", output, filters, "" if rows else answers.why_no_sides(dish, restaurant, filters)
    )


@query
def recommend(
    model: ModelFolder,
    more_history: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    *,
    user: Annotated[str | None, Option(help="A customer in the order log.")] = None,
    history: Annotated[list[str] | None, Option(metavar="ID[=COUNT]...", help="Where a customer has ordered.")] = None,
    everyone: Annotated[bool, Option("--all", help="Every customer's list; needs --out or --json.")] = False,
    n: Count = 10,
    mode: Annotated[str, Option(help="discover (never ordered from), reorder or any.")] = "discover",
    method: Annotated[str, _paper(help="default, popular, history, or the paper's knn or mf.")] = "default",
    k: Annotated[int | None, _paper(help="knn's neighbours: 5 unless given.")] = None,
    pmin: Annotated[float | None, _paper(help="The share of orders that makes a favourite: 0.1 unless given.")] = None,
    since: Annotated[str | None, _paper(help="Learn only from this year, month or day on.")] = None,
    until: Annotated[str | None, _paper(help="Learn only up to the end of this year, month or day.")] = None,
    paper: Annotated[
        bool, _paper("--paper", help="Exactly the paper's lists: no filling, areas or new places.")
    ] = False,
    output: Output,
    filters: Any,
) -> None:
    """Where should this customer order next?"""
    from fiducia.model.recommending import RECOMMEND_COLUMNS, Method

    if more_history and not history:
        raise FiduciaError(f"{more_history[0]!r} needs --user or --history before it.")
    if (user is not None or bool(history)) == everyone:
        raise FiduciaError("Give --user, --history or --all, and nothing else with --all.")
    lists, request = open_model(model).recommendations, (n, mode, Method(method, k, pmin, since, until, paper), filters)
    if everyone:
        return _present_all(lists.everyone(*request), output, filters)
    counts = _parse_history([*history, *(more_history or [])]) if history else None
    if unknown := lists.unknown(counts):
        say(f"Left out of the history, being unknown: {', '.join(unknown)}")
    if counts is None and not lists.knows(user):
        say(f"The model has no orders by {user}, so this is the popular list.")
    return present(lists.rows(user, counts, *request), RECOMMEND_COLUMNS, "recommend", output, filters, NONE_ALLOWED)


def _parse_history(entries: list[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for entry in entries:
        restaurant, _, count = entry.rpartition("=")
        counted = restaurant and count.removeprefix("-").isdecimal()
        counts[restaurant if counted else entry] += int(count) if counted else 1
    return counts


def _present_all(chunks: Iterable[Any], output: Output, filters: Any) -> None:
    if output.path:
        _write(chunks, output.path, filters)
    elif output.json:
        from fiducia.tables.writing import write_json

        write_json(chunks, sys.stdout.buffer)
    else:
        raise FiduciaError("Every customer's list is too long for a table. Add --out FILE or --json.")
