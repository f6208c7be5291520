"""Conversion of an Excel worksheet to CSV text, so that one parser handles both formats."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from riskclust.errors import UserError
from riskclust.tables.layout import list_filled_cells

MAX_BYTES = 2 * 10**9


class Workbook:
    """A workbook's bytes, with the worksheet named `sheet` or else the only one with a table."""

    def __init__(self, name: str, data: bytes, sheet: str | None) -> None:
        self.name, self.data = name, data
        if b"opendocument" in data[:100] or not data.startswith(b"PK"):
            file_type = (
                "an OpenDocument (.ods)" if data[:2] == b"PK" else "an old (.xls) or encrypted"
            )
            raise UserError(f"{name} is {file_type} workbook. Save it as plain xlsx or CSV UTF-8.")
        with self._translate_errors():
            size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if size > MAX_BYTES:
            raise UserError(f"{name} unpacks to over 2 GB. Save the table as CSV.")
        with self._translate_errors():
            worksheets = self._load_worksheets(data_only=True)
            names = [sheet] if sheet else _find_table_sheets(worksheets)
        if len(names) != 1 or names[0] not in worksheets:
            problem = f"has no sheet {sheet!r}" if sheet else "has tables on several sheets"
            choices = list(worksheets) if sheet else names
            raise UserError(
                f"{name} {problem}. Name one of {choices} with sheet=, "
                "or save that sheet as a file of its own."
            )
        self._worksheet = worksheets[names[0]]
        self.part: str = self._worksheet._worksheet_path  # the sheet's file within the zip

    def to_csv_text(self, decimal: str) -> str:
        """Return the worksheet as comma-separated text, with `decimal` as the decimal mark."""
        rows, uncalculated_cell = [], None
        placeholder_cells: set[str] = set()
        with self._translate_errors():
            placeholders = self._list_placeholder_values()
            for row in self._worksheet.iter_rows():
                rows.append([_format_cell(cell, decimal) for cell in row])
                stored = (x for x in row if x.value in placeholders and hasattr(x, "row"))
                placeholder_cells.update(x.coordinate for x in stored if x.data_type == "n")
            if placeholder_cells:
                worksheets = self._load_worksheets(data_only=False)
                formula_rows = worksheets[self._worksheet.title].iter_rows()
                formulas = (x.coordinate for row in formula_rows for x in row if x.data_type == "f")
                uncalculated_cell = next((x for x in formulas if x in placeholder_cells), None)
        if uncalculated_cell:
            raise UserError(
                f"{self.name}, cell {uncalculated_cell}: the formula has no saved value. "
                "Open the workbook in Excel or LibreOffice, recalculate it, and save it again."
            )
        text, width = io.StringIO(), max(map(len, rows), default=0)
        csv.writer(text).writerows(row + [""] * (width - len(row)) for row in rows)
        return text.getvalue()

    def _list_placeholder_values(self) -> tuple[int | None, ...]:
        """Return the cell values that may stand for an uncalculated formula in this worksheet."""
        parts = zipfile.ZipFile(io.BytesIO(self.data))
        if not re.search(rb"[<:]f[ />]", parts.read(self.part)):
            return ()
        # A program that cannot calculate may save 0, and ask Excel to calculate on opening.
        settings = b"".join(parts.read(x) for x in parts.namelist() if x.endswith("workbook.xml"))
        return (None, 0) if re.search(rb'fullCalcOnLoad="(1|true)"', settings) else (None,)

    def _load_worksheets(self, data_only: bool) -> dict[str, Any]:
        import openpyxl

        book = openpyxl.load_workbook(io.BytesIO(self.data), read_only=True, data_only=data_only)
        for worksheet in book.worksheets:
            worksheet.reset_dimensions()  # some programs record the wrong size
        return {worksheet.title: worksheet for worksheet in book.worksheets}

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Suppress warnings in the block, and convert any exception to a UserError."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about styles and extensions, which are not read
                yield
        except Exception as error:  # zip, zlib, XML and openpyxl each raise their own kinds
            raise UserError(
                f"{self.name} is damaged or is not an Excel workbook. Save it again as xlsx or CSV."
            ) from error


def _find_table_sheets(worksheets: dict[str, Any]) -> list[str]:
    visible = [name for name, worksheet in worksheets.items() if worksheet.sheet_state == "visible"]
    if len(visible) == 1:
        return visible
    widths = {name: _measure_width(worksheets[name]) for name in visible}
    min_width = min(2, max(widths.values()))  # beside a table, one column is a page of notes
    return [name for name in visible if widths[name] >= min_width] if min_width else visible[:1]


def _measure_width(worksheet: Any) -> int:
    rows = islice(worksheet.iter_rows(), 100)
    return max(
        (len(list_filled_cells([_format_cell(cell, ".") for cell in row])) for row in rows),
        default=0,
    )


def _format_cell(cell: Any, decimal: str) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # 7, formatted to show as 007
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
