"""The fast path for long, regular files: pandas' CSV parser, with checks that it lost nothing."""

import io
import warnings
from itertools import chain, islice

import numpy as np
import pandas as pd

from riskclust.tables import layout
from riskclust.tables.numbers import compile_plain_number_pattern
from riskclust.tables.sheet import SAMPLE_ROWS, Sheet, clean_cell

_NO_MARK = "\x01"  # pandas then parses only integers
_BLOCK_BYTES = 2**17  # fits in the CPU cache
_MIN_CODE_MAGNITUDE = 1e15  # 16 digits make a code


class TextColumn:
    """A column as read (`raw_cells`) and cleaned (`cells[codes]`, with repeats stored once)."""

    def __init__(self, raw_cells: np.ndarray) -> None:
        self.raw_cells = raw_cells
        self.has_repeats = len(set(raw_cells[:200])) < len(raw_cells[:200])
        codes, raw = pd.factorize(raw_cells) if self.has_repeats else (slice(None), raw_cells)
        self.codes, self.joined = codes, "\0".join(raw.tolist())
        is_clean = self.joined.isascii() and not any(sign in self.joined for sign in " \t\r\n=")
        self.cells: np.ndarray = (
            raw if is_clean else np.array(list(map(clean_cell, raw)), dtype=object)
        )
        self.is_changed = not is_clean and (self.cells != raw).any()
        self.has_empty_cells = not all(self.cells.tolist())


# The table, its numeric columns and its text columns, by column index.
ParsedBody = tuple[pd.DataFrame, dict[int, np.ndarray], dict[int, TextColumn]]


def read_with_pandas(
    sheet: Sheet, sample: list[tuple[str, ...]], decimal: str | None
) -> ParsedBody | None:
    """Parse the body of `sheet`, or return None unless every line is clearly one data row.

    pandas converts the columns whose `sample` is plain numbers. The others are returned as text, as
    is a column with a word or a code further down, which costs another pass.
    """
    separator = sheet.separator
    if len(sheet.sample) < SAMPLE_ROWS / 2 or sheet.skip or not separator.isascii():
        return None
    data, padding = sheet.data, f"{separator} \r\n".encode()
    if not data[-9999:].splitlines()[-1].strip(padding):  # stripping copies the data, so look first
        data = data.rstrip(padding)
    mark = decimal or ("." if separator == "," else separator)
    mark = _NO_MARK if mark == separator else mark
    match_plain = compile_plain_number_pattern(mark).fullmatch
    sample_values = [set(cells) - {"", "NA"} for cells in sample]
    numeric = [
        j
        for j, cells in enumerate(sample_values)
        if any(sample[j]) and all(map(match_plain, cells))
    ]
    while numeric and (frame := _read_csv(sheet, data, sample, numeric, mark)) is not None:
        columns = [np.asarray(column.array) for _, column in frame.items()]
        numbers = {j: columns[j] for j in numeric if _is_numeric_column(columns[j])}
        if list(numbers) != numeric:
            numeric = list(numbers)
            continue
        texts = {j: TextColumn(column) for j, column in enumerate(columns) if j not in numbers}
        if _has_lost_leading_zeros(sheet, data, texts):
            fractions = [j for j in numeric if mark in "".join(sample[j])]
            numeric = fractions if fractions != numeric else []
            continue
        frame.index = pd.RangeIndex(sheet.header + 1, sheet.header + 1 + len(frame))
        is_all_data = _is_all_data(sheet, data, [*numbers.values()], texts)
        return (frame, numbers, texts) if is_all_data else None
    return None


def _read_csv(
    sheet: Sheet, data: bytes, sample: list[tuple[str, ...]], numeric: list[int], mark: str
) -> pd.DataFrame | None:
    text_columns = [j for j in range(len(sample)) if j not in numeric]
    # With a dtype, unlike a converter, pandas interns repeated cells, which helps in a long file.
    interned_columns = [
        j for j in text_columns if len(data) > _BLOCK_BYTES and len(set(sample[j])) < len(sample[j])
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        warnings.simplefilter("error", pd.errors.ParserWarning)
        try:
            return pd.read_csv(
                # pandas parses a large file in parallel, but only if it is given the path.
                sheet.path if sheet.path and data is sheet.data else io.BytesIO(data),
                compression=None,
                sep=sheet.separator,
                decimal=mark,
                header=sheet.header,  # `skiprows` would slow the whole read by a third
                names=range(len(sample)),
                skip_blank_lines=False,
                index_col=False,
                converters={j: str for j in text_columns if j not in interned_columns},
                dtype=dict.fromkeys(interned_columns, str) or None,
                keep_default_na=False,
                na_values={j: ["", "NA"] for j in numeric},
                skipinitialspace=sheet.skip_initial_space,
            )
        except pd.errors.ParserError, pd.errors.ParserWarning:
            return None


def _is_numeric_column(column: np.ndarray) -> bool:
    return column.dtype.kind in "if" and not (abs(column) >= _MIN_CODE_MAGNITUDE).any()


def _is_all_data(
    sheet: Sheet, data: bytes, numbers: list[np.ndarray], texts: dict[int, TextColumn]
) -> bool:
    """Return whether each parsed row is one line, and none may be empty, "Total" or a note."""
    line_count = sheet.header + 1 + len(numbers[0])
    last_cells = [text.raw_cells[-1] for text in texts.values()]
    return not (
        all(np.isnan(column).any() for column in numbers)  # a full column rules out empty rows
        or (b'"' in data and line_count != data.count(b"\n", 0, -1) + 1)
        or layout.has_total_label(last_cells)
    )


def _has_lost_leading_zeros(sheet: Sheet, data: bytes, texts: dict[int, TextColumn]) -> bool:
    """Return whether pandas read a cell such as 007 as 7.

    If so, `data` has more leading zeros than the header and the text columns together.
    """
    header_text = "\0".join(chain.from_iterable(islice(sheet.iter_rows(), sheet.header + 1)))
    parts = [header_text]
    for text in texts.values():
        if "0" in text.joined:
            parts.append("\0".join(text.raw_cells.tolist()) if text.has_repeats else text.joined)
    retained_count = _count_leading_zeros("\0".join(parts).encode(), sheet.separator)
    return _count_leading_zeros(data, sheet.separator) != retained_count


def _count_leading_zeros(data: bytes, separator: str) -> int:
    """Count where 0 and a digit follow a separator, a line ending, a space or a quotation mark."""
    count, all_bytes = 0, np.frombuffer(data, np.uint8)
    for start in range(0, len(data), _BLOCK_BYTES):
        block = all_bytes[start : start + _BLOCK_BYTES + 2]
        is_cell_start = (block[:-2] <= ord('"')) | (block[:-2] == ord(separator))
        has_leading_zero = is_cell_start & (block[1:-1] == ord("0")) & (block[2:] - ord("0") < 10)
        count += int(np.count_nonzero(has_leading_zero))
    return count
