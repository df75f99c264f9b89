"""Each query's rows as a table for a person to read."""

from collections.abc import Iterable
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from fiducia.cli.terminal import harmless

Row = dict[str, Any]
PIPED_WIDTH = 120
LISTED_DISHES = 4
_COLOURS = {"positive": "green", "negative": "red", "order": "green", "skip": "red"}


def text(content: Any, style: str = "") -> Text:
    return Text("" if content is None else harmless(str(content)), style)


def lines(*parts: Text | None) -> Text:
    return Text("\n").join(part for part in parts if part)


def table(title: str, headers: list[str], rows: Iterable[Iterable[RenderableType]], spaced: bool = False) -> Table:
    columns = (
        Column(header, overflow="fold", no_wrap=header in ("#", "score", "votes", "advice")) for header in headers
    )
    drawn = Table(
        *columns, title=text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, leading=spaced, show_edge=False
    )
    for row in rows:
        drawn.add_row(*row)
    return drawn


def show(drawn: Table) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    console.print(drawn)


def quote_line(quote: Row, signs: tuple[str, str] = ("+ ", "- ")) -> Text:
    words, start, end, colour = quote["text"], quote["start"], quote["end"], _COLOURS[quote["polarity"]]
    notes = ", ".join(filter(None, [quote["date"], quote["translated"] and "translated"]))
    return Text.assemble(
        (signs[quote["polarity"] == "negative"], colour),
        text(words[:start]),
        text(f"*{words[start:end]}*", f"bold {colour}"),
        text(words[end:]),
        text(f" ({notes})" if notes else "", "dim"),
    )


def _listing(label: str, names: list[str]) -> Text | None:
    more = f" and {len(names) - LISTED_DISHES} more" if len(names) > LISTED_DISHES else ""
    return text(f"{label}: {', '.join(names[:LISTED_DISHES])}{more}", "dim") if names else None


def _evidence(row: Row) -> list[Text]:
    thin = row["evidence"] == "thin"
    votes = [(row["praise"], "praise", "green"), (row["mixed"], "mixed", ""), (row["complaints"], "complain", "red")]
    return [
        lines(text(f"{row['score']:+.2f}", "bold"), text(f"±{row['margin']:.2f}", "dim")),
        lines(
            *(text(f"{count} {label}", style) for count, label, style in votes if count),
            text("thin evidence", "yellow") if thin else None,
            text("(a burst)", "yellow") if thin and row["praise"] >= 3 else None,
        ),
        lines(
            *map(quote_line, row["quotes"]),
            _listing("covers", row["dishes"]) if row["dishes"] != [row["dish"]] else None,
            _listing("goes with", row["sides"]),
        ),
    ]


def _restaurant(row: Row) -> Text:
    return lines(
        text(row["name"], "bold"),
        text(row["restaurant"], "dim") if row["restaurant"] != row["name"] else None,
        text(f"best of {row['branches']} branches", "dim") if row.get("branches", 1) > 1 else None,
    )


def where_table(rows: list[Row]) -> Table:
    title = f"Where to eat {rows[0]['dish']}" + (", for you" if rows[0]["source"] == "personal" else "")
    cells = ([text(row["rank"]), _restaurant(row), *_evidence(row)] for row in rows)
    drawn = table(title, ["#", "restaurant", "score", "votes", "what people say"], cells, spaced=True)
    drawn.columns[1].max_width = 24
    return drawn


def menu_table(rows: list[Row]) -> Table:
    cells = (
        [text(row["advice"], _COLOURS.get(row["advice"], "")), text(row["dish"], "bold"), *_evidence(row)]
        for row in rows
    )
    drawn = table(
        f"What to order at {rows[0]['name']}",
        ["advice", "dish", "score", "votes", "what people say"],
        cells,
        spaced=True,
    )
    drawn.columns[1].max_width = 20
    return drawn


def sides_table(rows: list[Row]) -> Table:
    fields = ["side", "score", "together", "praise", "complaints"]
    return table(
        f"What goes with {rows[0]['dish']}", ["#", *fields], ([text(row[f]) for f in ("rank", *fields)] for row in rows)
    )


def recommend_table(rows: list[Row]) -> Table:
    cells = (
        [
            text(row["rank"]),
            _restaurant(row),
            text(f"{row['score']:.3f}"),
            text(row["source"]),
            lines(text(row["reason"]), _listing("best liked", row["dishes"])),
        ]
        for row in rows
    )
    title = f"Where {rows[0]['user'] or 'this customer'} should order next"
    return table(title, ["#", "restaurant", "score", "source", "why"], cells)


TABLES = {"where": where_table, "menu": menu_table, "sides": sides_table, "recommend": recommend_table}
