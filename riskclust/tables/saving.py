"""Atomic writing of CSV files and workbooks, in which text is never run as a formula."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from riskclust.errors import UserError
from riskclust.files import replace_atomically
from riskclust.tables.numbers import FORMULA_SIGNS, escape_formula
from riskclust.tables.workbook import Workbook

MAX_EXCEL_ROWS = 1_048_576

_BLOCK_ROWS = 250  # rows checked together, so that few cells need an individual check
_ROW = re.compile(r"<(\w+:|)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(r'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)[^>]*?(?:/>|>.*?</(?:\w+:)?c>)', re.DOTALL)


def save_csv(
    path: Path, rows: Iterable[Sequence[str]], added_column: list[str], separator: str
) -> None:
    """Write `rows` and `added_column` as CSV with a UTF-8 byte-order mark, escaping formulas."""
    pairs = zip(rows, added_column, strict=True)
    with (
        replace_atomically(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        while block := list(islice(pairs, _BLOCK_ROWS)):
            block_rows, added_cells = zip(*block, strict=True)
            columns, needs_quoting = [], False
            for cells in [*zip(*block_rows, strict=True), added_cells]:
                text = "".join(cells)
                columns.append(
                    map(escape_formula, cells) if _contains_any(text, FORMULA_SIGNS) else cells
                )
                needs_quoting = needs_quoting or _contains_any(text, separator + '"\r\n')
            escaped_rows = zip(*columns, strict=True)
            if needs_quoting:
                csv.writer(file, delimiter=separator).writerows(escaped_rows)
            else:  # the same text, several times as fast
                file.write("\r\n".join(map(separator.join, escaped_rows)) + "\r\n")


def _contains_any(text: str, characters: str) -> bool:
    return any(map(text.__contains__, characters))


def save_workbook(path: Path, rows: Sequence[Sequence[Any]]) -> None:
    """Write a new workbook. None is an empty cell, and values Excel would round become text."""
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(rows) > MAX_EXCEL_ROWS:
        raise UserError(f"A workbook holds {MAX_EXCEL_ROWS:,} rows. Save {path.name} as CSV.")
    book = openpyxl.Workbook(write_only=True)
    worksheet = book.create_sheet()

    def make_cell(value: Any) -> Any:
        is_naive_date = isinstance(value, datetime.date) and not getattr(value, "tzinfo", None)
        is_representable = isinstance(value, int | float | Decimal) and abs(float(value)) < 1e15
        if value is None or is_naive_date or is_representable:
            return value
        text = WriteOnlyCell(worksheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        text.data_type = "s"
        return text

    for row in rows:
        worksheet.append(list(map(make_cell, row)))
    worksheet.close()
    with replace_atomically(path) as temporary_path:
        book.save(temporary_path)


def save_workbook_with_column(
    path: Path, book: Workbook, column: int, cells: Mapping[int, Any]
) -> None:
    """Copy `book` to `path`, adding `cells` in the unused `column`.

    `cells` maps row numbers to integers or to text that needs no XML escaping. Rows and columns
    count from 1. The sheet's XML is edited directly, because openpyxl would drop charts and the
    cached values of formulas.
    """
    from openpyxl.utils import column_index_from_string, get_column_letter

    letter, line = get_column_letter(column), 0

    def insert_cell(row: re.Match[str]) -> str:
        nonlocal line
        prefix, attributes, old_cells = row.groups("")  # prefix is the XML namespace's
        row_number = re.search(r'\br="(\d+)', attributes)
        line = int(row_number[1]) if row_number else line + 1
        if (value := cells.get(line)) is None:
            return row[0]
        text = f' t="inlineStr"><{prefix}is><{prefix}t>{value}</{prefix}t></{prefix}is>'
        content = text if isinstance(value, str) else f"><{prefix}v>{value}</{prefix}v>"
        later_cells = (
            c for c in _CELL.finditer(old_cells) if column_index_from_string(c[1]) >= column
        )
        start = end = len(old_cells)
        if blank := next(later_cells, None):  # empty cells that are stored for their format
            start, end = blank.start(), blank.end() if blank[1] == letter else blank.start()
        new_cell = f'<{prefix}c r="{letter}{line}"{content}</{prefix}c>'
        new_cells = old_cells[:start] + new_cell + old_cells[end:]
        return f"<{prefix}row{re.sub(' spans=[^ ]*', '', attributes)}>{new_cells}</{prefix}row>"

    source = zipfile.ZipFile(io.BytesIO(book.data))
    xml = re.sub(r"<(\w+:)?dimension [^>]*/>", "", source.read(book.part).decode(), count=1)
    with (
        replace_atomically(path) as temporary_path,
        zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        for part in source.namelist():
            copy.writestr(
                part, _ROW.sub(insert_cell, xml) if part == book.part else source.read(part)
            )
