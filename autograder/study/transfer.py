"""Merging a progress file from another device into the progress store.

A merge retains every row of both stores. Of two rows with the same key, it retains the one with the
higher precedence. So merging is commutative and idempotent.
"""

import json
import sqlite3

from autograder.study.exam_attempt import list_exam_attempts
from autograder.study.progress_store import ProgressStore, SqlStatement
from riskclust.errors import UserError

MAX_BYTES = 50_000_000

_SQLITE_HEADER = b"SQLite format 3\0"
_COLUMN_TYPES = {"TEXT": str, "REAL": float, "INTEGER": int}
_ROW_PRECEDENCE = {
    # The latest self-marking of a written answer; otherwise the first answer.
    "answers": "@revised, -@time, @credit, IFNULL(@worth, 0), IFNULL(@slip_name, '')",
    "exams": "-IFNULL(@handed_in, 1e99), @paper",  # the first submission
    "choices": "@option",
    "drafts": "@time, @value",  # the latest
}


def merge_progress(store: ProgressStore, content: bytes) -> None:
    """Merge the progress file `content` into `store`, or raise UserError and change nothing."""
    if len(content) > MAX_BYTES:
        raise _make_load_error(
            f"it is over {MAX_BYTES // 10**6} MB, which is too large for a progress file"
        )
    if not content.startswith(_SQLITE_HEADER):
        raise _make_load_error("it is not a progress file")
    try:
        incoming = ProgressStore.from_bytes(content)
        statements = [
            statement for table in _ROW_PRECEDENCE for statement in _build_upserts(incoming, table)
        ]
        _validate_rows(incoming)
    except sqlite3.Error as error:  # only SQLite's own errors have a code; schema.py's name a cause
        raise _make_load_error(
            "it is damaged" if hasattr(error, "sqlite_errorcode") else error
        ) from None
    except ValueError, TypeError, LookupError, RecursionError:
        raise _make_load_error("it is damaged") from None
    store.run_statements(*statements)


def _make_load_error(cause: object) -> UserError:
    return UserError(f"That file was not loaded, because {cause}. Your progress is as it was.")


def _build_upserts(incoming: ProgressStore, table: str) -> list[SqlStatement]:
    """Return an upsert for each row of `table` in `incoming`, after checking its column types."""
    schema_sql = 'SELECT name, type, pk, "notnull" FROM pragma_table_info(?)'
    columns = ProgressStore(None).run_query(schema_sql, table)
    names = ", ".join(name for name, *_ in columns)
    if incoming.run_query(schema_sql, table) != columns:
        raise ValueError(f"Table {table!r} does not have the expected columns: {names}.")
    rows = incoming.run_query(f"SELECT {names} FROM {table}")
    for row in rows:
        for value, (_, column_type, *_) in zip(row, columns, strict=True):
            if not isinstance(value, _COLUMN_TYPES[column_type] | None):
                raise TypeError(f"Table {table!r} has {value!r} in a {column_type} column.")
    key = ", ".join(name for name, _, is_primary_key, _ in columns if is_primary_key)
    placeholders = ", ".join(f"?{position}" for position, _ in enumerate(columns, 1))
    incoming_rank, existing_rank = (
        _ROW_PRECEDENCE[table].replace("@", prefix) for prefix in ("excluded.", "")
    )
    sql = f"""INSERT INTO {table} VALUES ({placeholders}) ON CONFLICT ({key})
        DO UPDATE SET ({names}) = ({placeholders}) WHERE ({incoming_rank}) > ({existing_rank})"""
    return [(sql, row) for row in rows]


def _validate_rows(incoming: ProgressStore) -> None:
    """Raise an error if a row has invalid content, which SQLite's integrity check ignores."""
    for (value,) in incoming.run_query("SELECT value FROM drafts"):
        texts = json.loads(value)
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise TypeError(f"A draft's value must be a JSON list of strings; got {value!r}.")
    if incoming.run_query("SELECT 1 FROM answers WHERE credit NOT BETWEEN 0 AND 1"):
        raise ValueError("An answer's credit must be in [0, 1].")
    for attempt in list_exam_attempts(incoming):
        attempt.validate_items()
