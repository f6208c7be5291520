"""Selects the notebooks to grade from one student's submitted files."""

import contextlib
import hashlib
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from autograder.course.answers.instructor_copy import InstructorNotebook
from autograder.course.answers.notebook_file import (
    CorruptNotebookError,
    InvalidNotebookError,
    SubmittedCell,
    describe_file,
    has_notebook_content,
    is_notebook,
    read_cells,
)
from autograder.course.answers.rebuild import RebuiltNotebook, rebuild_notebook
from autograder.course.answers.wrong_notebook import OtherNotebook, find_wrong_notebook
from autograder.course.lms import download
from autograder.course.lms.submission_metadata import METADATA_FILE
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.course.sandbox.session import replace_invalid_unicode
from autograder.course.timestamps import EXCHANGE_FILES
from autograder.in_notebook.notebook_format import ID_CELL
from riskclust.errors import UserError
from riskclust.files import hash_file

_MAX_ZIPPED_NOTEBOOKS = 20  # notebooks in one zip
_MTIME_TOLERANCE_SECONDS = 1.5  # files copied together differ by less
_COPY_NUMBER = re.compile(r"(?:\((\d{1,3})\)|(?:-|copy ?)(\d{1,3}))$", re.IGNORECASE)


class _UnrelatedNotebookError(ValueError):
    """The file is a valid notebook, but not of this assignment."""


@dataclass
class Submission:
    """The notebooks to grade among a student's files."""

    notebooks: dict[str, RebuiltNotebook] = field(default_factory=dict)  # by the instructor's name
    file_errors: dict[str, str] = field(default_factory=dict)  # why each candidate is unreadable
    notes: list[str] = field(default_factory=list)
    review_reasons: list[ReviewReason] = field(default_factory=list)


def compute_fingerprint(files: Mapping[str, Path], start: str = "") -> str:
    """Hash `start`, the files' names and contents, and the notebooks' order by time."""
    # Settled reviews store this digest, so the order covers only files named as notebooks.
    named = {name: path for name, path in files.items() if ".ipynb" in name.lower()}
    digest = hashlib.sha256(ascii([start, _sort_latest_first(named)]).encode())
    for name, path in files.items():
        digest.update(ascii(name).encode() + hash_file(path))
    return digest.hexdigest()


@contextlib.contextmanager
def extract_zipped_notebooks(files: Mapping[str, Path]) -> Iterator[dict[str, Path]]:
    """Yield `files` together with temporary copies of the notebooks in any zip among them."""
    with contextlib.ExitStack() as stack:
        all_files = dict(files)
        for name in (name for name in files if name.lower().endswith(".zip")):
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            with contextlib.suppress(UserError), download.open_download(files[name]) as zipped:
                saved = (file for file in zipped if ".ipynb_checkpoints" not in file.parts)
                notebooks = [file for file in saved if _is_notebook_entry(file)]
                for number, file in enumerate(notebooks[:_MAX_ZIPPED_NOTEBOOKS]):
                    path = directory / str(number)
                    file.copy_to(path)
                    os.utime(path, (file.modified, file.modified))
                    all_files[f"{name}/{file.path}"] = path
        yield all_files


def _is_notebook_entry(entry: download.DownloadEntry) -> bool:
    try:
        return is_notebook(entry.path) or has_notebook_content(entry.open)
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError:  # corrupt or encrypted
        return False


def read_submission(
    files: Mapping[str, Path],
    originals: Sequence[InstructorNotebook],
    others: Sequence[OtherNotebook],
) -> Submission:
    """Select, for each of `originals`, the latest submitted copy that contains work."""
    submission, unused, unrelated = Submission(), [], {}
    candidates = {
        name: path
        for name, path in files.items()
        if ".ipynb" in name.lower() or has_notebook_content(partial(path.open, "rb"))
    }
    for name in _sort_latest_first(candidates):
        try:
            rebuilt = _identify_notebook(name, read_cells(files[name]), originals, others)
        except _UnrelatedNotebookError as error:
            unrelated[name] = replace_invalid_unicode(f"{name} {error}.")
            continue
        except InvalidNotebookError as error:
            message = replace_invalid_unicode(f"{name} {error}.")
            truncated = isinstance(error, CorruptNotebookError) and ".ipynb" not in name.lower()
            if not (is_notebook(name) or truncated):
                unrelated[name] = message
            elif len(submission.notebooks) < len(originals):
                submission.file_errors[name] = message
            continue
        key = rebuilt.original.name
        earlier = submission.notebooks.get(key)
        if earlier is None or (_has_work(rebuilt) and not _has_work(earlier)):
            if earlier:
                reason = make_reason(ReasonCode.LATER_FILE_EMPTY, name, earlier.file)
                submission.review_reasons.append(reason)
            submission.notebooks[key] = rebuilt
        elif _list_sources(rebuilt) != _list_sources(earlier):
            unused.append((earlier.file, name))
    for used, other in unused:
        copy_difference = _get_copy_number(used, files) - _get_copy_number(other, files)
        reason = make_reason(ReasonCode.FILE_ORDER_UNCERTAIN, used, other)
        if copy_difference > 0 or (copy_difference == 0 and _is_newer(files[used], files[other])):
            submission.notes.append(str(reason))
        else:
            submission.review_reasons.append(reason)
    if not submission.notebooks and not submission.file_errors:
        first = list(filter_student_files(files).items())[:3]
        submission.file_errors = unrelated or {
            name: replace_invalid_unicode(f"{name} {describe_file(path)}.") for name, path in first
        }
    return submission


def filter_student_files(files: Mapping[str, Path]) -> dict[str, Path]:
    """Return `files` without the metadata files that riskclust and nbgrader add."""
    return {
        name: path for name, path in files.items() if name not in (METADATA_FILE, *EXCHANGE_FILES)
    }


def _identify_notebook(
    name: str,
    cells: list[SubmittedCell],
    originals: Sequence[InstructorNotebook],
    others: Sequence[OtherNotebook],
) -> RebuiltNotebook:
    """Rebuild `cells` on the best match in `originals`, or raise `_UnrelatedNotebookError`."""

    def rank_match(rebuilt: RebuiltNotebook) -> tuple[float, bool]:
        cell_count = max(len(rebuilt.original.cells), 1)
        matched_fraction = (rebuilt.matched_count + rebuilt.unchanged_count) / cell_count
        return matched_fraction, PurePosixPath(name).stem.startswith(rebuilt.original.name)

    best = max((rebuild_notebook(original, cells) for original in originals), key=rank_match)
    best.file = name
    has_most_cells = 2 * best.matched_count >= len(best.original.cells)
    if not (best.has_answer_cell or has_most_cells):
        raise _UnrelatedNotebookError("holds none of this assignment's answer cells")
    if best.foreign_count > best.matched_count:
        raise _UnrelatedNotebookError("is the notebook of another assignment")
    if wrong := find_wrong_notebook(name, cells, best.original, others):
        if wrong.is_certain:
            raise _UnrelatedNotebookError(f"is the notebook of the assignment {wrong.assignment}")
        if wrong.assignment:
            best.review_reasons.append(
                make_reason(ReasonCode.NAMED_ASSIGNMENT, name, wrong.assignment)
            )
        else:
            best.review_reasons.append(make_reason(ReasonCode.OTHER_RELEASE, name))
    elif not best.unchanged_count and not rank_match(best)[1]:
        best.review_reasons.append(make_reason(ReasonCode.UNKNOWN_ASSIGNMENT, name))
    return best


def _has_work(rebuilt: RebuiltNotebook) -> bool:
    """Return whether `rebuilt` matches the assignment and has student content besides the id."""
    student_cells = (cell for cell in rebuilt.cells if cell.submitted and cell.name != ID_CELL)
    written = (cell for cell in student_cells if not (cell.original and cell.is_blank))
    return rebuilt.matched_count > 0 and any(written)


def _list_sources(rebuilt: RebuiltNotebook) -> list[str]:
    return [cell.source for cell in rebuilt.cells]


def _sort_latest_first(files: Mapping[str, Path]) -> list[str]:
    """Sort the names by time. Among files saved together, the highest copy is the latest."""
    times = {name: path.stat().st_mtime for name, path in files.items()}
    ranks = {name: (_get_copy_number(name, times), time) for name, time in times.items()}
    order: list[str] = []
    while times:
        newest = max(times.values())
        together = [
            name for name, time in times.items() if newest - time < _MTIME_TOLERANCE_SECONDS
        ]
        order += sorted(together, key=ranks.__getitem__, reverse=True)
        times = {name: time for name, time in times.items() if name not in together}
    return order


def _is_newer(path: Path, other: Path) -> bool:
    return path.stat().st_mtime - other.stat().st_mtime >= _MTIME_TOLERANCE_SECONDS


def _get_copy_number(name: str, others: Iterable[str]) -> int:
    """Return the copy number at the end of the name's stem, or 0.

    A number is not a copy number if another name extends it, as `week-3 (1)` extends `week-3`.
    """
    stem = PurePosixPath(name).stem
    if not (match := _COPY_NUMBER.search(stem)):
        return 0
    stems = {PurePosixPath(other).stem for other in others if stem in other} - {stem}
    copied = any(_COPY_NUMBER.sub("", other).strip(" -") == stem for other in stems)
    return 0 if copied else int(match[1] or match[2])
