"""Canvas: its gradebook export, its group list, and the names of the files in its download."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from autograder.course.assignments.settings import Assignment
from autograder.course.lms.columns import find_column, make_cell_getter
from autograder.course.lms.export import CsvRow, LmsExport
from autograder.course.lms.interface import FileMatch, ImportContext, Lms
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.course.roster import Roster, Student, normalize_name, split_name
from riskclust.errors import UserError
from riskclust.tables import Sheet

_ASSIGNMENT = re.compile(r"(.+) \(\d+\)")  # a Canvas title and its id
_IDENTITY = "student lastname firstname id sisuserid sisloginid integrationid rootaccount section"
_RESERVED_TITLE = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
_TEST_STUDENT = "studenttest"  # its name, as in a download

_FILE = r"(?:(?P<upload>\d{1,20})_(?=.)|(?=(?:text|link)\.html$))(?P<file>.+)"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]{{1,20}})_{_FILE}")
# A name can hold underscores and digits too, so this looks ahead from each possible end.
_NAMED = re.compile(rf"(?=_(?P<late>LATE_)?(?P<user>\d{{1,20}})_{_FILE})")

_ANONYMOUS_NOTE = (
    "Canvas's anonymous grading hides whose work this is, so it is graded as anon-ID and the "
    "roster shows as missing. Canvas imports no marks meanwhile. Once you have posted the "
    "assignment's grades there, grade a new download and export: the marks move to the names."
)
_TEST_STUDENT_NOTE = "The work of Canvas's Test Student was left out."
_GROUP_NOTE = (
    "Some files are named for a group, or not as the roster has it. Canvas names only one member "
    "of a group. To give the others the work, grade the download again with the group set's CSV "
    "file after --groups."
)


class GradebookExport(LmsExport):
    """A gradebook export. Its rows without an ID, at the top, describe the assignments."""

    system_name = "Canvas"
    noun = "export"
    description = "a Canvas gradebook export (Student, ID, ..., with a Points Possible row)"
    excused = "EX"
    upload_instructions = "In Canvas, choose Grades > Import"

    def _parse_rows(self) -> tuple[dict[int, Student], dict[int, str]]:
        sheet = self.sheet
        get_id, get_first_name = make_cell_getter(sheet, "id"), make_cell_getter(sheet, "firstname")
        alias_getters = [
            make_cell_getter(sheet, name) for name in ("sisuserid", "sisloginid", "integrationid")
        ]
        self._names = find_column(sheet, "student lastname") or 0
        self._preamble: list[int] = []
        rows: dict[int, Student] = {}
        for row in sheet.body:
            name = sheet.cells(row)[self._names]
            user = get_id(row).removesuffix(".0")
            if not user and not rows:
                self._preamble.append(row)
                continue
            last, comma, given = name.rpartition(", ")
            names = (given, last) if comma else split_name(name)
            names = (get_first_name(row), name) if get_first_name(row) else names
            aliases = dict.fromkeys(filter(None, (get_alias(row) for get_alias in alias_getters)))
            rows[row] = Student(user, *names, lms_id=user, aliases=tuple(aliases))
        test_students = [rows.pop(row) for row in _find_test_students(sheet, rows)]
        self.test_accounts = frozenset(f"Canvas {student.lms_id}" for student in test_students)
        return rows, {row: student.lms_id for row, student in rows.items()}

    @staticmethod
    def recognizes(sheet: Sheet) -> bool:
        points_row = any("pointspossible" in map(normalize_name, row) for row in sheet.sample[:5])
        canvas_ids = find_column(sheet, "sisloginid sisuserid") is not None
        return (points_row or canvas_ids) and find_column(sheet, "id") is not None

    def _locate_marks(self, assignment: Assignment) -> tuple[int, str]:
        columns, name = self.sheet.columns, assignment.name
        headers = map(_ASSIGNMENT.fullmatch, columns)
        titles = {index: header[1] for index, header in enumerate(headers) if header}
        title = assignment.canvas_column or assignment.title
        fallback = assignment.canvas_column or name
        normalized = {index: normalize_name(text) for index, text in titles.items()}
        matches = (
            [index for index, text in titles.items() if title in (text, columns[index])]
            or [index for index, text in normalized.items() if text == normalize_name(title)]
            or [index for index, text in normalized.items() if text == normalize_name(fallback)]
        )
        if len(matches) != 1:
            choices = [columns[index] for index in matches] or list(titles.values())
            advice = f'Write canvas_column = "..." in assignments/{name}.toml, with one of them.'
            count = f"{len(matches)} columns" if matches else "no column"
            raise UserError(
                f"{self.sheet.name} has {count} for "
                f"{title!r} among {', '.join(map(repr, choices)) or 'its assignments'}. "
                + (advice if assignment.exercises else f"Call just one of them {name!r}.")
            )
        index = matches[0]
        maximum = self.sheet.cells(self._preamble[-1])[index] if self._preamble else ""
        return index, maximum

    def get_rejection_reason(self, row: int, mark_index: int) -> str:
        is_hidden = self.sheet.cells(row)[mark_index].upper() == "N/A"
        return "Canvas has not assigned it to them, or grades it anonymously" if is_hidden else ""

    def can_overwrite(self, row: int) -> bool:
        return True

    def get_precision(self) -> int:
        return 2

    def build_upload(
        self, mark_index: int, cells: Mapping[int, str]
    ) -> tuple[list[CsvRow], list[str]]:
        """Omit the other assignments' columns, since an import writes every mark in the file."""
        identity = (find_column(self.sheet, name) for name in _IDENTITY.split())
        indices = dict.fromkeys([self._names, *(i for i in identity if i is not None), mark_index])
        rows = self._select_cells(
            [self.sheet.header, *self._preamble], [*indices], mark_index, cells
        )
        header = self.sheet.columns[mark_index]
        if not (reserved := _RESERVED_TITLE.search(header)):
            return rows, []
        rows[0][-1] = _RESERVED_TITLE.sub(lambda match: match[0].lower(), header)
        return rows, [
            f"Canvas's import ignores a column whose header contains {reserved[0]!r}, so the "
            f"upload has the header {rows[0][-1]!r}. Canvas finds the assignment by that number."
        ]


class Canvas(Lms):
    """A download has attachment numbers and no times, and names only one member of a group."""

    name = GradebookExport.system_name
    export_class = GradebookExport
    feedback_instructions = "On the assignment's page in Canvas, choose Re-Upload Submissions"
    has_notebook_feedback = True
    has_group_marks = True
    group_list_description = (
        "Canvas's list of a group set, which has the columns canvas_user_id and group_name"
    )
    anonymity_name = "Canvas's anonymous grading"
    anonymity_remedy = "Post the grades in Canvas"

    def match_path(
        self, part: str, rest: tuple[str, ...], context: ImportContext
    ) -> list[FileMatch]:
        if rest or not (match := _match_file_name(part, context.roster)):
            return []
        export = context.export
        test_accounts = export.test_accounts if isinstance(export, GradebookExport) else ()
        if match.is_test_account or match.account in test_accounts:
            return [replace(match, is_test_account=True, note=_TEST_STUDENT_NOTE)]
        return _match_members(match, context.groups) if match.group and context.groups else [match]

    def has_temporary_account(self, metadata: SubmissionMetadata) -> bool:
        """Return whether the account is anonymous. Its attachment number is permanent."""
        return metadata.account.startswith("Canvas anon ")

    def parse_groups(self, sheet: Sheet, roster: Roster) -> dict[str, str] | None:
        if find_column(sheet, "groupname") is None or find_column(sheet, "canvasuserid") is None:
            return None
        get_group, get_user = (
            make_cell_getter(sheet, "groupname"),
            make_cell_getter(sheet, "canvasuserid"),
        )
        alias_getters = [make_cell_getter(sheet, name) for name in ("userid", "loginid")]
        groups = {}
        for row in filter(get_group, sheet.body):
            aliases = tuple(filter(None, (get_alias(row) for get_alias in alias_getters)))
            user = get_user(row)
            student = roster.find_by_shared_id(Student(user, lms_id=user, aliases=aliases))
            if not student:
                raise UserError(
                    f"{sheet.name}, line {sheet.lines[row]}: Canvas user {user} is not on the "
                    "roster. Add a new export after --fill."
                )
            groups[student.id] = get_group(row)
        return groups

    def check_missing_time(
        self, metadata: SubmissionMetadata, due: datetime | None
    ) -> ReviewReason | None:
        return ReviewReason(ReasonCode.CANVAS_LATE) if metadata.is_late else None

    def get_feedback_key(self, metadata: SubmissionMetadata) -> str:
        """Return the attachment number, which the members of a group share."""
        return str(metadata.sequence_number)


def _find_test_students(sheet: Sheet, rows: dict[int, Student]) -> list[int]:
    """Return the rows of the Student View account, which has no SIS id and a hash as login."""
    get_sis_id, get_login = (
        make_cell_getter(sheet, "sisuserid"),
        make_cell_getter(sheet, "sisloginid"),
    )
    hashed = {row for row in rows if re.fullmatch(r"[0-9a-f]{40}", get_login(row))}
    if len(hashed) > 1:  # the institution's own logins have that form
        hashed.clear()
    return [
        row
        for row, student in rows.items()
        if not get_sis_id(row) and (row in hashed or _TEST_STUDENT in student.list_spellings())
    ]


def _match_file_name(file_name: str, roster: Roster) -> FileMatch | None:
    """Match NAME_[LATE_]USER_ATTACHMENT_FILE, or [LATE_]anon_ID_ATTACHMENT_FILE."""
    if candidate := _ANONYMOUS.fullmatch(file_name):
        match = _build_match(candidate, f"anon-{candidate['user'].lower()}", "anon")
        return replace(match, is_anonymous=True, note=_ANONYMOUS_NOTE)
    if not (candidates := list(_NAMED.finditer(file_name))):
        return None
    # A later candidate may come from the student's own file name, so it needs the name to agree.
    for candidate in candidates:
        student = roster.find_by_lms_id(candidate["user"])
        if student and normalize_name(file_name[: candidate.start()]) in student.list_spellings():
            return _build_match(candidate, student.id)

    # A group's name can end in a number, as in team_7_901_5001_hw.ipynb.
    shifted = [
        candidate for candidate in candidates[1:2] if candidate["user"] == candidates[0]["upload"]
    ]
    known = [
        candidate
        for candidate in (candidates[0], *shifted)
        if roster.find_by_lms_id(candidate["user"])
    ]
    candidate = (known or candidates)[0]
    name, user = file_name[: candidate.start()], candidate["user"]
    id_, reason = _identify_user(name, user, roster)
    if len(known) > 1:
        code = ReasonCode.CANVAS_AMBIGUOUS_FILE
        reason = make_reason(code, user, known[1]["user"], file=repr(file_name))
    match, student = (
        replace(_build_match(candidate, id_), owner_reason=reason),
        roster.find_student(id_),
    )
    if name == _TEST_STUDENT and not (student and student.listed):
        return replace(match, is_test_account=True)
    if student and student.name and normalize_name(name) not in student.list_spellings():
        return replace(match, group=name, note=_GROUP_NOTE)
    return match


def _build_match(candidate: re.Match[str], student: str, prefix: str = "student") -> FileMatch:
    user, attachment, file = candidate["user"], int(candidate["upload"] or 0), candidate["file"]
    # The student sees feedback under the name of their own file, so it must be of that type.
    extension = "zip" if file.lower().endswith(".zip") else "ipynb"
    name = f"{prefix}_{user}_{attachment}_feedback.{extension}" if attachment else ""
    account = f"Canvas anon {user}" if prefix == "anon" else f"Canvas {user}"
    is_late = bool(candidate["late"])
    return FileMatch(student, (file,), account, attachment, is_late, feedback_name=name)


def _identify_user(name: str, user: str, roster: Roster) -> tuple[str, ReviewReason | None]:
    """Return the student's id, and a review reason if it is uncertain."""
    if student := roster.find_by_lms_id(user):
        return student.id, None
    # Without an export, the roster's ids may be Canvas's or may only look like them.
    numbered, named = (
        student if student and student.listed and not student.lms_id else None
        for student in (
            roster.find_student(user),
            roster.find_by_name(name) or roster.find_student(name),
        )
    )
    if named and numbered and named != numbered:
        return named.id, make_reason(ReasonCode.CANVAS_AMBIGUOUS_USER, user, named.id, numbered.id)
    if student := named or numbered:
        return student.id, None
    if not roster.has_list:
        return user, None
    return f"canvas-{user}", make_reason(ReasonCode.CANVAS_UNKNOWN_USER, user, name=name)


def _match_members(match: FileMatch, groups: Mapping[str, str]) -> list[FileMatch]:
    """Return a match for each member of the group that the file is named for."""
    name = groups.get(match.student, "")
    if normalize_name(name) != normalize_name(match.group):
        reason = make_reason(ReasonCode.CANVAS_OTHER_GROUP, group=repr(match.group))
        return [replace(match, owner_reason=reason, note="")]
    members = (student for student, group in groups.items() if group == name)
    return [replace(match, student=student, note="") for student in members]
