"""Reading and writing tables: CSV files with any common separator, and Excel workbooks."""

# Without this, inspect.signature evaluates `pd.DataFrame`, and Jupyter shows no signature.
from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from riskclust.tables.numbers import escape_formula, find_last_mark, parse_number
from riskclust.tables.sheet import Sheet, read_sheet

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Sheet", "escape_formula", "find_last_mark", "parse_number", "read_sheet", "read_table"]


def read_table(
    path: str | Path, sheet: str | None = None, decimal: str | None = None, **options: Any
) -> pd.DataFrame:
    r"""Read a CSV file or an Excel workbook into a DataFrame.

    The separator, the header row and the number format are detected. Codes such as 007 stay text.
    No ambiguous row or number is guessed: an error names its line and the option that resolves it.

    Parameters
    ----------
    path : str or Path
        A CSV file or an xlsx workbook, of at most 2 GB.
    sheet : str, optional
        The worksheet to read. Required if several hold a table.
    decimal : {".", ","}, optional
        The decimal mark. By default, it is inferred from the numbers.
    **options
        `encoding` (str) is the encoding of a CSV file with no byte-order mark. `skip` (list of int)
        holds line numbers to omit, from 1. `keep_all=True` keeps rows that resemble totals, notes
        or units.

    Returns
    -------
    DataFrame
        The data rows, indexed from 0.

    Raises
    ------
    ValueError
        If the file is malformed or ambiguous.
    OSError
        If the file cannot be opened.

    Warns
    -----
    TableWarning
        If an encoding was assumed, a closing total was omitted, or there are two header rows.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> import riskclust as rc
    >>> with TemporaryDirectory() as directory:
    ...     path = Path(directory, "policies.csv")
    ...     _ = path.write_text("id;premium\n007;1.234,50\n008;980,25\n")
    ...     rc.read_table(path).to_dict("list")
    {'id': ['007', '008'], 'premium': [1234.5, 980.25]}
    """
    from riskclust.tables.frame import to_frame  # reading a sheet does not wait for pandas

    return to_frame(read_sheet(path, sheet, decimal, **options), decimal).reset_index(drop=True)
