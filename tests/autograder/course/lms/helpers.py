"""Importing a download or an export into the assignment hw, without a gradebook."""

from autograder.course.lms.download import open_download
from autograder.course.lms.interface import ImportContext
from autograder.course.lms.matching import match_download
from autograder.course.lms.registry import get_system
from autograder.course.lms.submission_store import StoredDownload, SubmissionStore
from autograder.course.roster import Roster


def get_store(root):
    return SubmissionStore(root, root / "submitted", "hw")


def store_download(root, path, students, export=None, requires_names=False, **context):
    context = ImportContext("hw", Roster(students), export, **context)
    with open_download(path) as listed:
        download = match_download(listed, context, requires_names=requires_names)
        return get_store(root).write_download(download)


def store_statuses(root, export, due, students=()):
    context = ImportContext("hw", Roster(students), export, due=due, time_zone=due.tzinfo)
    statuses = get_system(export.system_name).read_statuses(context)
    get_store(root).write_statuses(statuses, StoredDownload())
