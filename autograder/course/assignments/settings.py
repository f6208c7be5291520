"""Reads assignments/NAME.toml: an assignment's exercises, points and due date."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import msgspec

from autograder.course.course_files import is_valid_directory_name, read_toml
from autograder.course.storage import JsonFormat
from riskclust.errors import UserError, format_suggestion

_SETTINGS = (
    "title",
    "exercises",
    "per_student",
    "points",
    "due",
    "late",
    "show_solutions",
    "show_rubric",
    "canvas_column",
)
_LATE_SETTINGS = ("percent_per_day", "grace_minutes", "max_percent")


@dataclass(frozen=True)
class LatePolicy:
    """The penalty for late work. `scoring/late_penalty.py` applies it."""

    percent_per_day: float
    grace_minutes: float = 0
    max_percent: float = 100


@dataclass(frozen=True)
class Assignment:
    """The settings of one assignment. An ordinary nbgrader one has no exercises."""

    name: str
    title: str
    exercises: tuple[str, ...] = ()
    per_student: bool = False
    total: float | None = None  # shared among the exercises in proportion to their own marks
    points: dict[str, float] = field(default_factory=dict)  # by exercise
    due: datetime | None = None
    late: LatePolicy | None = None
    show_solutions: bool = False
    canvas_column: str = ""  # if it is not the title
    is_offset_unpinned: bool = False  # `due` has this computer's offset, which is not yet stored
    show_rubric: bool = False


def list_assignments(root: Path) -> list[str]:
    return sorted(path.stem for path in (root / "assignments").glob("*.toml"))


def read_assignment(root: Path, name: str) -> Assignment:
    names = list_assignments(root)
    if name not in names:
        raise UserError(
            f"There is no assignments/{name}.toml.{format_suggestion(name, names)} "
            f"This course's assignments are: {', '.join(names) or 'none'}."
        )
    path = root / "assignments" / f"{name}.toml"
    settings = read_toml(path)
    try:
        assignment = _parse_assignment(name, settings)
    except UserError as error:
        raise UserError(f"assignments/{path.name}: {error}") from error
    if not assignment.due or assignment.due.tzinfo:
        return assignment
    pinned = (_DUE_OFFSET_FORMAT.read(_get_offset_path(root, name)) or _PinnedDueDate()).due
    is_pinned = pinned and pinned.tzinfo and pinned.replace(tzinfo=None) == assignment.due
    due = pinned if is_pinned else assignment.due.astimezone()
    return replace(assignment, due=due, is_offset_unpinned=not is_pinned)


def pin_due_offset(root: Path, assignment: Assignment) -> None:
    """Store the UTC offset of a due date written without one, for copies in other time zones."""
    if assignment.due and assignment.is_offset_unpinned:
        path = _get_offset_path(root, assignment.name)
        _DUE_OFFSET_FORMAT.write(path, _PinnedDueDate(assignment.due))


class _PinnedDueDate(msgspec.Struct):
    due: datetime | None = msgspec.field(default=None, name="due")


_DUE_OFFSET_FORMAT = JsonFormat(_PinnedDueDate)


def _get_offset_path(root: Path, name: str) -> Path:
    return root / "decisions" / name / "due-offset.json"


def _parse_assignment(name: str, settings: dict[str, Any]) -> Assignment:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise UserError("name the file with letters, digits, hyphens and underscores only.")
    if not is_valid_directory_name(name):
        raise UserError("this name cannot be a folder's on Windows. Choose another.")
    _check_keys(settings, _SETTINGS)
    title, exercises = settings.get("title"), settings.get("exercises")
    if not isinstance(title, str) or not title.strip():
        raise UserError('give it a title, as in title = "Homework 1".')
    if not (isinstance(exercises, list) and exercises and all(type(e) is str for e in exercises)):
        raise UserError('list its exercises by id, as in exercises = ["centroid", "tie"].')
    if duplicates := [id_ for id_ in exercises if exercises.count(id_) > 1]:
        raise UserError(f"the exercise {duplicates[0]!r} is listed twice.")
    points = settings.get("points", {})
    by_exercise = points if isinstance(points, dict) else {}
    if unlisted := [id_ for id_ in by_exercise if id_ not in exercises]:
        raise UserError(f"points has {unlisted[0]!r}, which is not among the exercises.")
    if "late" in settings and "due" not in settings:
        raise UserError("a late policy needs a due date, written above [late].")
    if not isinstance(canvas_column := settings.get("canvas_column", ""), str):
        raise UserError('give the column\'s heading, as in canvas_column = "Homework 1 (901)".')
    return Assignment(
        name,
        " ".join(title.split()),
        tuple(exercises),
        per_student=_parse_boolean(settings, "per_student"),
        total=None if isinstance(points, dict) else _parse_number("points", points, minimum=0.01),
        points={id_: _parse_number(f"points for {id_}", n) for id_, n in by_exercise.items()},
        due=_parse_due_date(settings["due"]) if "due" in settings else None,
        late=_parse_late_policy(settings["late"]) if "late" in settings else None,
        show_solutions=_parse_boolean(settings, "show_solutions"),
        show_rubric=_parse_boolean(settings, "show_rubric"),
        canvas_column=" ".join(canvas_column.split()),
    )


def _check_keys(table: dict[str, Any], known: tuple[str, ...]) -> None:
    for key in table:
        if key in _SETTINGS and key not in known:
            raise UserError(f"move {key} above [late]: all that follows that line belongs to it.")
        if key not in known:
            advice = format_suggestion(key, known) or f" The settings are {', '.join(known)}."
            raise UserError(f"there is no setting {key!r}.{advice}")


def _parse_boolean(settings: dict[str, Any], key: str) -> bool:
    if not isinstance(value := settings.get(key, False), bool):
        raise UserError(f"{key} is true or false, without quotation marks.")
    return value


def _parse_number(key: str, value: Any, minimum: float = 0, maximum: float = 10**6) -> float:
    if type(value) not in (int, float) or not minimum <= value <= maximum:
        raise UserError(f"{key} must be a number from {minimum} to {maximum:,}, not {value!r}.")
    return float(value)


def _parse_due_date(value: Any) -> datetime:
    """Parse `value`. A date alone means the end of that day. Without an offset it is naive."""
    try:
        if isinstance(value, str):
            value = (date if len(value) <= 10 else datetime).fromisoformat(value)
        due = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59, 59))
    except TypeError, ValueError:
        raise UserError("write the due date as 2030-03-01 or 2030-03-01 17:00:00-05:00.") from None
    return due


def _parse_late_policy(table: Any) -> LatePolicy:
    if isinstance(table, dict):
        _check_keys(table, _LATE_SETTINGS)
    if not isinstance(table, dict) or "percent_per_day" not in table:
        raise UserError("write the late policy as late = { percent_per_day = 10 }.")
    return LatePolicy(
        _parse_number("percent_per_day", table["percent_per_day"], maximum=100),
        _parse_number("grace_minutes", table.get("grace_minutes", 0)),
        _parse_number("max_percent", table.get("max_percent", 100), maximum=100),
    )
