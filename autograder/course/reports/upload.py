"""grades/NAME-upload.csv: the final marks that the instructor's export does not have yet."""

import copy
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from pathlib import Path

from msgspec.structs import replace

from autograder.course.assignments.settings import Assignment
from autograder.course.lms.export import LmsExport, MarkColumn
from autograder.course.lms.registry import get_system
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.reports.upload_record import UploadRecord, compute_digest
from autograder.course.roster import Roster
from autograder.course.scoring.results import Result, Status
from autograder.formatting import format_count, format_truncated_list
from riskclust.errors import UserError
from riskclust.tables import Sheet, parse_number

_CENT = Decimal("0.01")


@dataclass(frozen=True)
class UploadContext:
    """The circumstances of one run that decide whether its export is current."""

    export_path: Path | None = None  # None if the export is the one stored in the record
    lms_unchanged: bool = False  # the instructor confirms that the LMS has the export's marks
    upload_exists: bool = False  # the last upload has not been withdrawn


@dataclass(frozen=True)
class Upload:
    """The marks to import. The caller writes `sheet`, if there is one, and always `record`."""

    sheet: Sheet | None
    record: UploadRecord  # the previous record, with this export and these marks added
    notes: list[str]
    instructions: str = ""  # where to import `sheet`
    mark_count: int = 0
    question: str = ""  # if the sheet is withheld, what the instructor must confirm


class UploadBuilder:
    """Selects the marks to import. A mark that no earlier upload had is never replaced.

    Any upload may have been imported, and its marks changed in the LMS afterwards. So once there
    has been one, a row that can overwrite a mark is written only from an export that is current:
    a new one that shows the last upload's import, or that the instructor confirms.
    """

    def __init__(
        self,
        export: LmsExport,
        assignment: Assignment,
        record: UploadRecord,
        context: UploadContext,
    ) -> None:
        self.export, self._record, self._context = export, record, context
        self._name, self._column = assignment.name, export.find_mark_column(assignment)
        self._precision = export.get_precision()
        self._lms_marks, stored_marks = _read_marks(export, assignment), {}
        with suppress(UserError):  # the stored export may be for another column
            if stored_export := record.parse_export():
                stored_marks = _read_marks(stored_export, assignment)
        self._digest = compute_digest(self._lms_marks)
        self._is_known = self._digest in record.seen or self._lms_marks == stored_marks
        self._is_superseded = self._is_known and self._lms_marks != stored_marks
        self._is_current = context.lms_unchanged or self._is_after_last_upload(stored_marks)

    def build_upload(
        self,
        results: Sequence[Result],
        roster: Roster,
        metadata_by_student: Mapping[str, SubmissionMetadata],
    ) -> Upload:
        """Return the upload for `results`. Neither this builder nor its record is modified."""
        export, source, lms = self.export, self.export.sheet, self.export.system_name
        cells, offered, notes = self._select_marks(results, roster, metadata_by_student)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        seen = self._record.seen | {self._digest: self._record.seen.get(self._digest, now)}
        record = replace(self._record, seen=seen, offered=offered)
        if self._is_current or not self._is_superseded:
            record = replace(
                record,
                export_name=source.name,
                export_text=source.text,
                export_encoding=source.encoding,
            )
        if not cells:
            return Upload(None, record, [*notes, f"There are no new marks to upload to {lms}."])
        changes = {export.accounts[row]: mark for row, mark in cells.items()}
        can_overwrite = any(map(export.can_overwrite, cells))
        if can_overwrite and not (self._is_current or self._is_repeated_upload(offered, changes)):
            question = f"Are this assignment's marks in {lms} still exactly as in {source.name}?"
            return Upload(
                None, record, notes + self._explain_withholding(len(cells)), question=question
            )

        offered = offered | {a: _add_offer(offered[a], mark) for a, mark in changes.items()}
        replaced = {account: self._lms_marks.get(account, "") for account in changes}
        record, sheet = replace(record, offered=offered, replaced=replaced), copy.copy(source)
        sheet.rows, format_notes = export.build_upload(self._column.index, cells)
        notes += format_notes
        if can_overwrite:
            notes.append("Import the marks only once. For later changes, make a new export.")
        elif not self._is_current:
            notes.append(
                f"The upload is made from {source.name}, and {lms} skips each row that was graded "
                f"since, by an import too. If any was, download a new {export.noun}, and run: "
                f"riskclust grade {self._name} --fill {export.noun.upper()}.csv"
            )
        return Upload(sheet, record, notes, export.upload_instructions, len(cells))

    def _select_marks(
        self,
        results: Sequence[Result],
        roster: Roster,
        metadata_by_student: Mapping[str, SubmissionMetadata],
    ) -> tuple[dict[int, str], dict[str, list[str]], list[str]]:
        """Return the marks to send by row, `offered` as the export updates it, and any notes."""
        export, lms, column_index = self.export, self.export.system_name, self._column.index
        remaining = {result.student: result for result in results}
        divided = self._find_divided_groups(results, metadata_by_student)
        cells, offered = {}, dict(self._record.offered)
        students_by_note: dict[str, list[str]] = defaultdict(list)
        for row, account in export.accounts.items():
            student = export.get_student_id(row, roster)
            result = remaining.pop(student, None)
            cell, mark = export.sheet.cells(row)[column_index], self._format_mark(result)
            history = offered.get(account, [])
            imported = [earlier for earlier in history if self._is_displayed_as(cell, earlier)]
            if imported and self._is_current:  # a later reversion in the LMS is a manual edit
                last_index = len(history) - 1 - history[::-1].index(imported[0])
                history = history[last_index:]
            offered[account] = history
            # The uploaded marks that the LMS may have now. A rounded cell can match several.
            possible = {*imported, *([] if self._is_current else history[-1:])}

            if not mark:
                if result and result.status is Status.EXCUSED:
                    note = f"Excused, which you must set in {lms} yourself"
                    students_by_note[note].append(student)
                if possible:
                    note = f"No mark now, but {lms} may have an earlier one"
                    students_by_note[note].append(student)
            elif self._is_displayed_as(cell, mark) and possible <= {mark}:
                if _normalize_mark(cell) == _normalize_mark(mark):
                    offered[account] = _add_offer(history, mark)
            elif cause := export.get_rejection_reason(row, column_index) or divided.get(student):
                students_by_note[f"Not uploaded, as {cause}"].append(student)
            elif account in self._lms_marks and not imported:
                note = f"Left as changed in {lms} (to replace a mark, clear it in the export)"
                students_by_note[note].append(f"{student} ({cell} there, {mark} here)")
            else:
                cells[row] = mark
                if result and (result.score or 0) > result.max_score:
                    students_by_note["Cut to the maximum"].append(student)
        absent = [student for student, result in remaining.items() if self._format_mark(result)]
        if absent:
            students_by_note["Not uploaded, as they are not in the export"] = absent
        notes = [
            f"{note}: {format_truncated_list(students)}."
            for note, students in students_by_note.items()
        ]
        return cells, offered, notes

    def _is_after_last_upload(self, stored_marks: Mapping[str, str]) -> bool:
        """Return whether there has been no upload, or a new export shows the last one's import."""
        offered = [account for account, marks in self._record.offered.items() if marks]
        if not offered:
            return not self._is_superseded
        if self._is_known:
            return False
        # Records from release 0.3 and earlier lack `replaced`.
        replaced = self._record.replaced or {a: stored_marks.get(a, "") for a in offered}
        return any(self._lms_marks.get(account, old) != old for account, old in replaced.items())

    def _is_repeated_upload(
        self, offered: Mapping[str, list[str]], changes: Mapping[str, str]
    ) -> bool:
        """Return whether `changes` are exactly those of the last upload, which still exists."""
        last = {a: offered.get(a, [])[-1:] for a in self._record.replaced}
        return self._context.upload_exists and last == {a: [mark] for a, mark in changes.items()}

    def _explain_withholding(self, mark_count: int) -> list[str]:
        lms, export_name = self.export.system_name, self.export.sheet.name
        path = self._context.export_path
        command = f"riskclust grade {self._name}"
        fill = f' --fill "{os.path.relpath(path)}"' if path and self._is_superseded else ""
        cause = "has the same marks as an earlier export" if path else "was used before"
        cause = cause if self._is_known else "shows no mark of the last upload"
        return [
            f"There is no upload yet ({format_count(mark_count, 'mark')} to send), as it could "
            f"overwrite marks changed in {lms}: {export_name} {cause}.",
            f"  If you have imported or changed no mark since that export: {command}{fill} "
            "--lms-unchanged",
            f"  Otherwise, make a new export: {command} --fill EXPORT.csv",
        ]

    def _is_displayed_as(self, cell: str, mark: str) -> bool:
        """Return whether the export would show `mark` as `cell`, after its rounding."""
        if (number := parse_number(mark)) is None:
            return cell.upper() == mark
        rounded = Decimal(str(number)).quantize(Decimal(10) ** -self._precision, ROUND_HALF_UP)
        return parse_number(cell) == float(rounded)

    def _find_divided_groups(
        self, results: Sequence[Result], metadata_by_student: Mapping[str, SubmissionMetadata]
    ) -> dict[str, str]:
        """Return why no mark can be sent, by student, where a group's one mark is not settled."""
        groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for result in results:
            metadata = metadata_by_student.get(result.student, SubmissionMetadata())
            system = get_system(metadata.account)
            if metadata.group and system.has_group_marks and result.status is not Status.EXCUSED:
                groups[system.name, metadata.group][result.student] = self._format_mark(result)
        return {
            student: f"{lms} gives a whole group one mark, and their groups' marks differ"
            for (lms, _), marks in groups.items()
            if len(set(marks.values())) > 1
            for student in marks
        }

    def _format_mark(self, result: Result | None) -> str:
        """Return the cell to upload for `result`, or "" if it has no final mark."""
        if result and result.status is Status.EXCUSED:
            return self.export.excused
        if result and result.status is Status.GRADED and result.max_score:
            return _scale_mark((result.score or 0) / result.max_score, self._column)
        return ""


def _add_offer(history: list[str], mark: str) -> list[str]:
    return history if history[-1:] == [mark] else [*history, mark]


def _read_marks(export: LmsExport, assignment: Assignment) -> dict[str, str]:
    """Return the export's nonempty marks for `assignment`, by account."""
    index = export.find_mark_column(assignment).index
    cells = {account: export.sheet.cells(row)[index] for row, account in export.accounts.items()}
    return {a: _normalize_mark(cell) for a, cell in cells.items() if cell not in ("", "-", "N/A")}


def _normalize_mark(cell: str) -> str:
    """Return the canonical text of a mark, as a spreadsheet saves 7.50 as 7.5 or 7,5."""
    number = parse_number(cell)
    return cell.upper() if number is None else str(number)


def _scale_mark(fraction: float, column: MarkColumn) -> str:
    """Return `fraction` of the column's maximum to two decimals, never exceeding that maximum."""
    mark = Decimal(f"{fraction * column.maximum:.9f}").quantize(_CENT, ROUND_HALF_UP)
    max_mark = Decimal(str(column.maximum)).quantize(_CENT, ROUND_DOWN)
    return str(min(mark, max_mark)).replace(".", column.decimal)
