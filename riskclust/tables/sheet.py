"""`Sheet`: a file's cells as text, with the positions of its header and data rows."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path

from riskclust.errors import UserError, format_suggestion
from riskclust.files import replace_atomically
from riskclust.tables import layout
from riskclust.tables.layout import Row
from riskclust.tables.numbers import DECIMAL_MARKS, infer_decimal_mark, parse_column
from riskclust.tables.workbook import MAX_BYTES, Workbook

SAMPLE_ROWS = 100  # rows from which the layout is inferred

_BINARY = re.compile(r"[\x00-\x08]")
_PDF_HTML_OR_JSON = re.compile(r"\s*(%PDF|<[!?a-zA-Z][^>\n]*>\s*<|\[?\s*\{\s*\")")


def read_sheet(
    path: str | Path,
    sheet: str | None = None,
    decimal: str | None = None,
    *,
    encoding: str | None = None,
    skip: Collection[int] = (),
    keep_all: bool = False,
) -> Sheet:
    r"""Read a CSV file or an Excel workbook with every cell as text.

    Unlike `read_table`, it keeps subtotals and a row of units, and collects its warnings in
    `notes`. Use it to change a few cells and write the others back unchanged.

    Parameters
    ----------
    path : str or Path
        A CSV file or an xlsx workbook, of at most 2 GB.
    sheet : str, optional
        The worksheet to read. Required if several hold a table.
    decimal : {".", ","}, optional
        The decimal mark with which a workbook's numbers are converted to text. Defaults to ".".
    encoding : str, optional
        The encoding of a CSV file with no byte-order mark. By default, UTF-8 and then Windows-1252
        are tried.
    skip : collection of int, default=()
        The line numbers to omit, from 1.
    keep_all : bool, default=False
        If True, closing rows that resemble totals or notes are data.

    Returns
    -------
    Sheet
        With `columns`, `rows`, `body` (the indices of the data rows) and `notes`.

    Raises
    ------
    ValueError
        If the file is malformed.
    OSError
        If the file cannot be opened.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from riskclust.tables import read_sheet
    >>> with TemporaryDirectory() as directory:
    ...     path = Path(directory, "policies.csv")
    ...     _ = path.write_text("id;premium\n007;1.234,50\n")
    ...     sheet = read_sheet(path)
    >>> sheet.columns, sheet.cells(sheet.body[0])
    (['id', 'premium'], ['007', '1.234,50'])
    """
    if decimal not in (None, *DECIMAL_MARKS):
        raise UserError(f"decimal must be '.' or ',', not {decimal!r}.")
    path = Path(path).expanduser()
    if not (data := _read_bytes(path)):
        raise UserError(f"{path.name} is empty.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        book = Workbook(path.name, data, sheet)
        return Sheet(path.name, book.to_csv_text(decimal or "."), skip, keep_all, workbook=book)
    text, detected_encoding = _decode_text(path.name, data, encoding)
    content = data if detected_encoding == "utf-8" else text
    table = Sheet(path.name, content, skip, keep_all, encoding=detected_encoding)
    # A pipe cannot be read twice.
    if detected_encoding in ("utf-8", "utf-8-sig") and path.is_file():
        table.path = path
    if not encoding and not detected_encoding.startswith("utf"):
        table.notes.append(
            f"{path.name} is not Unicode, and was read as {detected_encoding}. If its letters look "
            "wrong, save it as CSV UTF-8, or give its encoding, such as cp1250."
        )
    return table


def _read_bytes(path: Path) -> bytes:
    """Return the file's content, or raise an OSError that tells the user how to fix the path."""
    if re.search(r"[\x00-\x1f]", str(path)) and not path.exists():
        raise FileNotFoundError(
            f"The path {str(path)!r} holds a control character, because Python reads a backslash "
            'as an escape. Write r before the quotation mark, as in r"C:\\data\\book.csv".'
        )
    if not path.exists():
        directory = path.absolute().parent
        if not directory.is_dir():
            raise FileNotFoundError(f"Cannot open {path}: there is no folder {directory}.")
        names = [entry.name for entry in directory.glob("*")]
        suggestion = format_suggestion(path.name, names)
        raise FileNotFoundError(f"There is no file '{path.name}' in {directory}.{suggestion}")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Add the name of a CSV or xlsx file in it.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path.name} is over 2 GB. Keep only the columns that you need.")
    try:
        return path.read_bytes()
    except PermissionError:
        raise PermissionError(
            f"Permission to read {path} was denied. If it is open in Excel, close it."
        ) from None


def _decode_text(name: str, data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the decoded text and the name of its encoding."""
    from bs4 import UnicodeDammit

    try:
        expected = [codecs.lookup(encoding).name] if encoding else ["utf-8", "cp1252"]
    except LookupError:
        raise UserError(f"{encoding!r} is not the name of an encoding, such as cp1250.") from None
    decoded = UnicodeDammit(data, user_encodings=expected)
    text, detected_encoding = decoded.unicode_markup or "", decoded.original_encoding
    is_corrupt = decoded.contains_replacement_characters or "\0" in text
    if (
        not detected_encoding
        or is_corrupt
        or _BINARY.search(text, 0, 10_000)
        or _PDF_HTML_OR_JSON.match(text)
    ):
        raise UserError(
            f"{name} is damaged, or is not a CSV or xlsx table. Save it as xlsx or CSV UTF-8."
        )
    if encoding and detected_encoding not in expected and not detected_encoding.startswith("utf"):
        raise UserError(f"{name} is not in {encoding}. Give another encoding.")
    if detected_encoding == "utf-8" and data.startswith(codecs.BOM_UTF8):
        return text, "utf-8-sig"
    return text, detected_encoding


def clean_cell(cell: str) -> str:
    """Normalize and strip `cell`, and remove the ="..." that protects a leading zero in exports."""
    text = unicodedata.normalize("NFC", cell.strip())
    return text[2:-1] if text[:2] == '="' and text.find('"', 2) == len(text) - 1 else text


class Sheet:
    """Every row of a file as text. `header` and `body` are indices into `rows`.

    `notes` holds warnings for the user: an assumed encoding, a choice between two header rows and,
    once `body` has been read, an omitted closing total.
    """

    def __init__(
        self,
        name: str,
        text: str | bytes,
        skip: Collection[int] = (),
        keep_all: bool = False,
        *,
        encoding: str = "utf-8-sig",
        workbook: Workbook | None = None,
    ) -> None:
        self.name, self.encoding, self.workbook = name, encoding, workbook
        self.data = text.encode() if isinstance(text, str) else text  # in UTF-8
        self.path: Path | None = None  # a file that holds the same bytes
        self.skip, self.keep_all = set(skip), keep_all
        self.notes: list[str] = []
        head = "".join(islice(self._iter_lines(), SAMPLE_ROWS))
        separator_line = re.match(r'"?sep=(.)"?[\r\n]', head)  # Excel's way to name the separator
        if workbook:
            self.separator = ","
        elif separator_line:
            self.separator = separator_line[1]
        else:
            self.separator = layout.find_separator(head)
        # Quoted cells may follow a space, as in: 1, "a, b". The one-byte search is a fast path.
        self.skip_initial_space = b'"' in self.data and f'{self.separator} "'.encode() in self.data
        skipped_lines = self.skip | {1} if separator_line else self.skip
        numbered_rows = enumerate(islice(self.iter_rows(), SAMPLE_ROWS), 1)
        rows = [[] if line in skipped_lines else row for line, row in numbered_rows]
        if not any(map(layout.list_filled_cells, rows)):
            raise UserError(f"{name} is empty, or starts with {SAMPLE_ROWS} empty rows.")
        self.header = next(i for i, row in enumerate(rows) if layout.list_filled_cells(row))
        # Between commas, an extra cell can also come from an unquoted 2,5 or "Lee, Ann".
        if (self.separator != "," or re.match(r'".*\r?\n"', head)) and layout.has_row_names(
            rows[self.header], [row for row in rows[self.header + 1 :] if row]
        ):
            rows[self.header] = ["", *rows[self.header]]
        else:
            self.header = layout.find_header(rows)
        if layout.is_header_missing(rows[self.header :]):
            width = layout.get_filled_width(rows[self.header])
            raise UserError(
                f"{name}, line {self.header + 1}: the table starts with values. It needs a row of "
                f"names above them, one for each of its {width} columns."
            )
        self.columns = [" ".join(clean_cell(cell).split()) for cell in rows[self.header]]
        above = rows[self.header - 1] if self.header else []
        if len(layout.list_filled_cells(above)) > 1:
            # A name that is merged over two rows is stored in the upper one.
            pairs = zip(self.columns, self.normalize_row(above), strict=True)
            self.columns = [lower or upper for lower, upper in pairs]
            self.notes.append(f"{name}: the column names were taken from line {self.header + 1}.")
        self.sample = rows[self.header + 1 :]

    @property
    def text(self) -> str:
        return self.data.decode()

    @cached_property
    def rows(self) -> list[Row]:
        """Every row of the file, including titles and empty rows."""
        return list(self.iter_rows())

    @property
    def lines(self) -> range:
        """Each row's number, as a spreadsheet shows it."""
        return range(1, len(self.rows) + 1)

    @cached_property
    def body(self) -> list[int]:
        """The indices of the data rows. Raises UserError for a row that may not be data."""
        rows, width = self.rows, len(self.columns)
        below = (i for i in range(self.header + 1, len(rows)) if i + 1 not in self.skip)
        body = [i for i in below if any(map(str.strip, rows[i]))]
        if len(layout.list_filled_cells(self.columns)) > 1:  # in one column, anything could be data
            body = [i for i in body if rows[i] != rows[self.header]]
            body = body if self.keep_all or not body else self._drop_closing_total(body)
        for i in body:
            if len(rows[i]) > width and layout.get_filled_width(rows[i]) > width:
                cell_count = layout.get_filled_width(rows[i])
                raise UserError(
                    f"{self.name}, line {i + 1}: {cell_count} cells under {width} "
                    f"column names, in line {self.header + 1}. Put quotation marks around a cell "
                    f"that holds {self.separator!r}, or name the extra column. If the first cell "
                    "is a row name from R, add a name for it at the start of the header."
                )
        return body

    def _drop_closing_total(self, body: list[int]) -> list[int]:
        """Omit a closing "Total" that adds up. Raise UserError for any other, or for a note."""
        rows = self.rows
        notes = list(takewhile(lambda i: layout.is_possible_note(rows[i]), reversed(body)))
        if notes and len(self.columns) == 2 and layout.list_filled_cells(rows[notes[-1] - 1]):
            notes = []  # with two columns, one cell is an ordinary row unless it is set apart
        last = body[-1]
        if layout.has_total_label(rows[last]) and not any(
            layout.has_total_label(rows[i]) for i in body[:-1]
        ):
            if layout.is_last_row_sum([rows[i] for i in body]):
                self.notes.append(f"{self.name}, line {last + 1}: the closing total was left out.")
                return body[:-1]
            notes.append(last)
        if notes:
            raise self.make_ambiguous_rows_error(sorted(set(notes)), "a total or a note")
        return body

    def make_ambiguous_rows_error(self, indices: list[int], description: str) -> UserError:
        """Return the error for the rows at `indices`, which may be `description` and not data."""
        row_text = ", ".join(layout.list_filled_cells(self.rows[indices[0]]))
        skip = sorted(self.skip | {i + 1 for i in indices})
        return UserError(
            f"{self.name}, line {indices[0] + 1}: {row_text!r:.60} may be {description}. "
            f"Delete what is not data. Or, in Python, give skip={skip} to "
            "leave out every such line, or keep_all=True if they are data."
        )

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, if the table's numbers determine it."""
        cells = {cell for i in self.body for cell in self.rows[i]}
        return infer_decimal_mark(parse_column([cell]) for cell in cells)

    def cells(self, index: int) -> Row:
        """Return the cleaned cells of the row at `index`, one per column."""
        return self.normalize_row(self.rows[index])

    def normalize_row(self, row: Row) -> Row:
        """Return the cleaned cells of `row`, padded or truncated to the number of columns."""
        width = len(self.columns)
        return list(map(clean_cell, row[:width])) + [""] * (width - len(row))

    def set(self, index: int, column: int, text: str) -> None:
        """Set one cell to `text`, extending the row at `index` if necessary."""
        row = self.rows[index]
        row.extend([""] * (column + 1 - len(row)))
        row[column] = text

    def write(self, path: str | Path) -> None:
        """Write the rows to `path` as UTF-8 CSV, with their original separator and line endings."""
        line_ending = "\r\n" if next(self._iter_lines()).endswith("\r\n") else "\n"
        encoding = "utf-8" if self.encoding == "utf-8" else "utf-8-sig"
        with (
            replace_atomically(Path(path)) as temporary_path,
            temporary_path.open("w", encoding=encoding, newline="") as file,
        ):
            csv.writer(file, delimiter=self.separator, lineterminator=line_ending).writerows(
                self.rows
            )

    def iter_rows(self) -> Iterator[Row]:
        """Parse and yield the rows one at a time."""
        line = 1
        try:
            for row in csv.reader(
                self._iter_lines(),
                delimiter=self.separator,
                skipinitialspace=self.skip_initial_space,
                strict=True,
            ):
                yield row
                line += 1
        except csv.Error as error:
            raise UserError(
                f"{self.name}, line {line}: a quotation mark opens a cell and does not close it, "
                f"or the cell is far too long ({error})."
            ) from error

    def _iter_lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8", newline="")
