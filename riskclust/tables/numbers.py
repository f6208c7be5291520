"""Parsing of numbers in cells: 1,234.5 and 1.234,5, with signs, currencies and percents."""

import re
from collections.abc import Collection, Iterable
from functools import cache

DECIMAL_MARKS = (".", ",")
FORMULA_SIGNS = "=+-@"
MISSING_MARKERS = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "–", "—"}

_LOOKALIKES = str.maketrans("−–－．，", "---.,")
_CURRENCY = re.compile(r"(?:[$€£¥₹]|USD|EUR|GBP|CHF|CAD)\s*")
_DIGIT = re.compile(r"\d")
_CODE = re.compile(r"0\d+|\d{16,}")  # 007, or more digits than a float keeps


def _compile_grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<separator>[{thousands}\s'’])\d{{3}}(?:(?P=separator)\d{{3}})*"
    lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return re.compile(
        rf"(?P<sign>[-+]?)(?=[{decimal}]?\d)(?P<integer>\d*|{grouped}|{lakhs})"
        rf"(?:[{decimal}](?P<fraction>\d*))?(?:[eE](?P<exponent>[-+]?\d{{1,3}}))?(?P<percent>\s?%)?"
    )


_GRAMMAR = {".": _compile_grammar(".", ","), ",": _compile_grammar(",", ".")}


@cache
def compile_plain_number_pattern(decimal: str) -> re.Pattern[str]:
    """Return a pattern for numbers that Python and pandas parse as is, excluding codes like 007."""
    return re.compile(rf"-?(?:0|[1-9]\d{{0,14}})(?:[{decimal}]\d+(?:[eE][-+]?\d{{1,3}})?)?")


def find_last_mark(cell: str) -> str | None:
    """Return the last point or comma, which is the decimal mark of a fixed-point number."""
    return next((sign for sign in reversed(cell) if sign in DECIMAL_MARKS), None)


def parse_number(cell: str, decimal: str | None = None) -> float | None:
    """Return the number in `cell`, or None. `decimal` defaults to the last mark: 100,000 is 100."""
    if not _DIGIT.search(cell):
        return None
    decimal = decimal or find_last_mark(cell) or "."
    if compile_plain_number_pattern(decimal).fullmatch(cell):
        return float(cell.replace(",", "."))
    text = _CURRENCY.sub("", cell, count=1).strip().translate(_LOOKALIKES)
    if text.startswith("(") and text.endswith(")"):  # accounting notations for a negative number
        text = "-" + text[1:-1].strip()
    elif text.endswith("-"):
        text = "-" + text[:-1]
    match = _GRAMMAR[decimal].fullmatch(text)
    if not match:
        return None
    sign, integer_part, group_separator, fraction_part, exponent, percent = match.groups("")
    digits = (
        integer_part.replace(group_separator, "")
        if group_separator
        else integer_part.replace(",", "").replace(".", "")
    )
    return float(f"{sign}0{digits}.{fraction_part}e{int(exponent or 0) - 2 * bool(percent)}")


def is_number(cell: str) -> bool:
    """Return whether `cell` is a number under either decimal mark."""
    return any(parse_number(cell, mark) is not None for mark in DECIMAL_MARKS)


def parse_column(cells: Collection[str]) -> dict[str, list[float]]:
    """Return a column's values under each decimal mark that parses every cell, or {} for text.

    A missing value is NaN. A column with a code such as 007, or with two currencies, is text.
    """
    candidates = {
        mark: values for mark in DECIMAL_MARKS if (values := _parse_cells(cells, mark)) is not None
    }
    if candidates and len({sign.strip() for sign in _CURRENCY.findall("\n".join(cells))}) > 1:
        return {}
    return candidates


def _parse_cells(cells: Iterable[str], decimal: str) -> list[float] | None:
    values = []
    for cell in map(str.strip, cells):
        value = float("nan") if cell.lower() in MISSING_MARKERS else parse_number(cell, decimal)
        if value is None or _CODE.fullmatch(cell):
            return None
        values.append(value)
    return values


def infer_decimal_mark(columns: Iterable[dict[str, list[float]]]) -> str | None:
    """Return the mark shared by all `parse_column` results that have only one, or else None."""
    marks = {mark for column in columns if len(column) == 1 for mark in column}
    return marks.pop() if len(marks) == 1 else None


def escape_formula(cell: str) -> str:
    """Return `cell`, prefixed with an apostrophe if a spreadsheet would run it as a formula."""
    text = cell.lstrip()
    is_formula = len(text) > 1 and text[0] in FORMULA_SIGNS and not is_number(text)
    return "'" + cell if is_formula else cell
