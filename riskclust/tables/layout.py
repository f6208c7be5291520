"""Detection of a table's separator, its header row, and rows that may not be data."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from riskclust.tables.numbers import is_number, parse_column

Row = list[str]

_SEPARATORS = ";\t|,"  # a tie goes to the earlier, because commas occur inside cells most often
_YEAR = re.compile(r"(19|20)\d\d")


def list_filled_cells(row: Row) -> list[str]:
    """Return the non-empty cells of `row`, stripped."""
    return list(filter(None, map(str.strip, row)))


def get_filled_width(row: Row) -> int:
    """Return the position, from 1, of the last non-empty cell, or 0."""
    return max((j for j, cell in enumerate(row, 1) if cell.strip()), default=0)


def find_separator(text: str) -> str:
    """Return the separator that splits the most lines into an equal number of cells."""
    lines = re.sub(r'"[^"]*"', '"', text).strip().splitlines()
    if lines and "," not in lines[0] and all(map(is_number, list_filled_cells(lines[1:]))):
        lines = lines[:1]  # one column, whose commas are inside its numbers

    def count_consistent_lines(separator: str) -> int:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return max(counts.values(), default=0)

    if _is_space_separated(lines):
        return " "
    return max(_SEPARATORS, key=count_consistent_lines)


def _is_space_separated(lines: list[str]) -> bool:
    """Return whether `lines` look like R's default write.table output. A quoted cell is `"`."""
    if len(lines) < 2 or any(separator in lines[0] for separator in _SEPARATORS):
        return False
    header, *rows = (line.split(" ") for line in lines)
    widths = {len(row) for row in rows}
    if widths not in ({len(header)}, {len(header) + 1}) or widths == {1}:
        return False
    numeric_count = sum(bool(parse_column(column)) for column in zip(*rows, strict=True))
    return set(header) == {'"'} or numeric_count >= 2


def find_header(rows: Sequence[Row]) -> int:
    """Return the index of the header row.

    It is the first non-empty row, except that a row with fewer cells than most is skipped if it
    shows at least two of four signs of being a title.
    """
    counts = [len(list_filled_cells(row)) for row in rows]
    frequencies = Counter(counts)
    width = max(frequencies, key=lambda count: (count * frequencies[count], count))
    i = next(i for i, count in enumerate(counts) if count)
    while counts[i] < width:
        fuller_index = next(j for j in range(i, len(rows)) if counts[j] > max(counts[i], width / 2))
        first_cell = list_filled_cells(rows[i])[0]
        is_lone_cell = counts[i] == 1 and (" " in first_cell or width > 2 or len(rows[i]) == 1)
        is_caption = is_lone_cell or first_cell.endswith(":")
        span = get_filled_width(rows[i]) + get_filled_width(rows[i][::-1]) - len(rows[i])
        has_merged_cells = span > counts[i]
        is_sparse = 2 * counts[i] <= width
        is_separated = has_merged_cells or not counts[fuller_index - 1]
        has_header_below = bool(find_words_above_numbers(rows[fuller_index:]))
        if sum([is_caption, is_sparse, is_separated, has_header_below]) < 2:
            break
        i = fuller_index
    return i


def is_header_missing(rows: Sequence[Row]) -> bool:
    """Return whether the first of `rows` holds values instead of column names."""
    return not all(map(_is_name, rows[0])) and not any(
        map(_is_name, _find_cells_above_numbers(rows))
    )


def find_words_above_numbers(rows: Sequence[Row]) -> list[str]:
    """Return the first row's cells above numeric columns, or [] if that row has a number."""
    return [] if any(map(is_number, rows[0])) else _find_cells_above_numbers(rows)


def has_total_label(row: Row) -> bool:
    """Return whether the row's first non-empty cell is "Total" or "Grand Total"."""
    return any(
        re.fullmatch(r"(grand )?totals?:?", cell, re.I) for cell in list_filled_cells(row)[:1]
    )


def is_last_row_sum(rows: Sequence[Row]) -> bool:
    """Return whether, in some column, the last row is the sum of several numbers above it."""
    for j, cell in enumerate(rows[-1]):
        if not is_number(cell):
            continue
        for values in parse_column([row[j] for row in rows if j < len(row)]).values():
            parts = [value for value in values[:-1] if abs(value) > 0]
            if len(parts) > 1 and math.isclose(sum(parts), values[-1]):
                return True
    return False


def has_row_names(header: Row, rows: Sequence[Row]) -> bool:
    """Return whether each row starts with a unique name that `header` has no cell for, as in R."""
    if not rows or any(len(row) != len(header) + 1 for row in rows):
        return False
    return len({row[0] for row in rows}) == len(rows) and any(row[-1].strip() for row in rows)


def is_possible_note(row: Row) -> bool:
    """Return whether `row` has one non-empty cell, which is neither a word nor a number."""
    cells = list_filled_cells(row)
    return len(cells) == 1 and not is_number(cells[0]) and not re.fullmatch(r"\w\S*", cells[0])


def _is_name(cell: str) -> bool:
    return bool(_YEAR.fullmatch(cell.strip())) or not is_number(cell)


def _find_cells_above_numbers(rows: Sequence[Row]) -> list[str]:
    """Return the cells of the first row that have only numbers in the five rows below."""
    cells = []
    for j, cell in enumerate(rows[0]):
        below = list_filled_cells([row[j] for row in rows[1:6] if j < len(row) and row != rows[0]])
        if cell.strip() and below and all(map(is_number, below)):
            cells.append(cell.strip())
    return cells
