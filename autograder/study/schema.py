"""The schema of a progress file, and its migrations."""

import sqlite3

# Entry N migrates a file from version N to N + 1. A released entry must never change.
_MIGRATIONS = (
    (
        """CREATE TABLE answers (
            exercise TEXT NOT NULL, version TEXT NOT NULL, step TEXT NOT NULL,
            time REAL NOT NULL, credit REAL NOT NULL, slip TEXT, slip_name TEXT, slip_lesson TEXT,
            PRIMARY KEY (exercise, version, step))""",
        """CREATE TABLE exams (
            id INTEGER PRIMARY KEY, seed INTEGER NOT NULL, paper TEXT NOT NULL,
            started REAL NOT NULL, deadline REAL NOT NULL, handed_in REAL)""",
        """CREATE TABLE choices (
            exam INTEGER NOT NULL, number INTEGER NOT NULL, option INTEGER NOT NULL,
            PRIMARY KEY (exam, number))""",
    ),
    (
        "ALTER TABLE answers ADD COLUMN worth REAL",
        "ALTER TABLE answers ADD COLUMN revised REAL NOT NULL DEFAULT 0",
        "ALTER TABLE exams ADD COLUMN syllabus TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE choices RENAME TO old_choices",
        """CREATE TABLE choices (
            exam INTEGER NOT NULL, number INTEGER NOT NULL, time REAL NOT NULL,
            option INTEGER NOT NULL, PRIMARY KEY (exam, number, time))""",
        # An exam's id becomes its start in microseconds, which is the same in every copy.
        """INSERT INTO choices
            SELECT CAST(started * 1e6 AS INTEGER), number, IFNULL(handed_in, started), option
            FROM old_choices JOIN exams ON exam = id""",
        "UPDATE exams SET id = CAST(started * 1e6 AS INTEGER)",
        "DROP TABLE old_choices",
        """CREATE TABLE drafts (
            page TEXT NOT NULL, name TEXT NOT NULL, time REAL NOT NULL, value TEXT NOT NULL,
            PRIMARY KEY (page, name))""",
    ),
)

FORMAT_VERSION = len(_MIGRATIONS)


def read_format_version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def check_integrity(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("it is damaged")


def upgrade_schema(database: sqlite3.Connection) -> None:
    """Migrate `database` to `FORMAT_VERSION`, inside the caller's transaction."""
    version = read_format_version(database)
    if version > FORMAT_VERSION:
        raise sqlite3.DatabaseError("a newer riskclust wrote it, so upgrade this one")
    if version < FORMAT_VERSION:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        if (version > 0 and "answers" not in tables) or (version <= 0 and (tables or version)):
            raise sqlite3.DatabaseError("it is not a progress record")
        for statements in _MIGRATIONS[version:]:
            for sql in statements:
                database.execute(sql)
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
