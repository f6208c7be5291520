"""Reads students from a class list or an LMS's export."""

from pathlib import Path

from autograder.course.lms.columns import find_column, make_cell_getter, validate_students
from autograder.course.lms.registry import detect_export
from autograder.course.roster import Student, split_name
from riskclust.errors import UserError
from riskclust.tables import Sheet, read_sheet

# Column names without spaces or punctuation, best first.
_ID_COLUMNS = "id studentid studentnumber studentno idnumber sid userid sisuserid identifier"
_LOGIN_COLUMNS = "username login loginid sisloginid netid"
_EMAIL_COLUMNS = "email emailaddress mail studentemail"
_FIRST_NAME_COLUMNS = "firstname first givenname givennames forename firstnames"
_LAST_NAME_COLUMNS = "lastname last surname familyname"
_FULL_NAME_COLUMNS = "name fullname studentname student"


def read_class_list(path: Path, encoding: str | None = None) -> tuple[list[Student], list[str]]:
    """Return the students, and notes for the instructor about how the file was read."""
    sheet = read_sheet(path, encoding=encoding)
    export = detect_export(sheet)
    if export and not export.students:
        raise UserError(
            f"{sheet.name} names nobody, as the assignment has blind marking. "
            "Use another assignment's worksheet, or a class list."
        )
    return export.students if export else _parse_plain_list(sheet), sheet.notes


def _parse_plain_list(sheet: Sheet) -> list[Student]:
    id_names = f"{_ID_COLUMNS} {_LOGIN_COLUMNS} {_EMAIL_COLUMNS}"
    if find_column(sheet, id_names) is None:
        raise UserError(
            f"{sheet.name} has no id column: its columns are {', '.join(sheet.columns)}. "
            "Name the one that identifies a student `id`."
        )
    get_id = make_cell_getter(sheet, id_names)
    get_email = make_cell_getter(sheet, _EMAIL_COLUMNS)
    get_first_name = make_cell_getter(sheet, _FIRST_NAME_COLUMNS)
    get_last_name = make_cell_getter(sheet, _LAST_NAME_COLUMNS)
    get_full_name = make_cell_getter(sheet, _FULL_NAME_COLUMNS)
    alias_getters = [
        make_cell_getter(sheet, name) for name in f"{_ID_COLUMNS} {_LOGIN_COLUMNS}".split()
    ]
    students = {}
    for row in sheet.body:
        first_name, last_name = get_first_name(row), get_last_name(row)
        if first_name:
            last_name = last_name or get_full_name(row)
        elif not last_name:
            first_name, last_name = split_name(get_full_name(row))
        aliases = dict.fromkeys(get_alias(row) for get_alias in alias_getters)
        students[row] = Student(
            get_id(row),
            first_name,
            last_name,
            email=get_email(row),
            aliases=tuple(alias for alias in aliases if alias not in ("", get_id(row))),
        )
    return validate_students(sheet, students)
