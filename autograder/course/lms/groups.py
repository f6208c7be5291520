"""grades/lms/groups/NAME.json: the last list after --groups, for this download and later ones."""

from pathlib import Path

from msgspec import Struct, field

from autograder.course.paths import AssignmentPaths
from autograder.course.storage import JsonFormat


class _GroupList(Struct):
    groups: dict[str, str] = field(default_factory=dict, name="groups")


_FORMAT = JsonFormat(_GroupList)


def read_groups(paths: AssignmentPaths) -> dict[str, str]:
    """Return group names by student id."""
    return (_FORMAT.read(_get_path(paths)) or _GroupList()).groups


def write_groups(paths: AssignmentPaths, groups: dict[str, str]) -> None:
    _FORMAT.write(_get_path(paths), _GroupList(groups))


def _get_path(paths: AssignmentPaths) -> Path:
    return paths.root / "grades" / "lms" / "groups" / f"{paths.name}.json"
