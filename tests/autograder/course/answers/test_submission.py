"""Selecting a submission's notebook and matching its cells, at each similarity threshold."""

import os
import zipfile

import pytest

from autograder.course.answers.instructor_copy import CellRole, InstructorCell, InstructorNotebook
from autograder.course.answers.notebook_file import SubmittedCell, read_cells
from autograder.course.answers.rebuild import rebuild_notebook
from autograder.course.answers.submission import extract_zipped_notebooks, read_submission
from autograder.course.answers.wrong_notebook import (
    OtherNotebook,
    WrongNotebook,
    find_wrong_notebook,
    read_other_notebooks,
)
from autograder.course.commands.release import release_assignment
from autograder.course.paths import AssignmentPaths
from autograder.course.workspace import load_course_directory
from tests.autograder.course.grading.helpers import (
    Course,
    NotebookEditor,
    make_answer_cell,
    make_homework_cells,
    make_locked_cell,
)


def build_instructor_notebook(name="hw", **cells):
    """Return a notebook from `cells`, each a (role, source) pair."""
    instructor_cells = (
        InstructorCell(id_, id_, id_, None, "", "code", role, text, text, None, {}, {})
        for key, (role, text) in cells.items()
        for id_ in [key.replace("_", "-")]
    )
    return InstructorNotebook(name, tuple(instructor_cells), {}, (), name)


WEEK = build_instructor_notebook(
    setup=(CellRole.LOCKED, "import math"),
    student_id=(CellRole.ANSWER, ""),
    a=(CellRole.ANSWER, ""),
)


def build_notebook(text):
    cells = [
        make_locked_cell("setup", "import math"),
        make_answer_cell("student-id", ""),
        make_answer_cell("a", ""),
    ]
    return bytes(
        NotebookEditor({"cells": cells}).fill_cells({"student-id": "student_id = 7", "a": text})
    )


def select_answer(files):
    submission = read_submission(files, [WEEK], [])
    return submission.notebooks["hw"].cells[-1].source, bool(submission.review_reasons)


def write_notebooks(directory, *files):
    for name, text, time in files:
        (directory / name).write_bytes(build_notebook(text))
        os.utime(directory / name, (time, time))
    return {name: directory / name for name, *_ in files}


@pytest.mark.parametrize("copy", ["week-3 (1)", "week-3-1"])
@pytest.mark.parametrize("delay_seconds", [0, 60])
def test_number_in_assignment_name_is_not_a_copy_number(tmp_path, copy, delay_seconds):
    files = write_notebooks(
        tmp_path, ("week-3.ipynb", "old", 1e9), (f"{copy}.ipynb", "new", 1e9 + delay_seconds)
    )
    assert select_answer(files) == ("new", False)


def test_later_notebook_with_only_an_id_does_not_replace_work(tmp_path):
    files = write_notebooks(tmp_path, ("hw.ipynb", "work", 1e9), ("hw (1).ipynb", "", 2e9))
    assert select_answer(files) == ("work", True)


def test_zipped_notebook_can_be_named_checkpoint(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "work.zip", "w") as archive:
        archive.writestr("checkpoint1.ipynb", build_notebook("work"))
        archive.writestr(".ipynb_checkpoints/checkpoint1-checkpoint.ipynb", build_notebook("old"))
    with extract_zipped_notebooks({path.name: path}) as files:
        assert select_answer(files) == ("work", False)


@pytest.mark.parametrize(("shared_length", "is_matched"), [(80, True), (79, False)])
def test_unlabeled_cell_matches_at_80_percent_similarity(shared_length, is_matched):
    edited = SubmittedCell("code", "a" * shared_length + "b" * (100 - shared_length))
    cells = rebuild_notebook(
        build_instructor_notebook(setup=(CellRole.LOCKED, "a" * 100)), [edited]
    ).cells
    assert [cell.original is None for cell in cells] == ([False] if is_matched else [True, False])


@pytest.mark.parametrize(("shared", "is_detected"), [(10, True), (9, False)])
def test_wrong_notebook_needs_half_of_the_other_assignments_cells(shared, is_detected):
    texts = [f"cell{number}" for number in range(20)]
    submitted = [SubmittedCell("code", text) for text in texts[:shared]]
    other = OtherNotebook("retake", "retake", frozenset(texts), "")
    assert bool(find_wrong_notebook("hw.ipynb", submitted, WEEK, [other])) == is_detected


@pytest.mark.parametrize(("cell_count", "is_accepted"), [(5, True), (4, False)])
def test_notebook_without_answer_cells_needs_half_of_the_cells(tmp_path, cell_count, is_accepted):
    cells = {f"c{number}": (CellRole.LOCKED, f"x{number}") for number in range(10)}
    submitted = [make_locked_cell(name, text) for name, (_, text) in cells.items()][:cell_count]
    (path := tmp_path / "hw.ipynb").write_bytes(bytes(NotebookEditor({"cells": submitted})))
    assert (
        bool(read_submission({path.name: path}, [build_instructor_notebook(**cells)], []).notebooks)
        == is_accepted
    )


def test_retake_is_detected_without_its_setup_cell(course_root):
    settings = 'title = "Quiz"\nexercises = ["z-score"]\nper_student = true'
    (course_root / "assignments/retake.toml").write_text(settings)
    cells = [
        cell
        for cell in read_cells(release_assignment(course_root, "retake")[0])
        if cell.name != "paper"
    ]
    quiz = build_instructor_notebook(
        "quiz", **{cell.name: (CellRole.LOCKED, cell.source) for cell in cells}
    )
    others = read_other_notebooks(AssignmentPaths(load_course_directory(course_root), "quiz"))
    assert find_wrong_notebook("quiz.ipynb", cells, quiz, others).assignment == "retake"


@pytest.mark.parametrize(
    ("submitted_kind", "expected"),
    [
        ("retake", WrongNotebook("other", True)),
        ("twin", WrongNotebook("other", False)),
        ("quiz", None),
    ],
)
def test_label_distinguishes_a_retake_from_a_corrected_notebook(tmp_path, submitted_kind, expected):
    """They have one file name, and differ by a sentence at most."""
    config = "from autograder.course.config import configure\nconfigure(c)"
    quiz = Course.create_ordinary(tmp_path, config=config)
    reworded = make_homework_cells()
    reworded[1].source += " It is never empty."
    other = Course(tmp_path, "other")
    other.write_source(reworded if submitted_kind == "retake" else make_homework_cells(), "hw1")
    other.generate_assignment()
    submitted_path = (
        tmp_path / "release" / ("hw1" if submitted_kind == "quiz" else "other") / "hw1.ipynb"
    )
    cells = read_cells(submitted_path)
    if submitted_kind == "quiz":
        quiz.write_source(reworded)
        quiz.generate_assignment()
    released = read_cells(tmp_path / "release/hw1/hw1.ipynb")
    instructor_notebook = build_instructor_notebook(
        "hw1", **{f"c{n}": (CellRole.OPEN, c.source) for n, c in enumerate(released)}
    )
    others = read_other_notebooks(AssignmentPaths(load_course_directory(tmp_path), "hw1"))
    wrong = find_wrong_notebook("hw1.ipynb", cells, instructor_notebook, others)
    assert wrong == expected
