"""The supported systems, and the selection of one by a file's content or by an account."""

from autograder.course.lms.export import LmsExport
from autograder.course.lms.interface import Lms
from autograder.course.lms.systems.canvas import Canvas
from autograder.course.lms.systems.moodle.system import Moodle
from autograder.course.roster import Roster
from riskclust.errors import UserError
from riskclust.tables import Sheet

# The first system that matches a path is used, so the least specific file names come last.
SYSTEMS: list[Lms] = [Moodle(), Canvas()]


def get_system(account: str) -> Lms:
    """Return the system of an account or a system's name, or else one with only the defaults."""
    name = account.partition(" ")[0]
    return next((system for system in SYSTEMS if system.name == name), Lms())


def get_export_classes() -> list[type[LmsExport]]:
    """Return the export classes in alphabetical order, for messages."""
    return sorted((system.export_class for system in SYSTEMS), key=lambda cls: cls.system_name)


def detect_export(sheet: Sheet) -> LmsExport | None:
    return next((cls(sheet) for cls in get_export_classes() if cls.recognizes(sheet)), None)


def parse_export(sheet: Sheet) -> LmsExport:
    if export := detect_export(sheet):
        return export
    descriptions = " nor ".join(cls.description for cls in get_export_classes())
    raise UserError(f"{sheet.name} is neither {descriptions}.")


def parse_groups(sheet: Sheet, roster: Roster) -> dict[str, str]:
    """Return group names by student id."""
    for system in SYSTEMS:
        if (groups := system.parse_groups(sheet, roster)) is not None:
            return groups
    descriptions = filter(None, (system.group_list_description for system in SYSTEMS))
    raise UserError(f"{sheet.name} is not {', or '.join(descriptions)}.")
