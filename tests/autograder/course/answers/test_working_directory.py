"""The files in the working directory of a student's code."""

import pytest

from autograder.course.answers import working_directory as module
from autograder.course.answers.instructor_copy import InstructorNotebook
from autograder.course.answers.rebuild import RebuiltNotebook
from tests.autograder.course.helpers import write_file, write_zip


def read_working_files(tmp_path, notebook, files, instructor_names=()):
    """Return the text of each file in the working directory, and the review reasons."""
    rebuilt = RebuiltNotebook(InstructorNotebook("hw", (), {}, ()), [], file=notebook)
    student_files = {
        name: (write_file if isinstance(content, str) else write_zip)(tmp_path / name, content)
        for name, content in files.items()
    }
    instructor_files = {
        name: write_file(tmp_path / "given" / name, "given") for name in instructor_names
    }
    with module.prepare_working_directory(
        rebuilt, student_files, instructor_files
    ) as working_files:
        return {name: path.read_text() for name, path in working_files.items()}, [
            *map(str, rebuilt.review_reasons)
        ]


WORK = {"hw/hw.ipynb": "{}", "hw/helper.py": "mine", "hw/data/a.csv": "1", "hw/n.txt": "edited"}


@pytest.mark.parametrize(
    ("notebook", "files"), [("hw/hw.ipynb", WORK), ("work.zip/hw/hw.ipynb", {"work.zip": WORK})]
)
def test_paths_are_relative_to_the_notebook(tmp_path, notebook, files):
    attached = {"helper.py": "older", "apart.py": "apart"}
    assert read_working_files(tmp_path, notebook, attached | files, instructor_names=["n.txt"]) == (
        {"helper.py": "mine", "data/a.csv": "1", "n.txt": "given", "apart.py": "apart"},
        [],
    )


def test_no_path_is_both_a_file_and_a_directory(tmp_path):
    files = {"hw.zip": {"hw.ipynb": "{}", "a": "1", "b/c": "2", "d/e": "3"}, "d": "4"}
    working_files, _ = read_working_files(
        tmp_path, "hw.zip/hw.ipynb", files, instructor_names=["a/x", "b"]
    )
    assert working_files == {"a/x": "given", "b": "given", "d": "4"}


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 1), ("MAX_BYTES", 5)])
def test_file_over_the_limit_is_a_review_reason(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(module, limit, value)
    files = {"hw.ipynb": "{}", "big.csv": "1234", "n.txt": "copy", "z.py": "12"}
    working_files, (reason,) = read_working_files(
        tmp_path, "hw.ipynb", files, instructor_names=["n.txt"]
    )
    assert working_files == {"n.txt": "given", "z.py": "12"}
    assert "without big.csv" in reason
