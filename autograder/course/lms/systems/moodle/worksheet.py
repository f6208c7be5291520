"""Moodle's grading worksheet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from autograder.course.assignments.settings import Assignment
from autograder.course.lms.columns import find_column
from autograder.course.lms.export import CsvRow, LmsExport
from autograder.course.lms.systems.moodle import text as moodle_text
from autograder.course.lms.systems.moodle.columns import locate_columns
from autograder.course.roster import Student, normalize_name, split_name
from riskclust.errors import UserError
from riskclust.tables import Sheet

_PARTICIPANT = re.compile(r"(\D+)(\d{1,20})")
_ALLOW_UPDATING = (
    'When you upload the worksheet, tick "Allow updating records that have been modified more '
    'recently in Moodle than in the spreadsheet". Moodle cannot parse its own dates in this '
    "language, and would otherwise skip the students who already have a grade or feedback."
)


class Worksheet(LmsExport):
    """A grading worksheet, in any language."""

    system_name = "Moodle"
    noun = "worksheet"
    description = "a Moodle grading worksheet (Identifier, ..., Grade, Maximum Grade)"
    upload_instructions = "In Moodle's grading actions, choose Upload grading worksheet"

    def __init__(self, sheet: Sheet) -> None:
        self.columns = locate_columns(sheet)
        self.numbers: dict[int, str] = {}  # each participant's, by row
        super().__init__(sheet)
        self.rows_by_number = {number: row for row, number in self.numbers.items()}

    def _parse_rows(self) -> tuple[dict[int, Student], dict[int, str]]:
        sheet, rows = self.sheet, {}
        for row in sheet.body:
            identifier = self.get_cell(row, self.columns.identifier)
            if not (match := _PARTICIPANT.fullmatch(identifier)):
                raise UserError(
                    f"{sheet.name}, line {sheet.lines[row]}: {identifier!r} is not an identifier "
                    "such as 'Participant 12'."
                )
            self.hidden_name, self.numbers[row] = match.groups()
            name = self.get_cell(row, self.columns.name)
            if name.startswith(identifier):  # blind marking, for one who may see through it
                name = name.removeprefix(identifier).strip(" ()")
            ids = [id_ for index in self.columns.ids if (id_ := self.get_cell(row, index))]
            email = self.get_cell(row, self.columns.email)
            if ids or email or name:
                # A participant's number holds for one assignment, so any other id is preferred.
                id_ = ids[0] if ids else email or match[2]
                rows[row] = Student(id_, *split_name(name), email=email, aliases=tuple(ids[1:]))
            else:
                rows[row] = Student(f"participant-{match[2]}", listed=False)
        return rows, self.numbers

    @staticmethod
    def recognizes(sheet: Sheet) -> bool:
        if find_column(sheet, "maximumgrade") is not None:
            return True
        if not all(_PARTICIPANT.fullmatch(sheet.cells(row)[0]) for row in sheet.body):
            return False
        columns = locate_columns(sheet)
        if None in (columns.status, columns.graded):
            return False
        # A scale has no maximum, so there the header must be like "Last modified (grade)".
        return bool(columns.maximum) or sheet.columns[columns.graded or 0].endswith((")", "）"))

    def get_cell(self, row: int, index: int | None) -> str:
        """Return the cell, or an empty string if `index` is None."""
        return "" if index is None else self.sheet.cells(row)[index]

    def _locate_marks(self, assignment: Assignment) -> tuple[int, str]:
        if self.columns.maximum is None or self.columns.grade is None:
            raise UserError(
                f"{self.sheet.name} has no maximum grade. In Moodle, set the assignment's "
                "grade type to Point, and download the worksheet again."
            )
        return self.columns.grade, self.get_cell(self.sheet.body[0], self.columns.maximum)

    def get_precision(self) -> int:
        """Moodle rounds every grade and the maximum to the grade item's number of decimals."""
        indices = (self.columns.grade, self.columns.maximum)
        cells = (self.get_cell(row, index) for row in self.rows for index in indices)
        return max(len(re.sub(r"^.*[.,]|^[^.,]*$", "", cell)) for cell in cells)

    def get_rejection_reason(self, row: int, mark_index: int) -> str:
        is_locked = moodle_text.is_no(self.get_cell(row, self.columns.changeable))
        return "the grade is locked in Moodle" if is_locked else ""

    def can_overwrite(self, row: int) -> bool:
        """Moodle parses only English timestamps, and skips any other row that has one.

        The option that imports such a row also turns off the check for later changes.
        """
        graded = self.get_cell(row, self.columns.graded)
        return graded not in ("", "-") and not moodle_text.parse_timestamp(graded)

    def build_upload(
        self, mark_index: int, cells: Mapping[int, str]
    ) -> tuple[list[CsvRow], list[str]]:
        """Omit the trailing feedback comments column, which an import would also write."""
        required = (self.columns.identifier, mark_index, self.columns.graded or 0)
        is_in_order = required == tuple(sorted(required))
        indices = range(required[-1] + 1 if is_in_order else len(self.sheet.columns))
        notes = [_ALLOW_UPDATING] if any(map(self.can_overwrite, cells)) else []
        return self._select_cells([self.sheet.header], indices, mark_index, cells), notes

    def find_individual(self, name: str, number: str) -> int | None:
        """Return the row for one student's directory, or None: `number` can be a group's."""
        if (row := self.rows_by_number.get(number)) is None:
            return None
        spellings = self.rows[row].list_spellings()
        if normalize_name(name) in {*spellings, normalize_name(self.hidden_name)}:
            return row
        if self.columns.group is not None:
            return None
        # Zip tools recode or transliterate the characters that are not ASCII.
        ascii_runs = re.findall(r"[A-Za-z0-9]+", self.rows[row].name)
        is_recoded = re.search(".*".join(ascii_runs), name)
        return row if is_recoded or any(s in normalize_name(name) for s in spellings) else None

    def get_members(self, group: str) -> list[int]:
        return self._groups.get(normalize_group_name(group), [])

    def get_group(self, row: int) -> str:
        return self.get_cell(row, self.columns.group)

    @cached_property
    def _groups(self) -> dict[str, list[int]]:
        groups = defaultdict(list)
        for row in self.rows:
            if name := normalize_group_name(self.get_group(row)):
                groups[name].append(row)
        return groups


def normalize_group_name(name: str) -> str:
    """Return `name` without the characters that Moodle changes or drops in a directory name."""
    return re.sub(r"""amp;|[\s_&<>"'`|:\\/]""", "", unicodedata.normalize("NFC", name))
