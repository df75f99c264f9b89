"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fiducia.errors import FiduciaError
from fiducia.tables import limits
from fiducia.tables.files import File, check_unpacked
from fiducia.tables.formats.block import HEADER_ROWS, Block, Request, as_column, find_header


def read_workbook(file: File, request: Request) -> Iterator[Block]:
    """Read the visible sheet whose header fits best, and any others that fit as well, such as one for each month."""
    with file.open_seekable() as stream:
        _check_size(file, stream)
        stream.seek(0)
        try:
            book = CalamineWorkbook.from_filelike(stream)
            sheets = [
                book.get_sheet_by_name(sheet.name, load_merged_cells=True)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
            ]
        except CalamineError:
            raise FiduciaError(f"{file.label} is damaged or not an xlsx workbook. Save it again.") from None
    found = []
    for sheet in sheets:
        if top := sheet.to_python(skip_empty_area=False, nrows=HEADER_ROWS):
            score, at = find_header(top, request)
            found.append((score, sheet, at, [str(cell) for cell in top[at]]))
    if not found:
        raise FiduciaError(f"{file.label} has no visible sheet with anything on it. Export it again.")
    best = max(score for score, *_ in found)
    for score, sheet, at, header in found:
        if score == best:
            rows = _rows_below(sheet, at)
            index = pd.RangeIndex(at + 2, at + 2 + len(rows))
            cells = {n: as_column([row[n] for row in rows], index) for n in request.wanted(header)}
            yield Block(header, pd.DataFrame(cells), at + 1, sheet.name if len(found) > 1 else "")


def _rows_below(sheet: CalamineSheet, header: int) -> list[list[Any]]:
    """The rows under the header. A cell merged down several rows holds for each of them."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if header < top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows[header + 1 :]


def _check_size(file: File, stream: IO[bytes]) -> None:
    """A sheet is held as a full rectangle, so one stray cell in the far corner would take all memory."""
    with zipfile.ZipFile(stream) as archive:
        check_unpacked(file.label, sum(info.file_size for info in archive.infolist()), file.path.stat().st_size)
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    cells = _rectangle(sheet)
                if cells > limits.SHEET_CELLS:
                    raise FiduciaError(
                        f"{file.label} has a sheet that spans over {limits.SHEET_CELLS:,} cells, which is the limit. "
                        "Delete stray cells far from the table, or save it as CSV."
                    )


def _rectangle(sheet: IO[bytes]) -> int:
    """The cells spanned by a sheet's values. Columns up to Z always fit the limit, and count as 26."""
    width, height, tail = 26, 0, b""
    while more := sheet.read(1 << 22):
        xml, tail = tail + more, more[-200:]
        for letters in set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]{0,100}>', xml)):
            width = max(width, sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])))
        if last := re.match(rb'(?s).* r="[A-Z]{1,3}(\d{1,9})"[^>/]{0,100}>', xml):
            height = max(height, int(last[1]))
    return width * height
