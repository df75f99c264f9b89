"""The settings that all the files of a build share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fiducia.errors import FiduciaError
from fiducia.tables.names import FIELDS


@dataclass(frozen=True)
class ReadOptions:
    """How to read the user's files.

    `columns` maps a field to the user's column. A bare field applies to every table that has that column,
    `orders.user` to one table, and an empty column name leaves the field unread.

    >>> ReadOptions({"user": "Name", "orders.user": "Buyer"}).columns_for("orders")
    {'user': 'Buyer'}
    """

    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    encoding: str = "utf-8"
    date_format: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", dict(self.columns))
        for key in self.columns:
            table, _, name = key.rpartition(".")
            if table and table not in FIELDS:
                raise FiduciaError(f"--column {key!r} names no table. The tables are {', '.join(FIELDS)}.")
            known = sorted(FIELDS[table] if table else set().union(*FIELDS.values()))
            if name not in known:
                raise FiduciaError(f"--column {key!r} names no field. Write FIELD=COLUMN, with: {', '.join(known)}.")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise FiduciaError(f"--encoding {self.encoding!r} is unknown. Try utf-8, cp1252 or utf-16.") from None

    def columns_for(self, table: str) -> dict[str, str]:
        """The user's choices that bear on one table, by field."""
        keys = {name: key for name in FIELDS[table] for key in (name, f"{table}.{name}") if key in self.columns}
        return {name: self.columns[key] for name, key in keys.items()}
