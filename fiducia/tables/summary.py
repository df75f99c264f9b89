"""What was read from one input, what was left out, and why."""

from dataclasses import dataclass, field


@dataclass
class Tally:
    """How many rows share a reason, and where one of them is (such as "row 12")."""

    count: int = 0
    example: str = ""


@dataclass
class Summary:
    """Filled in by a reader. Every row read is either kept or counted once in `left_out`; `notes` are on kept rows.

    >>> summary = Summary("orders.csv", "orders", rows=5)
    >>> summary.leave_out("no user", 2, "row 3")
    >>> summary.lines()
    ['Read orders from orders.csv: kept 3 of 5 rows', '  left out 2: no user (such as row 3)']
    """

    source: str = ""
    table: str = ""
    rows: int = 0
    columns: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, Tally] = field(default_factory=dict)
    notes: dict[str, Tally] = field(default_factory=dict)

    @property
    def kept(self) -> int:
        return self.rows - sum(tally.count for tally in self.left_out.values())

    def leave_out(self, reason: str, count: int = 1, example: str = "") -> None:
        if count:
            self.left_out.setdefault(reason, Tally(example=example)).count += count

    def note(self, remark: str, count: int | None = None, example: str = "") -> None:
        """Record a remark on `count` rows or, with no count, on the input as a whole."""
        if count != 0:
            self.notes.setdefault(remark, Tally(example=example)).count += count or 0

    def lines(self) -> list[str]:
        lines = [f"Read {self.table} from {self.source}: kept {self.kept:,} of {self.rows:,} rows"]
        if renamed := [f"{name}={column}" for name, column in self.columns.items() if name != column]:
            lines.append(f"  columns: {', '.join(renamed)}")
        for verb, tallies in (("left out", self.left_out), ("kept", self.notes)):
            for reason, tally in tallies.items():
                lead = f"{verb} {tally.count:,}" if tally.count else "note"
                lines.append(f"  {lead}: {reason}" + (f" (such as {tally.example})" if tally.example else ""))
        return ["".join(char if char.isprintable() else " " for char in line) for line in lines]
