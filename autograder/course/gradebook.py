"""Reads and writes the tables of nbgrader's gradebook in batches.

nbgrader creates the tables. Its ORM classes take seconds to import, and commit row by row.
"""

import math
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any
from uuid import uuid4

import sqlalchemy as sql

from autograder.course.course_files import CorruptFileError

type Changes = dict[str, Any]

# riskclust's own tables, which nbgrader ignores. Each has an id and these columns of text.
SNAPSHOT_TABLE, DUE_DATE_TABLE, ROSTER_TABLE = (
    "riskclust_shown_1",
    "riskclust_due_1",
    "riskclust_roster_1",
)
_RISKCLUST_TABLES = {
    SNAPSHOT_TABLE: ["shown"],
    DUE_DATE_TABLE: ["due", "source"],
    ROSTER_TABLE: ["entry"],
}


class _FiniteFloat(sql.TypeDecorator[float]):
    """The type of a score column. Reading any value but a finite number raises `ValueError`."""

    impl, cache_ok = sql.Float, True

    def process_result_value(self, value: Any, dialect: Any) -> float | None:
        if value is not None and not math.isfinite(value := float(value)):
            raise ValueError(f"{value} is not a mark")
        return value


class GradebookRow:
    """One row, with its columns as attributes. Only those that change are written back."""

    def __init__(self, gradebook: Gradebook, table: str, values: dict[str, Any]) -> None:
        vars(self).update(values, _changes=gradebook.changes[table], _file=gradebook.name)

    def __getattr__(self, column: str) -> Any:
        if column.startswith("_"):
            raise AttributeError(column)
        raise CorruptFileError(self._file, f"it has no column {column}")

    def __setattr__(self, column: str, value: Any) -> None:
        if getattr(self, column) != value:
            vars(self)[column] = self._changes.setdefault(self.id, {})[column] = value


class Gradebook:
    """A database connection. Changes are flushed before each query, and persisted by `commit`."""

    def __init__(self, url: str) -> None:
        self._connection = sql.create_engine(url, poolclass=sql.NullPool).connect()
        self.name = Path(self._connection.engine.url.database or "The gradebook").name
        self._tables = sql.MetaData()
        for name, columns in _RISKCLUST_TABLES.items():  # each is created with its first row
            id_ = sql.Column("id", sql.String(32), primary_key=True)
            sql.Table(name, self._tables, id_, *(sql.Column(c, sql.Text) for c in columns))
        self._new_rows: dict[str, dict[str, Changes]] = defaultdict(dict)
        self.changes: dict[str, dict[str, Changes]] = defaultdict(dict)  # by table, then by id

    def select_rows(self, table: str, **filters: str | Collection[str]) -> list[GradebookRow]:
        """Return the rows in which each column in `filters` has the given value, or one of them."""
        self._flush_changes()
        if table in _RISKCLUST_TABLES and not sql.inspect(self._connection).has_table(table):
            return []
        query = self._get_table(table).select().where(*_build_conditions(filters))
        result = self._connection.execute(query)
        names = list(result.keys())
        try:
            return [
                GradebookRow(self, table, dict(zip(names, values, strict=True)))
                for values in result
            ]
        except (ValueError, TypeError) as error:  # SQLite does not enforce column types
            raise CorruptFileError(self.name, f"in the table {table}, {error}") from error

    def add_row(self, table: str, **values: Any) -> GradebookRow:
        """Queue a row for insertion. `id` defaults to a new UUID, and other columns to NULL."""
        values = dict.fromkeys(self._get_table(table).columns.keys()) | {"id": uuid4().hex} | values
        self._new_rows[table][values["id"]] = values
        return GradebookRow(self, table, values)

    def delete_rows(self, table: str, **filters: str | Collection[str]) -> None:
        self._flush_changes()
        self._connection.execute(self._get_table(table).delete().where(*_build_conditions(filters)))

    def commit(self) -> None:
        self._flush_changes()
        self._connection.commit()

    def get_data_version(self) -> object:
        """Return a value that changes when another connection commits, or None unless SQLite."""
        if self._connection.dialect.name != "sqlite":
            return None
        return self._connection.exec_driver_sql("PRAGMA data_version").scalar()

    def close(self) -> None:
        self._connection.close()

    def _get_table(self, name: str) -> sql.Table:
        if name not in self._tables.tables:
            # SQLite has no interval type, so reflection cannot infer this column's type.
            interval_columns = (
                [sql.Column("extension", sql.Interval)] if name == "submitted_assignment" else []
            )
            table = sql.Table(
                name,
                self._tables,
                *interval_columns,
                autoload_with=self._connection,
                resolve_fks=False,
            )
            for column in table.columns:
                if isinstance(column.type, sql.Float):
                    column.type = _FiniteFloat()
        return self._tables.tables[name]

    def _flush_changes(self) -> None:
        for name, rows in self._new_rows.items():  # a row's parent was added before it
            if name in _RISKCLUST_TABLES:
                self._get_table(name).create(self._connection, checkfirst=True)
            new_rows = [row | self.changes[name].pop(id_, {}) for id_, row in rows.items()]
            self._connection.execute(self._get_table(name).insert(), new_rows)
        self._new_rows.clear()
        for name, changed in self.changes.items():
            batches = defaultdict(list)
            for id_, values in changed.items():
                batches[frozenset(values)].append({"row": id_, **values})
            for batch in batches.values():
                table = self._get_table(name)
                update = table.update().where(table.c.id == sql.bindparam("row"))
                self._connection.execute(update, batch)
            changed.clear()


def _build_conditions(filters: dict[str, str | Collection[str]]) -> list[Any]:
    return [
        sql.column(name).in_([values] if isinstance(values, str) else list(values))
        for name, values in filters.items()
    ]
