"""The one rule for whether outputs are current.

An assignment's revision is a list of digests of everything that its results depend on. Its outputs
are current while the revision equals the one that was recorded when they were written. So it does
not matter whether a change came from a command, the formgrader, an editor or `git pull`.
"""

import contextlib
import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from msgspec import Struct, field

from autograder.course.course_files import CorruptFileError
from autograder.course.grading.code_digest import compute_code_digest
from autograder.course.paths import AssignmentPaths
from autograder.course.reports import output_files
from autograder.course.storage import JsonFormat
from autograder.course.workspace import CourseDirectory, get_database_path

_IGNORED_NAMES = {"__pycache__", ".ipynb_checkpoints", ".DS_Store", "Thumbs.db"}
# All that a person can edit in the gradebook for one assignment.
_EDITABLE_VALUES_QUERY = """
WITH notebooks AS (
    SELECT n.id, n.flagged, s.timestamp, s.extension FROM submitted_notebook n
    JOIN submitted_assignment s ON s.id = n.assignment_id
    JOIN assignment a ON a.id = s.assignment_id WHERE a.name = :name
), cells AS (
    SELECT c.id FROM base_cell c JOIN notebook n ON n.id = c.notebook_id
    JOIN assignment a ON a.id = n.assignment_id WHERE a.name = :name
)
SELECT * FROM notebooks
UNION ALL SELECT id, duedate, NULL, NULL FROM assignment WHERE name = :name
UNION ALL SELECT id, manual_score, extra_credit, needs_manual_grade FROM grade
    WHERE cell_id IN cells AND coalesce(manual_score, extra_credit) IS NOT NULL
UNION ALL SELECT id, manual_comment, NULL, NULL FROM comment
    WHERE cell_id IN cells AND manual_comment <> ''
ORDER BY 1
"""
_STUDENTS_QUERY = "SELECT id, first_name, last_name FROM student ORDER BY id"


class RecordedRevisions(Struct):
    """grades/records/.last/NAME.revision. Without it, no output counts as current."""

    outputs: list[str] = field(default_factory=list, name="outputs")  # of grades/NAME*
    totals: list[str] = field(default_factory=list, name="totals")  # of grades/totals.csv
    # Relative to the course. They are listed here so that no exercise has to be loaded.
    exercise_files: list[str] = field(default_factory=list, name="exercise_files")


_FORMAT = JsonFormat(RecordedRevisions)


def are_outputs_current(paths: AssignmentPaths) -> bool:
    """Return whether the table, the pages and the files to upload have every change."""
    recorded = read_revisions(paths)
    return _is_same_revision(recorded.outputs, _compute_revision(paths, recorded.exercise_files))


def remove_outdated_outputs(paths: AssignmentPaths) -> list[str]:
    """Delete the upload, the feedback zip and the totals, unless current. Return the messages."""
    messages = []
    if output_files.has_uploads(paths) and not are_outputs_current(paths):
        messages += output_files.remove_uploads(paths)
        messages.append(
            f"The files to upload were out of date. For new ones, run: riskclust grade {paths.name}"
        )
    return remove_outdated_totals(paths) + messages


def remove_outdated_totals(paths: AssignmentPaths) -> list[str]:
    if not output_files.is_in_totals(paths):
        return []
    recorded = read_revisions(paths)
    current = chain(_compute_revision(paths, recorded.exercise_files), [_hash_roster(paths)])
    return [] if _is_same_revision(recorded.totals, current) else output_files.remove_totals(paths)


def remove_all_outdated_outputs(course: CourseDirectory) -> list[str]:
    """Apply `remove_outdated_outputs` to each of `list_assignments`."""
    messages = []
    for paths in list_assignments(course):
        had_totals = output_files.is_in_totals(paths)
        messages += remove_outdated_outputs(paths)
        messages += output_files.list_totals_reminders(paths) if had_totals else []
    return messages


def list_assignments(course: CourseDirectory) -> list[AssignmentPaths]:
    """Return those that were graded in this copy of the course, or decided on in any copy."""
    root = Path(course.root)
    directories = [*root.glob("grades/records/[!.]*/"), *root.glob("decisions/*/")]
    return [AssignmentPaths(course, name) for name in sorted({d.name for d in directories})]


def read_revisions(paths: AssignmentPaths) -> RecordedRevisions:
    with contextlib.suppress(OSError, CorruptFileError):
        return _FORMAT.read(_get_path(paths)) or RecordedRevisions()
    return RecordedRevisions()


def read_current_revision(paths: AssignmentPaths) -> tuple[list[str], list[str]]:
    """Return the recorded exercise files and the current revision, without loading any exercise."""
    exercise_files = read_revisions(paths).exercise_files
    return exercise_files, list(_compute_revision(paths, exercise_files))


def record_outputs(paths: AssignmentPaths, exercise_files: list[str], revision: list[str]) -> None:
    """Store the revision that the assignment's outputs have just been written for."""
    recorded = RecordedRevisions(revision, read_revisions(paths).totals, exercise_files)
    _FORMAT.write(_get_path(paths), recorded)


def record_totals(paths: AssignmentPaths, exercise_files: list[str], revision: list[str]) -> None:
    """Store the assignment's revision that the totals have, and the roster that they list."""
    totals = [*revision, _hash_roster(paths)]
    recorded = RecordedRevisions(read_revisions(paths).outputs, totals, exercise_files)
    _FORMAT.write(_get_path(paths), recorded)


def hash_inputs(paths: AssignmentPaths, exercise_files: Sequence[str]) -> Iterator[str]:
    """Yield the start of the revision: digests of what grading reads and does not write."""
    for locations in list_inputs(paths, exercise_files):
        yield _hash_files(paths, locations)
    yield compute_code_digest()


def hash_marks(paths: AssignmentPaths) -> Iterator[str]:
    """Yield the rest of the revision: digests of the automatic marks and of the gradebook."""
    yield _hash_files(paths, [paths.get_record_path("id").parent])
    yield _hash_query(paths, _EDITABLE_VALUES_QUERY)


def list_inputs(paths: AssignmentPaths, exercise_files: Sequence[str]) -> Iterator[list[Path]]:
    """Yield the decisions, the assignment's definition and the submissions, the quickest first."""
    yield [paths.decisions]
    settings = f"assignments/{paths.name}.toml", *exercise_files
    scripts = sorted(paths.root.glob("*.py"))  # nbgrader_config.py, and any plug-in beside it
    sources = paths.list_files(paths.source, follow_links=True).values()
    yield [*(paths.root / name for name in settings), *scripts, *sources]
    yield [paths.get_submitted_directory(student) for student in sorted(paths.list_submitters())]


def stat_files(locations: Iterable[Path]) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the path and status of each file at or below `locations`."""
    for location in map(str, locations):
        names = [location] if os.path.isfile(location) else []  # noqa: PTH113 (pathlib is slower)
        for directory, subdirectories, files in os.walk(location):
            subdirectories[:] = sorted(set(subdirectories) - _IGNORED_NAMES)
            names += [f"{directory}{os.sep}{name}" for name in sorted({*files} - _IGNORED_NAMES)]
        for name in names:
            with contextlib.suppress(OSError):
                yield name, os.stat(name)  # noqa: PTH116


def _compute_revision(paths: AssignmentPaths, exercise_files: list[str]) -> Iterator[str]:
    return chain(hash_inputs(paths, exercise_files), hash_marks(paths))


def _is_same_revision(recorded: list[str], current: Iterator[str]) -> bool:
    """Compare two revisions, without computing the digests after the first difference."""
    return all(first == second for first, second in zip_longest(recorded, current))


def _hash_roster(paths: AssignmentPaths) -> str:
    content = path.read_bytes() if (path := paths.root / "roster.json").is_file() else b""
    return hashlib.sha256(content + _hash_query(paths, _STUDENTS_QUERY).encode()).hexdigest()


def _hash_query(paths: AssignmentPaths, query: str) -> str:
    """Return a digest of the rows that `query` selects from an SQLite gradebook.

    A gradebook on a server is not queried. Its edits count once a command imports them.
    """
    rows = []
    if (path := get_database_path(paths.course)) and path.is_file():
        # SQLAlchemy takes longer to import than most commands take to run.
        with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(path)) as db:
            rows = db.execute(query, {"name": paths.name}).fetchall()
    return hashlib.sha256(ascii(rows).encode()).hexdigest()


def _hash_files(paths: AssignmentPaths, locations: Iterable[Path]) -> str:
    """Return a digest of each file's relative path, size and modification time."""
    root = str(paths.root)
    files = [
        (name.removeprefix(root), status.st_size, status.st_mtime_ns)
        for name, status in stat_files(locations)
    ]
    return hashlib.sha256(ascii(files).encode()).hexdigest()


def _get_path(paths: AssignmentPaths) -> Path:
    return paths.root / "grades" / "records" / ".last" / f"{paths.name}.revision"
