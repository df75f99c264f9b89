"""A study's findings as one HTML page that needs no other file, and as JSON."""

import base64
import io
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import orjson
import pandas as pd
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

COLOURS = ("#b4432a", "#2a6f97", "#d9a02c", "#4f8a5b", "#7b5ea7", "#8a817c", "#3aa6a0", "#d1709a")
STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#b9b2a9",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "fiducia",
    # A name such as "$5 Pizza $" is not a formula.
    "text.parse_math": False,
}
CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


class Report:
    """Sections of notes, tables and figures. Every string is shown as text, never as markup.

    >>> report = Report("Lunch")
    >>> report.section("Sales", "Orders by dish.")
    >>> report.table(pd.DataFrame({"dish": ["<b>dal</b>"], "share": [0.5]}), key="sales")
    >>> "&lt;b&gt;dal" in report.html(), report.data
    (True, {'sales': [{'dish': '<b>dal</b>', 'share': 0.5}]})
    """

    def __init__(self, title: str, summary: str = "") -> None:
        self.title, self.summary = title, summary
        self.data: dict[str, Any] = {}
        self._blocks: list[dict[str, Any]] = []

    def section(self, title: str, *notes: str) -> None:
        self._blocks.append({"kind": "section", "title": title})
        for note in notes:
            self.note(note)

    def note(self, text: str, *, warning: bool = False) -> None:
        self._blocks.append({"kind": "note", "text": text, "warning": warning})

    def facts(self, facts: Mapping[str, Any], *, key: str | None = None) -> None:
        """A row of headline figures. With a `key`, they go in the JSON too."""
        self._blocks.append({"kind": "facts", "facts": {label: _shown(value, 3) for label, value in facts.items()}})
        if key:
            self.data[key] = dict(facts)

    def table(self, table: pd.DataFrame, caption: str = "", *, key: str | None = None, digits: int = 3) -> None:
        """A frame without its index. With a `key`, its rows go in the JSON too."""
        rows = [[_shown(value, digits) for value in row] for row in table.itertuples(index=False)]
        numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes]
        self._blocks.append(
            {"kind": "table", "caption": caption, "columns": list(table.columns), "rows": rows, "numeric": numeric}
        )
        if key:
            self.data[key] = json.loads(table.to_json(orient="records", date_format="iso"))

    @contextmanager
    def figure(
        self, caption: str, rows: int = 1, columns: int = 1, height: float = 3.2, **options: Any
    ) -> Iterator[Any]:
        """Draw on the axes that this yields. `options` go to `Figure.subplots`; `height` is in inches, of 9 wide."""
        with matplotlib.rc_context(STYLE), warnings.catch_warnings():
            # The browser draws the letters, with its own fonts.
            warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not support")
            figure = Figure(figsize=(9, height), layout="constrained")
            yield figure.subplots(rows, columns, **options)
            drawing = io.StringIO()
            figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
        image = base64.b64encode(CONTROL_CHARACTERS.sub("\ufffd", drawing.getvalue()).encode()).decode()
        self._blocks.append({"kind": "figure", "caption": caption, "image": image})

    def html(self) -> str:
        pages = Environment(loader=PackageLoader("fiducia.evaluation", "."), autoescape=True, trim_blocks=True)
        return pages.get_template("report.html").render(title=self.title, summary=self.summary, blocks=self._blocks)

    def write(self, folder: Path) -> dict[str, Any]:
        """Write report.html and report.json, and return what the JSON holds. NaN becomes null."""
        page, data = self.html(), orjson.dumps(self.data, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "report.html").write_text(page, encoding="utf-8")
        (folder / "report.json").write_bytes(data)
        return orjson.loads(data)


def _shown(value: Any, digits: int) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    return f"{value:,.{digits}f}" if isinstance(value, float | np.floating) else str(value)
