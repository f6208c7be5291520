"""Loads a course's nbgrader configuration, and creates, opens and locks its gradebook."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, closing, contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from urllib.parse import unquote

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from traitlets.config import Application, Config
from traitlets.config.loader import LazyConfigValue
lazy import sqlalchemy as sql
lazy from alembic.migration import MigrationContext
lazy from alembic.script import ScriptDirectory
lazy from nbgrader import api, dbutil
lazy from sqlalchemy.exc import DBAPIError, NoSuchTableError

from riskclust.errors import UserError
from riskclust.files import replace_atomically
lazy from autograder.course.gradebook import Gradebook


@dataclass
class CourseDirectory:
    """The settings and defaults of nbgrader's `CourseDirectory`, without its slow import."""

    config: Config
    root: str = "."
    course_id: str = ""
    db_url: str = ""
    directory_structure: str = os.sep.join(["{nbgrader_step}", "{student_id}", "{assignment_id}"])  # noqa: PTH118
    source_directory: str = "source"
    release_directory: str = "release"
    submitted_directory: str = "submitted"
    autograded_directory: str = "autograded"
    feedback_directory: str = "feedback"
    solution_directory: str = "solution"
    student_id_exclude: str = ""
    ignore: Sequence[str] = (".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback")

    def format_path(self, nbgrader_step: str, student_id: str, assignment_id: str) -> str:
        return os.path.join(self.root, self.directory_structure.format(**locals()))  # noqa: PTH118


def load_course_directory(root: Path) -> CourseDirectory:
    """Return the settings that the `nbgrader` command would use in `root`."""
    if str(root) not in sys.path:
        sys.path.append(str(root))  # as nbgrader does, for plugins in the course directory
    loader = Application(raise_config_file_errors=True)
    with chdir(root):
        try:
            loader.load_config_file("nbgrader_config.py", [str(root), *jupyter_config_path()])
        except Exception as error:
            raise UserError(f"nbgrader_config.py failed: {error}") from error
        directory, settings = CourseDirectory(loader.config), loader.config.CourseDirectory
        for name in {field.name for field in fields(directory)}.intersection(settings):
            if isinstance(value := settings[name], LazyConfigValue):  # as `ignore.append` makes
                value = value.get_value(list(getattr(directory, name)))
            setattr(directory, name, value)
        directory.root = str(Path(directory.root).absolute())
    directory.db_url = directory.db_url or build_sqlite_url(Path(directory.root, "gradebook.db"))
    return directory


def build_sqlite_url(path: Path) -> str:
    """Escape the two characters that SQLAlchemy interprets in a URL's path."""
    return "sqlite:///" + str(path).replace("%", "%25").replace("?", "%3F")


def get_database_path(directory: CourseDirectory) -> Path | None:
    """Return the gradebook's SQLite file, or None if the database is on a server."""
    scheme, _, path = directory.db_url.partition("?")[0].partition(":///")
    return Path(directory.root, unquote(path)) if scheme.startswith("sqlite") else None


def is_gradebook_missing(directory: CourseDirectory) -> bool:
    path = get_database_path(directory)
    return path is not None and not path.is_file()


def make_gradebook(directory: CourseDirectory) -> None:
    """Create nbgrader's tables, unless they exist."""
    with chdir(directory.root), _translate_database_errors(directory):
        if (file := get_database_path(directory)) and not file.is_file():
            with replace_atomically(file) as temporary_path:  # nbgrader cannot repair partial files
                _make_tables(build_sqlite_url(temporary_path), directory.course_id)
        else:
            _make_tables(directory.db_url, directory.course_id)


def _make_tables(url: str, course_id: str) -> None:
    """Create the tables. Stamping the schema version here avoids a slow `alembic` subprocess."""
    with sql.create_engine(url, poolclass=sql.NullPool).begin() as connection:
        if not sql.inspect(connection).get_table_names():
            versions = ScriptDirectory(dbutil.ALEMBIC_DIR)
            MigrationContext.configure(connection).stamp(versions, "head")
    api.Gradebook(url, course_id).close()


@contextmanager
def open_gradebook(directory: CourseDirectory) -> Iterator[Gradebook]:
    if (file := get_database_path(directory)) and not file.is_file():
        raise UserError(
            f"There is no {file.name} in {file.parent}. Change to your course's folder, and "
            "release an assignment before you grade it. In a clone, grade the download first."
        )
    with _translate_database_errors(directory):
        with chdir(directory.root):
            gradebook = Gradebook(directory.db_url)
        with closing(gradebook):
            yield gradebook


@contextmanager
def open_locked_gradebook(directory: CourseDirectory) -> Iterator[Gradebook]:
    """Open the gradebook, holding a lock that excludes other riskclust commands."""
    lock = FileLock(Path(directory.root, ".riskclust.lock"), timeout=0)
    try:
        with open_gradebook(directory) as gradebook, lock:
            yield gradebook
    except Timeout as error:
        raise UserError("Another riskclust command is at work in this course.") from error


@contextmanager
def _translate_database_errors(directory: CourseDirectory) -> Iterator[None]:
    """Convert database errors to a `UserError` that names the gradebook."""
    name = file.name if (file := get_database_path(directory)) else "The gradebook"
    try:
        yield
    except DBAPIError as error:
        raise UserError(f"{name} could not be used: {error.orig}.") from error
    except NoSuchTableError as error:
        raise UserError(f"{name} has no table {error}. Restore it from a backup.") from error
