"""Writes a student's directory in autograded/, which the formgrader serves."""

import mimetypes
import shutil
from pathlib import Path

from autograder.course.grading.student_grader import AutogradeOutput
from autograder.course.paths import AssignmentPaths
from autograder.course.timestamps import EXCHANGE_FILES
from riskclust.files import write_atomically


def write_autograded(paths: AssignmentPaths, output: AutogradeOutput) -> None:
    """Write the notebooks and files of `output`. Omit submitted web pages, which can run code."""
    output_directory = paths.get_autograded_directory(output.student)
    submitted = paths.get_submitted_directory(output.student)
    for name, text in output.notebooks.items():
        write_atomically(output_directory / f"{name}.ipynb", text)
    for name, path in output.files.items():
        is_page = (mimetypes.guess_type(name)[0] or "").endswith(("html", "xml"))
        if not (is_page and path.is_relative_to(submitted)):
            _copy_file(path, output_directory / name)
    copy_exchange_files(submitted, output_directory)


def copy_exchange_files(source: Path, target: Path) -> None:
    for name in EXCHANGE_FILES:
        if (path := source / name).is_file() and not path.is_symlink():
            _copy_file(path, target / name)


def _copy_file(source: Path, target: Path) -> None:
    if target.is_dir():  # left by an earlier submission, as is a file at an ancestor's path
        shutil.rmtree(target)
    for ancestor in (target, *target.parents):
        if ancestor.is_file():
            ancestor.unlink()
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
