"""Selects the instructor's and the student's files for the kernel's working directory."""

import contextlib
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from autograder.course.answers.notebook_file import is_notebook
from autograder.course.answers.rebuild import RebuiltNotebook
from autograder.course.lms import download
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import make_reason
from autograder.course.sandbox.limits import MB
from autograder.formatting import format_truncated_list
from riskclust.errors import UserError

MAX_FILES = 1000
MAX_BYTES = 100 * MB  # of all the student's files that are not notebooks

_File = Path | download.DownloadEntry


def select_working_files(
    student_files: Mapping[str, Path], instructor_files: Mapping[str, Path]
) -> dict[str, Path]:
    """Return the instructor's files, and as many of the student's as the limits allow."""
    sizes = {name: path.stat().st_size for name, path in student_files.items()}
    included, _ = _select_within_limits(sizes, instructor_files)
    return {name: student_files[name] for name in included} | dict(instructor_files)


@contextlib.contextmanager
def prepare_working_directory(
    notebook: RebuiltNotebook,
    student_files: Mapping[str, Path],
    instructor_files: Mapping[str, Path],
    editable: Collection[str] = (),
) -> Iterator[dict[str, Path]]:
    """Yield the working files, by path relative to the notebook's directory, which can be in a zip.

    The student's copy replaces each instructor's file named in `editable`, wherever it is.
    """
    with contextlib.ExitStack() as stack:
        available: dict[str, _File] = dict(student_files)
        archive = next((name for name in student_files if notebook.file.startswith(f"{name}/")), "")
        for name in student_files:
            if name == archive or (editable and name.lower().endswith(".zip")):
                with contextlib.suppress(UserError):  # the notebook's own zip was read already
                    zipped = stack.enter_context(download.open_download(student_files[name]))
                    available |= {f"{name}/{file.path}": file for file in zipped}
        notebook_prefix = notebook.file.rpartition("/")[0] + "/"
        archive_prefix = f"{archive}/"
        files = {  # a file outside the notebook's directory retains its path in the zip
            name.removeprefix(archive_prefix): file
            for name, file in available.items()
            if name.startswith(archive_prefix) and not name.startswith(notebook_prefix)
        }
        files |= {
            n: available[n]
            for n in student_files
            if not (n == archive or n.startswith(notebook_prefix))
        }
        files |= {
            name.removeprefix(notebook_prefix): f
            for name, f in available.items()
            if name.startswith(notebook_prefix)
        }
        for name in editable:
            if copy := files.get(name) or _find_edited_copy(name, available, notebook):
                files[name] = copy
                instructor_files = {
                    other: path for other, path in instructor_files.items() if other != name
                }
            elif name in instructor_files:
                notebook.unsubmitted_files.append(name)
        sizes = {n: f.stat().st_size if isinstance(f, Path) else f.size for n, f in files.items()}
        included, omitted = _select_within_limits(sizes, instructor_files)
        if omitted:
            reason = make_reason(
                ReasonCode.FILES_OVER_LIMIT,
                format_truncated_list(omitted),
                max_files=f"{MAX_FILES:,}",
                max_megabytes=MAX_BYTES // MB,
            )
            notebook.review_reasons.append(reason)
        working_files = dict(instructor_files)
        has_zip = len(available) > len(student_files)
        unpacked = stack.enter_context(tempfile.TemporaryDirectory()) if has_zip else ""
        for number, name in enumerate(included):
            if isinstance(file := files[name], Path):
                working_files[name] = file
            else:
                working_files[name] = Path(unpacked, str(number))
                file.copy_to(working_files[name])
        scripts = (working_files[name] for name in included if name.endswith(".py"))
        notebook.modules = [path.read_text("utf-8", errors="replace") for path in scripts]
        yield working_files


def _find_edited_copy(
    name: str, files: Mapping[str, _File], notebook: RebuiltNotebook
) -> _File | None:
    """Find the student's copy of `name` by its file name. Several copies add a review reason."""
    file_name = PurePosixPath(name).name.casefold()
    copies = [other for other in files if PurePosixPath(other).name.casefold() == file_name]
    copies = [other for other in copies if f"/{other}".endswith(f"/{name}")] or copies
    if len(copies) > 1:
        reason = make_reason(ReasonCode.DUPLICATE_FILES, name, copies[0], count=len(copies))
        notebook.review_reasons.append(reason)
    return files[copies[0]] if copies else None


def _select_within_limits(
    sizes: Mapping[str, int], instructor_files: Iterable[str]
) -> tuple[list[str], list[str]]:
    """Return the student's files to include, shallowest first, and those that exceed a limit."""
    files = set(instructor_files)
    directories = {directory for name in files for directory in _list_parents(name)}
    included: list[str] = []
    omitted, remaining_bytes = [], MAX_BYTES
    for name in sorted(sizes, key=lambda name: (name.count("/"), sizes[name])):
        is_taken = name in files or name in directories or not files.isdisjoint(_list_parents(name))
        if is_taken or any(map(is_notebook, name.split("/"))):
            continue
        if len(included) < MAX_FILES and sizes[name] <= remaining_bytes:
            included.append(name)
            remaining_bytes -= sizes[name]
            files.add(name)
            directories.update(_list_parents(name))
        else:
            omitted.append(name)
    return included, omitted


def _list_parents(name: str) -> list[str]:
    return [str(directory) for directory in PurePosixPath(name).parents]
