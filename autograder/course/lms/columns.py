"""Finds a table's columns by name, and validates the students in its rows."""

import re
from collections.abc import Callable

from autograder.course.course_files import DIRECTORY_NAME_RULE, is_valid_directory_name
from autograder.course.roster import Student, normalize_name
from autograder.in_notebook.ids import normalize_id
from riskclust.errors import UserError
from riskclust.tables import Sheet

MAX_STUDENTS = 20_000


def find_column(sheet: Sheet, spellings: str) -> int | None:
    """Return the index of the first of the space-separated `spellings` in `sheet`, or None."""
    names = [normalize_name(name) for name in sheet.columns]
    for spelling in spellings.split():
        if names.count(spelling) > 1:
            duplicate = sheet.columns[names.index(spelling)]
            raise UserError(f"{sheet.name} has two columns named {duplicate!r}. Keep one.")
        if spelling in names:
            return names.index(spelling)
    return None


def make_cell_getter(sheet: Sheet, spellings: str) -> Callable[[int], str]:
    """Return a function from a row to its cell in the column, or to "" if there is no column."""
    index = find_column(sheet, spellings)
    return lambda row: "" if index is None else sheet.cells(row)[index]


def validate_students(sheet: Sheet, students: dict[int, Student]) -> list[Student]:
    """Check that each id in `students` is a unique directory name, and drop repeated rows."""
    if not students:
        raise UserError(f"{sheet.name} lists no students.")
    if len(students) > MAX_STUDENTS:
        raise UserError(f"{sheet.name} lists more than {MAX_STUDENTS:,} students.")
    first_rows: dict[str, int] = {}
    for row, student in students.items():
        location = f"{sheet.name}, line {sheet.lines[row]}"
        if not student.id:
            raise UserError(f"{location}: {student.name or 'this student'} has no id.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student.id, re.IGNORECASE):
            raise UserError(
                f"{location}: a spreadsheet has rounded the id to {student.id}. "
                "Export the list again, with the ids as text."
            )
        if not is_valid_directory_name(student.id):
            raise UserError(
                f"{location}: the id {student.id!r:.60} cannot name a folder. {DIRECTORY_NAME_RULE}"
            )
        first = first_rows.setdefault(normalize_id(student.id), row)
        if students[first] != student:
            raise UserError(f"{location}: the id {student.id} is on line {sheet.lines[first]} too.")
    return [students[row] for row in first_rows.values()]
