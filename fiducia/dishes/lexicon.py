"""The shipped word lists."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Kind(NamedTuple):
    course: str
    diet: str
    parent: str | None


def _lines(name: str) -> list[str]:
    return [line for line in (FOLDER / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


@cache
def kinds() -> dict[str, Kind]:
    found = {}
    for line in _lines("kinds.tsv"):
        course, diet, entries = line.split("\t")
        for entry in entries.split(", "):
            name, _, parent = entry.partition(">")
            found[name] = Kind(course, diet, parent or None)
    return found


@cache
def spellings() -> dict[str, str]:
    """Each listed way to write a word or phrase, and ours. Keys that start with `=` match whole names only."""
    rows = (line.split("\t") for line in _lines("spellings.tsv"))
    return {other: name for name, others in rows for other in others.split(", ")}


@cache
def known_dishes() -> list[str]:
    """Common dish names, the commonest first."""
    return _lines("dishes.txt")


@cache
def known_words() -> list[str]:
    """Well-spelt words of dish names, the commonest first."""
    return " ".join(_lines("words.txt")).split()
