"""The part of each system's interface that reads its export, and builds an upload from it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.course.assignments.settings import Assignment
from autograder.course.lms.columns import validate_students
from autograder.course.roster import Roster, Student
from riskclust.errors import UserError
from riskclust.tables import Sheet, find_last_mark, parse_number

CsvRow = list[str]


@dataclass(frozen=True)
class MarkColumn:
    """The index, maximum and decimal separator of an assignment's column in an export."""

    index: int
    maximum: float
    decimal: str


class LmsExport(ABC):
    """The instructor's export from an LMS: the students, and the column of marks to fill."""

    system_name: str
    noun: str  # the system's own word for the file, in lower case
    description: str  # for an error message, with its article and its distinctive columns
    excused = ""  # how the system writes an excusal, if it has any
    upload_instructions: str  # where to import the upload

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.rows, ids = self._parse_rows()
        # By row, in the form of `SubmissionMetadata.account`.
        self.accounts = {row: f"{self.system_name} {ids[row]}" for row in self.rows}
        self.students = [
            student for student in validate_students(sheet, self.rows) if student.listed
        ]

    @staticmethod
    @abstractmethod
    def recognizes(sheet: Sheet) -> bool:
        """Return whether `sheet` is this system's export, judging by its content."""

    @abstractmethod
    def _parse_rows(self) -> tuple[dict[int, Student], dict[int, str]]:
        """Return the students, and the system's ids for them, both keyed by row."""

    @abstractmethod
    def _locate_marks(self, assignment: Assignment) -> tuple[int, str]:
        """Return the index of the assignment's column, and the cell that gives its maximum."""

    @abstractmethod
    def get_rejection_reason(self, row: int, mark_index: int) -> str:
        """Return why the LMS accepts no mark in `row`, or an empty string."""

    @abstractmethod
    def can_overwrite(self, row: int) -> bool:
        """Return whether importing `row` would replace a mark that changed after the export."""

    @abstractmethod
    def get_precision(self) -> int:
        """Return the number of decimal places to which the export rounds marks."""

    @abstractmethod
    def build_upload(
        self, mark_index: int, cells: Mapping[int, str]
    ) -> tuple[list[CsvRow], list[str]]:
        """Return the rows to import, and any notes. `cells` has the new marks, keyed by row."""

    def _select_cells(
        self,
        header_rows: list[int],
        indices: Sequence[int],
        mark_index: int,
        cells: Mapping[int, str],
    ) -> list[CsvRow]:
        """Return `header_rows` and the rows in `cells`, with only the columns in `indices`."""
        selected = []
        for row in (*header_rows, *cells):
            values = self.sheet.rows[row] + [""] * len(self.sheet.columns)
            values[mark_index] = cells.get(row, values[mark_index])
            selected.append([values[index] for index in indices])
        return selected

    def find_mark_column(self, assignment: Assignment) -> MarkColumn:
        mark_index, cell = self._locate_marks(assignment)
        # A maximum is written to fixed places, so 100,000 is a hundred.
        decimal = find_last_mark(cell) or self.sheet.decimal
        decimal = decimal or ("," if self.sheet.separator == ";" else ".")
        maximum = parse_number(cell, decimal)
        if maximum is None or maximum <= 0:
            raise UserError(
                f"{self.sheet.name} gives {cell or 'nothing'} as the maximum for "
                f"{self.sheet.columns[mark_index]!r}. "
                "Give the assignment points, and export it again."
            )
        return MarkColumn(mark_index, maximum, decimal)

    def get_student_id(self, row: int, roster: Roster) -> str:
        """Return the id under which the work of `row` is graded."""
        return (roster.find_by_shared_id(self.rows[row]) or self.rows[row]).id
