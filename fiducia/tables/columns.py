"""Decide which of the user's columns holds each field."""

from collections.abc import Iterable, Sequence

from fiducia.errors import FiduciaError
from fiducia.tables.names import EXPORTS, FIELDS, Export, squash
from fiducia.tables.options import ReadOptions
from fiducia.tables.privacy import shown

_MEANINGS = {"user": "user (customer)", "text": "review text", "order": "order id", "item": "item name"}
_LISTED_COLUMNS = 40


class Matcher:
    """Matches headers to the fields of one table. Each entry of `required` is a field, or several joined by `|`."""

    def __init__(self, table: str, required: Sequence[str], options: ReadOptions) -> None:
        self.table, self.required, self.options = table, required, options
        self.chosen = options.columns_for(table)
        self.export: Export | None = None
        self._known = {name for ranks in FIELDS[table].values() for rank in ranks for name in rank}
        self._known |= {squash(column) for column in self.chosen.values() if squash(column)}

    def score(self, row: Iterable[object]) -> int:
        """How many known columns a row names. The header is the row that names most."""
        return len(self._known.intersection(squash(cell) for cell in row if isinstance(cell, str) and len(cell) < 200))

    def match(self, header: Sequence[str], label: str) -> dict[str, int]:
        """The position in `header` of each field that it holds."""
        names = [squash(column) for column in header]
        found = self._users_choices(header, names, label)
        settled = {name for name, column in self.chosen.items() if name in found or not column}
        if "time" in settled:
            settled.add("clock")
        marked = (e for e in EXPORTS if e.table == self.table and set(map(squash, e.marks.split())) <= set(names))
        self.export = next(marked, None)
        for name, column in self.export.columns.items() if self.export else ():
            if name not in settled and squash(column) in names:
                found[name] = names.index(squash(column))
        for name, ranks in FIELDS[self.table].items():
            if name in found or name in settled:
                continue
            free = [at for at in range(len(names)) if at not in found.values()]
            fits = next(filter(None, ([at for at in free if names[at] in rank] for rank in ranks)), [])
            if name == "time" and len(fits) == 2 and "clock" not in settled:
                fits = _set_clock_apart(fits, names, found)
            if len(fits) > 1:
                raise self.ambiguity(label, name, header[fits[0]], header[fits[1]])
            if fits:
                found[name] = fits[0]
        for need in self.required:
            if not found.keys() & need.split("|"):
                raise self._absence(label, need.split("|")[0], header)
        return found

    def ambiguity(self, label: str, name: str, first: str, second: str) -> FiduciaError:
        remedy = f"Choose with --column {name}=COLUMN." if first != second else "Rename one; --column can then choose."
        return FiduciaError(f"{label}: columns {shown(first)} and {shown(second)} could both be the {name}. {remedy}")

    def _users_choices(self, header: Sequence[str], names: list[str], label: str) -> dict[str, int]:
        found = {}
        for name, column in self.chosen.items():
            if not column:
                continue
            fits = [at for at, own in enumerate(header) if own == column]
            fits = fits or [at for at, own in enumerate(names) if own and own == squash(column)]
            if len(fits) > 1:
                raise self.ambiguity(label, name, header[fits[0]], header[fits[1]])
            if fits:
                found[name] = fits[0]
            elif f"{self.table}.{name}" in self.options.columns or not self._may_be_for_another_table(name):
                raise FiduciaError(f"{label} has no column {shown(column)} for --column {name}. {_listing(header)}")
        return found

    def _may_be_for_another_table(self, name: str) -> bool:
        return any(name in fields for table, fields in FIELDS.items() if table not in (self.table, "labelled"))

    def _absence(self, label: str, name: str, header: Sequence[str]) -> FiduciaError:
        asked = f" ({shown(self.chosen[name])} is not there)" if self.chosen.get(name) else ""
        return FiduciaError(
            f"{label} has no {_MEANINGS.get(name, name)} column{asked}. {_listing(header)} "
            f"If one of them is the {name}, say so with --column {name}=COLUMN."
        )


def _set_clock_apart(fits: list[int], names: list[str], found: dict[str, int]) -> list[int]:
    """`Date` beside `Time` is one instant in two columns. Reading them checks that it is so."""
    for date, clock in (fits, fits[::-1]):
        if names[date].endswith("date") and names[clock].endswith("time"):
            found["clock"] = clock
            return [date]
    return fits


def _listing(header: Sequence[str]) -> str:
    named = [shown(column) for column in header if column.strip()]
    rest = f" and {len(named) - _LISTED_COLUMNS:,} more" if len(named) > _LISTED_COLUMNS else ""
    return f"Columns found: {', '.join(named[:_LISTED_COLUMNS]) or 'none'}{rest}."
