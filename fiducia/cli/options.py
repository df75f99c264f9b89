"""Groups of flags that several commands share. Each is declared once, as a function's parameters."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fiducia.aspects.options import Reading
from fiducia.errors import FiduciaError
from fiducia.tables.options import ReadOptions

ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder written by build.", show_default=False)]
Count = Annotated[int, Option("-n", help="How many rows.")]
_filter = partial(Option, rich_help_panel="Filters", show_default=False)
_file = partial(Option, rich_help_panel="Files")
_reading = partial(Option, rich_help_panel="Reading reviews")


def sharing(**groups: Callable[..., Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replace each named parameter of a command with a group's flags, and pass it what the group makes of them."""
    flags = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            made = {name: groups[name](**{flag: given.pop(flag) for flag in flags[name]}) for name in groups}
            command(**given, **made)

        own = [each for each in inspect.signature(command).parameters.values() if each.name not in groups]
        shared = [each for group in flags.values() for each in group.values()]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in own + shared]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


@dataclass(frozen=True)
class Output:
    json: bool = False
    path: Path | None = None


def outside_models(path: Path) -> Path:
    from fiducia.model.generation import GENERATION

    for folder in path.resolve().parents[:2]:
        if any(GENERATION.fullmatch(each.name) for each in folder.glob("generation-*")):
            raise FiduciaError(f"{path} is inside a model. Name a file outside it with --out.")
    return path


def output_flags(
    json: Annotated[bool, Option("--json", help="Print a JSON array of rows.")] = False,
    out: Annotated[Path | None, Option(help="Write a .csv, .jsonl, .parquet or .xlsx file.")] = None,
) -> Output:
    if json and out:
        raise FiduciaError("Give --json or --out, not both.")
    return Output(json, out)


def _ids(given: list[str] | None) -> list[str | Path] | None:
    """What looks like a file is read as one, so that a mistyped deny-list is an error and not an unknown id."""
    endings = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx", ".gz")
    return [
        Path(each) if Path(each).is_file() or each.lower().endswith(endings) else each for each in given or []
    ] or None


def filter_flags(
    city: Annotated[list[str] | None, _filter(help="Only in this city. Repeat for several.")] = None,
    cuisine: Annotated[list[str] | None, _filter(help="Only this cuisine. Repeat for several.")] = None,
    min_cost: Annotated[float | None, _filter(help="At least this cost.")] = None,
    max_cost: Annotated[float | None, _filter(help="At most this cost.")] = None,
    near: Annotated[str | None, _filter(metavar="LAT,LON", help="Only near this point.")] = None,
    within_km: Annotated[float | None, _filter(help="How near: 5 km unless given.")] = None,
    allow: Annotated[list[str] | None, _filter(metavar="ID|FILE", help="Only these: an id, or a file of ids.")] = None,
    deny: Annotated[list[str] | None, _filter(metavar="ID|FILE", help="Never these: an id, or a file of ids.")] = None,
) -> Any:
    from fiducia.model.filters import Filters, parse_point

    return Filters(city, cuisine, min_cost, max_cost, parse_point(near), within_km, _ids(allow), _ids(deny))


def file_flags(
    column: Annotated[
        list[str] | None, _file(metavar="FIELD=NAME", help="Which column holds a field: text=Comment.")
    ] = None,
    encoding: Annotated[str, _file(help="The text encoding, such as cp1252 for Excel's CSV.")] = "utf-8",
    date_format: Annotated[str | None, _file(help="How dates are written, such as %d/%m/%Y.")] = None,
) -> ReadOptions:
    for each in column or []:
        if "=" not in each:
            raise FiduciaError(f"--column {each} needs a field and a column's name, as in --column text=Comment.")
    return ReadOptions(dict(each.split("=", 1) for each in column or []), encoding, date_format)


def reading_flags(
    method: Annotated[str, _reading(help="tagger, or the paper's parser.")] = "tagger",
    tagger: Annotated[Path | None, _reading(help="A folder with your own tagger.")] = None,
    device: Annotated[str, _reading(help="cpu or cuda.")] = "cpu",
    sentiment: Annotated[
        str | None, _reading(help="The parser's classifier: nb, lr (default), dt, lstm or a saved one.")
    ] = None,
    train: Annotated[Path | None, _reading(help="Labelled reviews for the classifier, in place of the stars.")] = None,
    threshold: Annotated[float, _reading(help="The classifier takes stars above this as positive.")] = 3.0,
    dishes: Annotated[Path | None, _reading(help="The parser's dishes, one a line.")] = None,
    aliases: Annotated[Path | None, _reading(help="Your names for dishes, in columns alias and dish.")] = None,
    translate: Annotated[str, _reading(help="offline, none, or google, which sends reviews to Google.")] = "offline",
    translation_cache: Annotated[Path | None, _reading(help="A file that keeps Google's translations.")] = None,
    threads: Annotated[int | None, _reading(help="How many cores to read with: all unless given.")] = None,
    scheduler: Annotated[str | None, _reading(metavar="ADDRESS", help="Read on this Dask cluster.")] = None,
) -> Reading:
    return Reading(**locals())
