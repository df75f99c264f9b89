"""The commands that study a user's own data."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from fiducia.aspects.options import Reading
from fiducia.cli.options import file_flags, reading_flags, sharing
from fiducia.cli.terminal import say
from fiducia.errors import FiduciaError
from fiducia.tables.options import ReadOptions

evaluate = Typer(no_args_is_help=True, help="Measure every method on your own data, as an HTML report and JSON.")
File = Annotated[Path, Argument(show_default=False)]
Folder = Annotated[Path, Option(metavar="FOLDER", help="Where report.html and report.json go.", show_default=False)]


def _prepare(out: Path, file: Path) -> None:
    """Refuse now what would fail, or do harm, after minutes of work."""
    others = sorted(path.name for path in out.glob("[!.]*") if path.name not in ("report.html", "report.json"))
    if out.is_file() or others or out.resolve() == file.resolve().parent:
        raise FiduciaError(f"{out} is a file, or holds other files. Give --out a new or empty folder, or a report's.")


@evaluate.command()
@sharing(files=file_flags, reading=reading_flags)
def reviews(
    file: File,
    *,
    out: Folder,
    mentions: Annotated[Path | None, Option(help="What extract wrote for this file, to save reading it again.")] = None,
    labels: Annotated[Path | None, Option(help="Labelled reviews, for Table 1's last row.")] = None,
    split: Annotated[str | None, Option(help="Test from this date on (2016-01-01); else on the latest fifth.")] = None,
    files: ReadOptions,
    reading: Reading,
) -> None:
    """The Fiducia paper's two tables, the ranking of restaurants, and the dish graph."""
    from fiducia.evaluation.reviews import evaluate_reviews

    _prepare(out, file)
    found = evaluate_reviews(file, out, mentions=mentions, labels=labels, split=split, options=files, reading=reading)
    say(*found["input"], f"Wrote {out / 'report.html'} and report.json")


@evaluate.command()
@sharing(files=file_flags)
def orders(file: File, *, out: Folder, files: ReadOptions) -> None:
    """The orders paper's study, and every method's recall on later periods."""
    from fiducia.evaluation.orders import evaluate_orders
    from fiducia.tables.orders import read_orders

    _prepare(out, file)
    log, _, summary = read_orders(file, files)
    say(*summary.lines())
    evaluate_orders(log, out)
    say(f"Wrote {out / 'report.html'} and report.json")


@evaluate.command()
def mentions(
    file: File,
    *,
    out: Folder,
    tagger: Annotated[Path | None, Option(help="A folder with your own tagger.")] = None,
    train: Annotated[Path | None, Option(help="Other labelled reviews for the classifiers, in place of stars.")] = None,
    dishes: Annotated[Path | None, Option(help="The parser's dishes, one a line.")] = None,
) -> None:
    """The tagger, and the parser with each classifier, against labelled mentions."""
    from fiducia.evaluation.readers import evaluate_mentions

    _prepare(out, file)
    evaluate_mentions(file, out, Reading(tagger=tagger), Reading("parser", train=train, dishes=dishes))
    say(f"Wrote {out / 'report.html'} and report.json")
