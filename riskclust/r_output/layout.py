"""R's formatting of numbers, vectors and matrices."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

# R's default options.
WIDTH = 80
DIGITS = 7
MAX_PRINT = 99_999


class Printout(str):
    """A string that a notebook displays verbatim, without quotes."""

    def __repr__(self) -> str:
        return str(self)


def format_numbers(values: np.ndarray, figures: int = DIGITS) -> list[str]:
    """Format `values` alike, to `figures` significant digits, in the narrower notation.

    Fixed notation uses the fewest decimals that suffice, and is preferred to scientific in a tie.
    """
    parts = [f"{abs(value):.{figures - 1}e}".split("e") for value in values]
    digits = [len(mantissa.rstrip("0")) - 2 for mantissa, _ in parts]  # after the first
    decimals = max(0, *(d - int(power) for d, (_, power) in zip(digits, parts, strict=True)))
    fixed = [f"{value + 0:.{decimals}f}" for value in values]
    scientific = [f"{value + 0:.{max(digits)}e}" for value in values]
    return min(fixed, scientific, key=lambda texts: max(map(len, texts)))


def format_vector(items: Sequence[str], align: str = ">") -> Iterator[str]:
    """Yield the lines of an unnamed vector, each prefixed with its first item's index."""
    width, margin = max(map(len, items)), len(f"[{len(items)}]")
    items_per_line = max((WIDTH - margin) // (width + 1), 1)
    for start in range(0, len(items), items_per_line):
        cells = "".join(f" {item:{align}{width}}" for item in items[start : start + items_per_line])
        yield f"[{start + 1}]".rjust(margin) + cells


def format_named_vector(items: Sequence[str], names: Any) -> Iterator[str]:
    """Yield the lines of a named vector, alternating between names and items."""
    names = [str(name) for name in list(names)[: len(items)]]
    width = max(map(len, [*items, *names]))
    items_per_line = max(WIDTH // (width + 1), 1)
    for start in range(0, len(items), items_per_line):
        for line in (names, items):
            yield "".join(f"{text:>{width}} " for text in line[start : start + items_per_line])


def format_matrix(values: np.ndarray, rows: Any, columns: Any, figures: int = DIGITS) -> list[str]:
    """Return the lines of a matrix with the names `rows` and `columns`, wrapped at WIDTH."""
    names = ["", *map(str, rows)]
    margin = [name.ljust(max(map(len, names))) for name in names]
    completed_lines: list[str] = []
    lines = margin
    for name, column in zip(columns, values.T, strict=True):
        cells = [str(name), *format_numbers(column, figures)]
        width = max(map(len, cells)) + 1
        if lines is not margin and len(lines[0]) + width >= WIDTH:
            completed_lines, lines = completed_lines + lines, margin
        lines = [line + cell.rjust(width) for line, cell in zip(lines, cells, strict=True)]
    return completed_lines + lines
