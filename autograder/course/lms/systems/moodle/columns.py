"""Locating the columns of a Moodle worksheet: by English header, or else by position.

In every language the order is as follows, with the optional columns in brackets: identifier,
[full name, username, ID number, email, other profile fields], status, [opening date, due date,
cut-off date], [group], [markers], grade, maximum grade, [workflow state], grade can be changed,
last modified (submission), [online text], last modified (grade), [feedback comments].
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.course.lms.columns import find_column
from autograder.course.lms.systems.moodle import text as moodle_text
from autograder.course.roster import normalize_name
from riskclust.tables import Sheet

_MAX_STATES = 4  # no submission, draft, submitted and reopened


@dataclass(frozen=True)
class MoodleColumns:
    """The index of each column, or None if the worksheet lacks it."""

    identifier: int
    name: int | None
    ids: list[int]  # the ID number, then the username
    email: int | None
    status: int | None
    due: int | None
    group: int | None
    grade: int | None
    maximum: int | None
    changeable: int | None
    submitted: int | None
    graded: int | None


def locate_columns(sheet: Sheet) -> MoodleColumns:
    rows = [sheet.cells(row) for row in sheet.body]
    cells = [[row[index] for row in rows] for index in range(len(sheet.columns))]

    def locate_column(header: str, candidates: Iterable[int] = ()) -> int | None:
        index = find_column(sheet, header)
        return next(iter(candidates), None) if index is None else index

    times = [index for index, values in enumerate(cells) if _is_timestamp_column(values)]
    maximum = locate_column("maximumgrade", _find_maximums(cells, times))
    grade = locate_column("grade", [maximum - 1] if maximum else [])
    # A scale has no maximum. Its worksheet ends with the two timestamps all the same.
    modified = [index for index in times if index > maximum] if maximum else times[-2:]
    submitted = locate_column("lastmodifiedsubmission", modified)
    grade_position = grade or (submitted or 0) - 3
    status = locate_column("status", _rank_statuses(cells[:grade_position]))

    profile = range(1, status or grade_position)
    email = locate_column("emailaddress", (i for i in profile if any(map(_is_email, cells[i]))))
    names = (i for i in profile[:1] if i != email and not "".join(cells[i]).isdigit())
    name = locate_column("fullname", names)
    ids = [i for i in map(locate_column, ("idnumber", "username")) if i is not None]
    if find_column(sheet, "identifier") is None:
        ids = _find_ids(sheet.columns, cells, [i for i in profile if i != name], email)

    optional = range(status + 1, grade_position) if status else range(0)
    dates = [i for i in optional if _is_timestamp_column(filter(None, cells[i]))]
    groups = (
        i
        for i in optional
        if i not in dates and all(cells[i]) and not re.search(r"^Marker$|\d", sheet.columns[i])
    )
    return MoodleColumns(
        identifier=locate_column("identifier") or 0,
        name=name,
        ids=ids,
        email=email,
        status=status,
        due=locate_column(
            "duedate", [optional[1]] if len(optional) > 2 and optional[1] in dates else []
        ),
        group=locate_column("group", groups),
        grade=grade,
        maximum=maximum,
        changeable=locate_column("gradecanbechanged", [submitted - 1] if submitted else []),
        submitted=submitted,
        graded=locate_column("lastmodifiedgrade", modified[1:]),
    )


def _is_timestamp_column(values: Iterable[str]) -> bool:
    """Return whether `values` is not empty, and each is a timestamp or the placeholder "-"."""
    return {value == "-" or moodle_text.has_time_of_day(value) for value in values} == {True}


def _is_email(cell: str) -> bool:
    return bool(re.fullmatch(r"[^@\s]+@[^@\s]+", cell))


def _find_maximums(cells: list[list[str]], times: list[int]) -> list[int]:
    """Return the columns with one constant number shortly before a timestamp, last first."""
    return [
        index
        for index in range(len(cells) - 1, 1, -1)
        if len(set(cells[index])) == 1
        and re.fullmatch(r"\d[\d.,]*", cells[index][0])
        and {index + 2, index + 3}.intersection(times)
    ]


def _rank_statuses(cells: list[list[str]]) -> list[int]:
    """Return the columns that could be the status, most likely first."""
    ranks = {}
    for index, values in enumerate(cells[1:], 1):
        parts = [moodle_text.split_status(value) for value in values]
        states = {state for state, *_ in parts}
        is_known = any(map(moodle_text.get_submitted_locale, values))
        is_possible = all(states) and len(states) <= _MAX_STATES and not any(map(_is_email, values))
        has_details = any(len(part) > 1 for part in parts)
        has_draft = index > 1 and any(map(moodle_text.is_draft, values))  # 1 may hold "N (name)"
        repeats = len(states) < len(values)
        if is_known or is_possible:
            # A group's name repeats too, and comes later; a student's does not, and comes earlier.
            position = -index if repeats else index
            ranks[index] = (is_known, has_details or has_draft, repeats, position)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def _find_ids(
    headers: list[str], cells: list[list[str]], profile: list[int], email: int | None
) -> list[int]:
    """Return the profile columns, up to the email, that have a distinct word for each student.

    Moodle puts the username before the ID number, which is the preferred id.
    """
    ids = []
    for index in reversed(profile):
        values = list(filter(None, cells[index]))
        is_id_position = (
            email is None or index < email or normalize_name(headers[index]).startswith("id")
        )
        is_distinct = len(set(values)) == len(values)
        if is_id_position and is_distinct and all(re.fullmatch(r"\w[\w.@-]*", v) for v in values):
            ids.append(index)
    return ids
