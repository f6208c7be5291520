"""Detects notebooks that have this assignment's cell labels but other questions.

A quiz and its retake share their labels, as do assignments made from one template.
"""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.course.answers.instructor_copy import InstructorNotebook
from autograder.course.answers.notebook_file import InvalidNotebookError, SubmittedCell, read_cells
from autograder.course.answers.rebuild import remove_whitespace
from autograder.course.paths import AssignmentPaths
from autograder.in_notebook.notebook_format import find_edition


@dataclass(frozen=True)
class WrongNotebook:
    """The assignment that a submitted file belongs to, or may belong to, instead."""

    assignment: str  # "" for another release of the same one
    is_certain: bool


@dataclass(frozen=True)
class OtherNotebook:
    """A released notebook of another assignment in the course."""

    assignment: str
    name: str
    texts: frozenset[str]
    edition: str  # "" for an ordinary notebook
    is_labeled: bool = False  # whether it names its assignment


def read_other_notebooks(paths: AssignmentPaths) -> list[OtherNotebook]:
    others = []
    for assignment, directory in paths.list_other_releases().items():
        for path in sorted(directory.glob("*.ipynb")):
            with contextlib.suppress(InvalidNotebookError):
                cells = read_cells(path)
                texts = [cell.source for cell in cells]
                is_labeled = _get_assignment_label(cells) == assignment
                others.append(
                    OtherNotebook(
                        assignment,
                        path.stem,
                        _normalize_sources(texts),
                        find_edition(texts),
                        is_labeled,
                    )
                )
    return others


def find_wrong_notebook(
    name: str,
    cells: Sequence[SubmittedCell],
    original: InstructorNotebook,
    others: Sequence[OtherNotebook],
) -> WrongNotebook | None:
    """Return the notebook that the file `name` may be instead of `original`, or None."""
    edition = find_edition(cell.source for cell in cells)
    if edition and edition == find_edition(cell.source for cell in original.cells):
        return None
    if other := next((s for s in others if edition and s.edition == edition), None):
        return WrongNotebook(other.assignment, is_certain=True)
    submitted = _normalize_sources(cell.source for cell in cells)
    expected = _normalize_sources(cell.released for cell in original.cells)
    label = _get_assignment_label(cells)
    named = [other for other in others if other.is_labeled and other.assignment == label]
    for other in others:
        if other.is_labeled and label and label == original.assignment:
            continue
        # The cells shared with `original` are a proper subset of those shared with `other`.
        is_closer = submitted & expected < submitted & other.texts
        if is_closer and _contains_half(submitted, other.texts):
            # That also holds if both were identical until a correction. Only a label decides.
            is_plausible = _is_named_for(name, original, other) and _contains_half(
                submitted, expected
            )
            return WrongNotebook(other.assignment, is_certain=other in named or not is_plausible)
    if named:
        return WrongNotebook(label, is_certain=False)  # the same questions, perhaps on other data
    if edition:
        return WrongNotebook("", is_certain=False)
    return None


def _get_assignment_label(cells: Iterable[SubmittedCell]) -> str:
    return next((cell.assignment for cell in cells if cell.assignment), "")


def _normalize_sources(sources: Iterable[str]) -> frozenset[str]:
    return frozenset(map(remove_whitespace, sources)) - {""}


def _contains_half(submitted: frozenset[str], released: frozenset[str]) -> bool:
    return 2 * len(submitted & released) >= len(released)


def _is_named_for(name: str, original: InstructorNotebook, other: OtherNotebook) -> bool:
    """Return whether the file `name` matches the name of `original` better than `other`'s."""
    stem = PurePosixPath(name).stem
    longer = stem.startswith(other.name) and len(other.name) > len(original.name)
    return stem.startswith(original.name) and not longer
