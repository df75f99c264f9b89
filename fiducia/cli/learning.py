"""The commands that read a user's files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fiducia.aspects.options import Reading
from fiducia.cli.options import file_flags, outside_models, reading_flags, sharing
from fiducia.cli.terminal import say
from fiducia.tables.options import ReadOptions

reads_files = sharing(files=file_flags, reading=reading_flags)


@reads_files
def extract(
    reviews: Annotated[Path, Argument(help="A file of reviews, or a folder of parts.", show_default=False)],
    *,
    out: Annotated[Path, Option(help="A .csv, .jsonl, .parquet or .xlsx file to write.", show_default=False)],
    files: ReadOptions,
    reading: Reading,
) -> None:
    """Find every dish mention in reviews, with its polarity."""
    from fiducia.model.extracting import extract_chunks
    from fiducia.tables.writing import write_table

    report: list[str] = []
    inputs = [path for path in (reviews, reading.train, reading.dishes, reading.aliases) if isinstance(path, Path)]
    write_table(extract_chunks(reviews, files, reading, report, progress=True), outside_models(out), inputs=inputs)
    say(*report, f"Wrote {out}")


@reads_files
def build(
    *,
    reviews: Annotated[Path | None, Option(help="A file of reviews, or a folder of parts.")] = None,
    mentions: Annotated[Path | None, Option(help="What extract wrote, perhaps corrected.")] = None,
    orders: Annotated[Path | None, Option(help="An order log.")] = None,
    restaurants: Annotated[Path | None, Option(help="Names, cities, cuisines, costs, places and closures.")] = None,
    out: Annotated[Path, Option(metavar="MODEL", help="The model's folder.", show_default=False)],
    files: ReadOptions,
    reading: Reading,
) -> None:
    """Learn from reviews, orders or both, and store the model."""
    from fiducia.model.building import Inputs, build_into
    from fiducia.model.generation import read_manifest

    build_into(out, Inputs(reviews, mentions, orders, restaurants), files, reading)
    say(*read_manifest(out)["built"]["report"], f"Wrote the model to {out}")
