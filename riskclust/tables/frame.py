"""Conversion of a Sheet to a DataFrame, with detection of numeric columns."""

import warnings

import numpy as np
import pandas as pd

from riskclust.errors import TableWarning, UserError
from riskclust.tables import layout
from riskclust.tables.numbers import find_last_mark, infer_decimal_mark, parse_column
from riskclust.tables.pandas_parser import ParsedBody, TextColumn, read_with_pandas
from riskclust.tables.sheet import Sheet
from riskclust.tables.totals import find_total_rows


def list_column_names(sheet: Sheet) -> list[str]:
    return [name or f"column {j}" for j, name in enumerate(sheet.columns, 1)]


# As in "North Total". Such a row can hold averages or outdated sums, which arithmetic cannot show.
_SUBTOTAL_LABEL = r"(?:\S [Tt]|[Ss]ubt)otal\s*$"


def to_frame(sheet: Sheet, decimal: str | None = None) -> pd.DataFrame:
    """Convert the body of `sheet` to a typed DataFrame, indexed by position in `sheet.rows`."""
    sample = list(zip(*map(sheet.normalize_row, sheet.sample[:20]), strict=True))
    # Only a column with a point or a comma in it can show which is the decimal mark.
    sampled = {j: parse_column(set(x)) for j, x in enumerate(sample) if find_last_mark("".join(x))}
    parsed = read_with_pandas(sheet, sample, decimal or infer_decimal_mark(sampled.values()))
    frame, numbers, texts = parsed or _read_as_text(sheet)
    if len(frame) and not sheet.keep_all:
        _check_first_row(sheet, int(frame.index[0]))
    names = list_column_names(sheet)
    if duplicates := sorted({name for name in names if names.count(name) > 1}):
        raise UserError(
            f"{sheet.name} has two columns named {duplicates[0]!r}. Rename one of them."
        )

    candidates = {j: parse_column(text.cells) for j, text in texts.items()}
    inferred_mark = infer_decimal_mark((sampled | candidates).values())
    for j, text in texts.items():
        if not sheet.columns[j] and not any(text.cells):
            del frame[j]
        elif candidates[j]:
            values = _resolve_decimal_mark(
                sheet, j, text.cells, candidates[j], decimal, inferred_mark
            )
            is_integral = np.all((values == values.round()) & (abs(values) < 2**53))
            frame[j] = numbers[j] = (values.astype(np.int64) if is_integral else values)[text.codes]
        elif text.is_changed or text.has_empty_cells:
            frame[j] = pd.Series([cell or None for cell in text.cells]).array[text.codes]
    if not sheet.keep_all:
        labels = [text for j, text in texts.items() if j not in numbers]
        _check_totals(sheet, frame.index, [*numbers.values()], labels)
    for note in sheet.notes:
        warnings.warn(note, TableWarning, stacklevel=3)
    frame.columns = pd.Index([names[j] for j in frame.columns.tolist()])
    return frame


def _check_totals(
    sheet: Sheet, index: pd.Index, numbers: list[np.ndarray], labels: list[TextColumn]
) -> None:
    """Raise UserError for rows that sum others, or that a spreadsheet labelled as subtotals."""
    if positions := find_total_rows(numbers, [text.raw_cells for text in labels]):
        raise sheet.make_ambiguous_rows_error(
            index[positions].tolist(), "a total, as it sums other rows"
        )
    for text in labels:
        if numbers and "otal" in text.joined:
            is_subtotal = pd.Series(text.raw_cells).str.contains(_SUBTOTAL_LABEL).to_numpy()
            if is_subtotal.any():
                raise sheet.make_ambiguous_rows_error(
                    index[is_subtotal].tolist(), "a total, by its label"
                )


def _read_as_text(sheet: Sheet) -> ParsedBody:
    width = len(sheet.columns)
    rows = [sheet.rows[i] if len(sheet.rows[i]) == width else sheet.cells(i) for i in sheet.body]
    frame = pd.DataFrame(rows, sheet.body, range(width), dtype=str)
    return frame, {}, {j: TextColumn(np.asarray(frame[j])) for j in frame}


def _resolve_decimal_mark(
    sheet: Sheet,
    column: int,
    cells: np.ndarray,
    candidates: dict[str, list[float]],
    decimal: str | None,
    inferred_mark: str | None,
) -> np.ndarray:
    """Return a column's values under `decimal`, or else under the mark inferred from others.

    `candidates` maps each possible mark to the values. Raise UserError if they differ and no mark
    is known.
    """
    options = np.array(list(candidates.values()))
    first, last = options[0], options[-1]
    ambiguous_rows = np.flatnonzero((first != last) & ~np.isnan(first))
    if not len(ambiguous_rows):
        return first
    cell = cells[ambiguous_rows[0]]
    if sheet.separator == "," and "." in cell:  # between commas, a point is a decimal point
        inferred_mark = None if inferred_mark == "," else "."
    if mark := decimal or inferred_mark:
        return np.array(candidates[mark])
    line = next(i + 1 for i in sheet.body if sheet.cells(i)[column] == cell)
    raise UserError(
        f"{sheet.name}, line {line}: {cell!r} in column {sheet.columns[column]!r} could be "
        f"{first[ambiguous_rows[0]]:g} or {last[ambiguous_rows[0]]:g}. "
        "Give decimal='.' for the first, or decimal=',' for the second."
    )


def _check_first_row(sheet: Sheet, first_index: int) -> None:
    """Raise UserError if the first data row has words where the rows below have numbers."""
    first_rows = [
        row
        for row in sheet.sample[first_index - sheet.header - 1 :][:9]
        if layout.list_filled_cells(row)
    ]
    words = layout.find_words_above_numbers(first_rows) if first_rows else []
    if words and (words == layout.list_filled_cells(first_rows[0]) or not parse_column(words)):
        description = f"units, or the real names (then take out line {sheet.header + 1} instead)"
        raise sheet.make_ambiguous_rows_error([first_index], description)
