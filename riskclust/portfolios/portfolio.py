"""`Portfolio`: a user's table, checked, standardized and saved with its clusters."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskclust.inputs import validate_labels, validate_rows
from riskclust.portfolios.comparison import Comparison, compare
from riskclust.portfolios.features import (
    check_features,
    find_column,
    get_row_weights,
    to_floats,
    to_name_list,
)
from riskclust.scaling import Scale
from riskclust.tables.frame import list_column_names, to_frame
from riskclust.tables.layout import get_filled_width
from riskclust.tables.saving import save_csv, save_workbook, save_workbook_with_column
from riskclust.tables.sheet import Sheet, read_sheet

_PLAIN_NUMBER = r"-?\d+([.,](0|\d*[1-9]))?"  # not 12E3, +32 or 1.10


class Portfolio:
    """A table of policies whose features are checked and standardized for clustering.

    Parameters
    ----------
    source : str, Path or DataFrame
        The table, or a CSV or xlsx file to read it from.
    features : list of str
        The columns to cluster on. Names match regardless of case, spaces and underscores.
    weight : str, optional
        The column of row weights for the scale and the clusters.
    response : str, optional
        The column that `compare` predicts.
    exposure : str, optional
        The column of time at risk, for `compare`.
    allow : list of str, default=()
        Features that are measurements although they look like identifiers or category codes.
    skip_incomplete : bool, default=False
        If True, rows with a missing feature, weight, response or exposure go to `skipped`, and are
        saved with no cluster.
    decimal : {".", ","}, optional
        The file's decimal mark. By default, it is inferred from the numbers.
    **reading
        `sheet`, `encoding`, `skip` and `keep_all`, as for `read_table`. Only for a file.

    Attributes
    ----------
    table : DataFrame
        The rows in use.
    Z : DataFrame
        Their standardized features.
    scale : Scale
        The weighted means and SDs of the features.
    weights : ndarray or None
        The values of the `weight` column.
    rows : Index
        The row numbers that messages use: as a spreadsheet shows the file, or from 1 for a
        DataFrame.
    skipped : DataFrame
        The incomplete rows that `skip_incomplete` excluded.

    Raises
    ------
    ValueError
        If the file cannot be parsed, or `check_features` rejects a feature.

    Examples
    --------
    >>> import riskclust as rc
    >>> policies = rc.datasets.simulated(500)
    >>> features = ["driver_age", "annual_miles"]
    >>> study = rc.Portfolio(policies, features, weight="exposure")
    >>> fit = rc.kmeans(study.Z, 3, weights=study.weights)
    >>> study.scale.restore(fit.centers).shape
    (3, 2)
    """

    def __init__(
        self,
        source: str | Path | pd.DataFrame,
        features: Iterable[Any],
        weight: Any = None,
        response: Any = None,
        exposure: Any = None,
        *,
        allow: Iterable[Any] = (),
        skip_incomplete: bool = False,
        decimal: str | None = None,
        **reading: Any,
    ) -> None:
        if isinstance(source, pd.DataFrame):
            if reading:
                raise TypeError(
                    f"File options do not apply if source is a DataFrame; got {min(reading)!r}."
                )
            self._path, self._sheet, full_table = None, None, source
            self._row_numbers = pd.RangeIndex(1, len(full_table) + 1, name="row")
        else:
            self._path = Path(source).expanduser()
            self._sheet = read_sheet(source, decimal=decimal, **reading)
            full_table = to_frame(self._sheet, decimal)
            self._row_numbers = (full_table.index + 1).rename("row")
            full_table = full_table.reset_index(drop=True)
        self.weight, self.response, self.exposure = (
            None if name is None else find_column(full_table, name)
            for name in (weight, response, exposure)
        )
        features = [find_column(full_table, name) for name in to_name_list(features)]
        self._allow = to_name_list(allow)
        roles = [name for name in (self.weight, self.response, self.exposure) if name is not None]
        is_complete = full_table[[*features, *roles]].notna().all(axis="columns").to_numpy()
        self._full_table, self._is_used = full_table, is_complete | (not skip_incomplete)
        self.table, self.skipped = full_table[self._is_used], full_table[~self._is_used]
        if self.table.empty:
            missing = "complete rows" if skip_incomplete else "rows"
            raise ValueError(f"the table has no {missing}")
        if self._sheet:
            self.skipped.index = self._row_numbers[~self._is_used]
        self.rows = self._row_numbers[self._is_used]
        self._numbered_table = self.table.set_axis(self.rows)
        self.features = check_features(self._numbered_table, features, self.response, self._allow)
        self.weights = None if weight is None else get_row_weights(self._numbered_table, weight)
        X = pd.DataFrame({x: to_floats(self.table[x]) for x in self.features}, self.table.index)
        self.scale = Scale.fit(X, weights=self.weights)
        self.Z = self.scale.standardize(X)

    def __repr__(self) -> str:
        lines = [f"{len(self.table):,} rows", f"features: {', '.join(map(str, self.features))}"]
        for role in ("weight", "response", "exposure"):
            if (name := getattr(self, role)) is not None:
                lines.append(f"{role}: {name}")
        if len(self.skipped):
            lines.append(f"{len(self.skipped):,} incomplete rows set aside (see .skipped)")
        return "\n".join(lines)

    def compare(self, k: int, **options: Any) -> Comparison:
        """Test whether `k` clusters improve a model of this portfolio's response.

        Parameters
        ----------
        k : int
            The number of clusters, at least 2.
        **options
            Keyword arguments of `rc.compare`. `weight`, `exposure` and `allow` default to this
            portfolio's.

        Returns
        -------
        Comparison
            The deviance and the RMSE of both models in each split.

        Raises
        ------
        ValueError
            If the portfolio has no `response`.

        Examples
        --------
        >>> import riskclust as rc
        >>> policies = rc.datasets.simulated(500)
        >>> features = ["driver_age", "annual_miles"]
        >>> rc.Portfolio(policies, features, response="claims").compare(3, splits=2).model
        'Poisson GLM'
        """
        if self.response is None:
            raise ValueError("Portfolio.compare() requires a response column; got response=None.")
        roles = {"weight": self.weight, "exposure": self.exposure, "allow": self._allow}
        options = roles | options
        return compare(self._numbered_table, self.features, self.response, k, **options)

    def save(self, labels: Any, path: str | Path | None = None) -> Path:
        """Write every row, with a `cluster` column numbered from 1, to a new file.

        Parameters
        ----------
        labels : array-like or Fit
            The cluster of each row of `Z`, from 0.
        path : str or Path, optional
            A path that ends in .csv or .xlsx. Defaults to an unused name beside the input file,
            such as book-clusters.csv, or in the working directory for a DataFrame.

        Returns
        -------
        Path
            The file that was written.

        Raises
        ------
        FileExistsError
            If `path` exists. No file is ever replaced.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> import riskclust as rc
        >>> study = rc.Portfolio(rc.datasets.simulated(100), ["driver_age"])
        >>> with TemporaryDirectory() as directory:
        ...     path = study.save(rc.kmeans(study.Z, 2), f"{directory}/clusters.csv")
        ...     sorted(set(rc.read_table(path).cluster))
        [1, 2]
        """
        clusters = np.full(len(self._full_table), None)
        clusters[self._is_used] = (validate_labels(labels, validate_rows(self.Z)) + 1).tolist()
        path = self._find_output_path() if path is None else Path(path).expanduser()
        if path.exists():
            raise FileExistsError(f"{path} exists already. Save the clusters under a new name.")
        suffix, sheet = path.suffix.lower(), self._sheet
        heading = _find_unused_name("cluster", self._full_table)
        if sheet and sheet.workbook and suffix == self._get_source_suffix():
            cells = {sheet.header + 1: heading}
            cells.update(zip(self._row_numbers, clusters, strict=True))
            unused_column = max(map(get_filled_width, sheet.rows)) + 1
            save_workbook_with_column(path, sheet.workbook, unused_column, cells)
        elif suffix == ".xlsx":
            table = (
                self._build_workbook_table(sheet)
                if sheet
                else _move_index_to_columns(self._full_table)
            )
            rows = zip(*_list_columns(table, None), clusters, strict=True)
            save_workbook(path, [[*table, heading], *rows])
        elif suffix == ".csv":
            added = [heading, *(str(cluster or "") for cluster in clusters.tolist())]
            separator = sheet.separator if sheet and sheet.separator != " " else ","
            save_csv(path, self._iter_text_rows(), added, separator)
        else:
            raise ValueError(f"path must end in .csv or .xlsx; got {path.name!r}.")
        return path

    def _iter_text_rows(self) -> Iterator[Sequence[str]]:
        """Yield the header and then the data rows as text. A file's cells keep their text."""
        if not (sheet := self._sheet):
            table = _move_index_to_columns(self._full_table)
            yield list(map(str, table))
            yield from zip(*(map(str, x) for x in _list_columns(table, "")), strict=True)
            return
        yield sheet.columns
        width, has_equals_sign = len(sheet.columns), b"=" in sheet.data
        for row in compress(sheet.iter_rows(), np.bincount(self._row_numbers)[1:].tolist()):
            needs_cleaning = len(row) != width or (has_equals_sign and '="' in "".join(row))
            yield sheet.normalize_row(row) if needs_cleaning else row

    def _build_workbook_table(self, sheet: Sheet) -> pd.DataFrame:
        """Return the cells as text, except in columns that are in use or convert losslessly."""
        _, *rows = self._iter_text_rows()
        text_table = pd.DataFrame(rows, columns=list_column_names(sheet), dtype=object)
        table = text_table[list(self._full_table)].replace("", None)
        for name, values in self._full_table.select_dtypes("number").items():
            is_plain = text_table[name].str.fullmatch(_PLAIN_NUMBER)[values.notna()].all()
            if is_plain or name in (*self.features, self.weight, self.response, self.exposure):
                table[name] = values.astype(object).where(values.notna(), table[name])
        return table

    def _get_source_suffix(self) -> str:
        """Return the file extension for the source's format: .xlsm, .xlsx or .csv."""
        if self._sheet and self._sheet.workbook:
            return ".xlsm" if self._sheet.name.lower().endswith(".xlsm") else ".xlsx"
        return ".csv"

    def _find_output_path(self) -> Path:
        source, suffix = self._path or Path("portfolio.csv"), self._get_source_suffix()
        stems = _iter_numbered_names(f"{source.stem}-clusters", "-")
        paths = (source.with_name(stem + suffix) for stem in stems)
        return next(path for path in paths if not path.exists())


def _move_index_to_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with its index as columns, unless it is an unnamed default index."""
    if table.index.name is None and table.index.equals(pd.RangeIndex(len(table))):
        return table
    index_names = ["index" if name is None else str(name) for name in table.index.names]
    return table.reset_index(
        names=[_find_unused_name(x, table) for x in index_names], allow_duplicates=True
    )


def _list_columns(table: pd.DataFrame, missing: str | None) -> list[list[Any]]:
    return [
        (x.astype(object).to_numpy(na_value=missing) if x.hasnans else x).tolist()
        for _, x in table.items()
    ]


def _find_unused_name(name: str, table: pd.DataFrame) -> str:
    used_names = {str(column).casefold() for column in table}
    return next(x for x in _iter_numbered_names(name, " ") if x.casefold() not in used_names)


def _iter_numbered_names(name: str, separator: str) -> Iterator[str]:
    """Yield `name`, then `name` with `separator` and 2, 3 and so on."""
    return chain([name], (f"{name}{separator}{number}" for number in count(2)))
