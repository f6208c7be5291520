"""The learner's progress, in an SQLite file that is safe under concurrent writes and crashes.

Reading never creates the file. An unusable file is left unchanged, and the store continues in
memory. Each write retries the file, and flushes the unsaved statements once it is usable.
"""

import contextlib
import hashlib
import json
import math
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

from autograder.study.schema import (
    FORMAT_VERSION,
    check_integrity,
    read_format_version,
    upgrade_schema,
)

WHOLE_QUESTION = "*"
"""The step name that records a revealed solution. Later answers to that version do not count."""

_LOCK_TIMEOUT_SECONDS = 10  # to wait for another notebook's write

SqlStatement = tuple[str, Sequence[Any]]
NamedSlip = tuple[str, str, str]
"""A slip's id, name and lesson."""
Fields = dict[str, list[str]]
"""The typed or checked values of the inputs with each name, in document order."""


@dataclass(frozen=True)
class ExerciseAttempt:
    """The learner's first answers to one version of an exercise."""

    exercise: str
    time: float
    credit: float  # from 0 to 1
    is_finished: bool = True  # whether every step was answered, or one was missed


def hash_givens(givens: Mapping[str, Any]) -> str:
    """Return the digest that identifies a version of an exercise in the store."""
    return hashlib.sha256(json.dumps(givens, sort_keys=True).encode()).hexdigest()[:16]


def build_answer_insert(
    exercise: str,
    givens: Mapping[str, Any],
    step: str,
    credit: float,
    slip: NamedSlip | None = None,
    *,
    worth: float = 1,
    timestamp: float | None = None,
) -> SqlStatement:
    """Return SQL that stores an answer, unless `step` has one or the solution was revealed.

    `credit` is the fraction of the question that was earned, and `worth` the fraction available.
    """
    row = (
        exercise,
        hash_givens(givens),
        step,
        timestamp or time.time(),
        credit,
        *(slip or [None] * 3),
    )
    sql = """INSERT OR IGNORE INTO answers SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, 0
        WHERE NOT EXISTS (SELECT 1 FROM answers WHERE (exercise, version, step) = (?1, ?2, '*'))"""
    return sql, (*row, worth)


def build_answer_update(
    exercise: str,
    givens: Mapping[str, Any],
    step: str,
    credit: float,
    timestamp: float | None = None,
) -> SqlStatement:
    """Return SQL that changes the `credit` of a self-marked answer.

    With `timestamp`, it applies only to an answer that was given at that time.
    """
    sql = """UPDATE answers SET credit = ?1, revised = MAX(?2, revised + 0.001)
        WHERE (exercise, version, step, time) = (?3, ?4, ?5, IFNULL(?6, time)) AND credit != ?1"""
    return sql, (credit, time.time(), exercise, hash_givens(givens), step, timestamp)


class ProgressStore:
    """One learner's answers, exams and drafts."""

    def __init__(self, path: Path | str | None) -> None:
        """If `path` is None, the store is in memory only."""
        self.path = None if path is None else Path(path).absolute()
        self.error_message = ""  # why the file is not in use, for the learner to read
        self._memory = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._lock = threading.Lock()  # a form's messages may arrive on a thread of their own
        self._is_verified = False
        self._unsaved: list[SqlStatement] = []  # executed in memory only

    @classmethod
    def from_bytes(cls, content: bytes) -> ProgressStore:
        """Return an in-memory store with the file `content`. Raise `sqlite3.Error` if corrupt."""
        store = cls(None)
        store._memory.deserialize(content)
        check_integrity(store._memory)
        return store

    def to_bytes(self) -> bytes:
        """Return the store as the content of an SQLite file."""
        self.run_query("SELECT 1")  # upgrades the format, or sets `error_message`
        with self._lock:
            if self.path and self.path.exists() and not self.error_message:
                with _open_database(self.path, _LOCK_TIMEOUT_SECONDS) as database:
                    return database.serialize()
            return self._memory.serialize()

    def run_query(self, sql: str, *values: object) -> list[Any]:
        return self._execute_statements([(sql, values)], is_write=False)

    def run_statements(self, *statements: SqlStatement) -> None:
        """Execute `statements` in one transaction."""
        if statements:
            self._execute_statements(statements, is_write=True)

    def list_attempts(self) -> list[ExerciseAttempt]:
        """Return all attempts, oldest first."""
        return sorted(self._iter_attempts("1"), key=lambda attempt: attempt.time)

    def find_attempt(self, exercise: str, givens: Mapping[str, Any]) -> ExerciseAttempt | None:
        matches = self._iter_attempts("exercise = ? AND version = ?", exercise, hash_givens(givens))
        return next(matches, None)

    def list_frequent_slips(self, since: float) -> list[tuple[str, str, int]]:
        """Return the name, lesson and count of the five most frequent slips after `since`."""
        return self.run_query(
            "SELECT slip_name, slip_lesson, COUNT(*) FROM answers WHERE slip NOT NULL AND time > ? "
            "GROUP BY slip ORDER BY COUNT(*) DESC, MAX(time) DESC LIMIT 5",
            since,
        )

    def read_draft(self, page: str) -> Fields:
        """Return the input values and the other state last stored for `page`."""
        rows = self.run_query("SELECT name, value FROM drafts WHERE page = ?", page)
        return {name: json.loads(value) for name, value in rows}

    def read_draft_text(self, page: str, name: str) -> str:
        """Return the single value under `name` in the draft of `page`, or an empty string."""
        return "".join(self.read_draft(page).get(name, []))

    def update_draft(self, page: str, fields: Fields) -> None:
        """Store `fields` in the draft of `page`, leaving its other names unchanged."""
        # The timestamp always increases, even if the old one is from a device whose clock is ahead.
        sql = """INSERT INTO drafts VALUES (?, ?, ?, ?) ON CONFLICT (page, name)
            DO UPDATE SET value = excluded.value, time = MAX(excluded.time, time + 0.001)"""
        now = time.time()
        self.run_statements(
            *((sql, (page, name, now, json.dumps(fields[name]))) for name in fields)
        )

    def _iter_attempts(self, condition: str, *values: object) -> Iterator[ExerciseAttempt]:
        rows = self.run_query(
            f"SELECT exercise, version, step, time, credit, IFNULL(worth, 1) FROM answers "
            f"WHERE {condition} ORDER BY exercise, version, time, step = '*'",
            *values,
        )
        for (exercise, _), group in groupby(rows, key=lambda row: row[:2]):
            _, _, steps, times, credits, worths = zip(*group, strict=True)
            # Steps count until the solution is revealed. Whole-question credit, which an exam
            # gives, counts only if it came first.
            counted_step_count = (
                len(list(takewhile(lambda step: step != WHOLE_QUESTION, steps))) or 1
            )
            is_finished = 0 in credits or math.fsum(worths) > 0.999
            yield ExerciseAttempt(
                exercise, times[0], math.fsum(credits[:counted_step_count]), is_finished
            )

    def _execute_statements(self, statements: Sequence[SqlStatement], is_write: bool) -> list[Any]:
        """Execute `statements` on the file, or in memory if the file is absent or unusable."""
        with self._lock:
            if self.path and (is_write or not self.error_message):
                try:
                    if is_write or self.path.exists():
                        return self._execute_on_disk(self.path, statements, is_write)
                except (sqlite3.Error, OSError) as error:
                    if not self.error_message:
                        self._switch_to_memory(self.path, error)
            rows = _run_transaction(self._memory, statements, is_write)
            if is_write and self.error_message:
                self._unsaved += statements
            return rows

    def _execute_on_disk(
        self, path: Path, statements: Sequence[SqlStatement], is_write: bool
    ) -> list[Any]:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _open_database(path, 0 if self.error_message else _LOCK_TIMEOUT_SECONDS) as database:
            if self.error_message or not self._is_verified:
                check_integrity(database)
            rows = _run_transaction(database, [*self._unsaved, *statements], is_write)
        self._is_verified, self._unsaved, self.error_message = True, [], ""
        return rows

    def _switch_to_memory(self, path: Path, error: Exception) -> None:
        """Set `error_message`, and copy the file into memory if it can still be read."""
        self.error_message = (
            f"Your progress is not being saved, because {path} cannot be used: {error}. "
            "The file is left as it is. Put it right or move it away, and your next answer will "
            "save all that you have done meanwhile."
        )
        with (
            contextlib.suppress(sqlite3.Error),
            contextlib.closing(
                sqlite3.connect(f"{path.as_uri()}?mode=ro", timeout=0, uri=True)
            ) as database,
        ):
            copy = ProgressStore.from_bytes(database.serialize())
            copy.list_attempts()
            self._memory.deserialize(copy.to_bytes())


def _open_database(path: Path, timeout: float) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(path, timeout=timeout, isolation_level=None))


def _run_transaction(
    database: sqlite3.Connection, statements: Iterable[SqlStatement], is_write: bool
) -> list[Any]:
    """Upgrade `database` if needed, execute `statements`, and return the rows of the last one."""
    with database:
        database.execute(
            "BEGIN IMMEDIATE"
            if is_write or read_format_version(database) < FORMAT_VERSION
            else "BEGIN"
        )
        upgrade_schema(database)
        rows = []
        for sql, values in statements:
            rows = database.execute(sql, values).fetchall()
        return rows


_get_cached_store = cache(ProgressStore)


def get_default_store() -> ProgressStore:
    """Return the current user's store, as RISKCLUST_HOME and RISKCLUST_PROGRESS configure it."""
    if os.environ.get("RISKCLUST_PROGRESS", "").lower() == "off":
        return _get_cached_store(None)
    if not (home := os.environ.get("RISKCLUST_HOME")):
        from platformdirs import user_data_dir

        home = user_data_dir("riskclust", appauthor=False)
    return _get_cached_store(Path(home).expanduser().absolute() / "progress.sqlite")
